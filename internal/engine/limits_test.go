package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

const head = "I0301 10:00:00.000000       1 a.go:1] "

// requireAcceptable holds a record to what OTLP and the backends demand.
func requireAcceptable(tb testing.TB, r *record.Record) {
	size, keys := 0, map[string]bool{}
	for _, attr := range append(r.Source.Resource(), r.Attrs...) {
		if !record.IsClean(attr.Key+attr.Value.Str) || keys[attr.Key] || attr.Key == "" {
			tb.Fatalf("attribute %q is unclean, empty or repeated", attr.Key)
		}
		size, keys[attr.Key] = size+attr.Size(), true
	}
	if !record.IsClean(r.Body) || len(r.Body) > limits.MaxBody || len(r.Attrs) > limits.MaxAttributes || size > limits.MaxAttributeBytes || r.Time < 0 {
		tb.Fatalf("a record at %d has a body of %d bytes, or %d attributes in %d bytes", r.Time, len(r.Body), len(r.Attrs), size)
	}
}

// stream reads a log in pieces, checking that the text held stays bounded.
func stream(t *testing.T, log string, maxHeld int) ([]record.Record, engine.Stats) {
	s := engine.NewStream(enginetest.Options(true), record.Source{})
	s.NotAfter(enginetest.Now)
	var records []record.Record
	for piece := range slices.Chunk([]byte(log), 50_000) {
		s.Write(string(piece))
		records = append(records, enginetest.Drain(s)...)
		require.LessOrEqual(t, s.Held().Bytes, maxHeld)
	}
	s.Flush()
	records = append(records, enginetest.Drain(s)...)
	for i := range records {
		requireAcceptable(t, &records[i])
	}
	return records, s.Stats
}

func cuts(stats *engine.Stats, limit string) int64 {
	return stats.Cuts[slices.Index(engine.CutLimits[:], limit)]
}

func TestEndlessInputIsCutIntoMarkedParts(t *testing.T) {
	for name, c := range map[string]struct {
		start, unit, limit string
	}{
		"line":      {head, "é¤", record.CutLine},
		"fragments": {"2026-03-01T10:00:00Z stderr P " + head + "\n", "2026-03-01T10:00:00Z stderr P ¤" + strings.Repeat("x", 500) + "\n", record.CutLine},
		"message":   {head + "start\n", "more ¤\n", record.CutRecord},
		"value":     {head + "\"m\" k=<\n", "\tmore ¤\n", record.CutRecord},
		"trace":     {head + "Trace[1]: \"Get\" (01-Mar-2026 10:00:00.000) (total time: 1ms):\n", "Trace[1]: ---\"¤\" 0ms (10:00:00.000)\n", record.CutRecord},
		"goroutine": {"panic: deep\n\ngoroutine 1 [running]:\n", "main.¤()\n\t/a.go:1 +0x1\n", record.CutRecord},
	} {
		t.Run(name, func(t *testing.T) {
			units := 3 * limits.MaxLine / len(c.unit)
			records, stats := stream(t, c.start+strings.Repeat(c.unit, units)+"\n"+head+"after\n", limits.MaxLine+100)
			parts := slices.DeleteFunc(slices.Clone(records), func(r record.Record) bool { return r.Body == "after" })
			require.Len(t, parts, len(records)-1)
			assert.Equal(t, units, strings.Count(strings.Join(enginetest.Bodies(parts), ""), "¤"))
			assert.Positive(t, cuts(&stats, c.limit))
			id := func(r *record.Record) string { return r.Attrs.Str(record.KeyPartOf) + r.Attrs.Str(record.KeyDumpID) }
			for i := range parts {
				require.Equal(t, fmt.Sprint(i+1), parts[i].Attrs.Str(record.KeyPart))
				require.Equal(t, id(&parts[0]), id(&parts[i]))
				require.Equal(t, parts[0].Severity, parts[i].Severity)
				require.Equal(t, i < len(parts)-1, parts[i].Attrs.Str(record.KeyCut) != "", "part %d", i+1)
			}
		})
	}
}

func TestLongDumpIsCutBetweenGoroutinesAndCountsOnce(t *testing.T) {
	const goroutines = 9000
	var log strings.Builder
	log.WriteString("panic: boom\n")
	for id := range goroutines {
		fmt.Fprintf(&log, "\ngoroutine %d [select]:\nmain.wait(0x1)\n\t/src/main.go:9 +0x2\ncreated by main.main\n\t/src/main.go:3 +0x1\n", id+1)
	}
	lines := strings.Split(log.String(), "\n")
	records, stats := stream(t, log.String(), limits.MaxEntry+100)
	var counted, crashes int64
	for i, r := range records {
		count, _ := r.Attrs.Get(record.KeyGoroutines)
		counted += count.Int()
		if r.Event == record.EventCrash {
			crashes++
		}
		assert.True(t, i == 0 || strings.HasPrefix(r.Body, "goroutine ") && strings.HasSuffix(r.Body, "main.go:3 +0x1"))
		assert.True(t, strings.HasPrefix(r.Body, lines[r.Line-1]+"\n"), "part %d is not at line %d", i+1, r.Line)
		assert.Equal(t, records[0].Attrs.Str(record.KeyDumpID), r.Attrs.Str(record.KeyDumpID))
	}
	assert.Equal(t, []int64{goroutines, 1}, []int64{counted, crashes})
	assert.Positive(t, cuts(&stats, record.CutBody))
}

func TestPairsThatDoNotFitStayInTheBody(t *testing.T) {
	line := head + `"Many" big="` + strings.Repeat("x", limits.MaxAttributeBytes) + `"`
	for n := range 100 {
		line += fmt.Sprintf(" key%d=%d", n, n)
	}
	records, stats := stream(t, line+"\n", limits.MaxLine)
	require.Len(t, records, 1)
	assert.Equal(t, record.CutAttributes, records[0].Attrs.Str(record.KeyCut))
	assert.Equal(t, int64(1), cuts(&stats, record.CutAttributes))
	assert.Contains(t, records[0].Body, `big="xxx`)
	for n := range 100 {
		_, isAttribute := records[0].Attrs.Get(fmt.Sprint("key", n))
		assert.NotEqual(t, isAttribute, strings.Contains(records[0].Body, fmt.Sprintf(" key%d=", n)))
	}
}

func TestDumpTooLargeForAnAttributeIsCountedOnce(t *testing.T) {
	dump := strings.Repeat("\tgoroutine 1 [select]:\n\tmain.wait(0x1)\n\t\t/src/main.go:9 +0x2\n\t\n", 2000)
	records, _ := stream(t, head+"\"Stacks\" all=<\n"+dump+" >\n", limits.MaxEntry)
	var counted int64
	for _, r := range records {
		count, _ := r.Attrs.Get(record.KeyGoroutines)
		counted += count.Int()
	}
	assert.Equal(t, int64(2000), counted)
}

func TestWritersBeyondTheLimitEndEarly(t *testing.T) {
	var log strings.Builder
	for n := range limits.MaxSources + 10 {
		fmt.Fprintf(&log, "[pod/web-%d/app] %sopen\n", n, head)
	}
	records, stats := stream(t, log.String(), limits.MaxLine)
	assert.Len(t, records, limits.MaxSources+10)
	assert.Equal(t, int64(10), cuts(&stats, "sources"))
}

func TestTextHeldByAllWritersIsBounded(t *testing.T) {
	var log strings.Builder
	for n := range 100 {
		fmt.Fprintf(&log, "[pod/web-%d/app] %s%s\n", n, head, strings.Repeat("x", 200_000))
	}
	_, stats := stream(t, log.String(), limits.MaxOpenBytes)
	assert.Equal(t, int64(1), cuts(&stats, "open_bytes"))
}

func TestMoreShapesThanTheLimitAreLearnedAgain(t *testing.T) {
	var log strings.Builder
	var want []string
	for round := range 2 {
		for tags := range limits.MaxShapes + 2 {
			prefix := strings.Repeat("[tag] ", tags%5+1) + strings.Repeat("10:00:00 ", tags/5)
			fmt.Fprintf(&log, "%s%sround %d\n", prefix, head, round)
			want = append(want, fmt.Sprint("round ", round))
		}
	}
	records, _ := stream(t, log.String(), limits.MaxLine)
	assert.Equal(t, want, enginetest.Bodies(records))
}

func TestBinaryInputIsReplacedAndCounted(t *testing.T) {
	records, stats := stream(t, head+"\"m\" k\xff=\"\x00\"\n\x1f\x8b\x00\xc3\n", limits.MaxLine)
	assert.Equal(t, []string{"m", "\x1f\uFFFD\uFFFD\uFFFD"}, enginetest.Bodies(records))
	assert.Equal(t, int64(2), stats.Invalid)
}

func TestDeepJSONIsKeptAsText(t *testing.T) {
	line := `{"level":"info","msg":"deep","v":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}"
	records, stats := stream(t, line+"\n", limits.MaxLine)
	assert.Equal(t, []string{line}, enginetest.Bodies(records))
	assert.Equal(t, int64(1), stats.Records[0])
}

func FuzzStream(f *testing.F) {
	for _, path := range fixtures(f, "*") {
		f.Add(enginetest.File(f, path), uint8(40), true)
		f.Add(enginetest.File(f, path), uint8(200), false)
	}
	f.Fuzz(func(t *testing.T, log string, size uint8, repair bool) {
		options := enginetest.Options(repair)
		whole := enginetest.Read(options, log)
		for i := range whole {
			requireAcceptable(t, &whole[i])
		}
		pieces := readInPieces(t, options, log, func() int { return 16 + int(size) + len(log)/16 })
		require.ElementsMatch(t, enginetest.Bodies(whole), enginetest.Bodies(pieces))
	})
}
