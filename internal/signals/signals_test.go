package signals

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

const now = pcommon.Timestamp(1e18)

// describeMetrics returns a sorted line for each data point.
func describeMetrics(metrics pmetric.Metrics) []string {
	var lines []string
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
			if metric.Type() == pmetric.MetricTypeSum {
				for _, p := range metric.Sum().DataPoints().All() {
					lines = append(lines, fmt.Sprint(metric.Name(), " ", p.Attributes().AsRaw(), " ", p.IntValue()))
				}
				continue
			}
			for _, p := range metric.Histogram().DataPoints().All() {
				lines = append(lines, fmt.Sprintf("%s %v %v sum=%.3f exemplars=%d", metric.Name(), p.Attributes().AsRaw(), p.BucketCounts().AsRaw(), p.Sum(), p.Exemplars().Len()))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func describeSpans(traces ptrace.Traces) string {
	var out strings.Builder
	for _, span := range traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().All() {
		fmt.Fprintf(&out, "%s %s<%s %q %s %s+%s %s%s\n    %v\n", span.TraceID(), span.SpanID(), span.ParentSpanID(), span.Name(), span.Kind(),
			span.StartTimestamp().AsTime().Format("15:04:05.000"), span.EndTimestamp().AsTime().Sub(span.StartTimestamp().AsTime()),
			span.Status().Code(), span.Status().Message(), span.Attributes().AsRaw())
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	logs := enginetest.Logs("api", enginetest.File(t, "testdata/incident.log"))
	metrics := Metrics{MaxSeries: limits.MaxSeries}
	metrics.Observe(logs, now, 0)
	got := describeSpans(new(Spans).Derive(logs)) + "\n" + strings.Join(describeMetrics(metrics.Collect(now, false)), "\n") + "\n"
	enginetest.Golden(t, "testdata/incident.golden", got)
}

func TestWebhookFailuresMatchTheAPIServersOwnCounters(t *testing.T) {
	for _, capture := range []string{"v1.29.4/text", "v1.29.4/json-v2", "v1.34.3/text-v2"} {
		var truth struct {
			Metrics map[string]json.RawMessage
		}
		require.NoError(t, json.Unmarshal([]byte(enginetest.Capture(t, capture+"/truth.json")), &truth))
		want := map[string]int64{}
		for name, mode := range map[string]string{"fail_open_count": "open", "rejection_count": "closed"} {
			var points []struct {
				Labels map[string]string
				Value  float64
			}
			require.NoError(t, json.Unmarshal(truth.Metrics["apiserver_admission_webhook_"+name], &points))
			for _, p := range points {
				if mode == "open" || p.Labels["error_type"] == "calling_webhook_error" {
					want[p.Labels["name"]+" "+mode] += int64(p.Value)
				}
			}
		}
		metrics := Metrics{MaxSeries: limits.MaxSeries}
		metrics.Observe(enginetest.Logs("api", enginetest.Capture(t, capture+"/kube-apiserver.log.gz")), now, 0)
		got := map[string]int64{}
		for key, s := range metrics.series[webhookFailures] {
			got[key.labels[0]+" "+key.labels[1]] += s.count
		}
		require.GreaterOrEqual(t, len(want), 16)
		assert.Equal(t, want, got, capture)
	}
}

func TestReplaysAreNotCountedTwice(t *testing.T) {
	text := enginetest.File(t, "testdata/incident.log")
	metrics, spans := Metrics{MaxSeries: limits.MaxSeries}, Spans{}
	observe := func(service, text string) ([]string, int) {
		metrics.Observe(enginetest.Logs(service, text), now, 0)
		lines := describeMetrics(metrics.Collect(now, false))
		for i := range lines {
			lines[i], _, _ = strings.Cut(lines[i], " exemplars")
		}
		return lines, spans.Derive(enginetest.Logs(service, text)).SpanCount()
	}
	want, wantSpans := observe("api", text)

	got, n := observe("api", text)
	assert.Equal(t, want, got, "the same batch again")
	assert.Zero(t, n)

	_, later, _ := strings.Cut(text, "\n")
	got, n = observe("api", later)
	assert.Equal(t, want, got, "the same records in another batch")
	assert.Zero(t, n)

	_, n = observe("another", text)
	assert.Equal(t, wantSpans, n)
}

func failures(names ...string) string {
	var log strings.Builder
	for _, name := range names {
		log.WriteString("W0301 10:00:00.000000 1 d.go:1] Failed calling webhook, failing open " + name + ": EOF\n")
	}
	return log.String()
}

func TestSeriesAreCappedAndExpire(t *testing.T) {
	metrics := Metrics{MaxSeries: 2, IdleExpiry: time.Minute}
	metrics.Observe(enginetest.Logs("api", failures("a", "b", "c", "d", "a")), now, 0)
	assert.Equal(t, []string{
		"klog.webhook.failures map[error.type:connection_lost klog.webhook.failure_mode:open klog.webhook.name:a] 2",
		"klog.webhook.failures map[error.type:connection_lost klog.webhook.failure_mode:open klog.webhook.name:b] 1",
		"klog.webhook.failures map[otel.metric.overflow:true] 2",
	}, describeMetrics(metrics.Collect(now, false))[2:])
	assert.Equal(t, int64(2), metrics.Stats.Overflow)

	assert.Equal(t, 5, metrics.Collect(now+pcommon.Timestamp(time.Minute), false).DataPointCount())
	assert.Zero(t, metrics.Collect(now+pcommon.Timestamp(2*time.Minute), false).DataPointCount())
	assert.Empty(t, metrics.resources)
}

func TestLabelsAreShortAndPrintable(t *testing.T) {
	metrics := Metrics{MaxSeries: limits.MaxSeries}
	metrics.Observe(enginetest.Logs("api", failures("\x1b[2J"+strings.Repeat("é", 500))), now, 0)
	for key := range metrics.series[webhookFailures] {
		assert.Equal(t, "\uFFFD[2J"+strings.Repeat("é", 61), key.labels[0])
	}
	assert.Len(t, metrics.series[webhookFailures], 1)
}

func TestMetricsOutliveARestartAndNameTheInstance(t *testing.T) {
	metrics := Metrics{MaxSeries: limits.MaxSeries}
	for restart := range int64(2) {
		logs := enginetest.Logs("api", failures("a"))
		resource := logs.ResourceLogs().At(0).Resource().Attributes()
		resource.PutStr(record.KeyPod, "api-1")
		resource.PutInt(record.KeyRestartCount, restart)
		metrics.Observe(logs, now, 0)
	}
	out := metrics.Collect(now, false).ResourceMetrics()
	require.Equal(t, 1, out.Len())
	assert.Equal(t, map[string]any{"service.name": "api", "k8s.pod.name": "api-1", "service.instance.id": "api-1"}, out.At(0).Resource().Attributes().AsRaw())
}

func TestSavedMetricsFollowEventTime(t *testing.T) {
	var points []string
	saved := Saved{Metrics: func(metrics pmetric.Metrics) error {
		p := metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().At(0).Sum().DataPoints().At(0)
		points = append(points, fmt.Sprint(p.StartTimestamp().AsTime().Format(time.TimeOnly), " ", p.Timestamp().AsTime().Format(time.TimeOnly), " ", p.IntValue()))
		return nil
	}}
	log := failures("a") + strings.ReplaceAll(failures("a"), "10:00:00", "10:00:30") + strings.ReplaceAll(failures("a"), "10:00:00", "12:00:00")
	for _, r := range enginetest.Read(enginetest.Options(false), log) {
		saved.Add(&r)
	}
	saved.Flush()
	assert.Equal(t, []string{"10:00:00 10:00:30 2", "10:00:00 12:00:00 3"}, points)
}
