package record

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const replacement = "\uFFFD"

// IsClean reports whether every backend accepts text: OTLP requires UTF-8, and some stores refuse NUL.
func IsClean(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

// Clean replaces what IsClean objects to with U+FFFD.
func Clean(text string) string {
	if IsClean(text) {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
}

// IsControl reports whether a character could steer a terminal, or break or reorder what it shows.
func IsControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	return unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Printable returns text as one line with no control character.
func Printable(text string) string {
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			return ' '
		case IsControl(r):
			return utf8.RuneError
		}
		return r
	}, text)
}
