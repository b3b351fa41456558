package klogreportexporter

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/klogscope/klogscope/exporter/klogreportexporter/internal/metadata"
	"github.com/klogscope/klogscope/internal/diagnose"
)

// NewFactory returns the factory of the klog_report exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig, exporter.WithLogs(createLogs, metadata.LogsStability))
}

func createDefaultConfig() component.Config {
	return &Config{Path: "klog-report.html", Interval: 30 * time.Second}
}

func createLogs(ctx context.Context, set exporter.Settings, config component.Config) (exporter.Logs, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	e := &reportExporter{config: config.(*Config), logger: set.Logger, telemetry: telemetry, analyzer: diagnose.New()}
	return exporterhelper.NewLogs(ctx, set, config, e.consume, exporterhelper.WithStart(e.start), exporterhelper.WithShutdown(e.shutdown))
}
