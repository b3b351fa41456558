# Tails the files that LOG_FILES matches, and sends logs to Loki and spans to Tempo.
receivers:
  klog:
    include:
      - ${env:LOG_FILES}
    start_at: beginning

connectors:
  klog_signals:

exporters:
  otlp_http/loki:
    endpoint: ${env:LOKI_URL:-http://localhost:3100}/otlp
    sending_queue:
      block_on_overflow: true
      num_consumers: 1 # Loki refuses a record that is an hour behind its stream
      batch:
        sizer: bytes
        min_size: 262144
        max_size: 2097152 # well under Loki's burst limit of 6 MB
  otlp_http/tempo:
    endpoint: ${env:TEMPO_OTLP_URL:-http://localhost:4318}
    sending_queue:
      block_on_overflow: true

service:
  pipelines:
    logs:
      receivers: [klog]
      exporters: [otlp_http/loki, klog_signals]
    traces:
      receivers: [klog_signals]
      exporters: [otlp_http/tempo]
