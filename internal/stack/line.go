package stack

import (
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
)

const raceRule = "=================="

// Lines that open a dump, by prefix. Those of TypeNone precede the line that tells the type.
var openers = []struct {
	prefix string
	kind   Type
}{
	{"panic: test timed out after ", TypeTestTimeout},
	{"panic: ", TypePanic},
	{"fatal error: ", TypeFatalError},
	{"goroutine profile: total ", TypeProfile},
	{"WARNING: DATA RACE", TypeRace},
	{"Test Panicked", TypeTestPanic},
	{"[PANICKED] Test Panicked", TypeTestPanic},
	{"Full Stack Trace", TypeNone},
	{"runtime: goroutine stack exceeds ", TypeNone},
	{"runtime: out of memory", TypeNone},
	{"runtime: failed to create new OS thread", TypeNone},
	{"runtime: program exceeds ", TypeNone},
	{"runtime/cgo: ", TypeNone},
	{"unexpected fault address ", TypeNone},
}

// Opens reports whether line is the first of a crash or a profile. A goroutine's header can start
// a dump too, but more often continues one: see IsHeader.
func Opens(line string) bool {
	_, ok := opener(line)
	return ok
}

func opener(line string) (Type, bool) {
	text := trim(line)
	if len(text) < len("panic: x") {
		return TypeNone, false
	}
	switch text[0] {
	case 'T', 'F', '[': // Ginkgo indents its reports
	case 'p', 'f', 'g', 'W', 'r', 'u', 'S', '=':
		if line[0] != text[0] {
			return TypeNone, false
		}
	default:
		return TypeNone, false
	}
	for _, o := range openers {
		if strings.HasPrefix(text, o.prefix) {
			return o.kind, true
		}
	}
	if name, _, ok := strings.Cut(text, ": "); ok && len(name) <= len("SIGSTKFLT") && len(name) > 4 &&
		strings.HasPrefix(name, "SIG") && strings.ToUpper(name) == name {
		return TypeSignal, true
	}
	return TypeNone, text == raceRule
}

// IsRaceRule reports whether line is the row of equals signs on either side of a race report.
func IsRaceRule(line string) bool { return trim(line) == raceRule }

// IsHeader reports whether line begins a goroutine, or a group of them in a profile.
func IsHeader(line string) bool {
	var g Goroutine
	text := trim(line)
	return parseHeader(text, &g) || parseGroupHeader(text, &g)
}

// Continues reports whether line has the form of something that follows a goroutine's header.
func Continues(line string) bool {
	text := trim(line)
	if text == "" {
		return false
	}
	if _, _, ok := parseLocation(text); ok {
		return true
	}
	if _, ok := parseCall(text); ok {
		return true
	}
	for _, prefix := range [...]string{
		"created by ", "...", "[originating from ", "goroutine running on other thread", "non-Go function",
		"# labels:", "runtime stack:", "PC=0x", "signal arrived ", "runtime: ",
	} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	if text[0] == '#' {
		return strings.HasPrefix(trim(text[1:]), "0x")
	}
	return text == "-----" || isRegister(text) || isBareFunction(text) || IsHeader(text)
}

// isRegister matches "rax    0xca".
func isRegister(text string) bool {
	name, value, _ := strings.Cut(text, " ")
	value = trim(value)
	return len(name) <= len("oldmask") && strings.HasPrefix(value, "0x") && !strings.Contains(value, " ")
}

// isBareFunction matches a function printed without arguments, as zap and cgo do.
func isBareFunction(text string) bool {
	return !strings.ContainsAny(text, " \t") && strings.ContainsAny(text[:len(text)-1], "._") &&
		!strings.Contains(text, "://") && (text[0] == '_' || text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z')
}

// parseHeader reads "goroutine 7 gp=0xc0001 m=nil [chan receive (nil chan), 8 minutes, locked to thread]:".
// Ginkgo omits the colon, and Go 1.27 puts labels before it.
func parseHeader(text string, g *Goroutine) bool {
	rest, ok := strings.CutPrefix(text, "goroutine ")
	if !ok {
		return false
	}
	number, rest, _ := strings.Cut(rest, " ")
	id := clock.Digits(number)
	for strings.HasPrefix(rest, "gp=") || strings.HasPrefix(rest, "m=") || strings.HasPrefix(rest, "mp=") {
		_, rest, _ = strings.Cut(rest, " ")
	}
	end := strings.IndexByte(rest, ']')
	if id < 0 || end < 0 || rest[0] != '[' || !strings.HasSuffix(rest, ":") && !strings.HasSuffix(rest, "]") {
		return false
	}
	status, _, _ := strings.Cut(rest[1:end], " labels:{")
	*g = Goroutine{ID: id, Count: 1}
	g.State, status, _ = strings.Cut(status, ", ")
	for status != "" {
		var note string
		note, status, _ = strings.Cut(status, ", ")
		if minutes, ok := strings.CutSuffix(note, " minutes"); ok {
			g.WaitMinutes = max(clock.Digits(minutes), 0)
		}
		g.Locked = g.Locked || note == "locked to thread"
	}
	return true
}

// parseGroupHeader reads a profile's "132 @ 0x416cb5 0x4183d6".
func parseGroupHeader(text string, g *Goroutine) bool {
	if text == "" || text[0]-'0' > 9 {
		return false
	}
	number, rest, _ := strings.Cut(text, " @")
	count := clock.Digits(number)
	if count <= 0 || count > 1e9 || len(number) == len(text) || rest != "" && !strings.HasPrefix(rest, " 0x") {
		return false
	}
	*g = Goroutine{Count: count}
	return true
}

// parseCall turns "example.com/p.(*G[...]).M(0x1?, {0xc0002, 0x3}, ...)" into the function's name.
func parseCall(text string) (string, bool) {
	if text[len(text)-1] != ')' {
		return "", false
	}
	open := strings.LastIndexByte(text, '(')
	if open <= 0 {
		return "", false
	}
	name := text[:open]
	if strings.IndexByte(name, ' ') >= 0 && !strings.Contains(name, "[email protected]") {
		return "", false
	}
	return name, strings.IndexByte(name, '.') > 0 || name == "panic"
}

// parseLocation turns "/src/p/g.go:6 +0x3b fp=0xc0003 sp=0xc0004 pc=0x40988e" into the file and the line.
func parseLocation(text string) (file string, line int, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon <= 0 {
		return "", 0, false
	}
	number, rest, _ := strings.Cut(text[colon+1:], " ")
	file, line = text[:colon], clock.Digits(number)
	if line < 0 {
		return "", 0, false
	}
	if rest == "" {
		return file, line, strings.HasSuffix(file, ".go") || strings.HasSuffix(file, ".s") || file == "<autogenerated>"
	}
	return file, line, strings.HasPrefix(rest, "+0x") || strings.HasPrefix(rest, "fp=") || strings.HasPrefix(rest, "pc=")
}

// parseProfileFrame reads "#⇥0x46c68d⇥pkg.(*T).f+0x14d⇥/src/queue.go:198".
func parseProfileFrame(text string) (Frame, bool) {
	_, rest, ok := strings.Cut(text, "0x")
	end := strings.IndexAny(rest, " \t")
	if !ok || end < 0 {
		return Frame{}, false
	}
	function, rest, ok := strings.Cut(trim(rest[end:]), "+0x")
	if end = strings.IndexAny(rest, " \t"); !ok || end < 0 {
		return Frame{}, false
	}
	file, line, _ := parseLocation(trim(rest[end:]))
	return Frame{Function: function, File: file, Line: line}, true
}

// trim drops indentation, which pastes convert or lose, and trailing space.
func trim(line string) string {
	for line != "" && (line[0] == '\t' || line[0] == ' ') {
		line = line[1:]
	}
	for line != "" && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// IsFrame reports whether line is plainly part of a stack: a call, or the location of one.
func IsFrame(line string) bool {
	text := trim(line)
	return text != "" && (isCall(text) || isLocation(text) || strings.HasPrefix(text, "created by "))
}

// IsUnmistakable is a quick test for a line of a traceback with nothing before it and no other line joined to it.
func IsUnmistakable(line string) bool {
	switch {
	case line == "":
		return false
	case line[0] == '\t':
		return true
	case strings.HasPrefix(line, "goroutine "):
		return strings.IndexByte(line, ']') == len(line)-len("]:")
	}
	return (strings.HasPrefix(line, "created by ") || isCall(line)) && strings.IndexByte(line, ':') < 0
}

// LastBoundary returns where the last goroutine in text begins, or -1.
func LastBoundary(text string) int {
	for end := len(text); end > 0; {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		if IsHeader(text[start:end]) {
			return start
		}
		end = start - 1
	}
	return -1
}

// HasGoroutine is a quick test of whether text has several lines, one of them a goroutine's header.
func HasGoroutine(text string) bool {
	return strings.IndexByte(text, '\n') >= 0 && strings.Contains(text, "goroutine ") &&
		(strings.Contains(text, "]:\n") || strings.Contains(text, "}:\n") || strings.Contains(text, "goroutine profile: "))
}

// Count returns the number of goroutines in text, as Parse would but without reading their frames.
func Count(text string) int {
	total := 0
	for line := range strings.Lines(text) {
		var g Goroutine
		if line = unmarked(line); parseHeader(line, &g) || parseGroupHeader(line, &g) || parseTrailingHeader(line, &g) {
			total += g.Count
		}
	}
	return total
}

// unmarked trims a line, and the mark that Ginkgo puts on the frames that it suspects.
func unmarked(line string) string { return strings.TrimPrefix(trim(line), "> ") }

// parseTrailingHeader finds a header that ends a message's line, as in "stack: goroutine 1 [running]:".
func parseTrailingHeader(text string, g *Goroutine) bool {
	return strings.HasSuffix(text, "]:") && parseHeader(text[max(strings.LastIndex(text, "goroutine "), 0):], g)
}
