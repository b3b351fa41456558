package engine

import (
	"strings"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

// describeDump reports whether the record is a crash or holds goroutines, and if so says so in its attributes.
func (s *Stream) describeDump() bool {
	b := &s.builder
	kind, message := b.loggedCrash()
	text, inPair := b.stackText(kind)
	if text == "" && kind == stack.TypeNone {
		return false
	}
	dump := stack.Parse(text)
	if kind != stack.TypeNone {
		dump.Type, dump.Message = kind, message
	}
	headerless := b.entry.Header.Format == header.Text
	b.isDump = len(dump.Goroutines) > 0 && (dump.Count() > 0 || dump.Type != stack.TypeNone || headerless) || headerless && dump.Type != stack.TypeNone
	if !b.isDump && kind == stack.TypeNone {
		return false
	}
	if inPair {
		b.unlisted = dump.Count()
	}
	if b.Severity == record.NoSeverity {
		b.Severity = severityOf(&dump)
	}
	b.Attrs.AddStr(record.KeyDumpType, string(dump.Type))
	if dump.Crashed() {
		b.describeCrash(&dump)
	}
	return true
}

func (b *builder) describeCrash(dump *stack.Dump) {
	message := limits.Shorten(dump.Message, 2*limits.MaxCapture)
	b.Attrs.AddStr(record.KeyExceptionType, string(dump.Type))
	b.Attrs.AddStr(record.KeyExceptionText, message)
	if blamed := dump.Blamed(); blamed != nil {
		b.Attrs.AddStr(record.KeyStacktrace, limits.Shorten(blamed.Text, limits.MaxStacktrace))
	}
	if b.writer.repanics(dump.Type, message, b.entry.Text, b.entry.Number) {
		b.Attrs.Add(record.KeyRepanic, record.Bool(true))
	} else {
		b.Event = record.EventCrash
	}
}

// loggedCrash recognises the messages with which a program reports its own panic or exit.
func (b *builder) loggedCrash() (stack.Type, string) {
	text := b.message.Text
	if text == "" || text[0] != 'O' && text[0] != 'h' && b.Severity < record.Fatal {
		return stack.TypeNone, ""
	}
	first, _, _ := strings.Cut(text, "\n")
	if rest, ok := strings.CutPrefix(first, "Observed a panic"); ok {
		if value, ok := b.message.Pairs.Get("panic"); ok {
			return stack.TypeRecovered, value.Text()
		}
		_, value, _ := strings.Cut(rest, ": ")
		return stack.TypeRecovered, plainPanicValue(value)
	}
	if strings.HasPrefix(first, "http: panic serving ") || strings.HasPrefix(first, "http2: panic serving ") {
		_, value, _ := strings.Cut(first[len("http2: "):], ": ")
		return stack.TypeRecovered, value
	}
	if b.Severity < record.Fatal {
		return stack.TypeNone, ""
	}
	if failure := b.message.Error(); failure != "" {
		first += ": " + failure
	}
	return stack.TypeFatalLog, first
}

// plainPanicValue takes the text out of `<Go syntax> (text)`, which is how a value that is not a string is printed.
func plainPanicValue(value string) string {
	for _, end := range [...]string{`" (`, "} (", ") ("} {
		if at := strings.Index(value, end); at >= 0 && strings.HasSuffix(value, ")") {
			return value[at+len(end) : len(value)-1]
		}
	}
	return value
}

// stackText returns the message, or else the pair, that holds a stack.
func (b *builder) stackText(kind stack.Type) (text string, inPair bool) {
	const shortestStack = 40
	if text = b.message.Text; b.entry.Dump && len(b.message.Pairs) == 0 || stack.HasGoroutine(text) {
		return text, false
	}
	for i := range b.message.Pairs {
		pair := &b.message.Pairs[i]
		if len(pair.Value.Str) >= shortestStack && stack.HasGoroutine(pair.Value.Str) {
			return pair.Value.Str, true
		}
	}
	if _, rest, ok := strings.Cut(text, "\n"); ok && kind != stack.TypeNone {
		return rest, false
	}
	return "", false
}

func severityOf(dump *stack.Dump) record.Severity {
	switch {
	case dump.Type == stack.TypeRace || dump.Type == stack.TypeTestPanic || dump.Type == stack.TypeRecovered:
		return record.Error
	case dump.Crashed():
		return record.Fatal
	}
	return record.Info
}
