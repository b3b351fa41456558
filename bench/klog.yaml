receivers:
  klog: {include: ["${env:INPUT}"], start_at: beginning}
connectors:
  klog_signals:
service:
  pipelines:
    logs: {receivers: [klog], exporters: [otlp_http, klog_signals]}
    traces: {receivers: [klog_signals], exporters: [otlp_http]}
    metrics: {receivers: [klog_signals], exporters: [otlp_http]}
