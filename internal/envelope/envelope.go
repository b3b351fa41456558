// Package envelope takes off what container runtimes, journals, CI systems and log tools wrap
// around each line, and keeps what the wrapping says about the line's time and writer.
package envelope

import (
	"strings"
	"unicode/utf8"
	"unique"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

// Source is a writer named by a wrapper, interned so that comparing two is cheap. The zero value names none.
type Source struct{ handle unique.Handle[record.Source] }

// NewSource interns s.
func NewSource(s record.Source) Source {
	if s == (record.Source{}) {
		return Source{}
	}
	return Source{unique.Make(s)}
}

// Value returns what is known of the writer.
func (s Source) Value() record.Source {
	if s == (Source{}) {
		return record.Source{}
	}
	return s.handle.Value()
}

// Writer tells apart the interleaved writers of one stream.
type Writer struct {
	Source   Source
	IOStream string
}

// Line is one line and, once unwrapped, what its envelope said.
type Line struct {
	Writer
	Text   string
	Number int
	Time   clock.Stamp
	Cells  string // the other fields of an exported row
	Cut    bool   // the line reached limits.MaxLine and goes on in the writer's next one
}

// Consumer is the next stage. It may change the line, and must not keep the pointer.
type Consumer interface {
	Add(*Line)
	// InRecord reports whether the latest line was part of a record that may go on.
	InRecord() bool
	// Flush ends all that is open.
	Flush()
}

// Unwrapper is the Consumer that unwraps the lines of one stream.
type Unwrapper struct {
	next      Consumer
	fragments [2]fragment // of stdout and stderr
	prefixes  prefixes
	table     table
	section   Source // named by the last "==> name <==" heading
	last      Line   // the envelope of the line before, if it had a prefix or was cut
	margin    int    // the width of that prefix
	loneTime  Line   // a line holding only a time, which log viewers put above each record
}

// New returns an Unwrapper that feeds next.
func New(next Consumer) *Unwrapper { return &Unwrapper{next: next} }

// InRecord implements Consumer.
func (u *Unwrapper) InRecord() bool { return u.next.InRecord() }

// Flush implements Consumer.
func (u *Unwrapper) Flush() {
	for i := range u.fragments {
		u.fragments[i].flush(u.next)
	}
	u.releaseLoneTime()
	u.table.InCell = false
	u.next.Flush()
}

// Held returns the bytes of lines whose last fragment has yet to come.
func (u *Unwrapper) Held() int {
	return len(u.fragments[0].text) + len(u.fragments[1].text) + len(u.loneTime.Text)
}

// OpenLines appends the numbers of the lines that Held counts.
func (u *Unwrapper) OpenLines(numbers []int) []int {
	for _, number := range [...]int{u.fragments[0].first.Number, u.fragments[1].first.Number, u.loneTime.Number} {
		if number > 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Add implements Consumer.
func (u *Unwrapper) Add(line *Line) {
	if u.last.Cut {
		line.Writer, line.Time, u.last.Cut = u.last.Writer, u.last.Time, line.Cut
		u.next.Add(line)
		return
	}
	partial, contained := cutCRI(line)
	if !contained && strings.HasPrefix(line.Text, `{"`) {
		partial, contained = cutDocker(line)
	}
	switch {
	case !contained:
		u.unwrap(line)
		return
	case line.Cut:
		u.last = *line
	}
	line.Source = u.section
	u.fragments[streamIndex(line.IOStream)].join(line, partial, u.next)
}

// unwrap handles everything but a container runtime's file, whose content needs no second look.
func (u *Unwrapper) unwrap(line *Line) {
	line.Source = u.section
	if u.loneTime.Text != "" && startsRecord(line.Text) {
		line.Time, u.loneTime = u.loneTime.Time, Line{}
	}
	u.releaseLoneTime()
	if text := line.Text; len(text) > 2 && text[0] == ' ' && text[2] >= utf8.RuneSelf && PrefixLength(text[1:]) > 0 {
		line.Text = text[1:] // East Asian locales pad the month's number
	}
	margin := u.margin
	u.margin = 0
	switch text := line.Text; {
	case u.table.InCell:
		u.table.continueCell(line)
	case text == "":
	case isPlainKlog(text):
		line.Text = undouble(text)
	case len(u.prefixes.shapes) == 0 && !u.table.Seen && (strings.HasPrefix(text, "Trace[") || stack.IsUnmistakable(text)):
		line.Text = undouble(text)
	case text[0] == '{' && (cutJournalJSON(line) || u.table.cutObject(line)), u.prefixes.startsBareRecord(text), u.table.cutRow(line):
	case u.startSection(line):
	case margin > 0 && continuesEntry(text):
		line.Writer, line.Time, u.margin = u.last.Writer, u.last.Time, margin
		if len(text) > margin && strings.TrimLeft(text[:margin], " ") == "" {
			line.Text = text[margin:] // journalctl indents a message's later lines past the prefix
		}
	case u.prefixes.cut(line, margin == 0 && u.next.InRecord()):
		u.margin, u.last = utf8.RuneCountInString(text[:len(text)-len(line.Text)]), *line
		line.Text = undouble(unescapeSyslog(line))
	case u.holdLoneTime(line):
		return
	default:
		line.Text = undouble(text)
	}
	if line.Cut {
		u.last = *line
	}
	addLines(line, u.next)
}

// addLines passes on a line that may, with its escapes undone, turn out to be several.
func addLines(line *Line, next Consumer) {
	for {
		first, rest, more := strings.Cut(line.Text, "\n")
		if !more {
			next.Add(line)
			return
		}
		part := *line
		part.Text, part.Cut, line.Text = strings.TrimSuffix(first, "\r"), false, rest
		next.Add(&part)
	}
}

// isPlainKlog spares the commonest line a second parse. Prow's prefix, which imitates klog, has three decimals.
func isPlainKlog(text string) bool {
	return len(text) > 22 && text[5] == ' ' && text[8] == ':' && text[14] == '.' && text[21] == ' ' && text[20]-'0' <= 9 && text[0] >= 'E' && text[0] <= 'W'
}

// continuesEntry reports whether a line with no prefix belongs to the prefixed one before it.
func continuesEntry(text string) bool {
	return text[0] == ' ' || text[0] == '\t' || strings.HasPrefix(text, "Trace[")
}

// startSection reads the heading that minikube logs and tail put above each source: "==> etcd [0a1b] <==".
func (u *Unwrapper) startSection(line *Line) bool {
	name, opens := strings.CutPrefix(strings.TrimPrefix(line.Text, "* "), "==> ")
	name, closes := strings.CutSuffix(strings.TrimRight(name, " "), " <==")
	if !opens || !closes {
		return false
	}
	u.Flush()
	name, id, _ := strings.Cut(name, " [")
	u.section = NewSource(record.Source{Service: sourceText(name), Label: sourceText(strings.Trim(id, `[]"`))})
	line.Source = u.section
	return true
}

func (u *Unwrapper) holdLoneTime(line *Line) bool {
	stamp, n := scanTime(line.Text)
	if n == 0 || line.Cut || strings.TrimSpace(line.Text[n:]) != "" {
		return false
	}
	u.loneTime = *line
	u.loneTime.Time = stamp
	return true
}

// releaseLoneTime passes on a held time as text, since no record followed it.
func (u *Unwrapper) releaseLoneTime() {
	if u.loneTime.Text != "" {
		line := u.loneTime
		u.loneTime, line.Time = Line{}, clock.Stamp{}
		u.next.Add(&line)
	}
}

var syslogEscapes = strings.NewReplacer("#011", "\t", "#012", "\n", "#015", "\r", "#033", "\x1b")

// unescapeSyslog undoes rsyslog's octal escapes in a line whose prefix named a host's program.
func unescapeSyslog(line *Line) string {
	if !strings.Contains(line.Text, "#0") || line.Source.Value().Service == "" || line.Time.Day == 0 {
		return line.Text
	}
	return syslogEscapes.Replace(line.Text)
}

// PrefixLength returns the length of the envelope at the start of text, judged by that line alone.
func PrefixLength(text string) int {
	if text == "" || isPlainKlog(text) || text[0] == '{' || strings.HasPrefix(text, "Trace[") || stack.IsUnmistakable(text) {
		return 0
	}
	line := Line{Text: text}
	if _, ok := cutCRI(&line); ok {
		return len(text) - len(line.Text)
	}
	if header.Starts(text) {
		return 0
	}
	_, n := discover(text, 0, true)
	return n
}

// Recognises reports whether text starts with a record, or with an envelope.
func Recognises(text string) bool { return startsRecord(text) || PrefixLength(text) > 0 }
