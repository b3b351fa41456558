//go:generate mdatagen metadata.yaml

// Package klogencodingextension decodes klog text for receivers that take an encoding, such as Kafka's.
package klogencodingextension
