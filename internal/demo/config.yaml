# What `make demo` runs: a saved control plane in, and all three signals and the report out, as files.
receivers:
  klog:
    include: ["${env:CAPTURE}/*.log*"]
    start_at: beginning
    compression: auto
    year: 2026 # plain klog has none, and a checkout's files are dated today

connectors:
  klog_signals:

exporters:
  file/logs: {path: "${env:OUT}/logs.json"}
  file/traces: {path: "${env:OUT}/traces.json"}
  file/metrics: {path: "${env:OUT}/metrics.json"}
  klog_report: {path: "${env:OUT}/report.html"}
  klog_report/json: {path: "${env:OUT}/report.json", interval: 200ms}

service:
  telemetry:
    logs: {level: warn}
    metrics: {level: none}
  pipelines:
    logs:
      receivers: [klog]
      exporters: [file/logs, klog_signals, klog_report, klog_report/json]
    traces:
      receivers: [klog_signals]
      exporters: [file/traces]
    metrics:
      receivers: [klog_signals]
      exporters: [file/metrics]
