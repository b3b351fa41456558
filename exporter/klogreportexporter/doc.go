//go:generate mdatagen metadata.yaml

// Package klogreportexporter writes an incident report from the logs of the klog receiver, processor or encoding.
package klogreportexporter
