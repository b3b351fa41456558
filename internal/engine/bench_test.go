package engine_test

import (
	"strings"
	"testing"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

func BenchmarkStream(b *testing.B) {
	text := enginetest.Capture(b, "v1.34.3/text-v2/kube-apiserver.log.gz")
	for _, c := range []struct {
		name, log string
		repair    bool
	}{
		{"text", text, false},
		{"text-repair", text, true},
		{"cri", enginetest.CRI(text), false},
		{"journal", wrappers["journal"](text), false},
		{"json", enginetest.Capture(b, "v1.29.4/json-v2/kube-apiserver.log.gz"), false},
		{"dump", enginetest.Capture(b, "v1.29.4/text/goroutine-debug2.txt.gz"), false},
		{"dump-repair", enginetest.Capture(b, "v1.29.4/text/goroutine-debug2.txt.gz"), true},
		{"flattened", strings.ReplaceAll(text, "\n", " "), true},
	} {
		b.Run(c.name, func(b *testing.B) {
			options := enginetest.Options(c.repair)
			want := len(enginetest.Read(options, c.log))
			b.SetBytes(int64(len(c.log)))
			b.ReportAllocs()
			for b.Loop() {
				s, got := engine.NewStream(options, record.Source{}), 0
				s.Write(c.log)
				s.Flush()
				if s.Drain(func(*record.Record) { got++ }); got != want || got < 20 {
					b.Fatalf("%d records, want %d", got, want)
				}
			}
		})
	}
}
