# The klog processor behind Fluent Forward. Lines with the same tag are one stream.
receivers:
  fluent_forward:
    endpoint: ${env:LISTEN_ADDRESS:-localhost:24224}

processors:
  klog:
    join:
      enabled: true # the sender's chunks end anywhere, within a Trace block too
      timeout: 5s # longer than the sender waits between them

exporters:
  otlp_http:
    endpoint: ${env:OTLP_URL:-http://localhost:4318}
    sending_queue:
      block_on_overflow: true # by default a full queue refuses logs, and most receivers then drop them
      sizer: items
      queue_size: 50000
      batch:
        min_size: 500
        max_size: 2000

service:
  pipelines:
    logs:
      receivers: [fluent_forward]
      processors: [klog]
      exporters: [otlp_http]
