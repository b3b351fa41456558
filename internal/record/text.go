package record

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
)

const replacement = "\uFFFD"

// IsClean reports whether every backend accepts text: OTLP requires UTF-8, and some stores refuse NUL.
func IsClean(text string) bool {
	return isPlainASCII(text) || utf8.ValidString(text) && strings.IndexByte(text, 0) < 0
}

// isPlainASCII tests eight bytes at a time. Subtracting one sets the high bit of a NUL.
func isPlainASCII(text string) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	if len(text) < 8 {
		return false
	}
	last := word(text[len(text)-8:])
	seen := last | (last - ones)
	for ; len(text) > 8; text = text[8:] {
		next := word(text)
		seen |= next | (next - ones)
	}
	return seen&highBits == 0
}

// word compiles to one load.
func word(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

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
