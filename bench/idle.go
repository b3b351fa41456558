package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"time"
)

const (
	idleFiles = 200
	idleTime  = 20 * time.Second
	idleLines = 20
)

func measureIdle(dir string) error {
	for n := range idleFiles {
		file, err := createLog(dir, n)
		if err != nil {
			return err
		}
		line := fmt.Sprintf("2026-03-01T10:00:00Z stderr F I0301 10:00:00.000000       1 main.go:1] pod %d is idle\n", n)
		_, err = file.WriteString(strings.Repeat(line, idleLines))
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	fmt.Printf("Watching %d idle files\n", idleFiles)
	for _, name := range []string{"klog", "raw"} {
		received := &sink{byPath: map[string][][]byte{}}
		server := httptest.NewServer(received)
		cmd := collectorCommand(name, (&corpus{dir: dir}).glob(), server.URL)
		if err := cmd.Start(); err != nil {
			return err
		}
		time.Sleep(5 * time.Second)
		before := cpuSoFar(cmd)
		time.Sleep(idleTime)
		idle := cpuSoFar(cmd) - before
		used, err := stop(cmd)
		server.Close()
		if records, _, countErr := received.count(); errors.Join(err, countErr) != nil || records != idleFiles*idleLines {
			return errors.Join(fmt.Errorf("%s: %d records arrived", name, records), err, countErr)
		}
		fmt.Printf("  %-9s %6.1f millicores  %4d MiB\n", name, 1000*idle.Seconds()/idleTime.Seconds(), used.peakMiB)
	}
	return nil
}
