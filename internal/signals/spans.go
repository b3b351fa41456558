// Package signals derives spans and metrics from klogscope's log records. It needs nothing but the
// records, so it works as well on a gateway as beside the receiver.
package signals

import (
	"encoding/binary"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// Stats counts what was left out. The caller resets it.
type Stats struct {
	TooOld, CutTraces, Overflow int64
}

// Spans turns Trace blocks into span trees. It is not safe for concurrent use.
type Spans struct {
	Stats Stats
	IDs   recent.IDs
}

// Derive returns a trace for each block in logs that it has not seen before.
func (s *Spans) Derive(logs plog.Logs) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, resource := range logs.ResourceLogs().All() {
		var out ptrace.SpanSlice
		var writer uint64
		started := false
		for _, scope := range resource.ScopeLogs().All() {
			for _, log := range scope.LogRecords().All() {
				if log.TraceID().IsEmpty() || otlplog.Str(log.Attributes(), record.KeyKind) != record.KindTrace {
					continue
				}
				if !started {
					writer, started, out = recent.Writer(resource.Resource(), nil), true, ptrace.NewSpanSlice()
				}
				s.derive(log, writer, out)
			}
		}
		if started && out.Len() > 0 {
			target := traces.ResourceSpans().AppendEmpty()
			resource.Resource().CopyTo(target.Resource())
			scope := target.ScopeSpans().AppendEmpty()
			otlplog.SetScope(scope.Scope())
			out.MoveAndAppendTo(scope.Spans())
		}
	}
	return traces
}

func (s *Spans) derive(log plog.LogRecord, writer uint64, out ptrace.SpanSlice) {
	if s.IDs.Seen(writer, otlplog.Str(log.Attributes(), record.KeyUID)) {
		return
	}
	tree, ok := traceblock.Parse(log.Body().Str())
	if !ok {
		return
	}
	first, start := out.Len(), pcommon.Timestamp(tree.StartTime(int64(timeOf(log))))
	for i := range tree.Spans {
		item, span := &tree.Spans[i], out.AppendEmpty()
		span.SetTraceID(log.TraceID())
		span.SetSpanID(spanID(log, i))
		span.SetStartTimestamp(start + pcommon.Timestamp(item.Start))
		span.SetEndTimestamp(start + pcommon.Timestamp(item.End))
		if i > 0 {
			span.SetParentSpanID(spanID(log, item.Parent))
		}
		describeSpan(&tree, i, span)
		if failure := item.Failure(); failure != "" {
			for at := i; at >= 0; at = tree.Spans[at].Parent {
				status := out.At(first + at).Status()
				status.SetCode(ptrace.StatusCodeError)
				status.SetMessage(limits.Shorten(failure, limits.MaxSpanValue))
			}
		}
	}
	if _, cut := log.Attributes().Get(record.KeyCut); cut || tree.Cut {
		s.Stats.CutTraces++
		out.At(first).Attributes().PutStr(record.KeyCut, "spans")
	}
}

func timeOf(log plog.LogRecord) pcommon.Timestamp {
	if log.Timestamp() != 0 {
		return log.Timestamp()
	}
	return log.ObservedTimestamp()
}

// spanID returns the id of the span at index i of a record's block.
func spanID(log plog.LogRecord, i int) pcommon.SpanID {
	if i == 0 {
		return log.SpanID()
	}
	var id pcommon.SpanID
	trace := log.TraceID()
	binary.BigEndian.PutUint64(id[:], xxh3.HashSeed(trace[:], uint64(i))|1)
	return id
}

// Attribute keys of spans and metrics that log records do not have.
const (
	keyVerb       = "klog.verb"
	keyUpperBound = "klog.span.upper_bound"
	fieldPrefix   = "klog.field."
)

// fieldKeys gives the fields that have a name of their own, and spares the common rest a concatenation.
var fieldKeys = func() map[string]string {
	keys := map[string]string{
		"url": "url.path", "user-agent": "user_agent.original", "client": "client.address", "method": "http.request.method",
		"verb": keyVerb, "audit-id": "klog.audit_id", "webhook": record.KeyWebhookName,
	}
	for _, key := range []string{"accept", "api-group", "api-version", "name", "namespace", "resource", "scope", "key", "type", "limit", "len"} {
		keys[key] = fieldPrefix + key
	}
	return keys
}()

var httpMethods = map[string]string{
	"GET": "GET", "LIST": "GET", "WATCH": "GET", "POST": "POST", "PUT": "PUT", "PATCH": "PATCH", "APPLY": "PATCH",
	"DELETE": "DELETE", "CONNECT": "CONNECT", "HEAD": "HEAD",
}

func describeSpan(tree *traceblock.Tree, i int, span ptrace.Span) {
	item, attrs := &tree.Spans[i], span.Attributes()
	name := traceblock.Operation(item.Name)
	span.SetName(record.Printable(name))
	span.SetKind(ptrace.SpanKindInternal)
	if item.Fields != "" {
		attrs.EnsureCapacity(min(strings.Count(item.Fields, ","), limits.MaxAttributes) + 2)
	}
	if name != item.Name {
		attrs.PutStr(record.KeyTraceName, limits.Shorten(item.Name, limits.MaxSpanValue))
	}
	for key, value := range traceblock.Fields(item.Fields) {
		if attrs.Len() >= limits.MaxAttributes/2 {
			span.SetDroppedAttributesCount(span.DroppedAttributesCount() + 1)
		} else if value != "" && value != "<nil>" {
			putField(span, key, limits.Shorten(value, limits.MaxSpanValue))
		}
	}
	if operation := tree.EtcdCall(i); operation != "" {
		span.SetKind(ptrace.SpanKindClient)
		attrs.PutStr("db.system.name", "etcd")
		attrs.PutStr("db.operation.name", operation)
	}
	if i > 0 && !item.Step {
		attrs.PutBool(keyUpperBound, true)
	}
}

func putField(span ptrace.Span, key, value string) {
	attrs := span.Attributes()
	switch key {
	case "protocol":
		attrs.PutStr("network.protocol.version", strings.TrimSuffix(strings.TrimPrefix(value, "HTTP/"), ".0"))
		return
	case "verb":
		if method := httpMethods[value]; method != "" {
			attrs.PutStr("http.request.method", method)
		}
	case "user-agent":
		span.SetKind(ptrace.SpanKindServer)
	case "webhook":
		span.SetKind(ptrace.SpanKindClient)
	}
	if known, ok := fieldKeys[key]; ok {
		attrs.PutStr(known, value)
	} else {
		attrs.PutStr(fieldPrefix+key, value)
	}
}
