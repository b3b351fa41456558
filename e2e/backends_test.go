package e2e

import (
	"fmt"
	"maps"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDaemonSetFeedsRealBackends(t *testing.T) {
	t.Parallel()
	incident := openCapture(t, incidentCapture)
	agent := newPod(t, kustomize(t, "base"), "DaemonSet")
	b := startBackends(t, agent.address("metrics"))
	incident.writePodLogs(t, agent.root, controlPlane...)
	agent.sendTo(t, b.endpoints())
	// A capture is older than max_age, which TestDaemonSetCountsNoBacklog covers.
	agent.start(t, "connectors.klog_signals.max_age=0s", "connectors.klog_signals.metrics_flush_interval=1s")

	checkIncident(t, b, incident, incident.began(), parseRecords(t, glob(t, allPodLogs(agent.root))...))

	t.Run("records name their pod and node", func(t *testing.T) {
		rows := b.logsQL(t, `klog.event:="webhook.failure" | uniq by (k8s.node.name, k8s.namespace.name, k8s.pod.name, service.name)`)
		assert.Equal(t, []map[string]string{{
			"k8s.node.name": nodeName, "k8s.namespace.name": "kube-system", "k8s.pod.name": "kube-apiserver-" + nodeName, "service.name": "kube-apiserver",
		}}, rows)
	})
	t.Run("an exemplar leads to its trace", func(t *testing.T) {
		// Prometheus refuses an exemplar from the future, so this block is dated by this machine's clock.
		now := time.Now().UTC()
		began := now.Add(-900 * time.Millisecond).Format("02-Jan-2006 15:04:05.000")
		appendFile(t, podLog(agent.root, "kube-system", "metrics-server-0", "metrics-server"), criText([]logLine{
			klogLine(now, "trace.go:236", `Trace[7]: "List(recursive=true) etcd3" key:/pods (`+began+") (total time: 900ms):"),
			{now, "Trace[7]: [900ms] [900ms] END"},
		}))
		eventually(t, func(c *assert.CollectT) {
			ids := b.exemplarTraceIDs(c, `klog_etcd_slow_operation_duration_seconds_bucket{job="metrics-server"}`)
			require.Len(c, ids, 1)
			assert.Len(c, b.traces(c, "/"+ids[0]), 1)
		})
	})
	t.Run("the incident's alerts fire, and no others", func(t *testing.T) {
		want := []string{"KlogEtcdCallsOverFiveSeconds", "KlogLeadershipLost", "KlogLeaseErrors", "KlogWebhookFailingClosed", "KlogWebhookFailingOpen"}
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, slices.Sorted(maps.Keys(b.firingAlerts(c)))) })
	})
	t.Run("the PromQL of the dashboard and the docs finds series", func(t *testing.T) {
		for _, query := range append(dashboardQueries(t), documentedQueries(t, "promql")...) {
			eventually(t, func(c *assert.CollectT) {
				values := b.promQL(c, query, "")
				assert.NotEmpty(c, values, query)
				assert.False(c, math.IsNaN(values[""]), query)
			})
		}
	})
	t.Run("the LogsQL of the docs finds records", func(t *testing.T) {
		for _, query := range documentedQueries(t, "logsql") {
			assert.NotEmpty(t, b.logsQL(t, query), query)
		}
	})
}

func TestSendShiftsACaptureToNow(t *testing.T) {
	t.Parallel()
	incident, b := openCapture(t, incidentCapture), startBackends(t)
	input := []string{"--year", incident.year()}
	for _, component := range controlPlane {
		input = append(input, incident.path(t, component))
	}
	endpoints := map[string]string{"logs": b.victoriaLogs + "/insert/opentelemetry", "traces": b.jaegerOTLP, "metrics": b.prometheus + "/api/v1/otlp"}
	for signal, endpoint := range endpoints {
		send := exec.Command(cliProgram(t), append([]string{"send", "--shift-to-now", "--signals", signal, "--endpoint", endpoint}, input...)...)
		send.Env = []string{}
		run(t, send)
	}
	records := parseRecords(t, input...)
	checkIncident(t, b, incident, time.Now(), records)
	assert.Equal(t, []map[string]string{{"n": strconv.Itoa(len(records))}}, b.logsQL(t, "_time:10m | stats count() n"))
}

func TestBackendsExample(t *testing.T) {
	t.Parallel()
	incident, b, root := openCapture(t, incidentCapture), startBackends(t), t.TempDir()
	incident.writePodLogs(t, root, controlPlane...)
	startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/jaeger-victorialogs-prometheus.yaml"), b.exampleEnv(allPodLogs(root))...)
	checkIncident(t, b, incident, incident.began(), parseRecords(t, glob(t, allPodLogs(root))...))
}

// checkIncident holds what the backends answer to what the capture's clients and apiserver counted.
func checkIncident(t *testing.T, b *backends, incident *capture, around time.Time, records []record) {
	t.Run("every record is stored once", func(t *testing.T) {
		want := []map[string]string{{"n": strconv.Itoa(len(records))}}
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, b.logsQL(c, "* | stats count() n")) })
	})
	t.Run("a stalled request has a span tree and a log record", func(t *testing.T) {
		checkStalledRequest(t, b, incident, around)
	})
	t.Run("webhook failures match the apiserver's counters", func(t *testing.T) {
		want := incident.webhookFailures()
		require.NotEmpty(t, want)
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, want, b.promQL(c, "klog_webhook_failures_total", "klog_webhook_name"))
		})
	})
	t.Run("etcd calls over 2.5 s match the stalled writes", func(t *testing.T) {
		const writes = `klog_etcd_reporter="apiserver", klog_etcd_operation="txn", klog_resource="configmaps"`
		want := map[string]float64{"kube-apiserver": float64(len(stalledWrites(t, incident)))}
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, b.promQL(c, etcdCallsOver("2.5", writes), "job")) })
	})
	t.Run("lost leases match the components that exited", func(t *testing.T) {
		want := map[string]float64{}
		for _, exit := range incident.Journal.Exit {
			if exit.Code == 1 {
				want["kube-system/"+exit.Component]++
			}
		}
		require.NotEmpty(t, want)
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, want, b.promQL(c, `klog_lease_transitions_total{klog_lease_direction="lost"}`, "klog_lease_name"))
			failing := b.promQL(c, "klog_lease_errors_total", "klog_lease_name")
			for name := range want {
				assert.Positive(c, failing[name], name)
			}
		})
	})
}

func checkStalledRequest(t *testing.T, b *backends, incident *capture, around time.Time) {
	write := stalledWrites(t, incident)[0]
	var trace jaegerTrace
	eventually(t, func(c *assert.CollectT) {
		found := b.tracesByTag(c, "klog.audit_id", write.AuditID, around)
		require.Len(c, found, 1)
		trace = found[0]
	})
	byID := map[string]jaegerSpan{}
	for _, span := range trace.Spans {
		byID[span.SpanID] = span
	}
	var root jaegerSpan
	parents := map[string]string{}
	for _, span := range trace.Spans {
		assert.Empty(t, span.Warnings)
		if len(span.References) == 0 {
			require.Empty(t, root.SpanID, "a second root")
			root = span
			continue
		}
		parent := byID[span.References[0].SpanID]
		parents[span.OperationName] = parent.OperationName
		assert.GreaterOrEqual(t, span.StartTime, parent.StartTime)
		// Jaeger rounds starts and durations down to microseconds.
		assert.LessOrEqual(t, span.StartTime+span.Duration, parent.StartTime+parent.Duration+1)
	}
	assert.Subset(t, parents, map[string]string{"Create etcd3": "Create", "Txn call succeeded": "Create etcd3"})
	assert.InDelta(t, write.Seconds, float64(root.Duration)/1e6, 0.3, "the client's own timing")

	rows := b.logsQL(t, "trace_id:="+trace.TraceID)
	require.Len(t, rows, 1)
	assert.Equal(t, root.SpanID, rows[0]["span_id"])
	assert.Contains(t, rows[0]["_msg"], "audit-id:"+write.AuditID)
}

// stalledWrites returns the ConfigMaps that were created while etcd was stopped for over 2.5 s.
func stalledWrites(t *testing.T, incident *capture) []request {
	writes := slices.DeleteFunc(slices.Clone(incident.Journal.Request), func(r request) bool {
		return !strings.HasPrefix(r.Purpose, "stall-") || !strings.HasSuffix(r.Path, "/configmaps") || r.Seconds <= 2.5
	})
	require.NotEmpty(t, writes)
	return writes
}

func etcdCallsOver(seconds, labels string) string {
	const histogram = "klog_etcd_slow_operation_duration_seconds"
	return fmt.Sprintf(`%[1]s_count{%[2]s} - ignoring (le) %[1]s_bucket{%[2]s, le=~"%[3]s(.0)?"}`, histogram, labels, seconds)
}
