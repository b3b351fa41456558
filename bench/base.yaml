# What every measured collector has in common.
exporters:
  otlp_http:
    endpoint: ${env:SINK}
    compression: none
    sending_queue:
      sizer: items
      queue_size: 32768
      block_on_overflow: true
      batch: {min_size: 2048, max_size: 4096, flush_timeout: 200ms}
service:
  telemetry:
    logs: {level: warn}
    metrics: {level: none}
