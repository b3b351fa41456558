package integration

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

// rig is a pod's log file, a state folder, and an OTLP sink on loopback.
type rig struct {
	t        *testing.T
	dir, log string
	url      string
	logs     consumertest.LogsSink
	traces   consumertest.TracesSink
	metrics  consumertest.MetricsSink
	down     atomic.Bool
	refused  atomic.Int64
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, dir: t.TempDir()}
	r.log = filepath.Join(r.dir, "pods", "kube-system_api-1_0123", "kube-apiserver", "0.log")
	require.NoError(t, os.MkdirAll(filepath.Dir(r.log), 0o755))
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || r.down.Load() {
		r.refused.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	switch ctx := request.Context(); request.URL.Path {
	case "/v1/logs":
		logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
		assert.NoError(r.t, errors.Join(err, r.logs.ConsumeLogs(ctx, logs)))
	case "/v1/traces":
		traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(body)
		assert.NoError(r.t, errors.Join(err, r.traces.ConsumeTraces(ctx, traces)))
	case "/v1/metrics":
		metrics, err := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(body)
		assert.NoError(r.t, errors.Join(err, r.metrics.ConsumeMetrics(ctx, metrics)))
	}
}

func binary(t *testing.T, name string) string {
	path := enginetest.Path("bin", name)
	require.FileExists(t, path, "run make build")
	return path
}

// start runs the collector on files of testdata, merged over base.yaml.
func (r *rig) start(configs ...string) *exec.Cmd {
	cmd := exec.Command(binary(r.t, "otelcol-klog"), "--config=testdata/base.yaml")
	for _, name := range configs {
		cmd.Args = append(cmd.Args, "--config=testdata/"+name+".yaml")
	}
	cmd.Env, cmd.Stderr = []string{"DIR=" + r.dir, "SINK=" + r.url}, r.t.Output()
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() { kill(cmd) })
	return cmd
}

func kill(cmd *exec.Cmd) { _, _ = cmd.Process.Kill(), cmd.Wait() } // either fails only if it has ended already

func (r *rig) stop(cmd *exec.Cmd) {
	require.NoError(r.t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(r.t, cmd.Wait())
}

func (r *rig) write(text string) {
	file, err := os.OpenFile(r.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	require.NoError(r.t, err)
	_, err = file.WriteString(text)
	require.NoError(r.t, errors.Join(err, file.Close()))
}

func (r *rig) records() []record.Record { return enginetest.Records(r.logs.AllLogs()...) }

// await has a deadline only to end a test that has failed.
func (r *rig) await(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, 2*time.Minute, 10*time.Millisecond)
}

func (r *rig) awaitBody(body string) {
	r.t.Helper()
	r.await(func() bool { return slices.Contains(enginetest.Bodies(r.records()), body) })
}

const cri = "2026-12-25T05:30:00.000000001Z stderr F "

// marker returns a record that needs no further line to end it.
func marker(body string) string {
	return strings.Replace(cri+`{"level":"info","msg":"BODY"}`+"\n", "BODY", body, 1)
}
