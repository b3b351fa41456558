receivers:
  klog:
    include: ["${env:DIR}/pods/*/*/*.log"]
    start_at: beginning
    poll_interval: 10ms
    force_flush_period: 1h # no test may depend on a pause
connectors:
  klog_signals:
exporters:
  otlp_http:
    endpoint: ${env:SINK}
    compression: none
    retry_on_failure: {initial_interval: 10ms, max_interval: 50ms, max_elapsed_time: 0}
    sending_queue: {num_consumers: 1, block_on_overflow: true}
service:
  telemetry:
    logs: {level: error}
    metrics: {level: none}
  pipelines:
    logs: {receivers: [klog], exporters: [otlp_http, klog_signals]}
    traces: {receivers: [klog_signals], exporters: [otlp_http]}
    metrics: {receivers: [klog_signals], exporters: [otlp_http]}
