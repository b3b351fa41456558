// Package repair undoes what copying and pasting does to a log: colour codes, markdown, indentation,
// and newlines flattened to spaces. Its guesses are wrong now and then, so it is optional.
package repair

import (
	"regexp"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/header"
)

// State is what a Repairer remembers from line to line.
type State struct {
	Margin  string        `json:"margin,omitempty"` // the quote marks or indentation before each line
	Fenced  bool          `json:"fenced,omitempty"`
	InValue bool          `json:"in_value,omitempty"`
	Latest  time.Duration `json:"latest,omitempty"` // the last klog header's time, from the start of its year
}

// Repairer is the envelope.Consumer that repairs the lines of one stream.
type Repairer struct {
	State
	next envelope.Consumer
}

// New returns a Repairer that feeds next.
func New(next envelope.Consumer) *Repairer { return &Repairer{next: next} }

// InRecord implements envelope.Consumer.
func (r *Repairer) InRecord() bool { return r.next.InRecord() }

// Flush implements envelope.Consumer.
func (r *Repairer) Flush() {
	r.InValue = false
	r.next.Flush()
}

const fence = "```"

var colour = regexp.MustCompile(`(?:\x1b|\x{FFFD}|\x{241B}|\^\[|#033)\[[0-9;?]*[mKGHJhl]`)

// Add implements envelope.Consumer.
func (r *Repairer) Add(line *envelope.Line) {
	text := line.Text
	if hasColour(text) {
		text = colour.ReplaceAllString(text, "")
	}
	if strings.IndexByte(text, 0xC2) >= 0 {
		text = restoreSpaces(text)
	}
	text = r.cutMargin(text)
	text, opens, closes := r.cutFences(text)
	if opens {
		r.Flush()
		r.Latest = 0
	}
	if text != "" || !opens && !closes {
		line.Text = text
		r.unflatten(line)
	}
	if closes {
		r.Flush()
	}
}

// hasColour also finds escapes as editors, web pages and rsyslog show them.
func hasColour(text string) bool {
	for at := 0; ; {
		bracket := strings.IndexByte(text[at:], '[')
		if bracket < 0 {
			return false
		}
		if at += bracket + 1; at > 1 && strings.IndexByte("\x1b\xbd\x9b^3", text[at-2]) >= 0 {
			return true
		}
	}
}

// restoreSpaces undoes a web page's no-break spaces, if they have broken the header or the indentation.
func restoreSpaces(text string) string {
	const headerLength = 32
	if at := strings.Index(text, "\u00a0"); at < 0 || at > headerLength {
		return text
	}
	return strings.ReplaceAll(text, "\u00a0", " ")
}

// cutFences takes off markdown fences, which after flattening share a line with the log.
func (r *Repairer) cutFences(text string) (rest string, opens, closes bool) {
	if r.InValue && strings.HasPrefix(text, "\t") || strings.IndexByte(text, '`') < 0 && !strings.HasPrefix(text, "~~~") {
		return text, false, false
	}
	trimmed := strings.TrimSpace(text)
	if strings.HasPrefix(trimmed, fence) || trimmed == "~~~" {
		text, opens, r.Fenced = strings.TrimLeft(trimmed, "`~"), true, !r.Fenced
		if !strings.Contains(text, " ") && len(text) <= len("shell-session") {
			return "", true, false // the rest names a language
		}
		text = strings.TrimLeft(text, " ")
	}
	if before, ok := strings.CutSuffix(strings.TrimRight(text, " "), fence); ok && (r.Fenced || strings.Contains(before, fence)) {
		text, closes, r.Fenced = strings.TrimRight(before, " "), true, false
	}
	return text, opens, closes
}

// cutMargin takes off the quote marks, bullets or indentation that stand before a record, and from
// then on before every line that has them.
func (r *Repairer) cutMargin(text string) string {
	rest, kept := strings.CutPrefix(text, r.Margin)
	switch {
	case kept:
	case strings.TrimRight(text, " \t") == strings.TrimRight(r.Margin, " \t") || strings.TrimSpace(text) == "":
		return ""
	default:
		r.Margin, rest = "", text
	}
	if rest != "" && strings.IndexByte(marginMarks, rest[0]) >= 0 && !r.InValue {
		inner := strings.TrimLeft(rest, marginMarks)
		if margin := text[:len(text)-len(inner)]; len(margin) <= maxMargin && r.isMargin(margin, inner) {
			r.Margin, rest = strings.Clone(margin), inner
		}
	}
	if strings.HasSuffix(r.Margin, "`") {
		rest = strings.TrimSuffix(rest, "`")
	}
	return rest
}

const (
	marginMarks = " \t>*-`"
	maxMargin   = 64
)

func (r *Repairer) isMargin(margin, inner string) bool {
	var h header.Header
	switch {
	case strings.Contains(margin, fence) || strings.Contains(margin, "--"):
		return false
	case !r.next.InRecord():
		return envelope.Recognises(inner)
	case header.ParseKlog(inner, &h):
		return !isOlder(timeOfYear(&h), r.Latest) // a message can only quote what came before it
	case header.Parse(inner, &h) && h.Format == header.JSON:
		return strings.Contains(inner, `"caller":`)
	}
	return strings.HasPrefix(inner, "Trace[") || strings.HasPrefix(margin, ">") && envelope.Recognises(inner)
}

// pass hands on one repaired line, and notes what later guesses need to know of it.
func (r *Repairer) pass(line *envelope.Line) {
	if trimmed := strings.TrimRight(line.Text, " "); strings.HasSuffix(trimmed, "=<") {
		line.Text, r.InValue = trimmed, true
	} else if r.InValue && (strings.HasPrefix(line.Text, " >") || strings.HasPrefix(line.Text, ">") || header.Starts(line.Text)) {
		r.InValue = false
	}
	r.next.Add(line)
}

func timeOfYear(h *header.Header) time.Duration {
	return time.Duration(h.Time.Month*31+h.Time.Day)*24*time.Hour + h.Time.Clock
}

// isOlder allows for New Year, and for the slight disorder of lines that raced for klog's lock.
func isOlder(t, than time.Duration) bool {
	return than-t > time.Millisecond && than-t < 300*24*time.Hour
}
