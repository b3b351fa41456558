# Jaeger in memory. Its defaults would listen on every interface.
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:OTLP_HTTP}

exporters:
  jaeger_storage_exporter:
    trace_storage: memory

extensions:
  jaeger_storage:
    backends:
      memory:
        memory:
          max_traces: 5000
  jaeger_query:
    enable_tracing: false
    storage:
      traces: memory
    http:
      endpoint: ${env:QUERY_HTTP}
    grpc:
      endpoint: ${env:QUERY_GRPC}

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none
