package klogreceiver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pipeline"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

func TestBadConfigurationNamesTheKey(t *testing.T) {
	for key, value := range map[string]any{
		"include": []string{}, "start_at": "middle", "compression": "zip", "poll_interval": "0s", "force_flush_period": "-1s",
		"max_concurrent_files": 0, "fingerprint_size": 1, "max_log_size": "2MiB", "year": 24, "timezone": "Mars/Olympus",
		"rule_files": []string{"missing.yaml"}, "multiline": map[string]any{},
	} {
		config := createDefaultConfig()
		settings := map[string]any{"include": []string{"*.log"}, key: value}
		err := confmap.NewFromStringMap(settings).Unmarshal(config)
		if err == nil {
			err = confmap.Validate(config)
		}
		assert.ErrorContains(t, err, key)
	}
}

func TestRecordsCarryThePodAndEvidenceItsPlace(t *testing.T) {
	n := newNode(t)
	n.config.Resource = map[string]string{record.KeyNode: "node-a"}
	n.write(n.log, info+"ordinary\n"+cri+"E0301 10:00:01.000000       1 a.go:2] failed\n"+cri+"\xff\n"+complete("last"))
	n.start()
	n.expect("ordinary", "failed\n\uFFFD", "last")
	assert.Equal(t, map[string]any{
		"service.name": "app", "k8s.namespace.name": "shop", "k8s.pod.name": "web", "k8s.pod.uid": "uid",
		"k8s.container.name": "app", "k8s.container.restart_count": int64(0), "k8s.node.name": "node-a",
	}, n.sink.AllLogs()[0].ResourceLogs().At(0).Resource().Attributes().AsRaw())
	records := enginetest.Records(n.sink.AllLogs()...)
	assert.Empty(t, records[0].Attrs.Str(record.KeyFilePath))
	assert.Equal(t, n.log, records[1].Attrs.Str(record.KeyFilePath))
	assert.Equal(t, 2, records[1].Line)
	assert.Equal(t, []int64{3, 1}, []int64{n.counter("records"), n.counter("invalid_text")})
}

// Bodies are compared at the end, so this also fails if fileconsumer ever reuses a token's memory.
func TestACaptureGivesTheEnginesRecords(t *testing.T) {
	n := newNode(t)
	text := enginetest.CRI(enginetest.Capture(t, "v1.29.4/text/kube-apiserver.log.gz")) + complete("last")
	n.write(n.log, text)
	n.start()
	n.expect(enginetest.Bodies(enginetest.Read(enginetest.Options(false), text))...)
}

func TestQuietEndsARecordAndUnfinishedOnesWaitLonger(t *testing.T) {
	n := newNode(t)
	n.write(n.log, cri+"panic: boom\n"+cri+"\n"+cri+"goroutine 1 [running]:\n")
	n.write(n.pod("other"), info+`Trace[1]: "Get" (01-Mar-2026 10:00:00.000) (total time: 1ms):`+"\n")
	n.start()
	n.expect()
	assert.Equal(t, int64(2), n.counter("open_records"))
	n.wait(n.config.ForceFlushPeriod)
	n.expect("panic: boom\n\ngoroutine 1 [running]:")
	n.wait(n.config.ForceFlushPeriod * unfinishedPatience)
	n.await(func() bool { return n.sink.LogRecordCount() == 2 && n.counter("open_records") == 0 })
}

func TestShutdownWithoutStorageFlushes(t *testing.T) {
	n := newNode(t)
	n.config.Storage = nil
	n.write(n.log, info+"open\n"+cri+"and unterminated")
	n.stop(n.start())
	assert.Equal(t, []string{"open\nand unterminated"}, n.bodies())
}

func TestRefusalsAreRetriedAndPermanentOnesCounted(t *testing.T) {
	n := newNode(t)
	var attempts atomic.Int64
	n.refuse.Store(new(func(_ context.Context, logs plog.Logs) error {
		if enginetest.Records(logs)[0].Body == "poison" {
			return consumererror.NewPermanent(errors.New("never"))
		} else if attempts.Add(1) <= 3 {
			return errors.New("memory limit")
		}
		return nil
	}))
	n.write(n.log, complete("poison"))
	n.start()
	n.write(n.log, complete("a"))
	n.expect("a")
	assert.Equal(t, []int64{3, 1}, []int64{n.counter("retries"), n.counter("dropped_records")})
}

type generator struct {
	node *node
	next atomic.Int64
}

func (g *generator) Start() {
	g.next.Store(0)
	require.NoError(g.node.t, os.RemoveAll(g.node.log))
}

func (*generator) Stop() {}

func (g *generator) Generate() []receivertest.UniqueIDAttrVal {
	id := fmt.Sprint(g.next.Add(1))
	g.node.write(g.node.log, fmt.Sprintf(`{"level":"info","msg":"m","%s":"%s"}`+"\n", receivertest.UniqueIDAttrName, id))
	return []receivertest.UniqueIDAttrVal{receivertest.UniqueIDAttrVal(id)}
}

func TestConsumeContract(t *testing.T) {
	n := newNode(t)
	n.config.Storage = nil
	receivertest.CheckConsumeContract(receivertest.CheckConsumeContractParams{
		T: t, Factory: NewFactory(), Signal: pipeline.SignalLogs, Config: n.config, Generator: &generator{node: n}, GenerateCount: 2000,
	})
}

func TestABusyFileDoesNotStarveTheOthers(t *testing.T) {
	n := newNode(t)
	quiet, written := n.pod("quiet"), 0
	flood := func() string {
		bodies := make([]string, 5000)
		for i := range bodies {
			written++
			bodies[i] = fmt.Sprint(written)
		}
		return complete(bodies...)
	}
	n.write(n.log, flood()+flood())
	n.write(quiet, complete("early"))
	require.NoError(t, os.Symlink("nowhere", n.pod("unreadable")))
	var heard, wroteLate atomic.Bool
	// The busy file grows by more than a batch with each batch, so it has no end until the other is heard.
	n.refuse.Store(new(func(_ context.Context, logs plog.Logs) error {
		switch first := enginetest.Records(logs)[0].Body; {
		case first == "early":
		case first == "late":
			heard.Store(true)
		case !heard.Load():
			n.write(n.log, flood())
			n.skew.Add(int64(turn / 4))
			if slices.Contains(n.bodies(), "early") && !wroteLate.Swap(true) {
				n.write(quiet, complete("late"))
			}
		}
		return nil
	}))
	n.start()
	n.await(heard.Load)
	n.write(n.log, complete("last"))
	n.await(func() bool { return slices.Contains(n.bodies(), "last") })
	busy := slices.DeleteFunc(n.bodies(), func(body string) bool { return body == "early" || body == "late" || body == "last" })
	for i, body := range busy {
		require.Equal(t, fmt.Sprint(i+1), body)
	}
}

func TestPodsThatComeAndGoLeaveNothingBehind(t *testing.T) {
	descriptors := func() int {
		open, _ := os.ReadDir("/proc/self/fd") // elsewhere than on Linux this counts nothing
		return len(open)
	}
	n := newNode(t)
	before, r := descriptors(), n.start()
	const rounds, pods = 4, 500
	for round := range rounds {
		for pod := range pods {
			name := fmt.Sprintf("p%d-%d", round, pod)
			n.write(n.pod(name), complete(name)+info+"open\n")
		}
		n.await(func() bool { return n.counter("open_records") == pods })
		folders, err := filepath.Glob(filepath.Join(n.dir, "shop_p*"))
		require.NoError(t, err)
		for _, folder := range folders {
			require.NoError(t, os.RemoveAll(folder))
		}
		for range 3 {
			n.wait(sweepInterval)
		}
	}
	assert.Equal(t, 2*rounds*pods, n.sink.LogRecordCount())
	assert.LessOrEqual(t, descriptors(), before+5)
	saved, err := decodeState(n.state())
	require.NoError(t, err)
	assert.Equal(t, &state{Offsets: saved.Offsets}, saved)
	assert.Empty(t, saved.Offsets)
	n.stop(r)
}

func TestTextHeldForAllFilesIsBounded(t *testing.T) {
	n := newNode(t)
	const files = limits.MaxOpenBytes/(limits.MaxLine/2) + 8
	for pod := range files {
		n.write(n.pod(fmt.Sprint(pod)), fmt.Sprint(pod)+strings.Repeat("x", limits.MaxLine/2))
	}
	r := n.start()
	n.await(func() bool { return n.counter("cuts") > 0 })
	n.settle()
	assert.Less(t, r.heldBytes.Load(), int64(limits.MaxOpenBytes+files*2*limits.MaxBody))
}

func TestFilesBeyondTheLimitAreFlushedAndForgotten(t *testing.T) {
	n := newNode(t)
	r := n.newReceiver()
	r.store, r.lastSweep = &store{}, r.now()
	r.read(t.Context(), r.file("quietest.log"), info+"open\n")
	n.skew.Add(int64(time.Millisecond))
	for i := range limits.MaxStreams {
		r.file(fmt.Sprint(i))
	}
	r.sweep(t.Context())
	r.store = nil
	assert.Len(t, r.files, limits.MaxStreams)
	assert.Equal(t, []string{"open"}, n.bodies())
	assert.Equal(t, int64(1), n.counter("cuts"))
}
