package klogreceiver

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/receiver/klogreceiver/internal/metadata"
	"github.com/klogscope/klogscope/receiver/klogreceiver/internal/metadatatest"
)

// patience only ends a test that has failed; none waits for it to pass.
const patience = time.Minute

var storageID = component.MustNewID("memory")

// node is a folder of pod logs, a storage extension and a backend, which outlast any one receiver.
type node struct {
	component.StartFunc
	component.ShutdownFunc
	t         *testing.T
	dir, log  string
	config    *Config
	telemetry *componenttest.Telemetry
	sink      consumertest.LogsSink
	refuse    atomic.Pointer[func(context.Context, plog.Logs) error]
	skew      atomic.Int64 // of the receiver's clock, which stands still otherwise
	beats     atomic.Int64 // polls begun, and batches refused

	mu       sync.Mutex
	stored   []byte
	diskErr  error
	statuses []componentstatus.Status
}

func newNode(t *testing.T) *node {
	n := &node{t: t, dir: t.TempDir(), config: createDefaultConfig().(*Config), telemetry: componenttest.NewTelemetry()}
	t.Cleanup(func() { require.NoError(t, n.telemetry.Shutdown(context.Background())) })
	n.log = n.pod("web")
	n.config.Files.Include = []string{filepath.Join(n.dir, "*", "*", "*.log")}
	n.config.StartAt, n.config.PollInterval, n.config.Storage = startAtBeginning, 2*time.Millisecond, &storageID
	n.config.Retry.InitialInterval, n.config.Retry.MaxInterval = time.Millisecond, time.Millisecond
	return n
}

func (n *node) pod(name string) string {
	path := filepath.Join(n.dir, "shop_"+name+"_uid", "app", "0.log")
	require.NoError(n.t, os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (n *node) newReceiver() *klogReceiver {
	next, err := consumer.NewLogs(func(ctx context.Context, logs plog.Logs) error {
		if refuse := n.refuse.Load(); refuse != nil {
			if err := (*refuse)(ctx, logs); err != nil {
				n.beats.Add(1)
				return err
			}
		}
		return n.sink.ConsumeLogs(ctx, logs)
	})
	require.NoError(n.t, err)
	set := metadatatest.NewSettings(n.telemetry)
	set.ID = component.NewID(metadata.Type)
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zapcore.EncoderConfig{}), zapcore.AddSync(io.Discard), zap.DebugLevel)
	set.Logger = zap.New(core, zap.Hooks(func(entry zapcore.Entry) error {
		if entry.Message == "matched files" {
			n.beats.Add(1)
		}
		return nil
	}))
	r, err := newReceiver(set, n.config, next)
	require.NoError(n.t, err)
	r.now = func() time.Time { return enginetest.Now.Add(time.Duration(n.skew.Load())) }
	n.t.Cleanup(func() { n.stop(r) })
	return r
}

func (n *node) start() *klogReceiver {
	r := n.newReceiver()
	require.NoError(n.t, r.Start(n.t.Context(), n))
	n.settle()
	return r
}

func (n *node) stop(r *klogReceiver) { require.NoError(n.t, r.Shutdown(context.Background())) }

// kill stops a receiver, and undoes the checkpoint that stopping writes.
func (n *node) kill(r *klogReceiver) {
	before := n.state()
	n.stop(r)
	n.setState(before)
}

// settle returns once two whole polls have passed, or a batch has been refused a few times.
func (n *node) settle() {
	target := n.beats.Load() + 3
	n.await(func() bool { return n.beats.Load() >= target })
}

// wait lets time pass for the receiver.
func (n *node) wait(d time.Duration) {
	n.settle()
	n.skew.Add(int64(d))
	n.settle()
}

func (n *node) await(condition func() bool) {
	n.t.Helper()
	require.Eventually(n.t, condition, patience, time.Millisecond)
}

func (n *node) bodies() []string { return enginetest.Bodies(enginetest.Records(n.sink.AllLogs()...)) }

func (n *node) expect(bodies ...string) {
	n.t.Helper()
	n.await(func() bool { return n.sink.LogRecordCount() >= len(bodies) })
	n.settle()
	require.Equal(n.t, append([]string{}, bodies...), n.bodies())
}

func (n *node) counter(name string) int64 {
	metric, err := n.telemetry.GetMetric("otelcol_receiver_klog_" + name)
	if err != nil {
		return 0
	}
	var total int64
	for _, point := range metric.Data.(metricdata.Sum[int64]).DataPoints {
		total += point.Value
	}
	return total
}

func (n *node) write(path, text string) {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	require.NoError(n.t, err)
	_, err = file.WriteString(text)
	require.NoError(n.t, err)
	require.NoError(n.t, file.Close())
}

// rotate does as the kubelet: it compresses the files rotated before, renames the live one and starts another.
func (n *node) rotate(second int) {
	older, err := filepath.Glob(n.log + ".*[0-9]")
	require.NoError(n.t, err)
	for _, path := range older {
		var zipped strings.Builder
		writer := gzip.NewWriter(&zipped)
		_, err = writer.Write([]byte(enginetest.File(n.t, path)))
		require.NoError(n.t, err)
		require.NoError(n.t, writer.Close())
		n.write(path+".gz", zipped.String())
		require.NoError(n.t, os.Remove(path))
	}
	require.NoError(n.t, os.Rename(n.log, fmt.Sprintf("%s.20260301-1000%02d", n.log, second)))
	n.write(n.log, "")
}

const (
	cri  = "2026-03-01T10:00:00.000000001Z stderr F "
	info = cri + "I0301 10:00:00.000000       1 a.go:1] "
)

// complete returns records that need no further line to end them.
func complete(bodies ...string) string {
	var text strings.Builder
	for _, body := range bodies {
		fmt.Fprintf(&text, cri+`{"level":"info","msg":%q}`+"\n", body)
	}
	return text.String()
}

func (n *node) state() []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.stored
}

func (n *node) setState(state []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stored = state
}

func (n *node) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{storageID: n}
}

func (n *node) Report(event *componentstatus.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.statuses = append(n.statuses, event.Status())
}

func (n *node) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return client{storage.NewNopClient(), n}, nil
}

type client struct {
	storage.Client
	node *node
}

func (c client) Get(context.Context, string) ([]byte, error) { return c.node.state(), nil }

func (c client) Set(_ context.Context, _ string, value []byte) error {
	c.node.mu.Lock()
	defer c.node.mu.Unlock()
	if c.node.diskErr == nil {
		c.node.stored = value
	}
	return c.node.diskErr
}
