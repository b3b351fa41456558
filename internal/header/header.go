// Package header recognises the first line of a record, in each logger's format.
package header

import (
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/record"
)

// Format is the logger that wrote a record.
type Format uint8

// The formats. Text is whatever none of the others matches.
const (
	Text Format = iota
	Klog
	KTesting
	JSON
	Console
	Capnslog
	Logrus
	GoLog
	Preamble
	// Formats is the number of formats.
	Formats
)

// String returns the format's name in self-telemetry.
func (f Format) String() string {
	return [...]string{"text", "klog", "ktesting", "json", "console", "capnslog", "logrus", "go_log", "preamble"}[f]
}

// Header is what precedes a message. JSON and logrus lines keep these things among their
// pairs, so for them only Format is set.
type Header struct {
	Format   Format
	Severity record.Severity
	Time     clock.Stamp
	File     string
	Line     int
	PID      int
	Length   int // where the message starts
}

// Parse reports whether line starts a record, and fills h. Otherwise h is left empty.
func Parse(line string, h *Header) bool {
	*h = Header{}
	if len(line) < 12 {
		return false
	}
	if ParseKlog(line, h) || parseOther(line, h) {
		return true
	}
	*h = Header{}
	return false
}

// Starts reports whether line starts a record.
func Starts(line string) bool {
	var h Header
	return Parse(line, &h)
}

func parseOther(line string, h *Header) bool {
	*h = Header{}
	switch first := line[0]; {
	case first == '{':
		h.Format = JSON
		return isJSON(line)
	case first >= '0' && first <= '9':
		return parseConsole(line, h) || parseCapnslog(line, h) || parseGoLog(line, h) || parseCutKlog(line, h)
	case strings.HasPrefix(line, "time=") && strings.Contains(line, " level="),
		strings.HasPrefix(line, "level=") && strings.Contains(line, " msg="):
		h.Format = Logrus
		return true
	}
	return parsePreamble(line, h) || parseGoLog(line, h) || parseLogrusTerminal(line, h) || parseKTesting(line, h)
}

// isJSON tells a log record from a JSON document that a message prints on a line of its own.
func isJSON(line string) bool {
	if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"msg":`) && !strings.Contains(line, `"message":`) {
		return false
	}
	return strings.Contains(line, `"ts":`) || strings.Contains(line, `"level":`)
}

// Level returns the severity that a logger's level word stands for, or NoSeverity.
func Level(word string) record.Severity {
	switch word {
	case "info", "INFO", "notice", "NOTICE":
		return record.Info
	case "warn", "WARN", "warning", "WARNING":
		return record.Warn
	case "error", "ERROR", "ERRO", "dpanic", "DPANIC":
		return record.Error
	case "debug", "DEBUG", "DEBU", "trace", "TRACE", "TRAC":
		return record.Debug
	case "fatal", "FATAL", "FATA", "panic", "PANIC", "PANI":
		return record.Fatal
	}
	if strings.HasPrefix(word, "Level(-") || strings.HasPrefix(word, "LEVEL(-") {
		return record.Debug
	}
	return record.NoSeverity
}

// Caller splits "dir/file.go:42".
func Caller(text string) (file string, line int, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon <= 0 {
		return "", 0, false
	}
	if line = clock.Digits(text[colon+1:]); line < 0 {
		return "", 0, false
	}
	return text[:colon], line, true
}
