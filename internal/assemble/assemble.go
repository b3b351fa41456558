// Package assemble groups lines into records, keeping the writers of a stream apart.
package assemble

import (
	"slices"
	"strings"
	"sync"

	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// Entry is the text of one record, with its first line's envelope and header.
type Entry struct {
	envelope.Line
	Header header.Header
	// Dump is set where stack lines follow, or make up, the record.
	Dump bool
	// Continues is set where the entry carries on one that was cut or interrupted. Its header holds
	// only that one's severity.
	Continues bool
	// Limit names the limit that ended the entry, if one did.
	Limit string
}

// Assembler is the envelope.Consumer that assembles the records of one stream.
type Assembler struct {
	// Pasted makes a sentence after a blank line end the record before it.
	Pasted bool
	// Evictions counts the writers whose record was ended to stay within limits.MaxSources.
	Evictions int64

	lanes []*lane // the latest writer's last
	done  *[]Entry
}

// Add implements envelope.Consumer.
func (a *Assembler) Add(line *envelope.Line) {
	l := a.lane(line.Writer)
	var h header.Header
	switch text := line.Text; {
	case l.MidLine:
		l.carryOn(line)
	case header.Parse(text, &h) && (l.Phase != phaseValue || h.Format != header.KTesting):
		a.begin(l, line, &h)
	case isBlank(text) && (l.Phase != phaseValue || text == ""):
		l.Blanks = min(l.Blanks+1, maxBlanks)
	case l.Phase != phaseNone && l.accepts(text, a.Pasted && line.Writer == envelope.Writer{} && line.Time.Day == 0):
		a.extend(l, line)
	default:
		a.begin(l, line, &header.Header{})
	}
	switch l.MidLine = line.Cut; {
	case line.Cut:
		l.entry.Limit = record.CutLine
		a.emit(l)
	case l.Phase == phaseDone:
		a.close(l)
	}
}

func isBlank(text string) bool {
	return text == "" || text[0] <= ' ' && strings.TrimLeft(text, " \t\r") == ""
}

func (a *Assembler) lane(writer envelope.Writer) *lane {
	last := len(a.lanes) - 1
	for i := last; i >= 0; i-- {
		if l := a.lanes[i]; l.entry.Writer == writer {
			if i != last {
				a.lanes = append(slices.Delete(a.lanes, i, i+1), l)
			}
			return l
		}
	}
	if len(a.lanes) == limits.MaxSources {
		if a.lanes[0].open {
			a.Evictions++
		}
		a.close(a.lanes[0])
		a.lanes = slices.Delete(a.lanes, 0, 1)
	}
	l := &lane{}
	l.entry.Writer = writer
	a.lanes = append(a.lanes, l)
	return l
}

func (a *Assembler) begin(l *lane, line *envelope.Line, h *header.Header) {
	var earlier []string
	if l.Phase == phaseOrphan && l.opensOwnTrace(line.Text[h.Length:]) {
		// A log exported newest first has a block's lines above its head, in reverse.
		earlier = strings.Split(l.text(), "\n")
		l.open, l.more = false, l.more[:0]
	}
	a.close(l)
	l.start(line, h)
	for _, text := range slices.Backward(earlier) {
		if l.Phase == phaseTrace {
			l.accepts(text, false)
		}
		l.append(text)
	}
}

// extend adds a line to the lane's record, first cutting the record if it would grow too large.
func (a *Assembler) extend(l *lane, line *envelope.Line) {
	if l.open && l.size()+len(line.Text) >= limits.MaxEntry {
		tail := l.cutAtGoroutine()
		l.entry.Limit = record.CutRecord
		a.emit(l)
		if tail != "" {
			l.carryOn(line)
			l.setText(tail)
			l.entry.Number = max(line.Number-1-strings.Count(tail, "\n")-l.Blanks, 0)
		}
	}
	if !l.open {
		l.carryOn(line)
		l.Blanks = 0
		return
	}
	l.append(line.Text)
	if line.Cells != "" {
		l.entry.Cells = line.Cells
	}
}

// emit hands on the lane's text, leaving the lane ready for more lines of the same record.
func (a *Assembler) emit(l *lane) {
	if l.open {
		l.entry.Text, l.entry.Dump = l.text(), l.Dump
		if a.done == nil {
			a.done = batches.Get().(*[]Entry)
		}
		*a.done = append(*a.done, l.entry)
		l.open, l.entry.Text, l.entry.Cells, l.more = false, "", "", l.more[:0]
	}
}

func (a *Assembler) close(l *lane) {
	a.emit(l)
	if l.Phase == phaseOpening || l.Phase == phaseStacks {
		l.Resumable = resumeWithin
	}
	l.Phase, l.MidLine = phaseNone, false
}

// InRecord implements envelope.Consumer.
func (a *Assembler) InRecord() bool {
	if len(a.lanes) == 0 {
		return false
	}
	l := a.lanes[len(a.lanes)-1]
	return l.Phase != phaseNone && l.Phase != phaseText && l.Phase != phaseOrphan && (l.Blanks == 0 || l.Phase != phaseMessage)
}

// Flush implements envelope.Consumer.
func (a *Assembler) Flush() {
	for _, l := range a.lanes {
		a.close(l)
		l.more = nil
	}
}

// Entries are large, so all streams share the slices that hold them.
var batches = sync.Pool{New: func() any { return new([]Entry) }}

// Drain passes the finished entries to use, in the order of their first lines, and forgets them.
func (a *Assembler) Drain(use func(*Entry)) {
	for _, l := range a.lanes {
		l.detach()
	}
	if a.done == nil {
		return
	}
	done := *a.done
	if len(a.lanes) > 1 {
		slices.SortStableFunc(done, func(x, y Entry) int { return x.Number - y.Number })
	}
	for i := range done {
		use(&done[i])
	}
	clear(done)
	*a.done = done[:0]
	batches.Put(a.done)
	a.done = nil
}

// Held returns how many records are open, their bytes, and whether one of them visibly lacks its end.
func (a *Assembler) Held() (records, bytes int, unfinished bool) {
	for _, l := range a.lanes {
		if l.open {
			records, bytes = records+1, bytes+l.size()
			unfinished = unfinished || l.Phase == phaseValue || l.Phase == phaseTrace && !l.OldTrace
		}
	}
	return records, bytes, unfinished
}

// OpenLines returns the number of each open record's first line.
func (a *Assembler) OpenLines() []int {
	var numbers []int
	for _, l := range a.lanes {
		if l.open {
			numbers = append(numbers, l.entry.Number)
		}
	}
	return numbers
}

// SavedLane is one writer's open record in stored state.
type SavedLane struct {
	envelope.SavedLine
	Progress
	Continues bool            `json:"continues,omitempty"`
	Severity  record.Severity `json:"severity,omitempty"`
}

// Save returns the writers that are within a record, or may resume a dump. The latest writer stays
// last among them even if it does neither, because InRecord asks that one.
func (a *Assembler) Save() []SavedLane {
	var saved []SavedLane
	for i, l := range a.lanes {
		if l.Phase != phaseNone || l.Resumable > 0 || l.MidLine || i == len(a.lanes)-1 && len(saved) > 0 {
			saved = append(saved, SavedLane{l.entry.Save([]byte(l.text())), l.Progress, l.entry.Continues, l.entry.Header.Severity})
		}
	}
	return saved
}

// Restore gives a new Assembler what Save returned.
func (a *Assembler) Restore(saved []SavedLane) {
	for i := range saved {
		line := saved[i].Line()
		l := a.lane(line.Writer)
		l.Progress, l.open = saved[i].Progress, line.Text != ""
		l.entry = Entry{Line: line, Continues: saved[i].Continues, Header: header.Header{Severity: saved[i].Severity}}
		l.setText(line.Text)
		if l.open && !l.entry.Continues {
			header.Parse(l.entry.Text, &l.entry.Header)
		}
	}
}
