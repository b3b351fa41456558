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

service:
  pipelines:
    logs:
      receivers: [otlp]
      processors: [klog]
      exporters: [otlp_http]
