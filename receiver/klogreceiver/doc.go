//go:generate mdatagen metadata.yaml

// Package klogreceiver tails log files and turns klog text, Trace blocks and goroutine dumps into structured logs.
package klogreceiver
