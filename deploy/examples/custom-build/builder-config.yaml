# A collector of your own, with klogscope's components beside contrib's Kafka and Fluent Forward receivers.
# Copy this file into the directory that holds your clone, so that ./klogscope is the checkout.
dist:
  name: otelcol-custom
  output_path: ./otelcol-custom

receivers:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/receiver/klogreceiver
    path: ./klogscope
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/fluentforwardreceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/kafkareceiver v0.165.0

processors:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/processor/klogprocessor
    path: ./klogscope

connectors:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/connector/klogconnector
    path: ./klogscope

exporters:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/exporter/klogreportexporter
    path: ./klogscope
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0

extensions:
  - gomod: github.com/klogscope/klogscope v0.0.0
    import: github.com/klogscope/klogscope/extension/klogencodingextension
    path: ./klogscope

providers:
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.71.0
