# Merged over raw.yaml: the klog processor in place of all of regex.yaml's operators.
receivers:
  file_log: {preserve_leading_whitespaces: true, preserve_trailing_whitespaces: true}
processors:
  klog:
    join: {enabled: true}
service:
  pipelines:
    logs: {processors: [klog]}
