package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// ErrBinary marks a file in a folder that is not text.
var ErrBinary = errors.New("not a text file")

// decode returns raw as UTF-8 with newlines, telling gzip and UTF-16 by content, and whether it looks like text.
func decode(raw io.Reader) (text io.Reader, isText bool, err error) {
	reader, start := peek(raw)
	if bytes.HasPrefix(start, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return nil, false, err
		}
		reader, start = peek(unzipped)
	}
	if order, ok := utf16Order(start); ok {
		reader, start = peek(transform.NewReader(reader, unicode.UTF16(order, unicode.UseBOM).NewDecoder()))
	}
	if bytes.IndexByte(start, '\n') < 0 && bytes.Count(start, []byte{'\r'}) > 1 {
		return transform.NewReader(reader, runes.Map(returnToNewline)), true, nil
	}
	control := 0
	for _, b := range start {
		if b < '\t' {
			control++
		}
	}
	return reader, control*50 <= len(start), nil
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// peek returns what a first read gives. It does not wait for more, which a pipe might not have.
func peek(r io.Reader) (*bufio.Reader, []byte) {
	reader := bufio.NewReader(&sticky{Reader: r})
	_, _ = reader.Peek(2) // sticky keeps the error for the next read
	start, _ := reader.Peek(reader.Buffered())
	return reader, start
}

// sticky repeats a reader's first error, which bufio hands out only once.
type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}

// utf16Order recognises UTF-16 by its byte order mark, or by the zero half of every ASCII letter.
func utf16Order(start []byte) (unicode.Endianness, bool) {
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most := len(start) * 2 / 5
	switch {
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}), zeros[1] > most && zeros[0] < most/10+1 && len(start) > 8:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(start, []byte{0xfe, 0xff}), zeros[0] > most && zeros[1] < most/10+1 && len(start) > 8:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}
