# The klog processor behind OTLP, for agents that send log lines unparsed.
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:LISTEN_ADDRESS:-localhost:4318}

processors:
  klog:
    join:
      enabled: true # the sender's batches end anywhere, within a Trace block too
      timeout: 5s # longer than the sender waits between them

exporters:
  otlp_http:
    endpoint: ${env:OTLP_URL}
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
      receivers: [otlp]
      processors: [klog]
      exporters: [otlp_http]
