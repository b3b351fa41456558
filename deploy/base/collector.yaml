receivers:
  klog:
    # The receiver follows the kubelet's rotated files by itself.
    include:
      - /var/log/pods/*/*/*.log
    exclude:
      - /var/log/pods/${env:POD_NAMESPACE}_klogscope-*/*/*.log
    start_at: beginning
    storage: file_storage
    resource:
      k8s.node.name: ${env:NODE_NAME}

processors:
  # Refuses logs above 400 MiB, between GOMEMLIMIT and the container's limit. The receiver waits and retries.
  memory_limiter:
    check_interval: 1s
    limit_mib: 460
    spike_limit_mib: 60

connectors:
  klog_signals:
    max_age: 10m # so that reading a backlog fires no alerts

exporters:
  klog_report:
    path: /var/lib/klogscope/report.html
  otlp_http:
    logs_endpoint: ${env:LOGS_ENDPOINT}
    traces_endpoint: ${env:TRACES_ENDPOINT}
    metrics_endpoint: ${env:METRICS_ENDPOINT}
    retry_on_failure:
      max_elapsed_time: 0s # never give up
    sending_queue:
      storage: file_storage
      block_on_overflow: true # unread logs wait in their files
      num_consumers: 1 # Prometheus refuses samples that arrive out of order
      sizer: bytes
      queue_size: 268435456 # 256 MiB for each signal
      batch:
        min_size: 262144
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
    http:
      endpoint: "[${env:POD_IP}]:13133"
    component_health:
      include_permanent_errors: true
      include_recoverable_errors: true
      recovery_duration: 30s

service:
  extensions: [file_storage, health_check]
  pipelines:
    logs:
      receivers: [klog]
      processors: [memory_limiter]
      exporters: [otlp_http, klog_signals, klog_report]
    traces:
      receivers: [klog_signals]
      exporters: [otlp_http]
    metrics:
      receivers: [klog_signals]
      exporters: [otlp_http]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: ${env:POD_IP}
                port: 8888
                # The names that the alert rules and the dashboard use.
                without_type_suffix: true
                without_units: true
