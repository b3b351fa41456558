package klogprocessor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/processor/klogprocessor/internal/metadata"
)

const head = "I0301 10:00:00.000000       1 a.go:1] "

func start(t *testing.T, change func(*Config)) (processor.Logs, *consumertest.LogsSink) {
	config, sink := createDefaultConfig().(*Config), &consumertest.LogsSink{}
	config.Join.Timeout = time.Hour
	change(config)
	p, err := NewFactory().CreateLogs(t.Context(), processortest.NewNopSettings(metadata.Type), config, sink)
	require.NoError(t, err)
	require.NoError(t, p.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { require.NoError(t, p.Shutdown(context.Background())) })
	return p, sink
}

func synchronous(*Config)    {}
func joining(config *Config) { config.Join.Enabled = true }

// batch returns one record for each body, from the file if one is named.
func batch(file string, bodies ...any) plog.Logs {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	resource.Resource().Attributes().PutStr("cluster", "prod")
	records := resource.ScopeLogs().AppendEmpty().LogRecords()
	for _, body := range bodies {
		log := records.AppendEmpty()
		log.SetObservedTimestamp(pcommon.NewTimestampFromTime(enginetest.Now))
		if err := log.Body().FromRaw(body); err != nil {
			panic(err)
		}
		if file != "" {
			log.Attributes().PutStr(record.KeyFilePath, file)
		}
	}
	return logs
}

func lines(text string) []any {
	var all []any
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSuffix(line, "\n"))
	}
	return all
}

func first(logs plog.Logs) plog.LogRecordSlice {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords()
}

func bodies(sink *consumertest.LogsSink) []string {
	return enginetest.Bodies(enginetest.Records(sink.AllLogs()...))
}

func TestBadConfigurationNamesTheKey(t *testing.T) {
	for key, value := range map[string]any{"join::timeout": "0s", "join::max_bytes": 0, "timezone": "x/y"} {
		config := createDefaultConfig()
		require.NoError(t, confmap.NewFromStringMap(map[string]any{key: value}).Unmarshal(config))
		assert.ErrorContains(t, confmap.Validate(config), "'"+key+"'")
	}
}

func TestGivesTheEnginesRecords(t *testing.T) {
	text := enginetest.Capture(t, "v1.29.4/text/kube-apiserver.log.gz")
	for name, c := range map[string]struct {
		text   string
		config func(*Config)
		size   int
	}{
		"lines in one batch":     {text, synchronous, len(text)},
		"CRI lines in one batch": {enginetest.CRI(text), synchronous, len(text)},
		"joined across batches":  {enginetest.CRI(text), joining, 7},
	} {
		t.Run(name, func(t *testing.T) {
			p, sink := start(t, c.config)
			for some := range slices.Chunk(lines(c.text), c.size) {
				require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", some...)))
			}
			require.NoError(t, p.Shutdown(t.Context()))
			got, want := enginetest.Records(sink.AllLogs()...), enginetest.Read(enginetest.Options(false), c.text)
			require.Equal(t, enginetest.Describe(want), enginetest.Describe(got, record.KeyFilePath))
			for _, r := range got {
				require.Equal(t, "a.log", r.Attrs.Str(record.KeyFilePath))
			}
			for _, logs := range sink.AllLogs() {
				require.Equal(t, map[string]any{"cluster": "prod"}, logs.ResourceLogs().At(0).Resource().Attributes().AsRaw())
			}
		})
	}
}

func TestOtherRecordsPassUntouched(t *testing.T) {
	others := []any{
		`192.0.2.1 - - "GET / HTTP/1.1" 200`, "2024/03/01 10:00:00 [error] 7#7: x509: nothing", "  indented", "", int64(7),
		map[string]any{"a": "b"}, `{"user":"a"}`, "2024-03-01T10:00:00Z a time and words",
	}
	for _, file := range []string{"", "app.log"} {
		p, sink := start(t, synchronous)
		require.NoError(t, p.ConsumeLogs(t.Context(), batch(file, others...)))
		assert.Equal(t, first(batch(file, others...)), first(sink.AllLogs()[0]))
	}
}

func TestLinesAreJoinedOnlyWhereTheyPlainlyShareAWriter(t *testing.T) {
	mixed := []any{head + "ours", "\tindented", "another program's line"}
	p, sink := start(t, synchronous)
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("", mixed...)))
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", mixed...)))
	assert.Equal(t, []string{"ours\n\tindented", "another program's line", "ours\n\tindented\nanother program's line"}, bodies(sink))
}

func TestPairsNeverReplaceIncomingAttributes(t *testing.T) {
	p, sink := start(t, synchronous)
	logs := batch("a.log", head+`"One" team="pair"`+"\n"+head+"Two")
	first(logs).At(0).Attributes().PutStr("team", "theirs")
	require.NoError(t, p.ConsumeLogs(t.Context(), logs))
	records := enginetest.Records(sink.AllLogs()...)
	require.Equal(t, []string{"One", "Two"}, enginetest.Bodies(records))
	assert.Equal(t, []string{"theirs", "pair"}, []string{records[0].Attrs.Str("team"), records[0].Attrs.Str("pair.team")})
	assert.Equal(t, []string{"theirs", ""}, []string{records[1].Attrs.Str("team"), records[1].Attrs.Str("pair.team")})
}

func TestJournaldEntriesAreKeptApartByProcess(t *testing.T) {
	entry := func(pid string, message any) map[string]any { return map[string]any{"MESSAGE": message, "_PID": pid} }
	p, sink := start(t, synchronous)
	logs := batch("", entry("1", head+"first"), entry("2", "Started a unit."), entry("1", []byte("second")),
		entry("3", `request "header:<ID:1 > put:<>" with result "" took too long (1s) to execute`))
	when := time.Date(2021, time.March, 1, 9, 0, 0, 0, time.UTC)
	first(logs).At(0).SetTimestamp(pcommon.NewTimestampFromTime(when))
	require.NoError(t, p.ConsumeLogs(t.Context(), logs))
	got := first(sink.AllLogs()[0])
	require.Equal(t, 3, got.Len())
	assert.Equal(t, "first\nsecond", got.At(0).Body().Str())
	assert.Equal(t, when, got.At(0).Timestamp().AsTime(), "the journal's time gives the year and the zone")
	assert.Equal(t, "1", got.At(0).Attributes().AsRaw()["_PID"])
	assert.Equal(t, entry("2", "Started a unit."), got.At(1).Body().AsRaw())
	assert.Equal(t, record.EventEtcdSlow, got.At(2).EventName())
}

func TestParsingTwiceChangesNothing(t *testing.T) {
	p, sink := start(t, synchronous)
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", head+head+"a quote", "panic: boom", head+`Trace[1]: "Get" (total time: 1ms):`)))
	again := plog.NewLogs()
	sink.AllLogs()[0].CopyTo(again)
	require.NoError(t, p.ConsumeLogs(t.Context(), again))
	assert.Equal(t, enginetest.Describe(enginetest.Records(sink.AllLogs()[0])), enginetest.Describe(enginetest.Records(sink.AllLogs()[1])))
}

func TestJoinDeliversAQuietRecordByItself(t *testing.T) {
	p, sink := start(t, func(c *Config) { c.Join.Enabled, c.Join.Timeout = true, time.Millisecond })
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", head+"alone")))
	require.Eventually(t, func() bool { return sink.LogRecordCount() == 1 }, time.Minute, time.Millisecond)
	assert.Equal(t, []string{"alone"}, bodies(sink))
}

func TestJoinHoldsNoMoreThanItsLimits(t *testing.T) {
	p, sink := start(t, func(c *Config) { c.Join.Enabled, c.Join.MaxBytes = true, 100 })
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", head+"held")))
	assert.Empty(t, bodies(sink))
	require.NoError(t, p.ConsumeLogs(t.Context(), batch("a.log", strings.Repeat("x", 100))))
	assert.Equal(t, []string{"held\n" + strings.Repeat("x", 100)}, bodies(sink))

	p, sink = start(t, joining)
	for n := range limits.MaxStreams + 5 {
		require.NoError(t, p.ConsumeLogs(t.Context(), batch(fmt.Sprint(n), head+"held")))
	}
	assert.Len(t, bodies(sink), 5)
}
