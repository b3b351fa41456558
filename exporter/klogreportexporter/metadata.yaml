type: klog_report
display_name: klog Report Exporter
github_project: klogscope/klogscope

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    alpha: [logs]

telemetry:
  metrics:
    exporter_klog_failed_writes:
      enabled: true
      stability: development
      description: Times that the report could not be written.
      unit: "{write}"
      sum:
        value_type: int
        monotonic: true
    exporter_klog_left_out:
      enabled: true
      stability: development
      description: Observations that a limit of the report left out.
      unit: "{item}"
      sum:
        value_type: int
        monotonic: true

tests:
  config:
    path: ../../build/test/klog-report.html
