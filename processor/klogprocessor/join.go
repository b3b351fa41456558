package klogprocessor

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor/processorhelper"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/selfmetrics"
	"github.com/klogscope/klogscope/internal/ticker"
	"github.com/klogscope/klogscope/processor/klogprocessor/internal/metadata"
)

// forgetAfter is how long a quiet stream's year, prefixes and lock name are remembered.
const forgetAfter = 10 * time.Minute

// joiner keeps streams from batch to batch, so that a record can span them.
type joiner struct {
	*klogProcessor
	config    JoinConfig
	next      consumer.Logs
	telemetry *metadata.TelemetryBuilder
	ticker    ticker.Ticker

	mu        sync.Mutex
	streams   map[streamID]*stream
	heldBytes int
}

func (j *joiner) start(context.Context, component.Host) error {
	j.ticker.Start(max(j.config.Timeout/4, time.Millisecond), func(ctx context.Context) {
		j.flushQuiet(context.WithoutCancel(ctx), j.config.Timeout)
	})
	return nil
}

func (j *joiner) shutdown(ctx context.Context) error {
	j.ticker.Stop()
	j.flushQuiet(ctx, 0)
	return nil
}

func (j *joiner) process(ctx context.Context, logs plog.Logs) (plog.Logs, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, resource := range logs.ResourceLogs().All() {
		id := recent.Writer(resource.Resource(), nil)
		for _, scope := range resource.ScopeLogs().All() {
			j.processScope(ctx, resource.Resource(), scope, id)
		}
	}
	if logs.LogRecordCount() == 0 {
		return logs, processorhelper.ErrSkipProcessingData
	}
	return logs, nil
}

func (j *joiner) processScope(ctx context.Context, resource pcommon.Resource, scope plog.ScopeLogs, id uint64) {
	streams := j.feed(resource, scope, id, j.streams)
	crowded := len(j.streams) > limits.MaxStreams
	open := make([][]input, len(streams))
	for i, s := range streams {
		if crowded {
			s.Flush()
		} else if j.heldBytes-s.held.Bytes+s.Held().Bytes > j.config.MaxBytes {
			s.Shed()
		}
		j.settle(ctx, s)
		if open[i] = s.openInputs(); open[i] != nil {
			s.resource, s.scope = pcommon.NewResource(), pcommon.NewInstrumentationScope()
			resource.CopyTo(s.resource)
			scope.Scope().CopyTo(s.scope)
		}
	}
	rearrange(scope.LogRecords(), streams)
	for i, s := range streams {
		s.inputs, s.fed, s.lastData = open[i], false, time.Now()
	}
	if crowded {
		before := len(j.streams)
		maps.DeleteFunc(j.streams, func(_ streamID, s *stream) bool { return s.held.Records == 0 })
		selfmetrics.Add(ctx, j.parsing.Cuts, int64(before-len(j.streams)), "limit", "streams")
	}
}

func (j *joiner) settle(ctx context.Context, s *stream) {
	s.settle()
	j.parsing.Report(ctx, s.Stream)
	held := s.Held()
	j.telemetry.ProcessorKlogOpenRecords.Add(ctx, int64(held.Records-s.held.Records))
	j.heldBytes, s.held = j.heldBytes+held.Bytes-s.held.Bytes, held
}

// openInputs copies the inputs in which open records start, to be written over when those end.
func (s *stream) openInputs() []input {
	var open []input
	for _, line := range slices.Sorted(slices.Values(s.OpenLines())) {
		in := &s.inputs[s.inputAt(line)]
		if in.fate != rewritten {
			in.liftBodyFields()
		}
		open = append(open, input{log: in.blankCopy(), line: line, index: -1})
	}
	return open
}

// flushQuiet delivers the open records of streams that have had no line for so long.
func (j *joiner) flushQuiet(ctx context.Context, quiet time.Duration) {
	logs := plog.NewLogs()
	j.mu.Lock()
	for id, s := range j.streams {
		since := time.Since(s.lastData)
		if s.held != (engine.Held{}) && since >= quiet {
			s.Flush()
			j.settle(ctx, s)
			resource := logs.ResourceLogs().AppendEmpty()
			scope := resource.ScopeLogs().AppendEmpty()
			s.resource.CopyTo(resource.Resource())
			s.scope.CopyTo(scope.Scope())
			rearrange(scope.LogRecords(), []*stream{s})
			s.inputs = nil
		}
		if since >= max(quiet, forgetAfter) {
			delete(j.streams, id)
		}
	}
	j.mu.Unlock()
	if count := logs.LogRecordCount(); count > 0 {
		if err := j.next.ConsumeLogs(ctx, logs); err != nil {
			j.telemetry.ProcessorKlogDroppedRecords.Add(ctx, int64(count))
			j.parsing.Logger.Error("The pipeline refused joined records, and they were dropped.", zap.Int("records", count), zap.Error(err))
		}
	}
}
