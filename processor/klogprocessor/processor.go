package klogprocessor

import (
	"context"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/selfmetrics"
)

// klogProcessor parses each batch by itself, so it holds nothing that it has acknowledged.
type klogProcessor struct {
	streamKey []string
	options   *engine.Options
	parsing   selfmetrics.Parsing
}

// streamID tells streams apart: a hash of the resource, and one of the stream key's values.
type streamID struct{ resource, key uint64 }

func (p *klogProcessor) process(ctx context.Context, logs plog.Logs) (plog.Logs, error) {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			streams := p.feed(resource.Resource(), scope, 0, map[streamID]*stream{})
			for _, s := range streams {
				s.Flush()
				s.settle()
				p.parsing.Report(ctx, s.Stream)
			}
			if len(streams) > 0 {
				rearrange(scope.LogRecords(), streams)
			}
		}
	}
	return logs, nil
}

// feed gives the lines that are ours to their streams, and returns the streams that the scope touched.
func (p *klogProcessor) feed(resource pcommon.Resource, scope plog.ScopeLogs, resourceID uint64, all map[streamID]*stream) []*stream {
	if scope.Scope().Name() == otlplog.ScopeName {
		return nil
	}
	var fed []*stream
	for index, log := range scope.LogRecords().All() {
		text, field, ok := textOf(log)
		if !ok || isParsed(log) {
			continue
		}
		id := streamID{resourceID, p.keyOf(log)}
		s := all[id]
		if s == nil {
			if !startsRecord(text, field) {
				continue
			}
			s = p.newStream(resource, log, id)
			all[id] = s
		}
		if !s.fed {
			s.NotAfter(observed(log))
			if len(fed) == 0 { // most batches are of one stream
				s.inputs = slices.Grow(s.inputs, scope.LogRecords().Len()-index)
			}
			s.fed, fed = true, append(fed, s)
		}
		if s.wants(log, text, field) {
			s.add(log, index, text, field)
		} else {
			s.Flush()
		}
	}
	return fed
}

func (p *klogProcessor) keyOf(log plog.LogRecord) uint64 {
	var key uint64
	for _, name := range p.streamKey {
		value, ok := log.Attributes().Get(name)
		if !ok && log.Body().Type() == pcommon.ValueTypeMap {
			value, ok = log.Body().Map().Get(name)
		}
		if ok {
			key = xxh3.HashStringSeed(value.AsString(), key+1)
		}
	}
	return key
}

func (p *klogProcessor) newStream(resource pcommon.Resource, log plog.LogRecord, id streamID) *stream {
	source := otlplog.SourceOf(resource)
	if path := otlplog.Str(log.Attributes(), record.KeyFilePath); source.Pod == "" && path != "" {
		source = envelope.SourceOfPath(path)
	}
	return &stream{Stream: engine.NewStream(p.options, source), identified: id.key != 0 || source.Container != ""}
}

func observed(log plog.LogRecord) time.Time {
	if log.ObservedTimestamp() == 0 {
		return time.Now()
	}
	return log.ObservedTimestamp().AsTime()
}
