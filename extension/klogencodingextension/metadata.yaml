type: klog_encoding
display_name: klog Encoding Extension
github_project: klogscope/klogscope

status:
  disable_codecov_badge: true
  class: extension
  stability:
    alpha: [extension]

attributes:
  format:
    description: The logger that wrote the record. Traces and dumps with no header are headerless.
    type: string
  limit:
    description: The limit that was reached.
    type: string

telemetry:
  metrics:
    extension_klog_cuts:
      enabled: true
      stability: development
      description: Times that a limit was reached, so that text was cut into parts or a record ended early.
      unit: "{cut}"
      sum:
        value_type: int
        monotonic: true
      attributes: [limit]
    extension_klog_invalid_text:
      enabled: true
      stability: development
      description: Records in which invalid UTF-8 or NUL bytes were replaced.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
    extension_klog_not_understood:
      enabled: true
      stability: development
      description: Records of text that was not understood, and was kept with no severity.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
    extension_klog_records:
      enabled: true
      stability: development
      description: Records read, by format.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
      attributes: [format]
