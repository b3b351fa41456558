package klogreceiver

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/receiver/klogreceiver/internal/metadata"
)

// NewFactory returns the factory of the klog receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(metadata.Type, createDefaultConfig, receiver.WithLogs(createLogs, metadata.LogsStability))
}

func createDefaultConfig() component.Config {
	retry := configretry.NewDefaultBackOffConfig()
	retry.InitialInterval, retry.MaxInterval, retry.MaxElapsedTime = 100*time.Millisecond, 5*time.Second, 0
	return &Config{
		StartAt:            startAtEnd,
		FollowRotated:      true,
		PollInterval:       250 * time.Millisecond,
		ForceFlushPeriod:   time.Second,
		MaxConcurrentFiles: 1024,
		FingerprintSize:    1000,
		MaxLogSize:         limits.MaxLine,
		Retry:              retry,
	}
}

func createLogs(_ context.Context, set receiver.Settings, config component.Config, next consumer.Logs) (receiver.Logs, error) {
	return newReceiver(set, config.(*Config), next)
}
