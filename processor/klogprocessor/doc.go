//go:generate mdatagen metadata.yaml

// Package klogprocessor parses klog text, Trace blocks and goroutine dumps in logs that another receiver brought.
package klogprocessor
