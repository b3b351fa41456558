//go:build otelcolklog

// `make pgo` adds this file to a throwaway build, to record default.pgo.

package main

import (
	"log"
	"os"
	"runtime/pprof"
	"time"
)

func init() {
	out, err := os.Create(os.Getenv("PROFILE"))
	if err != nil || pprof.StartCPUProfile(out) != nil {
		log.Fatal("cannot profile to $PROFILE")
	}
	time.AfterFunc(8*time.Second, pprof.StopCPUProfile)
}
