package signals

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
)

const (
	keyOverflow = "otel.metric.overflow"
	keyInstance = "service.instance.id"
)

// labels holds the values of an Instrument's Labels.
type labels [3]string

type seriesKey struct {
	resource uint64
	labels   labels
	overflow bool
}

type series struct {
	seriesKey
	instrument int
	order      int // of creation, which keeps the output stable
	start      pcommon.Timestamp
	updated    pcommon.Timestamp
	collected  pcommon.Timestamp
	changed    bool

	count   int64
	sum     float64
	buckets []uint64
	slowest exemplar // since the last collection
}

type exemplar struct {
	seconds float64
	time    pcommon.Timestamp
	trace   pcommon.TraceID
	span    pcommon.SpanID
}

// outlivesRestart leaves out of a metric's resource what would start new series at each restart.
func outlivesRestart(key string) bool {
	return key != record.KeyRestartCount && key != record.KeyPodUID && key != record.KeyLabel && key != "container.id" &&
		!strings.HasPrefix(key, "log.")
}

// find returns the series to add to, which past MaxSeries is the metric's overflow series.
func (o *observation) find(instrument int, values labels) *series {
	all, key := o.series[instrument], seriesKey{resource: o.id, labels: values}
	s := all[key]
	if s == nil {
		for i, value := range values {
			key.labels[i] = limits.Prefix(record.Printable(value), limits.MaxLabel)
		}
		s = all[key]
	}
	if s == nil && len(all) >= o.MaxSeries {
		o.Stats.Overflow++
		key = seriesKey{overflow: true}
		s = all[key]
	}
	if s == nil {
		s = o.create(instrument, key)
	}
	s.updated, s.changed = o.now, true
	return s
}

func (o *observation) create(instrument int, key seriesKey) *series {
	for i, value := range key.labels {
		key.labels[i] = strings.Clone(value)
	}
	if o.series[instrument] == nil {
		o.series[instrument] = map[seriesKey]*series{}
	}
	if o.resources == nil {
		o.resources = map[uint64]pcommon.Resource{}
	}
	if _, ok := o.resources[key.resource]; !ok && !key.overflow {
		o.resources[key.resource] = metricResource(o.resource)
	}
	o.order++
	s := &series{seriesKey: key, instrument: instrument, order: o.order, start: o.now}
	if bounds := Instruments[instrument].Bounds; bounds != nil {
		s.buckets = make([]uint64, len(bounds)+1)
	}
	o.series[instrument][key] = s
	return s
}

// metricResource also names the instance: Prometheus tells writers apart by that and the service alone.
func metricResource(from pcommon.Resource) pcommon.Resource {
	resource := pcommon.NewResource()
	attrs := resource.Attributes()
	for key, value := range from.Attributes().All() {
		switch {
		case !outlivesRestart(key):
		case value.Type() == pcommon.ValueTypeStr:
			attrs.PutStr(key, strings.Clone(record.Printable(value.Str())))
		default:
			value.CopyTo(attrs.PutEmpty(key))
		}
	}
	source := otlplog.SourceOf(resource)
	parts := []string{source.Namespace, source.Pod, source.Container}
	if source.Pod == "" {
		parts = []string{source.Host, source.Container}
	}
	if instance := strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "."); instance != "" && otlplog.Str(attrs, keyInstance) == "" {
		attrs.PutStr(keyInstance, instance)
	}
	return resource
}

func (s *series) observe(sample exemplar) {
	if !(sample.seconds >= 0) || math.IsInf(sample.seconds, 0) {
		return
	}
	bucket, _ := slices.BinarySearch(Instruments[s.instrument].Bounds, sample.seconds)
	s.buckets[bucket]++
	s.count++
	s.sum += sample.seconds
	if !sample.trace.IsEmpty() && sample.seconds >= s.slowest.seconds {
		s.slowest = sample
	}
}

// Collect returns the series as of now, or with onlyChanged, those added to since the last time.
// Series that have been idle for too long are forgotten instead.
func (m *Metrics) Collect(now pcommon.Timestamp, onlyChanged bool) pmetric.Metrics {
	var due []*series
	alive := map[uint64]bool{}
	for _, all := range m.series {
		for key, s := range all {
			if m.IdleExpiry > 0 && !s.changed && now.AsTime().Sub(s.updated.AsTime()) > m.IdleExpiry {
				delete(all, key)
				continue
			}
			if alive[key.resource] = true; s.changed || !onlyChanged {
				due = append(due, s)
			}
		}
	}
	maps.DeleteFunc(m.resources, func(id uint64, _ pcommon.Resource) bool { return !alive[id] })
	slices.SortFunc(due, func(a, b *series) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), a.instrument-b.instrument, a.order-b.order)
	})

	out := pmetric.NewMetrics()
	var scope pmetric.ScopeMetrics
	var metric pmetric.Metric
	for i, s := range due {
		newResource := i == 0 || s.resource != due[i-1].resource
		if newResource {
			target := out.ResourceMetrics().AppendEmpty()
			if resource, ok := m.resources[s.resource]; ok {
				resource.CopyTo(target.Resource())
			}
			scope = target.ScopeMetrics().AppendEmpty()
			otlplog.SetScope(scope.Scope())
		}
		if newResource || s.instrument != due[i-1].instrument {
			metric = newMetric(scope, &Instruments[s.instrument])
		}
		s.write(metric, now)
	}
	return out
}

func newMetric(scope pmetric.ScopeMetrics, instrument *Instrument) pmetric.Metric {
	metric := scope.Metrics().AppendEmpty()
	metric.SetName(instrument.Name)
	metric.SetUnit(instrument.Unit)
	metric.SetDescription(instrument.Description)
	if instrument.Bounds != nil {
		metric.SetEmptyHistogram().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	} else {
		metric.SetEmptySum().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
		metric.Sum().SetIsMonotonic(true)
	}
	return metric
}

type dataPoint interface {
	Attributes() pcommon.Map
	SetStartTimestamp(pcommon.Timestamp)
	SetTimestamp(pcommon.Timestamp)
}

func (s *series) write(metric pmetric.Metric, now pcommon.Timestamp) {
	var point dataPoint
	if s.buckets == nil {
		number := metric.Sum().DataPoints().AppendEmpty()
		number.SetIntValue(s.count)
		point = number
	} else {
		point = s.writeHistogram(metric.Histogram().DataPoints().AppendEmpty())
	}
	// Prometheus refuses a second value for the same millisecond.
	s.collected, s.changed = max(now, s.start, s.collected+pcommon.Timestamp(time.Millisecond)), false
	point.SetStartTimestamp(s.start)
	point.SetTimestamp(s.collected)
	if s.overflow {
		point.Attributes().PutBool(keyOverflow, true)
	}
	for i, key := range Instruments[s.instrument].Labels {
		if s.labels[i] != "" {
			point.Attributes().PutStr(key, s.labels[i])
		}
	}
}

func (s *series) writeHistogram(point pmetric.HistogramDataPoint) pmetric.HistogramDataPoint {
	point.SetCount(uint64(s.count))
	point.SetSum(s.sum)
	point.ExplicitBounds().FromRaw(Instruments[s.instrument].Bounds)
	point.BucketCounts().FromRaw(s.buckets)
	if !s.slowest.trace.IsEmpty() {
		sample := point.Exemplars().AppendEmpty()
		sample.SetDoubleValue(s.slowest.seconds)
		sample.SetTimestamp(s.slowest.time)
		sample.SetTraceID(s.slowest.trace)
		sample.SetSpanID(s.slowest.span)
	}
	s.slowest = exemplar{}
	return point
}
