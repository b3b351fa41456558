// Package stack reads Go tracebacks: crashes, goroutine profiles, race reports and the stacks that
// servers and test frameworks log. An odd line costs that line alone.
package stack

import (
	"strings"
)

// Type is what made a program print a dump.
type Type string

// The types of dump.
const (
	TypeNone        Type = ""
	TypePanic       Type = "panic"
	TypeFatalError  Type = "fatal_error"
	TypeSignal      Type = "signal"
	TypeTestTimeout Type = "test_timeout"
	TypeTestPanic   Type = "test_panic"
	TypeRace        Type = "data_race"
	TypeRecovered   Type = "recovered_panic"
	TypeFatalLog    Type = "fatal_log"
	TypeProfile     Type = "profile"
)

// Dump is a parsed traceback. Its strings point into the text.
type Dump struct {
	Type       Type
	Message    string
	Goroutines []Goroutine
}

// Goroutine is one stack.
type Goroutine struct {
	ID          int
	Count       int // how many goroutines it stands for: more than 1 in a profile, 0 for a stack with no header
	State       string
	WaitMinutes int
	Locked      bool
	Frames      []Frame // innermost first
	CreatedBy   Frame
	Text        string // as printed
}

// Frame is one call.
type Frame struct {
	Function string
	File     string
	Line     int
}

// Count returns the number of goroutines in the dump.
func (d *Dump) Count() int {
	total := 0
	for i := range d.Goroutines {
		total += d.Goroutines[i].Count
	}
	return total
}

// Crashed reports whether the dump tells of a fault, and was not merely asked for.
func (d *Dump) Crashed() bool {
	requested := d.Type == TypeSignal && strings.HasPrefix(d.Message, "SIGQUIT")
	return d.Type != TypeNone && d.Type != TypeProfile && !requested
}

// Parse reads a dump, with or without the lines that open it, and skips any other text.
func Parse(text string) Dump {
	p := parser{text: text, frames: make([]Frame, 0, min(len(text)/96+1, 4096))}
	for p.end < len(text) {
		p.start = p.end
		line := text[p.start:]
		if newline := strings.IndexByte(line, '\n'); newline >= 0 {
			line = line[:newline+1]
		}
		p.end += len(line)
		p.read(line)
	}
	p.closeGoroutine()
	p.Message = strings.TrimSpace(text[p.messageStart:p.messageEnd])
	if p.Type == TypePanic {
		p.Message = lastPanic(p.Message)
	}
	return p.Dump
}

type parser struct {
	Dump
	text                     string
	start, end               int // of the current line
	messageStart, messageEnd int
	inMessage                bool

	current     *Goroutine // nil between goroutines
	textStart   int
	frames      []Frame // shared by all goroutines, to allocate seldom
	firstFrame  int
	awaiting    *Frame // a function whose location is due
	inAncestors bool
}

func (p *parser) read(line string) {
	text := unmarked(line)
	var g Goroutine
	switch {
	case text == "":
		p.inMessage = p.inMessage && (p.messageStart == p.messageEnd || p.Type == TypePanic)
	case parseHeader(text, &g) || parseGroupHeader(text, &g):
		p.openGoroutine(g)
	case parseTrailingHeader(text, &g):
		p.readUpTo(strings.LastIndex(line, "goroutine "))
		p.openGoroutine(g)
	case p.current != nil && p.readFrame(text):
		p.current.Text = p.text[p.textStart:p.end]
	case isStackTitle(text):
		p.openGoroutine(Goroutine{State: strings.TrimSuffix(text, ":")})
	case p.Type == TypeNone && len(p.Goroutines) == 0 && p.readOpener(line):
	case p.inMessage:
		p.readMessage(text)
	case p.current == nil && p.Type != TypeTestPanic && (isLocation(text) || isCall(text)):
		p.openGoroutine(Goroutine{})
		p.readFrame(text)
		p.current.Text = line
	}
}

// readUpTo skips the first n bytes of the line, which may open the dump.
func (p *parser) readUpTo(n int) {
	end := p.end
	if p.end = p.start + n; p.Type == TypeNone && len(p.Goroutines) == 0 {
		p.readOpener(p.text[p.start:p.end])
	}
	p.start, p.end = p.end, end
}

func isLocation(text string) bool {
	_, _, ok := parseLocation(text)
	return ok && strings.IndexByte(text, '/') >= 0
}

func isCall(text string) bool {
	_, ok := parseCall(text)
	return ok
}

// isStackTitle matches the lines that head a stack which is not a goroutine's own.
func isStackTitle(text string) bool {
	return text == "runtime stack:" || text == "Full Stack Trace" || strings.HasSuffix(text, ") created at:") ||
		strings.HasSuffix(text, ":") && strings.Contains(text, " at 0x") && strings.Contains(text, " by ")
}

func (p *parser) readOpener(line string) bool {
	kind, ok := opener(line)
	if kind == TypeNone {
		return ok
	}
	p.Type, p.messageStart, p.messageEnd = kind, p.start, p.end
	switch kind {
	case TypePanic:
		p.inMessage = true
	case TypeFatalError, TypeTestTimeout, TypeRace:
		p.messageStart += strings.Index(line, ": ") + len(": ")
	case TypeTestPanic:
		p.messageStart, p.inMessage = p.end, true
	}
	return true
}

func (p *parser) readMessage(text string) {
	switch {
	case strings.HasPrefix(text, "[signal "), p.Type == TypeTestPanic && isLocation(text) && p.messageStart < p.messageEnd:
		p.inMessage = false
	case p.Type == TypeTestPanic && strings.HasPrefix(text, "In ["):
		p.messageStart, p.messageEnd = p.end, p.end
	default:
		p.messageEnd = p.end
	}
}

// lastPanic returns the value of the last panic in a chain, which is the one that was fatal.
func lastPanic(chain string) string {
	start := 0
	for at := 0; at < len(chain); {
		line, _, _ := strings.Cut(chain[at:], "\n")
		if strings.HasPrefix(trim(line), "panic: ") {
			start = at
		}
		at += len(line) + 1
	}
	value := strings.TrimPrefix(trim(chain[start:]), "panic: ")
	value = strings.TrimSuffix(strings.TrimSuffix(value, " [recovered]"), " [recovered, repanicked]")
	return strings.ReplaceAll(value, "\n\t", "\n")
}

func (p *parser) readFrame(text string) bool {
	if text[0] == '#' {
		if frame, ok := parseProfileFrame(text); ok {
			p.frames = append(p.frames, frame)
		}
		return true
	}
	if name, ok := strings.CutPrefix(text, "created by "); ok {
		if !p.inAncestors {
			p.current.CreatedBy.Function, _, _ = strings.Cut(name, " in goroutine ")
			p.awaiting = &p.current.CreatedBy
		}
		return true
	}
	if name, ok := parseCall(text); ok {
		p.addFrame(name)
		return true
	}
	if file, line, ok := parseLocation(text); ok {
		if p.awaiting == nil {
			p.addFrame("") // before Kubernetes 1.15, "Observed a panic" printed locations alone
		}
		if p.awaiting != nil {
			p.awaiting.File, p.awaiting.Line = file, line
		}
		p.awaiting = nil
		return true
	}
	if isBareFunction(text) {
		p.addFrame(text)
		return true
	}
	p.inAncestors = p.inAncestors || strings.HasPrefix(text, "[originating from ")
	return strings.HasPrefix(text, "...")
}

func (p *parser) addFrame(function string) {
	if !p.inAncestors {
		p.frames = append(p.frames, Frame{Function: function})
		p.awaiting = &p.frames[len(p.frames)-1]
	}
}

func (p *parser) openGoroutine(g Goroutine) {
	p.closeGoroutine()
	g.Text = p.text[p.start:p.end]
	p.Goroutines = append(p.Goroutines, g)
	p.current, p.textStart, p.firstFrame = &p.Goroutines[len(p.Goroutines)-1], p.start, len(p.frames)
	p.inMessage, p.inAncestors, p.awaiting = false, false, nil
}

func (p *parser) closeGoroutine() {
	if p.current != nil {
		p.current.Frames = p.frames[p.firstFrame:len(p.frames):len(p.frames)]
		p.current.Text = trim(p.current.Text)
		p.current = nil
	}
}
