package klogprocessor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

// stream is the lines of one writer, and the records in which they came.
type stream struct {
	*engine.Stream
	inputs []input
	// identified is set where something says that all lines are from one file or process.
	identified bool
	fed        bool // in the current scope

	// For joining:
	resource pcommon.Resource
	scope    pcommon.InstrumentationScope
	held     engine.Held
	lastData time.Time
}

// wants reports whether a line is ours: it starts a record, or goes on with one.
func (s *stream) wants(log plog.LogRecord, text, field string) bool {
	switch held := s.Held(); {
	case s.identified && held.Records > 0, startsRecord(text, field):
		return true
	case held.Records == 0 || log.SeverityNumber() != plog.SeverityNumberUnspecified:
		return false
	default:
		return held.Unfinished || text == "" || strings.IndexByte(" \t[", text[0]) >= 0 || stack.Continues(text)
	}
}

// startsRecord is true of all that journald brings, where etcd writes with no header at all.
func startsRecord(text, field string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return field == journalText || envelope.Recognises(first) || stack.Opens(first) || envelope.IsContainerLine(first)
}

func (s *stream) add(log plog.LogRecord, index int, text, field string) {
	line := s.WriteLines(text, envelopeOf(log))
	s.inputs = append(s.inputs, input{log: log, text: text, field: field, line: line, index: index})
}

// inputAt returns the position in inputs of the one that holds a line.
func (s *stream) inputAt(line int) int {
	at, found := slices.BinarySearchFunc(s.inputs, line, func(in input, line int) int { return cmp.Compare(in.line, line) })
	if found {
		return at
	}
	return max(at-1, 0)
}

// settle writes the finished records over the inputs in which they start.
func (s *stream) settle() {
	s.Drain(func(r *record.Record) {
		at := s.inputAt(r.Line)
		if !s.inputs[at].isForeign(r) {
			s.inputs[at].accept(r)
			return
		}
		last := r.Line + strings.Count(r.Body, "\n")
		for ; at < len(s.inputs) && (s.inputs[at].line <= last || strings.TrimSpace(s.inputs[at].text) == ""); at++ {
			s.inputs[at].fate = max(s.inputs[at].fate, untouched)
		}
	})
}

// rearrange brings a batch into line with the fates of its inputs.
func rearrange(logs plog.LogRecordSlice, streams []*stream) {
	var earlier []plog.LogRecord
	byIndex := make([]*input, logs.Len())
	grows := false
	for _, s := range streams {
		for i := range s.inputs {
			if in := &s.inputs[i]; in.index >= 0 {
				byIndex[in.index], grows = in, grows || in.extra != nil
			} else if in.fate == rewritten {
				earlier = append(append(earlier, in.log), in.extra...)
			}
		}
	}
	if !grows && earlier == nil {
		index := -1
		logs.RemoveIf(func(plog.LogRecord) bool {
			index++
			return byIndex[index] != nil && byIndex[index].fate == removed
		})
		return
	}
	result := plog.NewLogRecordSlice()
	keep := func(records ...plog.LogRecord) {
		for _, log := range records {
			log.MoveTo(result.AppendEmpty())
		}
	}
	keep(earlier...)
	for index, in := range byIndex {
		if in == nil {
			keep(logs.At(index))
		} else if in.fate != removed {
			keep(in.log)
			keep(in.extra...)
		}
	}
	logs.RemoveIf(func(plog.LogRecord) bool { return true })
	result.MoveAndAppendTo(logs)
}
