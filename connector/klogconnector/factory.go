package klogconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"

	"github.com/klogscope/klogscope/connector/klogconnector/internal/metadata"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/signals"
)

// NewFactory returns the factory of the klog_signals connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(metadata.Type, createDefaultConfig,
		connector.WithLogsToTraces(createLogsToTraces, metadata.LogsToTracesStability),
		connector.WithLogsToMetrics(createLogsToMetrics, metadata.LogsToMetricsStability))
}

func createDefaultConfig() component.Config {
	return &Config{MetricsFlushInterval: 15 * time.Second, MetricsExpiration: time.Hour, MaxSeries: limits.MaxSeries}
}

func createLogsToTraces(_ context.Context, set connector.Settings, _ component.Config, next consumer.Traces) (connector.Logs, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &spanConnector{base: base{set.Logger, telemetry}, next: next}, err
}

func createLogsToMetrics(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Metrics) (connector.Logs, error) {
	config := cfg.(*Config)
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &metricConnector{
		base: base{set.Logger, telemetry}, config: config, next: next,
		metrics: signals.Metrics{MaxSeries: config.MaxSeries, IdleExpiry: config.MetricsExpiration},
	}, err
}
