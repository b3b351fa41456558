# A limit so low that memory_limiter refuses every batch.
processors:
  memory_limiter: {check_interval: 1ms, limit_mib: 2, spike_limit_mib: 1}
receivers:
  klog: {poll_interval: 100ms}
service:
  telemetry:
    logs: {level: warn, output_paths: ["${env:DIR}/collector.log"]}
  pipelines:
    logs: {processors: [memory_limiter]}
