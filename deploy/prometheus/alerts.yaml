# A klog series appears at its first failure, already above zero, and increase() cannot see that step.
# So each rule adds "X unless X offset 5m": the whole value of a series that is new.
groups:
  - name: klogscope-cluster
    rules:
      - alert: KlogWebhookFailingClosed
        expr: |
          sum by (klog_webhook_name, error_type) (
            (klog_webhook_failures_total{klog_webhook_failure_mode="closed"} unless klog_webhook_failures_total{klog_webhook_failure_mode="closed"} offset 5m)
            or increase(klog_webhook_failures_total{klog_webhook_failure_mode="closed"}[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: Calls to webhook {{ $labels.klog_webhook_name }} fail ({{ $labels.error_type }}).
          description: The apiserver rejects the requests that this webhook matches.

      - alert: KlogWebhookFailingOpen
        expr: |
          sum by (klog_webhook_name, error_type) (
            (klog_webhook_failures_total{klog_webhook_failure_mode="open"} unless klog_webhook_failures_total{klog_webhook_failure_mode="open"} offset 5m)
            or increase(klog_webhook_failures_total{klog_webhook_failure_mode="open"}[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: Calls to webhook {{ $labels.klog_webhook_name }} fail ({{ $labels.error_type }}).
          description: The apiserver admits requests without this webhook's check or change.

      - alert: KlogLeadershipLost
        expr: |
          sum by (job, instance, klog_lease_name) (
            (klog_lease_transitions_total{klog_lease_direction="lost"} unless klog_lease_transitions_total{klog_lease_direction="lost"} offset 5m)
            or increase(klog_lease_transitions_total{klog_lease_direction="lost"}[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: Leadership of {{ $labels.klog_lease_name }} was lost.
          description: The holder could not renew its lease. Look at the apiserver and etcd first.

      - alert: KlogLeaseErrors
        expr: |
          sum by (job, instance, klog_lease_name, error_type) (
            (klog_lease_errors_total unless klog_lease_errors_total offset 5m)
            or increase(klog_lease_errors_total[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: A lease cannot be read or written by {{ $labels.job }} ({{ $labels.error_type }}).
          description: If this lasts, a leader steps down or a node turns NotReady.

      - alert: KlogEtcdCallsOverFiveSeconds
        expr: |
          sum by (job, instance) (
            (klog_etcd_slow_operation_duration_seconds_count unless klog_etcd_slow_operation_duration_seconds_count offset 5m)
            or increase(klog_etcd_slow_operation_duration_seconds_count[5m])
          ) - sum by (job, instance) (
            (klog_etcd_slow_operation_duration_seconds_bucket{le=~"5(.0)?"}
              unless klog_etcd_slow_operation_duration_seconds_bucket offset 5m)
            or increase(klog_etcd_slow_operation_duration_seconds_bucket{le=~"5(.0)?"}[5m])
          ) > 0.5
        labels:
          severity: critical
        annotations:
          summary: Calls to etcd took over five seconds, as logged by {{ $labels.job }}.
          description: Logs show only slow calls, so the absence of this alert does not show that etcd is well.

      - alert: KlogCrash
        expr: |
          sum by (job, instance) (
            (klog_events_total{klog_event="crash"} unless klog_events_total{klog_event="crash"} offset 5m)
            or increase(klog_events_total{klog_event="crash"}[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: A crash was logged by {{ $labels.job }}.
          description: Its log records with klog.kind=dump hold the stack.

  # These need Prometheus to scrape the collectors' own metrics.
  - name: klogscope-collector
    rules:
      - alert: KlogscopeDroppingRecords
        expr: |
          sum by (job, instance) (
            (otelcol_receiver_klog_dropped_records unless otelcol_receiver_klog_dropped_records offset 5m)
            or increase(otelcol_receiver_klog_dropped_records[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: The pipeline of {{ $labels.instance }} refused log records for good.
          description: They are lost. The collector's log gives the reason.

      - alert: KlogscopeDroppingJoinedRecords
        expr: |
          sum by (job, instance) (
            (otelcol_processor_klog_dropped_records unless otelcol_processor_klog_dropped_records offset 5m)
            or increase(otelcol_processor_klog_dropped_records[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: The pipeline of {{ $labels.instance }} refused records that the processor had joined.
          description: They are lost, since their lines had been acknowledged.

      - alert: KlogscopeExportFailing
        expr: |
          sum by (job, instance, exporter) (
            (otelcol_exporter_send_failed_log_records unless otelcol_exporter_send_failed_log_records offset 5m)
            or increase(otelcol_exporter_send_failed_log_records[5m])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: Exporter {{ $labels.exporter }} of {{ $labels.instance }} gave up on log records.
          description: They are lost. The collector's log has the backend's answer.

      - alert: KlogscopeRotatedFileUnread
        expr: |
          sum by (job, instance) (
            (otelcol_receiver_klog_rotation_errors unless otelcol_receiver_klog_rotation_errors offset 5m)
            or increase(otelcol_receiver_klog_rotation_errors[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: A rotated log could not be read to its end by {{ $labels.instance }}.
          description: The rest of that file is lost.

      - alert: KlogscopeSignalsRefused
        expr: |
          sum by (job, instance) (
            (otelcol_connector_klog_failed_sends unless otelcol_connector_klog_failed_sends offset 5m)
            or increase(otelcol_connector_klog_failed_sends[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: The pipeline of {{ $labels.instance }} refused spans or metrics.
          description: The alerts on the cluster may be silent or late.

      - alert: KlogscopeSeriesOverflow
        expr: |
          sum by (job, instance) (
            (otelcol_connector_klog_cuts{limit="series"} unless otelcol_connector_klog_cuts{limit="series"} offset 5m)
            or increase(otelcol_connector_klog_cuts{limit="series"}[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: A metric of {{ $labels.instance }} has reached max_series.
          description: New series are added up without their labels, so alerts can miss them.

      - alert: KlogscopeReportNotWritten
        expr: |
          sum by (job, instance) (
            (otelcol_exporter_klog_failed_writes unless otelcol_exporter_klog_failed_writes offset 5m)
            or increase(otelcol_exporter_klog_failed_writes[5m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: The report of {{ $labels.instance }} cannot be written.
          description: The file on disk is out of date.

      - alert: KlogscopeQueueFilling
        expr: otelcol_exporter_queue_size / otelcol_exporter_queue_capacity > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.data_type }} queue of {{ $labels.instance }} is over 80% full.
          description: When it is full, reading stops, and the kubelet may delete logs that have not been read.
