# promtool test rules alerts_test.yaml
# Samples are a minute apart. "_x10 1x15" is a series that is absent for ten minutes, and then 1.
rule_files: [alerts.yaml]
tests:
  - name: KlogWebhookFailingClosed fires on a first sample, and ends
    input_series:
      - series: klog_webhook_failures_total{klog_webhook_name="policy.example.com", error_type="timeout", klog_webhook_failure_mode="closed"}
        values: _x10 1x15
      - series: klog_webhook_failures_total{klog_webhook_name="policy.example.com", error_type="timeout", klog_webhook_failure_mode="open"}
        values: _x20 1x5
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogWebhookFailingClosed}
      - eval_time: 10m
        alertname: KlogWebhookFailingClosed
        exp_alerts:
          - exp_labels: {severity: critical, klog_webhook_name: policy.example.com, error_type: timeout}
            exp_annotations:
              summary: Calls to webhook policy.example.com fail (timeout).
              description: The apiserver rejects the requests that this webhook matches.
      - {eval_time: 21m, alertname: KlogWebhookFailingClosed}

  - name: KlogWebhookFailingOpen fires on a first sample, and ends
    input_series:
      - series: klog_webhook_failures_total{klog_webhook_name="policy.example.com", error_type="timeout", klog_webhook_failure_mode="open"}
        values: _x10 1x15
      - series: klog_webhook_failures_total{klog_webhook_name="policy.example.com", error_type="timeout", klog_webhook_failure_mode="closed"}
        values: _x20 1x5
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogWebhookFailingOpen}
      - eval_time: 10m
        alertname: KlogWebhookFailingOpen
        exp_alerts:
          - exp_labels: {severity: warning, klog_webhook_name: policy.example.com, error_type: timeout}
            exp_annotations:
              summary: Calls to webhook policy.example.com fail (timeout).
              description: The apiserver admits requests without this webhook's check or change.
      - {eval_time: 21m, alertname: KlogWebhookFailingOpen}

  - name: a known series fires when it grows, and after a restart of the collector
    input_series:
      - series: klog_webhook_failures_total{klog_webhook_name="policy.example.com", error_type="timeout", klog_webhook_failure_mode="closed"}
        values: 4x19 5x19 1x9
    alert_rule_test:
      - {eval_time: 19m, alertname: KlogWebhookFailingClosed}
      - eval_time: 20m
        alertname: KlogWebhookFailingClosed
        exp_alerts:
          - exp_labels: {severity: critical, klog_webhook_name: policy.example.com, error_type: timeout}
            exp_annotations:
              summary: Calls to webhook policy.example.com fail (timeout).
              description: The apiserver rejects the requests that this webhook matches.
      - {eval_time: 39m, alertname: KlogWebhookFailingClosed}
      - eval_time: 40m
        alertname: KlogWebhookFailingClosed
        exp_alerts:
          - exp_labels: {severity: critical, klog_webhook_name: policy.example.com, error_type: timeout}
            exp_annotations:
              summary: Calls to webhook policy.example.com fail (timeout).
              description: The apiserver rejects the requests that this webhook matches.

  - name: KlogLeadershipLost fires on a first sample, and ends
    input_series:
      - series: klog_lease_transitions_total{job="kube-scheduler", instance="cp", klog_lease_name="kube-system/kube-scheduler", klog_lease_direction="lost"}
        values: _x10 1x15
      - series: klog_lease_transitions_total{job="kube-scheduler", instance="cp", klog_lease_name="kube-system/kube-scheduler", klog_lease_direction="acquired"}
        values: _x20 1x5
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogLeadershipLost}
      - eval_time: 10m
        alertname: KlogLeadershipLost
        exp_alerts:
          - exp_labels: {severity: critical, job: kube-scheduler, instance: cp, klog_lease_name: kube-system/kube-scheduler}
            exp_annotations:
              summary: Leadership of kube-system/kube-scheduler was lost.
              description: The holder could not renew its lease. Look at the apiserver and etcd first.
      - {eval_time: 21m, alertname: KlogLeadershipLost}

  - name: KlogLeaseErrors fires on a first sample, and ends
    input_series:
      - series: klog_lease_errors_total{job="kube-scheduler", instance="cp", klog_lease_name="kube-system/kube-scheduler", error_type="timeout"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogLeaseErrors}
      - eval_time: 10m
        alertname: KlogLeaseErrors
        exp_alerts:
          - exp_labels: {severity: warning, job: kube-scheduler, instance: cp, klog_lease_name: kube-system/kube-scheduler, error_type: timeout}
            exp_annotations:
              summary: A lease cannot be read or written by kube-scheduler (timeout).
              description: If this lasts, a leader steps down or a node turns NotReady.
      - {eval_time: 21m, alertname: KlogLeaseErrors}

  - name: KlogEtcdCallsOverFiveSeconds fires on a first sample, and not for faster calls
    input_series:
      - series: klog_etcd_slow_operation_duration_seconds_count{job="kube-apiserver", instance="cp"}
        values: _x10 1x9 3x9 4x9
      - series: klog_etcd_slow_operation_duration_seconds_bucket{job="kube-apiserver", instance="cp", le="5"}
        values: _x10 0x9 2x9 2x9
      - series: klog_etcd_slow_operation_duration_seconds_bucket{job="kube-apiserver", instance="cp", le="2.5"}
        values: _x10 0x29
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogEtcdCallsOverFiveSeconds}
      - eval_time: 10m
        alertname: KlogEtcdCallsOverFiveSeconds
        exp_alerts:
          - exp_labels: {severity: critical, job: kube-apiserver, instance: cp}
            exp_annotations:
              summary: Calls to etcd took over five seconds, as logged by kube-apiserver.
              description: Logs show only slow calls, so the absence of this alert does not show that etcd is well.
      - {eval_time: 21m, alertname: KlogEtcdCallsOverFiveSeconds}
      - eval_time: 30m
        alertname: KlogEtcdCallsOverFiveSeconds
        exp_alerts:
          - exp_labels: {severity: critical, job: kube-apiserver, instance: cp}
            exp_annotations:
              summary: Calls to etcd took over five seconds, as logged by kube-apiserver.
              description: Logs show only slow calls, so the absence of this alert does not show that etcd is well.

  - name: KlogCrash fires on a first sample, and ends
    input_series:
      - series: klog_events_total{job="kube-apiserver", instance="cp", klog_event="crash"}
        values: _x10 1x15
      - series: klog_events_total{job="kube-apiserver", instance="cp", klog_event="conflict"}
        values: _x20 1x5
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogCrash}
      - eval_time: 10m
        alertname: KlogCrash
        exp_alerts:
          - exp_labels: {severity: critical, job: kube-apiserver, instance: cp}
            exp_annotations:
              summary: A crash was logged by kube-apiserver.
              description: Its log records with klog.kind=dump hold the stack.
      - {eval_time: 21m, alertname: KlogCrash}

  - name: KlogscopeDroppingRecords fires on a first sample, and ends
    input_series:
      - series: otelcol_receiver_klog_dropped_records{job="klogscope", instance="agent"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeDroppingRecords}
      - eval_time: 10m
        alertname: KlogscopeDroppingRecords
        exp_alerts:
          - exp_labels: {severity: critical, job: klogscope, instance: agent}
            exp_annotations:
              summary: The pipeline of agent refused log records for good.
              description: They are lost. The collector's log gives the reason.
      - {eval_time: 21m, alertname: KlogscopeDroppingRecords}

  - name: KlogscopeDroppingJoinedRecords fires on a first sample, and ends
    input_series:
      - series: otelcol_processor_klog_dropped_records{job="klogscope", instance="agent"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeDroppingJoinedRecords}
      - eval_time: 10m
        alertname: KlogscopeDroppingJoinedRecords
        exp_alerts:
          - exp_labels: {severity: critical, job: klogscope, instance: agent}
            exp_annotations:
              summary: The pipeline of agent refused records that the processor had joined.
              description: They are lost, since their lines had been acknowledged.
      - {eval_time: 21m, alertname: KlogscopeDroppingJoinedRecords}

  - name: KlogscopeExportFailing fires on a first sample, and ends
    input_series:
      - series: otelcol_exporter_send_failed_log_records{job="klogscope", instance="agent", exporter="otlp_http"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeExportFailing}
      - eval_time: 10m
        alertname: KlogscopeExportFailing
        exp_alerts:
          - exp_labels: {severity: critical, job: klogscope, instance: agent, exporter: otlp_http}
            exp_annotations:
              summary: Exporter otlp_http of agent gave up on log records.
              description: They are lost. The collector's log has the backend's answer.
      - {eval_time: 21m, alertname: KlogscopeExportFailing}

  - name: KlogscopeRotatedFileUnread fires on a first sample, and ends
    input_series:
      - series: otelcol_receiver_klog_rotation_errors{job="klogscope", instance="agent"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeRotatedFileUnread}
      - eval_time: 10m
        alertname: KlogscopeRotatedFileUnread
        exp_alerts:
          - exp_labels: {severity: warning, job: klogscope, instance: agent}
            exp_annotations:
              summary: A rotated log could not be read to its end by agent.
              description: The rest of that file is lost.
      - {eval_time: 21m, alertname: KlogscopeRotatedFileUnread}

  - name: KlogscopeSignalsRefused fires on a first sample, and ends
    input_series:
      - series: otelcol_connector_klog_failed_sends{job="klogscope", instance="agent"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeSignalsRefused}
      - eval_time: 10m
        alertname: KlogscopeSignalsRefused
        exp_alerts:
          - exp_labels: {severity: warning, job: klogscope, instance: agent}
            exp_annotations:
              summary: The pipeline of agent refused spans or metrics.
              description: The alerts on the cluster may be silent or late.
      - {eval_time: 21m, alertname: KlogscopeSignalsRefused}

  - name: KlogscopeSeriesOverflow fires on a first sample, and ends
    input_series:
      - series: otelcol_connector_klog_cuts{job="klogscope", instance="agent", limit="series"}
        values: _x10 1x15
      - series: otelcol_connector_klog_cuts{job="klogscope", instance="agent", limit="spans"}
        values: _x20 1x5
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeSeriesOverflow}
      - eval_time: 10m
        alertname: KlogscopeSeriesOverflow
        exp_alerts:
          - exp_labels: {severity: warning, job: klogscope, instance: agent}
            exp_annotations:
              summary: A metric of agent has reached max_series.
              description: New series are added up without their labels, so alerts can miss them.
      - {eval_time: 21m, alertname: KlogscopeSeriesOverflow}

  - name: KlogscopeReportNotWritten fires on a first sample, and ends
    input_series:
      - series: otelcol_exporter_klog_failed_writes{job="klogscope", instance="agent"}
        values: _x10 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: KlogscopeReportNotWritten}
      - eval_time: 10m
        alertname: KlogscopeReportNotWritten
        exp_alerts:
          - exp_labels: {severity: warning, job: klogscope, instance: agent}
            exp_annotations:
              summary: The report of agent cannot be written.
              description: The file on disk is out of date.
      - {eval_time: 21m, alertname: KlogscopeReportNotWritten}

  - name: KlogscopeQueueFilling waits five minutes
    input_series:
      - series: otelcol_exporter_queue_size{job="klogscope", instance="agent", data_type="logs"}
        values: 70x9 90x9
      - series: otelcol_exporter_queue_capacity{job="klogscope", instance="agent", data_type="logs"}
        values: 100x19
    alert_rule_test:
      - {eval_time: 14m, alertname: KlogscopeQueueFilling}
      - eval_time: 15m
        alertname: KlogscopeQueueFilling
        exp_alerts:
          - exp_labels: {severity: warning, job: klogscope, instance: agent, data_type: logs}
            exp_annotations:
              summary: The logs queue of agent is over 80% full.
              description: When it is full, reading stops, and the kubelet may delete logs that have not been read.
