package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

func TestAllThreeSignalsReachASink(t *testing.T) {
	r := newRig(t)
	text := enginetest.Capture(t, "v1.34.3/text-v2/kube-apiserver.log.gz")
	r.write(enginetest.CRI(text) + marker("last"))
	collector := r.start()
	r.awaitBody("last")
	r.stop(collector)

	var linked, roots []string
	for _, rec := range r.records() {
		assert.Equal(t, record.Source{Service: "kube-apiserver", Namespace: "kube-system", Pod: "api-1", Container: "kube-apiserver"}, *rec.Source)
		if rec.Attrs.Str(record.KeyKind) == record.KindTrace {
			linked = append(linked, fmt.Sprintf("%x %x", rec.TraceID, rec.SpanID))
		}
	}
	for _, traces := range r.traces.AllTraces() {
		for _, span := range traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().All() {
			if span.ParentSpanID().IsEmpty() {
				roots = append(roots, span.TraceID().String()+" "+span.SpanID().String())
			}
		}
	}
	assert.Len(t, linked, strings.Count(text, "] END\n"))
	assert.Equal(t, linked, roots)

	var failures int64
	all := r.metrics.AllMetrics()
	for _, metric := range all[len(all)-1].ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		if metric.Name() == "klog.webhook.failures" {
			for _, point := range metric.Sum().DataPoints().All() {
				failures += point.IntValue()
			}
		}
	}
	assert.Equal(t, int64(strings.Count(text, "] Failed calling webhook")), failures)
}

// printed is a record as `klogscope parse` prints it.
type printed struct {
	Time           time.Time
	Severity, Body string
	Attributes     map[string]any
}

func asPrinted(t *testing.T, r *rig) []printed {
	var all []printed
	for _, logs := range r.logs.AllLogs() {
		for _, resource := range logs.ResourceLogs().All() {
			for _, log := range resource.ScopeLogs().At(0).LogRecords().All() {
				attrs := log.Attributes().AsRaw()
				delete(attrs, record.KeyFilePath)
				delete(attrs, record.KeyFileLine)
				encoded, err := json.Marshal(printed{log.Timestamp().AsTime(), log.SeverityText(), log.Body().Str(), attrs})
				require.NoError(t, err)
				all = append(all, decode(t, string(encoded)))
			}
		}
	}
	return all
}

func decode(t *testing.T, line string) (p printed) {
	require.NoError(t, json.Unmarshal([]byte(line), &p))
	return p
}

func TestReceiverProcessorAndCommandLineGiveTheSameRecords(t *testing.T) {
	var text string
	for _, name := range []string{"v1.29.4/text/kube-apiserver.log.gz", "v1.29.4/json-v2/kube-scheduler.log", "v1.23.6/text/kube-controller-manager.log.gz"} {
		text += enginetest.CRI(enginetest.Capture(t, name))
	}
	for _, configs := range [][]string{nil, {"processor"}} {
		r := newRig(t)
		r.write(text + marker("last"))
		collector := r.start(configs...)
		output, err := exec.Command(binary(t, "klogscope"), "parse", r.log).Output()
		require.NoError(t, err)
		var want []printed
		for line := range strings.Lines(string(output)) {
			want = append(want, decode(t, line))
		}
		r.awaitBody("last")
		r.stop(collector)
		got := asPrinted(t, r)
		require.Len(t, got, len(want), configs)
		for i := range want {
			require.Equal(t, want[i], got[i], configs)
		}
	}
}

// Whether a kill comes before or after a checkpoint is up to chance, and must make no difference.
func TestKillsLoseAndTearNothing(t *testing.T) {
	const fragment = "2026-12-25T05:30:00.000000001Z stderr P "
	r := newRig(t)
	var want []string
	collector := r.start("durable")
	for round, meanwhile := range []string{"", "rotation", "outage", "rotation", "graceful", "outage"} {
		name := fmt.Sprint("round ", round)
		r.down.Store(meanwhile == "outage")
		refused := r.refused.Load()
		// The marker is on the other stream, so it is delivered while the record stays open.
		r.write(cri + "I1225 05:30:00.000000       1 a.go:1] " + name + "\n" + fragment + "half a \n" + strings.Replace(marker(name+" read"), "stderr", "stdout", 1) + cri + "li")
		if meanwhile == "outage" {
			r.await(func() bool { return r.refused.Load() > refused })
		} else {
			r.awaitBody(name + " read")
		}
		if meanwhile == "graceful" {
			r.stop(collector)
		}
		kill(collector)
		r.write("ne\n")
		if meanwhile == "rotation" {
			require.NoError(t, os.Rename(r.log, fmt.Sprintf("%s.20261225-05300%d", r.log, round)))
		}
		r.write(cri + "and another\n" + marker(name+" done"))
		r.down.Store(false)
		collector = r.start("durable")
		want = append(want, name+" read", name+"\nhalf a line\nand another", name+" done")
		r.awaitBody(name + " done")
	}
	r.await(func() bool { return len(distinct(r)) >= len(want) })
	assert.ElementsMatch(t, want, distinct(r))
}

func distinct(r *rig) []string {
	return slices.Compact(slices.Sorted(slices.Values(enginetest.Bodies(r.records()))))
}

func TestMemoryLimiterRefusalsLoseNothing(t *testing.T) {
	r := newRig(t)
	starved := r.start("durable", "starved")
	logged := func(text string) func() bool {
		return func() bool {
			content, _ := os.ReadFile(r.dir + "/collector.log")
			return strings.Contains(string(content), text)
		}
	}
	r.await(logged("Refusing data"))
	r.write(marker("held back"))
	r.await(logged("The pipeline refused a batch"))
	r.stop(starved)
	require.Empty(t, r.records())
	r.start("durable")
	r.awaitBody("held back")
}

func TestAQueueSmallerThanABatchDoesNotStallTheReceiver(t *testing.T) {
	r := newRig(t)
	var want []string
	for n := range 1000 {
		want = append(want, fmt.Sprint(n))
		r.write(marker(want[n]))
	}
	r.start("small-queue")
	r.awaitBody("999")
	assert.Equal(t, want, enginetest.Bodies(r.records()))
}
