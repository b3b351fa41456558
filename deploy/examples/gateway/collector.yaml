receivers:
  otlp:
    protocols:
      http:
        endpoint: "[${env:POD_IP}]:4318"

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 1850
    spike_limit_mib: 250

exporters:
  klog_report:
    path: /srv/report/index.html
  otlp_http:
    logs_endpoint: ${env:LOGS_ENDPOINT}
    traces_endpoint: ${env:TRACES_ENDPOINT}
    metrics_endpoint: ${env:METRICS_ENDPOINT}
    retry_on_failure:
      max_elapsed_time: 0s # never give up
    sending_queue:
      storage: file_storage
      block_on_overflow: true # agents time out, and keep the data in their own queues
      num_consumers: 1 # Prometheus refuses samples that arrive out of order
      sizer: bytes
      queue_size: 2147483648 # 2 GiB for each signal
      batch:
        min_size: 1048576
        max_size: 2097152
        flush_timeout: 1s

extensions:
  file_storage:
    directory: /var/lib/klogscope
    compaction:
      directory: /var/lib/klogscope
      on_rebound: true
      cleanup_on_start: true
  health_check:
    endpoint: "[${env:POD_IP}]:13133"

service:
  extensions: [file_storage, health_check]
  pipelines:
    logs:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http, klog_report]
    traces:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: ${env:POD_IP}
                port: 8888
                without_type_suffix: true
                without_units: true
