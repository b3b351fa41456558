package stack_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/DataDog/gostackparse"
	panicparse "github.com/maruel/panicparse/v2/stack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

func TestRoundTripThroughTheRuntime(t *testing.T) {
	crasher := filepath.Join(t.TempDir(), "crasher")
	build := exec.Command("go", "build", "-o", crasher, "./testdata/crasher")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // cgo's extra threads hide a deadlock
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))
	for mode, want := range map[string]struct {
		kind             stack.Type
		message, culprit string
		goroutines       int // at least
	}{
		"panic":    {stack.TypePanic, "assignment to entry in nil map", "main.(*box[...]).put", 4},
		"repanic":  {stack.TypePanic, "assignment to entry in nil map", "main.(*box[...]).put", 4},
		"deep":     {stack.TypePanic, "deep\nand long", "main.recurse", 4},
		"deadlock": {stack.TypeFatalError, "all goroutines are asleep - deadlock!", "main.lockTwice", 4},
		"fatal":    {stack.TypeFatalLog, "giving up", "main.main", 1},
		"quit":     {kind: stack.TypeSignal, goroutines: 4},
		"debug1":   {kind: stack.TypeProfile, goroutines: 4},
		"debug2":   {goroutines: 4},
	} {
		t.Run(mode, func(t *testing.T) {
			var stderr strings.Builder
			cmd := exec.Command(crasher, mode)
			cmd.Env, cmd.Stderr = []string{"GOTRACEBACK=all"}, &stderr
			_ = cmd.Run() // most modes fail, which is their purpose
			records := enginetest.Read(enginetest.Options(false), stderr.String())
			require.Len(t, records, 1, stderr.String())
			attrs := records[0].Attrs
			assert.Equal(t, string(want.kind), attrs.Str(record.KeyDumpType))
			assert.Equal(t, want.message, attrs.Str(record.KeyExceptionText))
			assert.Equal(t, want.culprit != "", records[0].Event == record.EventCrash)
			count, _ := attrs.Get(record.KeyGoroutines)
			assert.GreaterOrEqual(t, int(count.Int()), want.goroutines)
			if blamed := stack.Parse(attrs.Str(record.KeyStacktrace)); want.culprit != "" {
				assert.Equal(t, want.culprit, blamed.Blamed().Culprit().Function)
			}
		})
	}
}

var capturedDumps = []string{"v1.23.6/text/goroutine-debug2.txt.gz", "v1.29.4/text/goroutine-debug2.txt.gz"}

func TestAgreesWithPanicparse(t *testing.T) {
	for _, name := range capturedDumps {
		text := enginetest.Capture(t, name)
		snapshot, _, err := panicparse.ScanSnapshot(strings.NewReader(text), io.Discard, &panicparse.Opts{})
		require.True(t, err == nil || errors.Is(err, io.EOF), err)
		ours := stack.Parse(text).Goroutines
		require.Len(t, ours, len(snapshot.Goroutines))
		require.Greater(t, len(ours), 1000)
		for i, theirs := range snapshot.Goroutines {
			want := fmt.Sprintln(theirs.ID, theirs.State, theirs.SleepMax, theirs.Locked)
			got := fmt.Sprintln(ours[i].ID, ours[i].State, ours[i].WaitMinutes, ours[i].Locked)
			for _, call := range theirs.Stack.Calls {
				want += fmt.Sprintln(call.Func.Complete, call.RemoteSrcPath, call.Line)
			}
			for _, frame := range ours[i].Frames {
				got += fmt.Sprintln(strings.ReplaceAll(frame.Function, "%2e", "."), frame.File, frame.Line)
			}
			for _, call := range theirs.CreatedBy.Calls {
				want += fmt.Sprintln(call.RemoteSrcPath, call.Line)
				got += fmt.Sprintln(ours[i].CreatedBy.File, ours[i].CreatedBy.Line)
			}
			require.Equal(t, want, got)
		}
	}
}

func TestGoroutineHeaders(t *testing.T) {
	for header, want := range map[string]stack.Goroutine{
		"goroutine 7 gp=0xc0001 m=nil [chan receive (nil chan), 8 minutes, locked to thread]:": {ID: 7, State: "chan receive (nil chan)", WaitMinutes: 8, Locked: true},
		`goroutine 1 [select, 1 minutes labels:{"a": "b, c"}]:`:                                {ID: 1, State: "select", WaitMinutes: 1},
		"goroutine 2 [running] {k: v}:":                                                        {ID: 2, State: "running"},
		"goroutine 3 [sync.Cond.Wait (durable), synctest bubble 1]:":                           {ID: 3, State: "sync.Cond.Wait (durable)"},
		"  goroutine 4 [IO wait]":                                                              {ID: 4, State: "IO wait"},
	} {
		got := stack.Parse(header).Goroutines
		require.Len(t, got, 1, header)
		want.Count, want.Text, want.Frames = 1, strings.TrimSpace(header), got[0].Frames
		assert.Equal(t, want, got[0])
	}
}

func TestOddFramesCostOnlyThemselves(t *testing.T) {
	dump := stack.Parse(`goroutine 5 [select]:
main.first(0x1?, {0x2, 0x3}, ...)
        C:/Program Files/a b/first.go:6 +0x3b
some other writer's line
main.second(...)
/m/[email protected]/second.go:9
...12 frames elided...
created by main.start in goroutine 1
	/src/start.go:3 +0x25
[originating from goroutine 1]:
main.ancestor(...)
	/src/ancestor.go:1 +0x1
`)
	require.Len(t, dump.Goroutines, 1)
	assert.Equal(t, []stack.Frame{
		{Function: "main.first", File: "C:/Program Files/a b/first.go", Line: 6},
		{Function: "main.second", File: "/m/[email protected]/second.go", Line: 9},
	}, dump.Goroutines[0].Frames)
	assert.Equal(t, stack.Frame{Function: "main.start", File: "/src/start.go", Line: 3}, dump.Goroutines[0].CreatedBy)
}

func TestAHeaderAtTheEndOfAnyLineOpensAGoroutine(t *testing.T) {
	for _, before := range []string{"stack: ", "> ", "# ", "created by x ", "... ", "Read at 0x1 by ", "panic: boom "} {
		text := "goroutine 1 [running]:\n" + before + "goroutine 2 [select]:\nmain.f()\n\t/a/b.go:3"
		dump := stack.Parse(text)
		require.Equal(t, 2, dump.Count(), before)
		require.Equal(t, 2, stack.Count(text), before)
		require.Equal(t, []stack.Frame{{Function: "main.f", File: "/a/b.go", Line: 3}}, dump.Goroutines[1].Frames, before)
	}
	dump := stack.Parse("panic: boom goroutine 2 [running]:\nmain.f()")
	require.Equal(t, stack.TypePanic, dump.Type)
	require.Equal(t, "boom", dump.Message)
	require.Equal(t, 1, dump.Count())
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"crashes", "test-output", "requested-dumps"} {
		f.Add(enginetest.File(f, enginetest.Path("internal", "engine", "testdata", "formats", name+".log")))
	}
	f.Fuzz(func(t *testing.T, text string) {
		dump := stack.Parse(text)
		require.Equal(t, stack.Count(text), dump.Count())
		for i := range dump.Goroutines {
			g := &dump.Goroutines[i]
			require.Contains(t, text, g.Text)
			require.GreaterOrEqual(t, g.Suspicion(), 0)
			require.NotEmpty(t, g.Culprit().String())
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := enginetest.Capture(b, capturedDumps[1])
	want := strings.Count("\n"+text, "\ngoroutine ")
	for name, count := range map[string]func() int{
		"klogscope": func() int { return len(stack.Parse(text).Goroutines) },
		"gostackparse": func() int {
			goroutines, _ := gostackparse.Parse(strings.NewReader(text))
			return len(goroutines)
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if got := count(); got != want {
					b.Fatalf("%d goroutines, want %d", got, want)
				}
			}
		})
	}
}
