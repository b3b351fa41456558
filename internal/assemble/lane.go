package assemble

import (
	"strings"

	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/stack"
)

// maxBlanks bounds a run of blank lines within a record.
const maxBlanks = 8

// lane holds one writer's open record.
type lane struct {
	Progress
	open  bool
	entry Entry  // its Text is the first line
	more  []byte // the later lines, each after a newline
	owned bool   // whether the entry's strings are copies
}

func (l *lane) size() int { return len(l.entry.Text) + len(l.more) }

func (l *lane) text() string {
	if len(l.more) == 0 {
		return l.entry.Text
	}
	return l.entry.Text + string(l.more)
}

func (l *lane) setText(text string) {
	l.entry.Text, _, _ = strings.Cut(text, "\n")
	l.more = append(l.more[:0], text[len(l.entry.Text):]...)
}

func (l *lane) append(text string) {
	for range l.Blanks + 1 {
		l.more = append(l.more, '\n')
	}
	l.more, l.Blanks = append(l.more, text...), 0
}

// carryOn opens a further entry of the same record.
func (l *lane) carryOn(line *envelope.Line) {
	l.entry = Entry{Line: *line, Header: header.Header{Severity: l.entry.Header.Severity}, Continues: true}
	l.open, l.owned = true, false
}

// cutAtGoroutine removes the last goroutine from the record, if it has several, and returns its text.
func (l *lane) cutAtGoroutine() string {
	if !l.Dump {
		return ""
	}
	text := l.text()
	at := stack.LastBoundary(text)
	if at <= 0 {
		return ""
	}
	l.entry.Text, l.more = strings.TrimRight(text[:at], "\n"), l.more[:0]
	return text[at:]
}

// detach copies the strings of an open record, which would otherwise keep a whole read buffer alive.
func (l *lane) detach() {
	if !l.owned {
		l.entry.Text, l.entry.Cells = strings.Clone(l.entry.Text), strings.Clone(l.entry.Cells)
		l.entry.Header.File, l.TraceID, l.owned = strings.Clone(l.entry.Header.File), strings.Clone(l.TraceID), true
	}
}
