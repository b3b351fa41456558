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

service:
  pipelines:
    logs:
      receivers: [fluent_forward]
      processors: [klog]
      exporters: [otlp_http]
