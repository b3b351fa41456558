// Command demo runs the built collector over a captured control plane, and shows what came out.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/render"
)

const (
	capture = "testdata/captures/v1.34.3/text-v2"
	out     = "out/demo"
)

func main() {
	if err := demo(); err != nil {
		log.Fatal(err)
	}
}

func demo() error {
	fmt.Printf("Running bin/otelcol-klog over %s:\nKubernetes 1.34 with failing webhooks, missing RBAC and a frozen etcd.\n", capture)
	if err := errors.Join(os.RemoveAll(out), os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	if err := collect(); err != nil {
		return err
	}
	if err := errors.Join(showLogs(), showTraces(), showMetrics()); err != nil {
		return err
	}
	report, err := readReport()
	if err != nil {
		return err
	}
	fmt.Println("\nDIAGNOSIS")
	screen := render.Screen{Width: render.DefaultWidth, Height: render.DefaultHeight, More: "see the report"}
	if err := render.Write(os.Stdout, report, render.FormatText, screen); err != nil {
		return err
	}
	path, err := filepath.Abs(filepath.Join(out, "report.html"))
	fmt.Println("\nThe report:", path)
	return err
}

// collect runs the collector until its report has as many records as the command line finds.
func collect() error {
	logs, _ := filepath.Glob(capture + "/*.log*") // the pattern is valid
	parsed, err := exec.Command("bin/klogscope", append([]string{"parse", "--no-repair"}, logs...)...).Output()
	if err != nil {
		return fmt.Errorf("bin/klogscope parse: %w", err)
	}
	want := int64(bytes.Count(parsed, []byte("\n")))

	collector := exec.Command("bin/otelcol-klog", "--config", "internal/demo/config.yaml")
	collector.Env, collector.Stderr = append(os.Environ(), "CAPTURE="+capture, "OUT="+out), os.Stderr
	if err := collector.Start(); err != nil {
		return err
	}
	err = fmt.Errorf("the collector did not deliver all %d records", want)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if report, _ := readReport(); report.Records >= want {
			err = nil
			break
		}
	}
	return errors.Join(err, collector.Process.Signal(os.Interrupt), collector.Wait())
}

func readReport() (*diagnose.Report, error) {
	var report diagnose.Report
	content, err := os.ReadFile(filepath.Join(out, "report.json"))
	if err == nil {
		err = json.Unmarshal(content, &report)
	}
	return &report, err
}
