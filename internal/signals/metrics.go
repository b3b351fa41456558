package signals

import (
	"cmp"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// Metrics keeps the cumulative series that log records add up to. It is not safe for concurrent use.
type Metrics struct {
	// MaxSeries bounds the series of each metric. Further ones are added up in one overflow series.
	MaxSeries int
	// IdleExpiry, if set, is how long a series lives without being added to.
	IdleExpiry time.Duration
	// NoRetries tells that no batch comes twice, so two that look alike are both counted.
	NoRetries bool
	Stats     Stats
	IDs       recent.IDs

	series    [len(Instruments)]map[seriesKey]*series
	resources map[uint64]pcommon.Resource
	order     int
}

// observation is the context of the record being counted.
type observation struct {
	*Metrics
	resource pcommon.Resource
	id       uint64 // of the resource as metrics show it
	now      pcommon.Timestamp
}

// Observe counts the records of logs that are new, and were logged at or after oldest.
func (m *Metrics) Observe(logs plog.Logs, now, oldest pcommon.Timestamp) {
	for _, resource := range logs.ResourceLogs().All() {
		o := observation{m, resource.Resource(), recent.Writer(resource.Resource(), outlivesRestart), now}
		writer := recent.Writer(resource.Resource(), nil)
		for _, scope := range resource.ScopeLogs().All() {
			if m.NoRetries || !m.IDs.SeenBatch(writer, scope.LogRecords()) {
				o.observeAll(scope.LogRecords(), writer, oldest)
			}
		}
	}
}

func (o *observation) observeAll(logs plog.LogRecordSlice, writer uint64, oldest pcommon.Timestamp) {
	var bySeverity [plog.SeverityNumberFatal4 + 1]int64
	for _, log := range logs.All() {
		uid, event, kind := marksOf(log)
		switch {
		case log.Timestamp() != 0 && log.Timestamp() < oldest:
			o.Stats.TooOld++
		case !o.IDs.Seen(writer, uid):
			bySeverity[min(max(log.SeverityNumber(), 0), plog.SeverityNumberFatal4)]++
			if event != "" {
				o.observeEvent(log.Attributes(), event)
			} else if kind == record.KindTrace {
				o.observeTrace(log)
			}
		}
	}
	for severity, n := range bySeverity {
		if n > 0 {
			o.find(records, labels{cmp.Or(record.Severity(severity).String(), "NONE")}).count += n
		}
	}
}

// marksOf reads, in one pass, the attributes that most records lack.
func marksOf(log plog.LogRecord) (uid, event, kind string) {
	for key, value := range log.Attributes().All() {
		switch key {
		case record.KeyUID:
			uid = value.Str()
		case record.KeyEvent:
			event = value.Str()
		case record.KeyKind:
			kind = value.Str()
		}
	}
	return uid, event, kind
}

func (o *observation) observeEvent(attrs pcommon.Map, event string) {
	get := func(key string) string { return otlplog.Str(attrs, key) }
	cause := get(record.KeyErrorType)
	o.find(events, labels{event, cause}).count++
	duration, timed := attrs.Get(record.KeyDuration)
	switch event {
	case record.EventWebhookFailure:
		o.find(webhookFailures, labels{get(record.KeyWebhookName), get(record.KeyWebhookMode), cause}).count++
	case record.EventLeaseError:
		o.find(leaseErrors, labels{get(record.KeyLeaseKind), get(record.KeyLeaseName), cause}).count++
	case record.EventLeaseAcquired, record.EventLeaseLost:
		o.find(leaseTransitions, labels{get(record.KeyLeaseKind), get(record.KeyLeaseName), event[len("lease."):]}).count++
	case record.EventEtcdSlow:
		if operation := get(record.KeyEtcdOperation); operation != "" && timed {
			o.find(etcdDuration, labels{operation, get(record.KeyResource), "etcd"}).observe(exemplar{seconds: duration.Double()})
		}
	case record.EventThrottled:
		if timed {
			o.find(throttleDuration, labels{}).observe(exemplar{seconds: duration.Double()})
		}
	}
}

func (o *observation) observeTrace(log plog.LogRecord) {
	tree, ok := traceblock.Parse(log.Body().Str())
	if !ok {
		return
	}
	sample := func(i int) exemplar {
		return exemplar{tree.Spans[i].Duration().Seconds(), timeOf(log), log.TraceID(), spanID(log, i)}
	}
	o.find(traceDuration, labels{traceblock.Operation(tree.Name), tree.Verb(), tree.Resource(0)}).observe(sample(0))
	for i := range tree.Spans {
		if operation := tree.EtcdCall(i); operation != "" {
			o.find(etcdDuration, labels{operation, tree.Resource(i), "apiserver"}).observe(sample(i))
		}
	}
}
