package header

import (
	"strconv"
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/record"
)

// parseConsole reads zap's "2023-09-19T02:48:49.399Z⇥INFO⇥", where old versions print the time as 1.6e+09.
func parseConsole(line string, h *Header) bool {
	stamp, at := clock.ScanDateTime(line)
	if at == 0 {
		if at = strings.IndexAny(line, "\t "); at < 0 || !strings.HasSuffix(line[:at], "e+09") {
			return false
		}
		seconds, err := strconv.ParseFloat(line[:at], 64)
		if stamp = clock.Epoch(seconds); err != nil || !stamp.Dated() {
			return false
		}
	} else if !stamp.Zoned {
		return false
	}
	rest := strings.TrimLeft(line[at:], "\t ")
	end := strings.IndexAny(rest, "\t ")
	if end < 0 || len(rest) == len(line)-at {
		return false
	}
	severity, message := Level(rest[:end]), strings.TrimLeft(rest[end:], "\t ")
	// A log viewer puts a time and a level before each line too.
	if severity == record.NoSeverity || ParseKlog(message, h) || isJSON(message) {
		return false
	}
	*h = Header{Format: Console, Severity: severity, Time: stamp, Length: len(line) - len(message)}
	return true
}

var capnslogSeverity = [256]record.Severity{
	'C': record.Fatal, 'E': record.Error, 'W': record.Warn, 'N': record.Info, 'I': record.Info, 'D': record.Debug, 'T': record.Debug,
}

// parseCapnslog reads "2019-01-02 15:04:05.000000 W | ".
func parseCapnslog(line string, h *Header) bool {
	stamp, at := clock.ScanDateTime(line)
	if at == 0 || len(line) < at+4 || line[at] != ' ' || line[at+2:at+4] != " |" {
		return false
	}
	*h = Header{Format: Capnslog, Severity: capnslogSeverity[line[at+1]], Time: stamp, Length: skipSpace(line, at+4)}
	return h.Severity != record.NoSeverity
}

// parseGoLog reads the log package's "2006/01/02 15:04:05 ", with the level that gRPC prints
// before it or raft after it. Without a level the record has no severity.
func parseGoLog(line string, h *Header) bool {
	severity, text := cutLevel(strings.TrimPrefix(line, "raft"))
	stamp, at := clock.ScanDateTime(text)
	if at == 0 || text[4] != '/' || !strings.HasPrefix(text[at:], " ") {
		return false
	}
	message := text[at+1:]
	if severity == record.NoSeverity {
		severity, message = cutLevel(message)
	}
	if ParseKlog(message, h) {
		return false
	}
	*h = Header{Format: GoLog, Severity: severity, Time: stamp, Length: len(line) - len(message)}
	return true
}

func cutLevel(text string) (record.Severity, string) {
	if colon := strings.Index(text[:min(len(text), len("WARNING: "))], ": "); colon > 0 && text[0] < 'a' {
		if severity := Level(text[:colon]); severity != record.NoSeverity {
			return severity, text[colon+2:]
		}
	}
	return record.NoSeverity, text
}

// parseLogrusTerminal reads "INFO[0003] " and "WARN[2024-01-02T15:04:05Z] ".
func parseLogrusTerminal(line string, h *Header) bool {
	if line[4] != '[' || line[0] >= 'a' {
		return false
	}
	inside, _, closed := strings.Cut(line[5:], "] ")
	stamp, n := clock.ScanDateTime(inside)
	if !closed || n == 0 && clock.Digits(inside) < 0 {
		return false
	}
	*h = Header{Format: Logrus, Severity: Level(line[:4]), Time: stamp, Length: len(inside) + len("INFO[] ")}
	return h.Severity != record.NoSeverity
}
