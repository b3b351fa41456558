type: klog_signals
display_name: klog Signals Connector
github_project: klogscope/klogscope

status:
  disable_codecov_badge: true
  class: connector
  stability:
    alpha: [logs_to_metrics, logs_to_traces]

attributes:
  limit:
    description: The limit that was reached.
    type: string
  reason:
    description: Why the record or sample was left out.
    type: string

telemetry:
  metrics:
    connector_klog_cuts:
      enabled: true
      stability: development
      description: Times that a limit on series, spans or remembered ids was reached.
      unit: "{cut}"
      sum:
        value_type: int
        monotonic: true
      attributes: [limit]
    connector_klog_failed_sends:
      enabled: true
      stability: development
      description: Batches of spans or metrics that the next pipeline refused.
      unit: "{batch}"
      sum:
        value_type: int
        monotonic: true
    connector_klog_skipped:
      enabled: true
      stability: development
      description: Records and batches that were not counted, because they were replayed or older than max_age.
      unit: "{item}"
      sum:
        value_type: int
        monotonic: true
      attributes: [reason]
