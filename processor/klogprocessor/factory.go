package klogprocessor

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/selfmetrics"
	"github.com/klogscope/klogscope/processor/klogprocessor/internal/metadata"
)

// NewFactory returns the factory of the klog processor.
func NewFactory() processor.Factory {
	return processor.NewFactory(metadata.Type, createDefaultConfig, processor.WithLogs(createLogs, metadata.LogsStability))
}

func createDefaultConfig() component.Config {
	return &Config{
		StreamKey: []string{record.KeyFilePath, record.KeyFileName, "fluent.tag", "_HOSTNAME", "_PID"},
		Join:      JoinConfig{Timeout: time.Second, MaxBytes: limits.MaxOpenBytes},
	}
}

func createLogs(ctx context.Context, set processor.Settings, cfg component.Config, next consumer.Logs) (processor.Logs, error) {
	config := cfg.(*Config)
	options, err := config.Parsing.Options()
	if err != nil {
		return nil, err
	}
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	p := &klogProcessor{streamKey: config.StreamKey, options: options, parsing: selfmetrics.Parsing{
		Records: telemetry.ProcessorKlogRecords, NotUnderstood: telemetry.ProcessorKlogNotUnderstood,
		Cuts: telemetry.ProcessorKlogCuts, InvalidText: telemetry.ProcessorKlogInvalidText, Logger: set.Logger,
	}}
	if !config.Join.Enabled {
		return processorhelper.NewLogs(ctx, set, config, next, p.process)
	}
	j := &joiner{klogProcessor: p, config: config.Join, next: next, telemetry: telemetry, streams: map[streamID]*stream{}}
	return processorhelper.NewLogs(ctx, set, config, next, j.process, processorhelper.WithStart(j.start), processorhelper.WithShutdown(j.shutdown))
}
