package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/klogscope/klogscope/internal/record"
)

// maxKey is longer than any key that a program uses.
const maxKey = 128

// parsePairs reads ` key=value` to the end of text, and adds nothing unless all of it parses.
func (m *Message) parsePairs(text string) bool {
	for text != "" {
		rest := strings.TrimLeft(text, " ")
		if rest == "" {
			break
		}
		equals := strings.IndexByte(rest, '=')
		if len(rest) == len(text) || equals <= 0 || !isKey(rest[:equals], len(m.Pairs) == 0) {
			m.Pairs = m.Pairs[:0]
			return false
		}
		value, after, ok := cutValue(rest[equals+1:])
		if !ok {
			m.Pairs = m.Pairs[:0]
			return false
		}
		m.Pairs.Add(rest[:equals], value)
		text = after
	}
	return true
}

// isKey tells a key from the words of a printf message. klog checks nothing, so keys can hold
// spaces; fewer are believed in the first one, where nothing yet shows that the line is structured.
func isKey(key string, first bool) bool {
	spaces := 3
	if first {
		spaces = 1
	}
	for i := range len(key) {
		switch key[i] {
		case ' ':
			spaces--
		case '"', ',', '\n', '{', '\t':
			return false
		}
	}
	return spaces >= 0 && len(key) <= maxKey
}

// nextKey returns the position of the first space in text that a plain key and "=" follow, or -1.
func nextKey(text string) int {
	for from := 0; ; {
		equals := strings.IndexByte(text[from:], '=')
		if equals < 0 {
			return -1
		}
		equals += from
		start := equals
		for start > from && isKeyByte(text[start-1]) {
			start--
		}
		if start < equals && start > 0 && text[start-1] == ' ' {
			return start - 1
		}
		from = equals + 1
	}
}

func isKeyByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c-'0' <= 9 || c == '_' || c == '-' || c == '.' || c == '/'
}

func cutValue(text string) (value record.Value, rest string, ok bool) {
	if strings.HasPrefix(text, `"`) {
		str, rest, ok := cutQuoted(text)
		return record.String(str), rest, ok
	}
	if strings.HasPrefix(text, "<\n") {
		str, rest := cutLines(text[2:])
		return record.String(str), rest, true
	}
	if strings.HasPrefix(text, "< ") { // newlines flattened to spaces
		str, rest, _ := strings.Cut(text[1:], " >")
		return record.String(strings.TrimSpace(str)), rest, true
	}
	// What is left is JSON or Go's %+v, which has spaces and no end marker.
	end := skipBrackets(text)
	if next := nextKey(text[end:]); next >= 0 {
		end += next
	} else {
		end = len(text)
	}
	// A number or a flag cannot hold a space, so what follows one is a key that does.
	if space := strings.IndexByte(text[:end], ' '); space > 0 && end < len(text) {
		if value := typed(text[:space]); value.Type != record.TypeString && strings.Count(text[space:end], " ") <= 2 {
			return value, text[space:], true
		}
	}
	return typed(strings.TrimRight(text[:end], " ")), text[end:], true
}

// cutQuoted reads the Go string literal at the start of text.
func cutQuoted(text string) (value, rest string, ok bool) {
	end := quotedEnd(text)
	if end < 0 {
		return "", "", false
	}
	value = text[1:end]
	if strings.IndexByte(value, '\\') >= 0 {
		value = unescape(value)
	}
	return value, text[end+1:], true
}

// quotedEnd returns the position of the quote that closes the one at the start of text, or -1.
func quotedEnd(text string) int {
	for at := 1; ; at++ {
		quote := strings.IndexByte(text[at:], '"')
		if quote < 0 {
			return -1
		}
		at += quote
		slashes := 0
		for text[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}

// unescape undoes Go's escapes. Unlike strconv.Unquote it keeps what is not one.
func unescape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		slash := strings.IndexByte(text, '\\')
		if slash < 0 {
			out.WriteString(text)
			return record.Clean(out.String())
		}
		out.WriteString(text[:slash])
		char, multibyte, rest, err := strconv.UnquoteChar(text[slash:], '"')
		switch {
		case err != nil:
			out.WriteByte('\\')
			rest = text[slash+1:]
		case multibyte:
			out.WriteRune(char)
		default:
			out.WriteByte(byte(char))
		}
		text = rest
	}
}

// cutLines reads the lines of key=< up to " >", or to the end if that was cut off. Each is behind a
// tab, or behind whatever a paste made of the tab.
func cutLines(text string) (value, rest string) {
	indent := "\t"
	if spaces := len(text) - len(strings.TrimLeft(text, " ")); spaces > 0 {
		indent = text[:spaces]
		if strings.HasPrefix(text[spaces:], "\t") { // go test indents all that a test logs
			indent = text[:spaces+1]
		}
	}
	var out strings.Builder
	for at := 0; at < len(text); {
		line, _, _ := strings.Cut(text[at:], "\n")
		inner := strings.TrimLeft(line, " ")
		if strings.HasPrefix(inner, ">") && (len(line)-len(inner) <= 1 || !strings.HasPrefix(line, indent)) {
			return out.String(), text[at+len(line)-len(inner)+1:]
		}
		if at > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(strings.TrimPrefix(line, indent))
		at += len(line) + 1
	}
	return out.String(), ""
}

// skipBrackets returns the end of the bracketed value that starts text, such as {"a":"b c=d"},
// &T{A:x y} or map[a:b]. It returns 0 if there is none, and the length of text if it never closes.
func skipBrackets(text string) int {
	open := 0
	for open < len(text) && open < maxKey && (isKeyByte(text[open]) || text[open] == '&') {
		open++
	}
	if open == len(text) || text[open] != '{' && text[open] != '[' {
		return 0
	}
	depth := 0
	for at := open; at < len(text); at++ {
		switch text[at] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		case '"':
			end := quotedEnd(text[at:])
			if end < 0 {
				return len(text)
			}
			at += end
		}
	}
	return len(text)
}

// typed recognises a flag or a number, if printing it back would give the same text.
func typed(text string) record.Value {
	switch {
	case text == "true" || text == "false":
		return record.Bool(text == "true")
	case text == "" || len(text) > 24 || text[0] != '-' && text[0]-'0' > 9:
		return record.String(text)
	}
	digits := strings.TrimPrefix(text, "-")
	if strings.Trim(digits, "0123456789") == "" {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && (digits[0] != '0' || text == "0") {
			return record.Int(n)
		}
	} else if strings.Trim(digits, "0123456789.e+-") == "" && strings.ContainsAny(digits, ".+-") && strings.Count(digits, ".") <= 1 {
		if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(f, 0) {
			return record.Float(f)
		}
	}
	return record.String(text)
}
