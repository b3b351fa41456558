package klogencodingextension

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"

	"github.com/klogscope/klogscope/extension/klogencodingextension/internal/metadata"
	"github.com/klogscope/klogscope/internal/selfmetrics"
)

// NewFactory returns the factory of the klog_encoding extension.
func NewFactory() extension.Factory {
	return extension.NewFactory(metadata.Type, createDefaultConfig, create, metadata.ExtensionStability)
}

func createDefaultConfig() component.Config { return &Config{} }

func create(_ context.Context, set extension.Settings, cfg component.Config) (extension.Extension, error) {
	config := cfg.(*Config)
	options, err := config.Parsing.Options()
	if err != nil {
		return nil, err
	}
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	return &klogEncoding{options: options, resource: config.Resource, parsing: selfmetrics.Parsing{
		Records: telemetry.ExtensionKlogRecords, NotUnderstood: telemetry.ExtensionKlogNotUnderstood,
		Cuts: telemetry.ExtensionKlogCuts, InvalidText: telemetry.ExtensionKlogInvalidText, Logger: set.Logger,
	}}, nil
}
