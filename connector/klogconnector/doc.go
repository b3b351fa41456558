//go:generate mdatagen metadata.yaml

// Package klogconnector derives spans and metrics from the logs of the klog receiver, processor or encoding.
package klogconnector
