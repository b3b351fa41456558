package signals

import (
	"cmp"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
)

const (
	// A batch of saved records ends at either size, which keeps it well under gRPC's 4 MiB.
	maxBatchRecords = 2048
	maxBatchBytes   = 1 << 20
	// metricStep is the event time between two points of a series.
	metricStep = int64(time.Minute)
)

// Saved makes all three signals from saved logs, with metrics on the records' own time line. It
// calls only the functions that are set. It is not safe for concurrent use.
type Saved struct {
	Logs    func(plog.Logs) error
	Traces  func(ptrace.Traces) error
	Metrics func(pmetric.Metrics) error
	// Now stands in for the time of logs that tell none.
	Now time.Time

	batch       otlplog.Batch
	bytes       int
	first, last int64 // of the records since metrics were last collected
	spans       Spans
	metrics     Metrics
	err         error
}

// Add takes the next record. Err tells if passing on a batch has failed.
func (s *Saved) Add(r *record.Record) {
	if r.Time != 0 && s.first != 0 && s.Metrics != nil && (r.Time-s.first >= metricStep || s.first-r.Time >= metricStep) {
		s.Flush()
	}
	if r.Time != 0 {
		s.first, s.last = min(cmp.Or(s.first, r.Time), r.Time), max(s.last, r.Time)
	}
	s.batch.Observed = pcommon.Timestamp(cmp.Or(r.Time, s.Now.UnixNano()))
	s.batch.Add(r)
	s.bytes += len(r.Body)
	for _, attr := range r.Attrs {
		s.bytes += attr.Size()
	}
	if s.batch.Len() == maxBatchRecords || s.bytes >= maxBatchBytes {
		s.endBatch()
	}
}

func (s *Saved) endBatch() {
	if s.batch.Len() == 0 {
		return
	}
	logs := s.batch.Take()
	s.bytes = 0
	if s.Metrics != nil {
		s.metrics.MaxSeries, s.metrics.NoRetries = limits.MaxSeries, true
		s.metrics.Observe(logs, pcommon.Timestamp(cmp.Or(s.first, s.Now.UnixNano())), 0)
	}
	if s.Traces != nil && s.err == nil {
		if traces := s.spans.Derive(logs); traces.SpanCount() > 0 {
			s.err = s.Traces(traces)
		}
	}
	if s.Logs != nil && s.err == nil {
		s.err = s.Logs(logs)
	}
}

// Flush passes on all that has been added.
func (s *Saved) Flush() {
	s.endBatch()
	if s.Metrics != nil && s.err == nil {
		if metrics := s.metrics.Collect(pcommon.Timestamp(cmp.Or(s.last, s.Now.UnixNano())), true); metrics.MetricCount() > 0 {
			s.err = s.Metrics(metrics)
		}
	}
	s.first, s.last = 0, 0
}

// Err returns the first error of the three functions, after which none is called again.
func (s *Saved) Err() error { return s.err }
