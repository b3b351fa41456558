package klogprocessor

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/processor/klogprocessor/internal/metadata"
)

// batchSize is file_log's.
const batchSize = 100

// joinedRecords returns the captures' klog records as file_log's recombine operator would.
func joinedRecords(b *testing.B) []any {
	var records []any
	size := 0
	for _, name := range []string{"kube-apiserver.log.gz", "kube-controller-manager.log", "kube-scheduler.log", "forbidden-scheduler.log"} {
		for line := range strings.Lines(enginetest.Capture(b, "v1.34.3/text-v2/"+name)) {
			var h header.Header
			if header.Parse(line, &h); h.Format == header.Klog {
				records, size = append(records, strings.TrimSuffix(line, "\n")), size+len(line)
			} else if h.Format == header.Text {
				records[len(records)-1], size = records[len(records)-1].(string)+"\n"+strings.TrimSuffix(line, "\n"), size+len(line)
			}
		}
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	return records
}

func BenchmarkProcessor(b *testing.B) {
	p, err := NewFactory().CreateLogs(b.Context(), processortest.NewNopSettings(metadata.Type), createDefaultConfig(), consumertest.NewNop())
	require.NoError(b, err)
	records := joinedRecords(b)
	for b.Loop() {
		b.StopTimer()
		var batches []plog.Logs
		for some := range slices.Chunk(records, batchSize) {
			batches = append(batches, batch("a.log", some...))
		}
		b.StartTimer()
		for _, logs := range batches {
			if err := p.ConsumeLogs(context.Background(), logs); err != nil || first(logs).At(0).SeverityText() == "" {
				b.Fatal("not parsed", err)
			}
		}
	}
}
