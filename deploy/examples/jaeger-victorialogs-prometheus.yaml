# Tails the files that LOG_FILES matches, and sends each signal to its backend.
receivers:
  klog:
    include:
      - ${env:LOG_FILES}
    start_at: beginning

connectors:
  klog_signals:

exporters:
  otlp_http/victorialogs:
    endpoint: ${env:VICTORIALOGS_URL:-http://localhost:9428}/insert/opentelemetry
    sending_queue:
      block_on_overflow: true
  otlp_http/jaeger:
    endpoint: ${env:JAEGER_OTLP_URL:-http://localhost:4318}
    sending_queue:
      block_on_overflow: true
  otlp_http/prometheus: # started with --web.enable-otlp-receiver
    endpoint: ${env:PROMETHEUS_URL:-http://localhost:9090}/api/v1/otlp
    sending_queue:
      num_consumers: 1 # Prometheus refuses samples that arrive out of order

service:
  pipelines:
    logs:
      receivers: [klog]
      exporters: [otlp_http/victorialogs, klog_signals]
    traces:
      receivers: [klog_signals]
      exporters: [otlp_http/jaeger]
    metrics:
      receivers: [klog_signals]
      exporters: [otlp_http/prometheus]
  telemetry:
    metrics:
      level: none # a Jaeger on the same machine takes port 8888
