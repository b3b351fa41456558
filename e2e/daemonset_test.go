package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDaemonSetLosesNothingAcrossOutageRestartAndRotation(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "base"), "DaemonSet")
	agent.sendTo(t, backend.endpoints())
	lines := openCapture(t, incidentCapture).lines(t, "kube-apiserver")
	want := parseRecords(t, appendFile(t, staticPodLog(t.TempDir(), "kube-apiserver"), criText(lines)))
	// The restart falls between records, and the rotation within a Trace block.
	restart := len(lines) / 3
	for !strings.HasPrefix(lines[restart].text, "I") {
		restart++
	}
	rotation := 2 * len(lines) / 3
	for !strings.HasPrefix(lines[rotation].text, "Trace[") {
		rotation++
	}

	log := appendFile(t, staticPodLog(agent.root, "kube-apiserver"), criText(lines[:restart]))
	backend.refuseWith.Store(http.StatusServiceUnavailable)
	agent.start(t)
	agent.await(t, func() bool { return backend.refusals.Load() > 0 })
	agent.stop(t)

	appendFile(t, log, criText(lines[restart:rotation]))
	require.NoError(t, os.Rename(log, log+".20260102-150405"))
	appendFile(t, log, criText(lines[rotation:]))
	backend.refuseWith.Store(0)
	agent.start(t)

	got := backend.drain(t, agent.process, len(want))
	// The queue puts a batch that was in flight at its end, so the order may change.
	requireSameRecords(t, sortedByTime(want), sortedByTime(got), "log.file.")
}

func TestDaemonSetSkipsItsOwnLogs(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "base"), "DaemonSet")
	agent.sendTo(t, backend.endpoints())
	text := criText([]logLine{klogLine(time.Now(), "main.go:1", "hello")})
	appendFile(t, podLog(agent.root, "klogscope", "klogscope-agent-x7k2p", "collector"), text)
	appendFile(t, podLog(agent.root, "klogscope", "klogscope-gateway-0", "collector"), text)
	appendFile(t, podLog(agent.root, "shop", "web-0", "web"), text)
	agent.start(t)

	got := backend.drain(t, agent.process, 1)
	require.Len(t, got, 1)
	assert.Equal(t, "web-0", got[0].Resource["k8s.pod.name"])
}

func TestDaemonSetCountsNoBacklog(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "base"), "DaemonSet")
	agent.sendTo(t, backend.endpoints())
	appendFile(t, staticPodLog(agent.root, "kube-apiserver"), criText([]logLine{
		webhookFailure(time.Now().Add(-time.Hour), "old.example.com"), webhookFailure(time.Now(), "new.example.com"),
	}))
	agent.start(t, "connectors.klog_signals.metrics_flush_interval=1s")

	backend.awaitRecords(t, 2)
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, map[string]int64{"new.example.com": 1}, backend.snapshot().counter("klog.webhook.failures", "klog.webhook.name"))
	})
}

func TestDaemonSetIsUnreadyButAliveWithoutACheckpoint(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "base"), "DaemonSet")
	agent.sendTo(t, backend.endpoints())
	// A bound on the storage's size stands in for a full disk.
	agent.start(t, "extensions.file_storage.max_size=131072", "extensions.file_storage.compaction.on_rebound=false",
		"extensions.health_check.component_health.recovery_duration=1s")
	// Each file adds its first kilobyte to the checkpoint.
	for i := range 200 {
		line := klogLine(time.Now(), "main.go:1", strings.Repeat(fmt.Sprint(i, " "), 500))
		appendFile(t, podLog(agent.root, "shop", fmt.Sprint("web-", i), "web"), criText([]logLine{line}))
	}
	agent.await(t, func() bool { return !agent.passes(agent.container.ReadinessProbe) })
	assert.Contains(t, readFile(t, agent.log), "The checkpoint cannot be saved")
	assert.True(t, agent.passes(agent.container.LivenessProbe))
}

func TestGatewayReportsOnAllAgents(t *testing.T) {
	t.Parallel()
	incident, backend, all := openCapture(t, incidentCapture), startSink(t), kustomize(t, "examples/gateway")
	gateway := newPod(t, all, "StatefulSet")
	gateway.sendTo(t, backend.endpoints())
	gateway.start(t)
	service := all.find(t, "Service", "klogscope").Metadata.Name + ":4318"

	var files []string
	for _, component := range []string{"kube-apiserver", "kube-scheduler"} {
		agent := newPod(t, all, "DaemonSet")
		for name, value := range agent.env {
			agent.env[name] = strings.Replace(value, service, gateway.address("4318"), 1)
		}
		incident.writePodLogs(t, agent.root, component)
		files = append(files, staticPodLog(agent.root, component))
		agent.start(t, "connectors.klog_signals.max_age=0s", "connectors.klog_signals.metrics_flush_interval=1s")
	}

	eventually(t, func(c *assert.CollectT) {
		got := backend.snapshot()
		assert.Positive(c, got.spans)
		assert.Len(c, got.counter("klog.webhook.failures", "klog.webhook.name"), len(incident.webhookFailures()))
	})
	want := parseRecords(t, files...)
	requireSameRecords(t, sortedByTime(want), sortedByTime(backend.drain(t, gateway.process, len(want))), "log.file.")
	report := readFile(t, filepath.Join(gateway.root, "srv/report/index.html"))
	assert.Contains(t, report, "mutating-closed-timeout.policy.example.com")
	assert.Contains(t, report, "kube-system/kube-scheduler")
}

func TestKubeletOverlayReadsTheJournalsText(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "examples/kubelet"), "DaemonSet")
	agent.sendTo(t, backend.endpoints())
	appendFile(t, filepath.Join(agent.root, "var/log/kubelet-journal/kubelet.log"),
		`2026-03-01T10:00:00.000200+02:00 cp-a kubelet[812]: E0301 10:00:00.000100     812 kubelet.go:2412] "Skipping pod synchronization" `+
			`err="PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s"`+"\n")
	appendFile(t, podLog(agent.root, "shop", "web-0", "web"), criText([]logLine{klogLine(time.Now(), "main.go:1", "hello")}))
	agent.start(t)

	got := ofContainer(backend.drain(t, agent.process, 2), "")
	require.Len(t, got, 1)
	assert.Equal(t, "pleg.unhealthy", got[0].Event)
	assert.Equal(t, time.Date(2026, time.March, 1, 8, 0, 0, 100_000, time.UTC), got[0].Time)
	assert.Subset(t, got[0].Resource, map[string]string{"service.name": "kubelet", "k8s.node.name": nodeName})
}

func webhookFailure(at time.Time, name string) logLine {
	return klogLine(at, "dispatcher.go:210", fmt.Sprintf(
		`Failed calling webhook, failing open %[1]s: failed calling webhook %[1]q: failed to call webhook: context deadline exceeded`, name))
}
