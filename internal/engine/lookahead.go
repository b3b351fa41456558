package engine

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/assemble"
	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// zoneSearch is how much further a LookAhead reads for a zone once it knows the year.
const zoneSearch = 1 << 20

// LookAhead reads the start of a log for its year and zone, so that a date further down can also
// date the first line.
type LookAhead struct {
	stream    *Stream
	found     clock.Evidence
	first     clock.Stamp
	leapDay   int64
	sinceYear int
}

// NewLookAhead returns a LookAhead for a log that cannot be later than notAfter.
func NewLookAhead(options *Options, notAfter time.Time) *LookAhead {
	stream := NewStream(options, record.Source{})
	stream.NotAfter(notAfter)
	return &LookAhead{stream: stream}
}

// Write takes the next part of the log, and reports whether more could still tell something.
func (l *LookAhead) Write(text string) bool {
	l.stream.Write(text)
	if l.stream.Held().Bytes > limits.MaxOpenBytes {
		l.stream.Flush()
	}
	l.stream.assembler.Drain(l.observe)
	settings := l.stream.options.Clock
	if l.found.Date == 0 && settings.Year == 0 {
		return true
	}
	l.sinceYear += len(text)
	return !l.found.Zoned && settings.Zone == nil && l.sinceYear < zoneSearch
}

func (l *LookAhead) observe(entry *assemble.Entry) {
	s, h := l.stream, &entry.Header
	message := entry.Text[h.Length:]
	if h.Format == header.JSON || h.Format == header.Logrus {
		s.builder.message.Parse(entry.Text, h)
		message = s.builder.message.Text
	}
	var trace traceblock.Head
	if strings.HasPrefix(message, "Trace") {
		trace, _ = traceblock.ParseHead(message)
	}
	s.date(entry, &trace)
	if !l.first.Dated() && h.Time.Year == 0 {
		l.first = h.Time
	}
	c := &s.calendar
	switch {
	case l.found.Date != 0:
	case c.Date != 0:
		l.found.Date = c.Date
	case !c.Guessed:
		l.found.Date = c.Wall
	case h.Time.Month == 2 && h.Time.Day == 29:
		l.leapDay = c.Wall
	}
	if c.Zoned && !l.found.Zoned {
		l.found.Offset, l.found.Zoned = c.Offset, true
	}
}

// Finish returns what was found.
func (l *LookAhead) Finish() Dating {
	l.stream.Flush()
	l.stream.assembler.Drain(l.observe)
	if l.found.Date == 0 && l.leapDay != 0 {
		// The year is still a guess, but only a leap year will do.
		l.found.Wall, l.found.Guessed = l.leapDay-int64(183*24*time.Hour), true
	}
	return Dating{l.found, l.first}
}

// Dating is what a LookAhead found.
type Dating struct {
	evidence clock.Evidence
	first    clock.Stamp // of the first line that lacks a year
}

// HasYear reports whether the log tells its year.
func (d *Dating) HasYear() bool { return d.evidence.Date != 0 }

// Borrow takes the year, and the zone, that a log lacks from another that plainly covers the same
// days. Without that, the components of one incident could end up years apart.
func (d *Dating) Borrow(other *Dating) {
	if !other.HasYear() || !d.first.Near(other.evidence.Date) {
		return
	}
	d.evidence.Date = cmp.Or(d.evidence.Date, other.evidence.Date)
	if !d.evidence.Zoned {
		d.evidence.Offset, d.evidence.Zoned = other.evidence.Offset, other.evidence.Zoned
	}
}

// Prime tells a new stream what was found further down its log.
func (s *Stream) Prime(d Dating) { s.calendar.Evidence = d.evidence }
