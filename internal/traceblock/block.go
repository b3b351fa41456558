// Package traceblock reads the Trace[…] blocks of k8s.io/utils/trace, in every form they have had,
// and places their steps in time.
package traceblock

import (
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/clock"
)

// Head is the first line of a block.
type Head struct {
	ID     string // empty before Kubernetes 1.8
	Name   string
	Fields string
	Start  clock.Stamp
	Total  time.Duration // 0 before Kubernetes 1.8, where only the END line has it
	Old    bool          // before Kubernetes 1.19: steps are offsets, and END is optional
}

// ID splits "Trace[81]: rest". The prefix's own space is dropped, and any indentation kept.
func ID(line string) (id, rest string, ok bool) {
	if !strings.HasPrefix(line, "Trace[") {
		return "", "", false
	}
	end := len("Trace[")
	for end < len(line) && line[end]-'0' <= 9 {
		end++
	}
	if end == len("Trace[") || !strings.HasPrefix(line[end:], "]:") {
		return "", "", false
	}
	return line[len("Trace["):end], strings.TrimPrefix(line[end+2:], " "), true
}

// Opens reports whether line, less any klog header, is the first of a block, and returns its id.
func Opens(line string) (id string, ok bool) {
	if id, rest, ok := ID(line); ok {
		return id, strings.HasPrefix(rest, `"`)
	}
	return "", strings.HasPrefix(line, `Trace "`) && strings.Contains(line, `" (started `)
}

// Continues reports whether line is a later line of the block with this id.
func Continues(id, line string) bool {
	if id == "" {
		return strings.Contains(line, "s] [") && (line[0] == '[' || line[0] == '"')
	}
	got, rest, ok := ID(line)
	return ok && got == id && !strings.HasPrefix(rest, `"`)
}

// Ends reports whether line is a block's last.
func Ends(line string) bool { return strings.HasSuffix(strings.TrimRight(line, " "), "s] END") }

// ParseHead reads the first line of a block, and the exact total from its last.
func ParseHead(text string) (Head, bool) {
	head, _, ok := parseHead(text)
	return head, ok
}

// parseHead also returns the lines that follow the head.
func parseHead(text string) (head Head, steps string, ok bool) {
	if head.ID, ok = Opens(text); !ok {
		return Head{}, "", false
	}
	line, steps := cutLine(text, head.ID)
	line = line[strings.IndexByte(line, '"'):]
	if head.Name, line, ok = cutName(line); !ok {
		return Head{}, "", false
	}
	line = strings.TrimSuffix(strings.TrimRight(line, " \n"), ":")
	if rest, total, found := cutParenthesis(line); found && strings.HasPrefix(total, "total time: ") {
		head.Total, line = parseDuration(total[len("total time: "):]), rest
	}
	if rest, start, found := cutParenthesis(line); found {
		if head.Start, head.Old = parseStart(start); head.Start.Dated() {
			line = rest
		}
	}
	head.Fields = strings.TrimSpace(line)
	if last := steps[strings.LastIndexByte(strings.TrimRight(steps, "\n"), '\n')+1:]; Ends(strings.TrimRight(last, "\n")) {
		if total, _, _, found := cutOffsets(afterID(last)); found {
			head.Total = total
		}
	}
	return head, steps, true
}

// cutLine returns the first line of text, with any lines that a newline in a value broke off it.
func cutLine(text, id string) (line, rest string) {
	for at := 0; ; {
		newline := strings.IndexByte(text[at:], '\n')
		if newline < 0 {
			return text, ""
		}
		at += newline + 1
		if id == "" || strings.HasPrefix(text[at:], "Trace[") {
			return text[:at-1], text[at:]
		}
	}
}

func afterID(line string) string {
	if _, rest, ok := ID(line); ok {
		return rest
	}
	return line
}

// cutName reads the quoted name at the start of text.
func cutName(text string) (name, rest string, ok bool) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return strings.ReplaceAll(text[1:i], `\"`, `"`), text[i+1:], true
		}
	}
	return "", "", false
}

// cutParenthesis splits "rest (inside)". Values are not escaped, so lines are read from the right.
func cutParenthesis(text string) (rest, inside string, ok bool) {
	open := strings.LastIndex(text, " (")
	if open < 0 || !strings.HasSuffix(text, ")") {
		return text, "", false
	}
	return text[:open], text[open+2 : len(text)-1], true
}

// parseStart reads "22-Aug-2024 15:06:17.363", or the older "started: 2019-01-02 15:04:05.1 +0000 UTC m=+61.4".
func parseStart(text string) (stamp clock.Stamp, old bool) {
	if date, ok := strings.CutPrefix(text, "started"); ok {
		date = strings.TrimLeft(date, ": ")
		stamp, n := clock.ScanDateTime(date)
		if n > 0 {
			stamp.ScanZone(strings.TrimPrefix(date[n:], " "))
		}
		return stamp, true
	}
	const months = "JanFebMarAprMayJunJulAugSepOctNovDec"
	if len(text) < len("02-Jan-2006 15:04:05") || text[2] != '-' || text[6] != '-' {
		return clock.Stamp{}, false
	}
	month := strings.Index(months, text[3:6])
	stamp = clock.Stamp{Year: clock.Digits(text[7:11]), Month: month/3 + 1, Day: clock.Digits(text[:2])}
	var n int
	if stamp.Clock, n = clock.ScanClock(text[12:]); n == 0 || month%3 != 0 || stamp.Year <= 0 || !stamp.Valid() {
		return clock.Stamp{}, false
	}
	return stamp, false
}

// cutOffsets reads "[1.19s] [1.18s] rest", after the name that the END line repeated before Kubernetes 1.8.
func cutOffsets(text string) (end, length time.Duration, rest string, ok bool) {
	if strings.HasPrefix(text, `"`) {
		_, text, _ = cutName(text)
	}
	first, text, _ := strings.Cut(strings.TrimLeft(text, " "), "] [")
	second, rest, ok := strings.Cut(text, "]")
	if !ok || !strings.HasPrefix(first, "[") {
		return 0, 0, "", false
	}
	return parseDuration(first[1:]), parseDuration(second), strings.TrimSpace(rest), true
}

// parseDuration gives 0 for what is not a duration, or is too long for sums of them to be safe.
func parseDuration(text string) time.Duration {
	const longest = 365 * 24 * time.Hour
	if d, err := time.ParseDuration(text); err == nil && d > 0 && d < longest {
		return d
	}
	return 0
}
