// Package otlplog converts between the engine's records and the Collector's logs.
package otlplog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/version"
)

// ScopeName is the instrumentation scope of all that klogscope produces.
const ScopeName = "github.com/klogscope/klogscope"

// SetScope names klogscope as the scope.
func SetScope(scope pcommon.InstrumentationScope) {
	scope.SetName(ScopeName)
	scope.SetVersion(version.String())
}

// Batch collects records into logs, with one resource for each source.
type Batch struct {
	// Observed is the observed time of the records.
	Observed pcommon.Timestamp
	// Resource is added to every resource, over what the source says.
	Resource map[string]string

	logs    plog.Logs
	count   int
	slices  map[record.Source]plog.LogRecordSlice
	source  *record.Source
	current plog.LogRecordSlice
}

// Add appends a record and returns its copy.
func (b *Batch) Add(r *record.Record) plog.LogRecord {
	if r.Source != b.source {
		b.switchSource(r.Source)
	}
	b.count++
	out := b.current.AppendEmpty()
	out.SetObservedTimestamp(b.Observed)
	Write(r, out)
	return out
}

func (b *Batch) switchSource(source *record.Source) {
	if b.slices == nil {
		b.logs, b.slices = plog.NewLogs(), map[record.Source]plog.LogRecordSlice{}
	}
	key := *source
	key.PID = ""
	current, ok := b.slices[key]
	if !ok {
		resource := b.logs.ResourceLogs().AppendEmpty()
		PutAll(resource.Resource().Attributes(), source.Resource())
		for _, name := range slices.Sorted(maps.Keys(b.Resource)) {
			resource.Resource().Attributes().PutStr(name, b.Resource[name])
		}
		scope := resource.ScopeLogs().AppendEmpty()
		SetScope(scope.Scope())
		current = scope.LogRecords()
		b.slices[key] = current
	}
	b.source, b.current = source, current
}

// Len returns the number of records since the last Take.
func (b *Batch) Len() int { return b.count }

// Take returns the logs, and starts anew.
func (b *Batch) Take() plog.Logs {
	logs := b.logs
	if b.slices == nil {
		logs = plog.NewLogs()
	}
	*b = Batch{Observed: b.Observed, Resource: b.Resource}
	return logs
}

// Write copies a record over out. What the record leaves empty, out keeps.
func Write(r *record.Record, out plog.LogRecord) {
	if r.Time != 0 {
		out.SetTimestamp(pcommon.Timestamp(r.Time))
	}
	if r.Severity != record.NoSeverity {
		out.SetSeverityNumber(plog.SeverityNumber(r.Severity))
		out.SetSeverityText(r.Severity.String())
	}
	if r.Event != "" {
		out.SetEventName(r.Event)
	}
	if r.SpanID != [8]byte{} {
		out.SetTraceID(r.TraceID)
		out.SetSpanID(r.SpanID)
	}
	out.Body().SetStr(r.Body)
	PutAll(out.Attributes(), r.Attrs)
}

// PutAll copies attributes into a map.
func PutAll(out pcommon.Map, attrs record.Attrs) {
	out.EnsureCapacity(out.Len() + len(attrs))
	for i := range attrs {
		switch attr := &attrs[i]; attr.Value.Type {
		case record.TypeString:
			out.PutStr(attr.Key, attr.Value.Str)
		case record.TypeInt:
			out.PutInt(attr.Key, attr.Value.Int())
		case record.TypeFloat:
			out.PutDouble(attr.Key, attr.Value.Float())
		case record.TypeBool:
			out.PutBool(attr.Key, attr.Value.Bool())
		}
	}
}

// Read is the inverse of Write. It reuses r's attributes, and leaves its source alone.
func Read(in plog.LogRecord, r *record.Record) {
	*r = record.Record{
		Time: int64(in.Timestamp()), Severity: record.Severity(min(max(in.SeverityNumber(), 0), plog.SeverityNumberFatal4)),
		Body: in.Body().Str(), TraceID: in.TraceID(), SpanID: in.SpanID(), Attrs: r.Attrs[:0], Source: r.Source,
	}
	for key, value := range in.Attributes().All() {
		switch value.Type() {
		case pcommon.ValueTypeStr:
			r.Attrs.Add(key, record.String(value.Str()))
		case pcommon.ValueTypeInt:
			r.Attrs.Add(key, record.Int(value.Int()))
		case pcommon.ValueTypeDouble:
			r.Attrs.Add(key, record.Float(value.Double()))
		case pcommon.ValueTypeBool:
			r.Attrs.Add(key, record.Bool(value.Bool()))
		}
	}
	r.Event = r.Attrs.Str(record.KeyEvent)
	if line, ok := r.Attrs.Get(record.KeyFileLine); ok && line.Type == record.TypeInt {
		r.Line = int(line.Int())
	}
}

// Str returns the string under key, or "".
func Str(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return value.Str()
	}
	return ""
}

// SourceOf returns what a resource says about a writer. The strings are copies.
func SourceOf(resource pcommon.Resource) record.Source {
	get := func(key string) string { return strings.Clone(Str(resource.Attributes(), key)) }
	return record.Source{
		Service: get(record.KeyService), Host: cmp.Or(get(record.KeyHost), get(record.KeyNode)), Namespace: get(record.KeyNamespace),
		Pod: get(record.KeyPod), Container: get(record.KeyContainer), Label: get(record.KeyLabel),
	}
}
