dist:
  module: github.com/klogscope/klogscope/build/otelcol-klog
  name: otelcol-klog
  description: OpenTelemetry Collector with the klogscope components
  output_path: ./build/otelcol-klog
  version: devel # the Makefile overrides it

receivers:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/receiver/klogreceiver
    path: .
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/filelogreceiver v0.165.0

processors:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/processor/klogprocessor
    path: .
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.165.0

connectors:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/connector/klogconnector
    path: .

exporters:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/exporter/klogreportexporter
    path: .
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/otlpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusexporter v0.165.0

extensions:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/extension/klogencodingextension
    path: .
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/healthcheckextension v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.165.0

providers:
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.71.0
