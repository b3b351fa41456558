type: klog
display_name: klog Receiver
github_project: klogscope/klogscope

status:
  disable_codecov_badge: true
  class: receiver
  stability:
    alpha: [logs]

attributes:
  format:
    description: The logger that wrote the record. Traces and dumps with no header are headerless.
    type: string
  limit:
    description: The limit that was reached.
    type: string

telemetry:
  metrics:
    receiver_klog_cuts:
      enabled: true
      stability: development
      description: Times that a limit was reached, so that text was cut into parts or a record ended early.
      unit: "{cut}"
      sum:
        value_type: int
        monotonic: true
      attributes: [limit]
    receiver_klog_dropped_records:
      enabled: true
      stability: development
      description: Records that the pipeline refused for good.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
    receiver_klog_invalid_text:
      enabled: true
      stability: development
      description: Records in which invalid UTF-8 or NUL bytes were replaced.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
    receiver_klog_not_understood:
      enabled: true
      stability: development
      description: Records of text that was not understood, and was kept with no severity.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
    receiver_klog_open_records:
      enabled: true
      stability: development
      description: Records that have begun and are waiting for further lines.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: false
    receiver_klog_records:
      enabled: true
      stability: development
      description: Records read, by format.
      unit: "{record}"
      sum:
        value_type: int
        monotonic: true
      attributes: [format]
    receiver_klog_retries:
      enabled: true
      stability: development
      description: Batches offered again after the pipeline refused them.
      unit: "{retry}"
      sum:
        value_type: int
        monotonic: true
    receiver_klog_rotation_errors:
      enabled: true
      stability: development
      description: Rotated files that could not be read to their end.
      unit: "{file}"
      sum:
        value_type: int
        monotonic: true

tests:
  config:
    include: [testdata/none/*.log]
