receivers:
  file_log: {include: ["${env:INPUT}"], start_at: beginning, include_file_path: true, include_file_name: false}
service:
  pipelines:
    logs: {receivers: [file_log], exporters: [otlp_http]}
