# klog text from a Kafka topic. Each message must hold whole records: one or many.
receivers:
  kafka:
    brokers:
      - ${env:KAFKA_BROKER:-localhost:9092}
    initial_offset: earliest
    logs:
      topics: [kube-apiserver]
      encoding: klog_encoding

extensions:
  klog_encoding:
    resource:
      service.name: kube-apiserver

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
  extensions: [klog_encoding]
  pipelines:
    logs:
      receivers: [kafka]
      exporters: [otlp_http]
