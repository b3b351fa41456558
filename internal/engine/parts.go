package engine

import (
	"strconv"
	"strings"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

// emitParts passes on the record, as several if its body is over limits.MaxBody. Only the first
// part has the event and the pairs, so a long crash counts once.
func (s *Stream) emitParts(use func(*record.Record)) {
	b := &s.builder
	continues := b.entry.Continues
	if !continues && !b.isDump && b.limit == "" && len(b.Body) <= limits.MaxBody {
		if b.Event != "" || b.id != [16]byte{} || b.Severity >= record.Error {
			b.Attrs.AddStr(record.KeyUID, s.uid())
		}
		use(&b.Record)
		return
	}
	uid, series := s.uid(), &b.writer.Parts
	if b.isDump {
		series = &b.writer.Dump
	}
	if !continues || series.ID == "" {
		*series = parts{ID: uid, Severity: b.Severity}
	}
	b.Severity = series.Severity
	for rest, index := b.Body, 0; index == 0 || rest != ""; index++ {
		text := rest
		b.Body, rest = cutPart(text, b.isDump)
		series.Count++
		limit := b.limit
		if rest != "" {
			limit = record.CutBody
		}
		b.markPart(series, limit, index == 0)
		if limit != "" {
			s.Stats.countCut(limit)
		}
		if index == 0 {
			b.Attrs.AddStr(record.KeyUID, uid)
		} else {
			b.Attrs.AddStr(record.KeyUID, uid+"-"+strconv.Itoa(index))
		}
		use(&b.Record)
		b.Attrs, b.Event = b.Attrs[:b.common], ""
		b.Line += strings.Count(text[:len(text)-len(rest)], "\n")
	}
}

func (b *builder) markPart(series *parts, limit string, first bool) {
	whole := series.Count == 1 && (limit == "" || limit == record.CutAttributes)
	if b.isDump {
		b.Attrs.AddStr(record.KeyKind, record.KindDump)
		b.Attrs.AddStr(record.KeyDumpID, series.ID)
		b.Attrs.Add(record.KeyGoroutines, record.Int(int64(b.goroutines(first))))
	} else if !whole {
		b.Attrs.AddStr(record.KeyPartOf, series.ID)
	}
	if !whole {
		b.Attrs.Add(record.KeyPart, record.Int(int64(series.Count)))
	}
	b.Attrs.AddStr(record.KeyCut, limit)
}

// goroutines counts those of the current part. A dump in a pair counts with the first part,
// unless it was too large for an attribute and went to the body.
func (b *builder) goroutines(first bool) int {
	switch {
	case b.unlisted == 0:
		return stack.Count(b.Body)
	case first:
		return b.unlisted
	}
	return 0
}

// cutPart returns the start of text that fits a body: whole goroutines if it can, or else whole
// lines. The newline between two parts belongs to neither.
func cutPart(text string, isDump bool) (part, rest string) {
	if len(text) <= limits.MaxBody {
		return text, ""
	}
	part = limits.Prefix(text, limits.MaxBody)
	end := strings.LastIndexByte(part, '\n')
	if end <= 0 {
		return part, text[len(part):]
	}
	if isDump {
		if at := stack.LastBoundary(part[:end]); at > 1 {
			return strings.TrimRight(part[:at], "\n"), text[at:]
		}
	}
	return part[:end], text[end+1:]
}
