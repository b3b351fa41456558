package assemble

import (
	"strings"
	"unicode"

	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// phase names the lines that a record expects next. The numbers are stored: add new ones at the end.
type phase uint8

const (
	phaseNone     phase = iota
	phaseDone           // nothing more
	phaseMessage        // anything: a printf message does not mark its end
	phaseValue          // the lines of key=<, up to " >"
	phaseTrace          // lines with the block's id, up to END
	phaseOrphan         // more lines of a block whose head is missing
	phaseOpening        // a crash's message, up to its first goroutine
	phaseStacks         // goroutines, frames and registers
	phaseRace           // a race report, up to its closing rule
	phasePreamble       // the rest of a log file's preamble
	phaseText           // indented lines under text that is not understood
)

const (
	// resumeWithin is how many records another thread may write into a dump before it counts as over.
	resumeWithin = 16
	// maxOpening bounds the lines between "panic: " and its first goroutine.
	maxOpening = 200
)

// Progress is how far a writer has got in its record.
type Progress struct {
	Phase     phase  `json:"phase,omitempty"`
	Blanks    int    `json:"blanks,omitempty"` // seen, but kept only if the record goes on
	Lines     int    `json:"lines,omitempty"`  // after the first
	TraceID   string `json:"trace_id,omitempty"`
	OldTrace  bool   `json:"old_trace,omitempty"`
	Dump      bool   `json:"dump,omitempty"`
	Resumable int    `json:"resumable,omitempty"`
	MidLine   bool   `json:"mid_line,omitempty"`
}

// start opens a record with its first line.
func (l *lane) start(line *envelope.Line, h *header.Header) {
	l.entry.Line, l.entry.Header, l.entry.Continues, l.entry.Limit = *line, *h, false, ""
	l.open, l.owned = true, false
	l.Progress = Progress{Resumable: max(l.Resumable-1, 0)}
	message := line.Text[h.Length:]
	if id, ok := traceblock.Opens(message); ok {
		l.Phase, l.TraceID, l.OldTrace = phaseTrace, id, strings.Contains(message, " (started")
		return
	}
	switch h.Format {
	case header.JSON, header.Logrus:
		l.Phase = phaseDone
	case header.Preamble:
		l.Phase = phasePreamble
	case header.Text:
		l.startHeaderless(message)
	default:
		if l.Phase = phaseMessage; strings.HasSuffix(message, "=<") {
			l.Phase = phaseValue
		}
	}
}

func (l *lane) startHeaderless(text string) {
	id, _, inTrace := traceblock.ID(text)
	switch {
	case inTrace:
		l.Phase, l.TraceID = phaseOrphan, id
	case stack.IsRaceRule(text) || strings.HasPrefix(text, "WARNING: DATA RACE"):
		l.Phase, l.Dump = phaseRace, true
	case stack.Opens(text):
		l.Phase, l.Dump, l.Resumable = phaseOpening, true, 0
	case stack.IsHeader(text) || l.Resumable > 0 && stack.IsFrame(text):
		l.Phase, l.Dump, l.entry.Continues = phaseStacks, true, l.Resumable > 0
	default:
		l.Phase = phaseText
	}
}

func (l *lane) opensOwnTrace(message string) bool {
	id, ok := traceblock.Opens(message)
	return ok && id == l.TraceID && !l.entry.Continues
}

// accepts reports whether a line with no header belongs to the record, and if so moves on.
func (l *lane) accepts(text string, pasted bool) bool {
	var ok bool
	switch l.Phase {
	case phaseMessage:
		ok = l.acceptsInMessage(text, pasted)
	case phaseValue:
		ok = l.acceptsInValue(text)
	case phaseTrace:
		ok = l.acceptsInTrace(text)
	case phaseOrphan:
		ok, l.Blanks = traceblock.Continues(l.TraceID, text), 0
	case phaseOpening:
		ok = l.acceptsInOpening(text, pasted)
	case phaseStacks:
		ok = stack.Continues(text) && !stack.Opens(text) || l.repeatsSignal(text)
	case phaseRace:
		ok = l.acceptsInRace(text)
	case phasePreamble:
		ok = header.InPreamble(text)
	case phaseText:
		ok = l.Blanks == 0 && isIndented(text) && !stack.Opens(text) && !stack.IsHeader(text)
	}
	if ok {
		l.Lines++
	}
	return ok
}

func isIndented(text string) bool { return text[0] == ' ' || text[0] == '\t' }

func (l *lane) acceptsInMessage(text string, pasted bool) bool {
	message := l.entry.Text[l.entry.Header.Length:]
	_, _, inTrace := traceblock.ID(text)
	switch {
	case stack.Opens(text) && !strings.HasSuffix(l.lastLine(), ":") || inTrace:
		return false
	case stack.IsHeader(text):
		l.Dump = l.Dump || l.entry.Header.Severity == record.Fatal || announcesStack(message) && (l.Blanks == 0 || l.Resumable == 0)
		return l.Dump
	case l.Lines == 0 && l.Resumable > 0 && stack.IsFrame(text) && !announcesStack(message) && l.entry.Header.Format != header.Console:
		return false
	case l.entry.Header.Format == header.KTesting:
		return isIndented(text) && !strings.HasPrefix(strings.TrimLeft(text, " "), "--- ")
	case l.Lines == 0 && l.entry.Header.Format == header.Klog && endsWithPair(message):
		return false
	case pasted && (isMarkup(text) || l.Blanks > 0 && (isSentence(text) || l.Dump && !stack.Continues(text))):
		return false
	}
	if strings.HasSuffix(text, "=<") {
		l.Phase = phaseValue
	}
	return true
}

// lastLine returns the end of the record so far.
func (l *lane) lastLine() string {
	if len(l.more) > 0 {
		return string(l.more[max(len(l.more)-len("-----"), 0):])
	}
	return l.entry.Text
}

// announcesStack reports whether a message is of the kind that a program follows with a stack.
func announcesStack(message string) bool {
	first, _, _ := strings.Cut(message, "\n")
	first = strings.ToLower(first)
	return strings.HasSuffix(strings.TrimRight(first, " "), ":") || strings.Contains(first, "panic") ||
		strings.Contains(first, "stack") || strings.Contains(first, "goroutine") || strings.Contains(first, "dump")
}

// endsWithPair reports whether a structured message is complete. Old klog printed structs with
// their newlines, so a last value that is neither quoted nor a plain word may go on.
func endsWithPair(message string) bool {
	if !strings.HasPrefix(message, `"`) {
		return false
	}
	last := message[strings.LastIndexByte(message, '=')+1:]
	return strings.HasSuffix(message, `"`) && !strings.HasSuffix(message, `:"`) ||
		last != "" && strings.IndexFunc(last, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) < 0
}

// isMarkup recognises the headings and closing tags of an issue template.
func isMarkup(text string) bool {
	return strings.HasPrefix(text, "### ") || text == "</details>" || text == "</pre>" ||
		strings.HasPrefix(text, "**") && strings.Count(text, "**") == 2 && strings.Count(text, "*") == 4
}

// isSentence tells what a person wrote under a log from what a program prints.
func isSentence(text string) bool {
	if isIndented(text) {
		return false
	}
	first := []rune(text[:min(len(text), 4)])[0]
	return strings.ContainsRune("#@<*", first) || unicode.IsLetter(first) && !strings.ContainsAny(text, "={}\t") &&
		!stack.IsFrame(text) && (unicode.IsUpper(first) || strings.Count(text, " ") >= 3)
}

func (l *lane) acceptsInValue(text string) bool {
	inner := strings.TrimLeft(text, " ")
	if strings.HasPrefix(inner, ">") && (len(text)-len(inner) <= 1 || l.entry.Header.Format == header.KTesting) {
		if !strings.HasSuffix(text, "=<") {
			l.Phase = phaseDone
		}
	} else if stack.IsHeader(text) {
		l.Dump = true
	}
	return true
}

func (l *lane) acceptsInTrace(text string) bool {
	if traceblock.Continues(l.TraceID, text) {
		if l.Blanks = 0; traceblock.Ends(text) {
			l.Phase = phaseDone
		}
		return true
	}
	// A newline in a value breaks a line before the time that would have ended it.
	last := l.lastLine()
	_, _, other := traceblock.ID(text)
	return !other && !strings.HasSuffix(strings.TrimRight(last, "] "), ")") && !strings.HasSuffix(last, "):") && !l.OldTrace && !stack.Opens(text)
}

func (l *lane) acceptsInOpening(text string, pasted bool) bool {
	if stack.IsHeader(text) || strings.TrimSpace(text) == "Full Stack Trace" || strings.Contains(l.entry.Text, "Full Stack Trace") {
		l.Phase = phaseStacks
		return true
	}
	return l.Lines < maxOpening && (!pasted || l.Blanks == 0 || !isSentence(text) || stack.Continues(text))
}

// repeatsSignal recognises the next thread's report under GOTRACEBACK=crash.
func (l *lane) repeatsSignal(text string) bool {
	return strings.HasPrefix(text, "SIG") && strings.HasSuffix(l.lastLine(), "-----")
}

func (l *lane) acceptsInRace(text string) bool {
	if l.Lines == 0 && stack.IsRaceRule(l.entry.Text) && !strings.Contains(text, "DATA RACE") {
		l.Dump = false // only a row of equals signs
		return false
	}
	if stack.IsRaceRule(text) {
		l.Phase = phaseDone
	}
	return true
}
