package klogprocessor

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
)

// journalText is where the journald receiver puts a line in its map body.
const journalText = "MESSAGE"

// input is a record that came in, and was given to a stream.
type input struct {
	log   plog.LogRecord
	text  string
	field string // the key of the text in a body that is a map
	line  int    // the stream's number for its first line
	index int    // in its batch; -1 for one held over from an earlier batch
	own   int    // how many attributes it came with
	// fate is removed for a line that continued another, until a record turns out to start in it.
	fate  fate
	extra []plog.LogRecord // further records that start in it
}

type fate uint8

const (
	removed fate = iota
	untouched
	rewritten
)

// textOf returns a record's line, from a string or bytes body, or from a map as journald's and Fluent Forward's are.
func textOf(log plog.LogRecord) (text, field string, ok bool) {
	body := log.Body()
	if body.Type() == pcommon.ValueTypeMap {
		for _, field = range [...]string{journalText, "log", "message"} {
			if value, found := body.Map().Get(field); found {
				body = value
				break
			}
		}
	}
	switch body.Type() {
	case pcommon.ValueTypeStr:
		return body.Str(), field, true
	case pcommon.ValueTypeBytes:
		return string(body.Bytes().AsRaw()), field, true
	default:
		return "", "", false
	}
}

// isParsed recognises a record that a klog component, or some other parser, has been through already.
func isParsed(log plog.LogRecord) bool {
	return otlplog.Str(log.Attributes(), record.KeyKind) != "" || otlplog.Str(log.Attributes(), record.KeyCodeFile) != ""
}

// envelopeOf returns what the receiver before us learned about the line.
func envelopeOf(log plog.LogRecord) engine.Envelope {
	var from engine.Envelope
	if log.Timestamp() != 0 {
		from.Time = clock.At(log.Timestamp().AsTime())
	}
	count := func(attrs pcommon.Map) {
		for key, value := range attrs.All() {
			from.Taken.Attributes++
			from.Taken.Bytes += len(key) + min(len(value.Str()), maxCounted)
			if text := value.Str(); (key == record.KeyIOStream || key == "stream") && (text == "stdout" || text == "stderr") {
				from.IOStream = text
			}
		}
	}
	count(log.Attributes())
	if log.Body().Type() == pcommon.ValueTypeMap {
		count(log.Body().Map())
	}
	return from
}

// maxCounted keeps the line itself, or a copy of it, from taking all the room for pairs.
const maxCounted = 1 << 10

// accept makes r out of the input: in its place if it is the first record to start there.
func (in *input) accept(r *record.Record) {
	target := in.log
	if in.fate == rewritten {
		target = in.blankCopy()
		in.extra = append(in.extra, target)
	} else {
		in.liftBodyFields()
		in.fate, in.own = rewritten, in.log.Attributes().Len()
	}
	for i := range r.Attrs {
		if _, taken := target.Attributes().Get(r.Attrs[i].Key); taken && !record.Reserved(r.Attrs[i].Key) {
			r.Attrs[i].Key = record.PairPrefix + r.Attrs[i].Key
		}
	}
	otlplog.Write(r, target)
}

// liftBodyFields keeps the rest of a map body, as attributes, since the body is about to become a string.
func (in *input) liftBodyFields() {
	if in.log.Body().Type() != pcommon.ValueTypeMap {
		return
	}
	for key, value := range in.log.Body().Map().All() {
		if _, taken := in.log.Attributes().Get(key); !taken && key != in.field {
			value.CopyTo(in.log.Attributes().PutEmpty(key))
		}
	}
}

// blankCopy returns a record with the attributes and the observed time that the input came with.
func (in *input) blankCopy() plog.LogRecord {
	blank, n := plog.NewLogRecord(), 0
	blank.SetObservedTimestamp(in.log.ObservedTimestamp())
	for key, value := range in.log.Attributes().All() {
		if n++; in.fate == rewritten && n > in.own {
			break
		}
		value.CopyTo(blank.Attributes().PutEmpty(key))
	}
	return blank
}

// isForeign reports whether r is this input's text, read to no effect.
func (in *input) isForeign(r *record.Record) bool {
	if r.Severity != record.NoSeverity || r.Event != "" || r.Attrs.Str(record.KeyUID) != "" || in.index < 0 || in.fate == rewritten {
		return false
	}
	// A runtime's envelope is worth taking off even so, and a text with more after it may hold a record yet.
	text := strings.TrimRight(in.text, "\r\n")
	return !envelope.IsContainerLine(text) && strings.Count(text, "\n") <= strings.Count(r.Body, "\n")
}
