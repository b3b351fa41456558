receivers:
  file_log:
    include: ["${env:DIR}/pods/*/*/*.log"]
    start_at: beginning
    include_file_path: true
    include_file_name: false
    preserve_leading_whitespaces: true
    preserve_trailing_whitespaces: true
processors:
  klog:
    join: {enabled: true, timeout: 1h}
service:
  pipelines:
    logs: {receivers: [file_log], processors: [klog]}
