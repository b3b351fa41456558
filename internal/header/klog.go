package header

import (
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/record"
)

// maxCaller is longer than any path that a header prints.
const maxCaller = 256

var klogSeverity = [256]record.Severity{'I': record.Info, 'W': record.Warn, 'E': record.Error, 'F': record.Fatal}

// ParseKlog reads "E0822 14:43:02.785017       1 controller.go:146] ". On failure h holds rubbish.
func ParseKlog(line string, h *Header) bool {
	at := scanKlogTime(line, h)
	if at == 0 || at == len(line) || line[at] != ' ' {
		return false
	}
	for at < len(line) && line[at] == ' ' {
		at++
	}
	start, pid := at, 0
	for ; at < len(line) && line[at]-'0' <= 9; at++ {
		pid = pid*10 + int(line[at]-'0')
	}
	if at == start || at-start > 18 || at == len(line) || line[at] != ' ' {
		return false
	}
	at++
	length := strings.IndexByte(line[at:min(len(line), at+maxCaller)], ']')
	if length < 0 {
		return false
	}
	var ok bool
	if h.File, h.Line, ok = Caller(line[at : at+length]); !ok {
		return false
	}
	h.Format, h.PID, h.Length = Klog, pid, skipSpace(line, at+length+1)
	return true
}

// parseCutKlog reads a header whose first letter a selection missed.
func parseCutKlog(line string, h *Header) bool {
	if line[4] != ' ' || !ParseKlog("I"+line[:min(len(line), 2*maxCaller)], h) {
		return false
	}
	h.Severity, h.Length = record.NoSeverity, h.Length-1
	return true
}

// scanKlogTime reads "E0822 14:43:02.785017" and returns the bytes used, or 0.
func scanKlogTime(line string, h *Header) int {
	if len(line) < 15 || line[5] != ' ' {
		return 0
	}
	if h.Severity = klogSeverity[line[0]]; h.Severity == record.NoSeverity {
		return 0
	}
	h.Time = clock.Stamp{Month: clock.TwoDigits(line[1:]), Day: clock.TwoDigits(line[3:])}
	var n int
	if h.Time.Clock, n = clock.ScanClock(line[6:]); n == 0 || !h.Time.Valid() {
		return 0
	}
	return 6 + n
}

// parseKTesting reads "    x_test.go:42: I0102 15:04:05.000000] ".
func parseKTesting(line string, h *Header) bool {
	text := strings.TrimLeft(line, " \t")
	space := strings.IndexByte(text, ' ')
	if space < 2 || text[space-1] != ':' {
		return false
	}
	var ok bool
	if h.File, h.Line, ok = Caller(text[:space-1]); !ok {
		return false
	}
	at := len(line) - len(text) + space + 1
	n := scanKlogTime(line[at:], h)
	if n == 0 || !strings.HasPrefix(line[at+n:], "]") {
		return false
	}
	h.Format, h.Length = KTesting, skipSpace(line, at+n+1)
	return true
}

// parsePreamble reads "Log file created at: 2006/01/02 15:04:05", with which klog and glog begin a file.
func parsePreamble(line string, h *Header) bool {
	date, ok := strings.CutPrefix(line, "Log file created at: ")
	if !ok {
		return false
	}
	stamp, n := clock.ScanDateTime(date)
	*h = Header{Format: Preamble, Time: stamp}
	return n > 0
}

// InPreamble reports whether line is one of those that follow "Log file created at".
func InPreamble(line string) bool {
	key, _, _ := strings.Cut(line, ":")
	return key == "Running on machine" || key == "Binary" || key == "Previous log" || key == "Log line format" ||
		key == "Running duration (h"
}

// skipSpace steps over the single space after a header, which a paste may have trimmed.
func skipSpace(line string, at int) int {
	if at < len(line) && line[at] == ' ' {
		return at + 1
	}
	return at
}
