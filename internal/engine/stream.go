// Package engine turns the text of a log into records. Every component and command uses it:
//
//	lines → repair → envelope → assemble → parse → classify → records
package engine

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/assemble"
	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/repair"
)

// Options are the user's choices, shared by all streams.
type Options struct {
	Rules *classify.Catalog
	Clock clock.Settings
	// Repair undoes the damage of copying and pasting.
	Repair bool
	// FullText keeps all that follows the header as the body of a structured record too.
	FullText bool
	// MaxLine, if set, lowers limits.MaxLine.
	MaxLine int
}

// Stream reads one file, or one stream of any other kind. Write and Flush take text in, and Drain
// gives records out. A Stream is not safe for concurrent use.
type Stream struct {
	// Stats is the caller's to read and reset.
	Stats Stats

	options   *Options
	source    record.Source
	partial   []byte // a line whose newline has yet to come
	number    int    // of the last complete line
	reserved  Room
	outer     Envelope
	line      envelope.Line
	first     envelope.Consumer
	repairer  *repair.Repairer
	unwrapper *envelope.Unwrapper
	assembler assemble.Assembler
	calendar  clock.Calendar
	ids       identities
	writers   writers
	builder   builder
}

// NewStream returns a stream whose records come from source, unless a wrapper says otherwise.
func NewStream(options *Options, source record.Source) *Stream {
	s := &Stream{options: options, source: source}
	s.calendar.Settings, s.assembler.Pasted = options.Clock, options.Repair
	s.ids.seed = seedOf(source)
	s.unwrapper = envelope.New(&s.assembler)
	s.first = s.unwrapper
	if options.Repair {
		s.repairer = repair.New(s.unwrapper)
		s.first = s.repairer
	}
	return s
}

// NotAfter gives the time that dates the log when nothing in it does: the file's modification time, or now.
func (s *Stream) NotAfter(t time.Time) { s.calendar.Fallback = t }

// GuessedYear returns the year given to the last record, if it rests on NotAfter alone.
func (s *Stream) GuessedYear() (year int, guessed bool) {
	return time.Unix(0, s.calendar.Wall).UTC().Year(), s.calendar.Guessed
}

// Write takes the next part of the log, which may end anywhere.
func (s *Stream) Write(text string) {
	longest := s.longest()
	for text != "" {
		line, rest, complete := strings.Cut(text, "\n")
		if text = rest; len(s.partial) > 0 || !complete {
			if s.partial = append(s.partial, line...); !complete && len(s.partial) <= longest {
				return
			}
			line, s.partial = string(s.partial), nil
		}
		for len(line) > longest {
			piece := limits.Prefix(line, longest)
			s.add(piece, true)
			line = line[len(piece):]
		}
		if !complete {
			s.partial = []byte(line)
			return
		}
		s.add(line, false)
	}
}

func (s *Stream) longest() int { return cmp.Or(s.options.MaxLine, limits.MaxLine) }

// Envelope is what another receiver has learned of a line that it brought.
type Envelope struct {
	Time     clock.Stamp
	IOStream string
	// Taken is the room that the line's own attributes leave no longer free for pairs.
	Taken Room
}

// Room is a share of a record's limits on attributes.
type Room struct{ Attributes, Bytes int }

// WriteLines takes one or more whole lines whose envelope has been taken off already. It returns
// the number of the first, which is the Line of a record that starts there.
func (s *Stream) WriteLines(text string, from Envelope) int {
	first := s.number + 1
	s.outer = from
	s.reserved = Room{max(s.reserved.Attributes, from.Taken.Attributes), max(s.reserved.Bytes, from.Taken.Bytes)}
	if strings.IndexByte(text, '\n') < 0 && len(text) <= s.longest() {
		s.add(text, false)
	} else {
		s.Write(text)
		s.endLine()
	}
	s.outer = Envelope{}
	return first
}

func (s *Stream) add(text string, cut bool) {
	if len(text) > 0 && text[0] == 0xEF {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	s.line = envelope.Line{Text: text, Number: s.number + 1, Time: s.outer.Time, Cut: cut}
	s.line.IOStream = s.outer.IOStream
	if !cut {
		for strings.HasSuffix(s.line.Text, "\r") {
			s.line.Text = s.line.Text[:len(s.line.Text)-1]
		}
		s.number++
	}
	s.first.Add(&s.line)
	s.line.Text, s.line.Cells = "", ""
}

// EndFile ends the last line of a file that has been rotated. Its last record may go on in the next.
func (s *Stream) EndFile() {
	s.endLine()
	s.number = 0
}

func (s *Stream) endLine() {
	if len(s.partial) > 0 {
		s.Write("\n")
	}
}

// Flush ends every open line and record.
func (s *Stream) Flush() {
	s.endLine()
	s.first.Flush()
}

// Drain passes each finished record to use. The record is reused, but its strings stay valid.
func (s *Stream) Drain(use func(*record.Record)) {
	if s.Held().Bytes > limits.MaxOpenBytes {
		s.Shed()
	}
	s.assembler.Drain(func(entry *assemble.Entry) { s.build(entry, use) })
	s.Stats.Cuts[cutSources] += s.assembler.Evictions
	s.assembler.Evictions = 0
	s.builder.release()
}

// Held describes the text that a stream has taken in and not yet given out.
type Held struct {
	Records, Bytes int
	// Unfinished is set where the text visibly lacks its end, and so deserves a longer wait.
	Unfinished bool
}

// Held returns what Flush would release.
func (s *Stream) Held() Held {
	var held Held
	held.Records, held.Bytes, held.Unfinished = s.assembler.Held()
	if fragments := len(s.partial) + s.unwrapper.Held(); fragments > 0 {
		held = Held{Records: held.Records + 1, Bytes: held.Bytes + fragments, Unfinished: true}
	}
	return held
}

// OpenLines returns the Line of each record that has begun and not yet been given out.
func (s *Stream) OpenLines() []int { return s.unwrapper.OpenLines(s.assembler.OpenLines()) }

// Shed flushes the stream because it, or its component, holds more than limits.MaxOpenBytes.
func (s *Stream) Shed() {
	s.Stats.Cuts[cutOpenBytes]++
	s.Flush()
}
