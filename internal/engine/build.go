package engine

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/klogscope/klogscope/internal/assemble"
	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/parse"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// builder holds the record being built, and the room that the next one reuses.
type builder struct {
	record.Record
	message parse.Message
	entry   *assemble.Entry
	writer  *writer
	id      [16]byte // zero until identify
	common  int      // how many leading attributes every part of the record has
	limit   string   // the limit that the record reached, other than its body's
	// unlisted counts the goroutines of a dump that stands in a pair and not in the body.
	unlisted int
	isDump   bool
}

// release lets go of the text that was read, which would otherwise stay alive while a file is quiet.
func (b *builder) release() {
	const keep = 2 * limits.MaxAttributes
	attrs, pairs := b.Attrs[:0], b.message.Pairs[:0]
	if cap(pairs) > keep {
		pairs = nil
	}
	clear(attrs[:cap(attrs)])
	clear(pairs[:cap(pairs)])
	*b = builder{Record: record.Record{Attrs: attrs}, message: parse.Message{Pairs: pairs}}
}

func (s *Stream) build(entry *assemble.Entry, use func(*record.Record)) {
	b, h := &s.builder, &entry.Header
	s.clean(entry)
	b.message.Parse(entry.Text, h)
	b.entry, b.writer = entry, s.writers.get(entry.Writer, &s.source)
	b.id, b.limit, b.unlisted, b.isDump = [16]byte{}, entry.Limit, 0, false
	b.Record = record.Record{Severity: h.Severity, Body: b.message.Text, Attrs: b.Attrs[:0], Source: &b.writer.source, Line: entry.Number}

	var trace traceblock.Head
	isTrace := false
	if strings.HasPrefix(b.Body, "Trace") && !entry.Continues {
		trace, isTrace = traceblock.ParseHead(b.Body)
	}
	b.Time = s.date(entry, &trace)
	b.addOrigin()
	switch {
	case isTrace:
		s.describeTrace(&trace)
	case entry.Continues:
		b.isDump = entry.Dump
	case !s.describeDump():
		s.describeEvent()
	}
	if b.Event != "" {
		b.Attrs.AddStr(record.KeyEvent, b.Event)
	}
	if len(b.message.Pairs) > 0 {
		// Spans and the report are made from the body of a trace or a dump.
		b.addPairs(s.options.FullText && !isTrace && !b.isDump, s.reserved)
	}
	if h.Format == header.Text && (isTrace || b.isDump || entry.Continues) {
		s.Stats.Headerless++
	} else {
		s.Stats.Records[h.Format]++
	}
	s.emitParts(use)
}

func (s *Stream) clean(entry *assemble.Entry) {
	if record.IsClean(entry.Text) {
		return
	}
	s.Stats.Invalid++
	entry.Text = record.Clean(entry.Text)
	if !entry.Continues {
		first, _, _ := strings.Cut(entry.Text, "\n")
		header.Parse(first, &entry.Header) // its length may have changed
	}
}

// date returns the record's time, and lets the calendar learn from any full date in it.
func (s *Stream) date(entry *assemble.Entry, trace *traceblock.Head) int64 {
	own := &entry.Header.Time
	if trace.Start.Dated() {
		s.calendar.Observe(&trace.Start)
		if !own.Dated() && !entry.Time.Zoned { // the block lost its header, and was logged as it ended
			own = &trace.Start
			return s.calendar.Resolve(own, &clock.Stamp{}) + int64(trace.Total)
		}
	}
	if own.Year != 0 && !own.Universal {
		s.calendar.Observe(own)
	}
	return s.calendar.Resolve(own, &entry.Time)
}

func (b *builder) addOrigin() {
	h := &b.entry.Header
	if h.File != "" {
		b.Attrs.Add(record.KeyCodeFile, record.String(limits.Prefix(h.File, limits.MaxCapture)))
		b.Attrs.Add(record.KeyCodeLine, record.Int(int64(h.Line)))
	}
	if h.Format == header.Klog {
		b.Attrs.Add(record.KeyPID, record.Int(int64(h.PID)))
	} else if pid := clock.Digits(b.writer.source.PID); pid >= 0 {
		b.Attrs.Add(record.KeyPID, record.Int(int64(pid)))
	}
	b.Attrs.AddStr(record.KeyIOStream, b.entry.IOStream)
	b.common = len(b.Attrs)
	if b.entry.Cells != "" {
		b.message.Pairs.AddStr(cellsPair, record.Clean(b.entry.Cells))
	}
}

// cellsPair holds the other fields of an exported row.
const cellsPair = "export.fields"

func (s *Stream) describeTrace(trace *traceblock.Head) {
	b := &s.builder
	b.Severity = max(b.Severity, record.Info)
	b.TraceID = s.identify()
	b.SpanID = [8]byte(b.TraceID[8:])
	b.Attrs.AddStr(record.KeyKind, record.KindTrace)
	b.Attrs.AddStr(record.KeyTraceName, limits.Shorten(trace.Name, limits.MaxCapture))
	b.Attrs.Add(record.KeyTraceDuration, record.Float(trace.Total.Seconds()))
}

func (s *Stream) describeEvent() {
	b := &s.builder
	before := len(b.Attrs)
	rule := s.options.Rules.Classify(&b.message, &b.Attrs)
	if rule == nil {
		return
	}
	if rule.OncePer > 0 && b.writer.repeats(rule, b.Time) {
		b.Attrs = b.Attrs[:before]
		return
	}
	b.Event = rule.Event
	b.writer.nameLock(&b.Attrs)
}

// identify returns the record's id, which is the same whenever the same log is read.
func (s *Stream) identify() [16]byte {
	b := &s.builder
	if b.id == [16]byte{} {
		b.id = s.ids.next(&b.entry.Header.Time, b.Time, b.entry.Text[b.entry.Header.Length:])
	}
	return b.id
}

func (s *Stream) uid() string {
	id := s.identify()
	return hex.EncodeToString(id[:])
}

// Room that is kept free for what emitParts and the components add.
const (
	laterAttributes = 9
	laterBytes      = 6 << 10
)

// addPairs makes attributes of the pairs that fit, and leaves the others in the body.
func (b *builder) addPairs(fullText bool, reserved Room) {
	own, room := len(b.Attrs), limits.MaxAttributeBytes-laterBytes-reserved.Bytes
	for _, attr := range b.Attrs {
		room -= attr.Size()
	}
	var overflow strings.Builder
	for _, pair := range b.message.Pairs {
		printed := pair.Key
		if _, taken := b.Attrs[b.common:own].Get(pair.Key); taken || record.Reserved(pair.Key) || pair.Key == "" {
			pair.Key = record.PairPrefix + pair.Key
		}
		at := own
		for at < len(b.Attrs) && b.Attrs[at].Key != pair.Key {
			at++
		}
		switch {
		case pair.Size() > room || at >= limits.MaxAttributes-laterAttributes-reserved.Attributes:
			writePair(&overflow, printed, pair.Value.Text())
			continue
		case at < len(b.Attrs):
			b.Attrs[at] = pair
		default:
			b.Attrs = append(b.Attrs, pair)
		}
		room -= pair.Size()
	}
	if fullText {
		b.Body = b.entry.Text[b.entry.Header.Length:]
	} else if overflow.Len() > 0 {
		b.Body += overflow.String()
		if stack.HasGoroutine(b.Body) {
			b.unlisted = 0
		}
	}
	if overflow.Len() > 0 && b.limit == "" {
		b.limit = record.CutAttributes
	}
}

func writePair(body *strings.Builder, key, value string) {
	body.WriteString(" " + key + "=")
	if strings.Contains(value, "\n") {
		body.WriteString("<\n" + value + "\n >")
	} else {
		body.WriteString(strconv.Quote(value))
	}
}
