package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/klogscope/klogscope/internal/record"
)

// linePrinter writes records as JSON by hand: encoding/json needs a map for the attributes, which
// loses their order and would take several times as long as parsing.
type linePrinter struct {
	out      *bufio.Writer
	line     []byte
	source   *record.Source
	resource []byte
}

func (p *linePrinter) Record(r *record.Record, _ string) {
	if r.Source != p.source {
		p.source, p.resource = r.Source, appendObject(nil, "resource", r.Source.Resource())
	}
	line := p.line[:0]
	if r.Time != 0 {
		line = append(time.Unix(0, r.Time).UTC().AppendFormat(append(line, `,"time":"`...), time.RFC3339Nano), '"')
	}
	if r.Severity != record.NoSeverity {
		line = appendString(append(line, `,"severity":`...), r.Severity.String())
	}
	line = appendString(append(line, `,"body":`...), r.Body)
	if r.SpanID != [8]byte{} {
		line = hex.AppendEncode(append(line, `,"trace_id":"`...), r.TraceID[:])
		line = append(hex.AppendEncode(append(line, `","span_id":"`...), r.SpanID[:]), '"')
	}
	p.line = append(append(appendObject(line, "attributes", r.Attrs), p.resource...), "}\n"...)
	p.line[0] = '{'
	_, _ = p.out.Write(p.line) // Sync reports it
}

func (p *linePrinter) Sync(bool) error { return p.out.Flush() }

func appendObject(line []byte, name string, attrs record.Attrs) []byte {
	if len(attrs) == 0 {
		return line
	}
	line = append(appendString(append(line, ','), name), ":{"...)
	for _, attr := range attrs {
		if line = append(appendString(line, attr.Key), ':'); attr.Value.Type == record.TypeString {
			line = append(appendString(line, attr.Value.Str), ',')
		} else {
			line = append(append(line, attr.Value.Text()...), ',')
		}
	}
	line[len(line)-1] = '}'
	return line
}

func appendString(line []byte, text string) []byte {
	line = append(line, '"')
	plain := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' && c != '"' && c != '\\' {
			i++
			continue
		}
		line = append(line, text[plain:i]...)
		char, size := utf8.DecodeRuneInString(text[i:])
		switch char {
		case '"', '\\':
			line = append(line, '\\', text[i])
		case '\n':
			line = append(line, `\n`...)
		case '\t':
			line = append(line, `\t`...)
		default:
			line = appendRune(line, char)
		}
		i += size
		plain = i
	}
	return append(append(line, text[plain:]...), '"')
}

// appendRune escapes more than JSON requires: all that a terminal might obey.
func appendRune(line []byte, char rune) []byte {
	if record.IsControl(char) {
		return fmt.Appendf(line, `\u%04x`, char)
	}
	return utf8.AppendRune(line, char)
}

// escapeControls does the same for JSON that is already encoded.
func escapeControls(encoded []byte) []byte {
	if !bytes.ContainsFunc(encoded, record.IsControl) {
		return encoded
	}
	var escaped []byte
	for _, char := range string(encoded) {
		escaped = appendRune(escaped, char)
	}
	return escaped
}
