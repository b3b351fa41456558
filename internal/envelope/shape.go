package envelope

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/stack"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// A prefix longer than this is taken for text.
const (
	maxFields = 8
	maxPrefix = 400
)

// class is what one field of a prefix looks like.
type class uint8

const (
	classOther   class = iota
	classTime          // Oct  8 16:29:51
	classTag           // [pod/etcd-0/etcd]
	classProgram       // kubelet[1636]:
	classLabel         // kernel:
	classBar           // |
	classNumber        // 1207
	classLevel         // INFO
	className          // kube-apiserver-node-a
	classFile          // logs/etcd.log: as grep prints it, with no space after
	classToken         // any other word that prose would not have, such as ns/pod[app]:
	classCell          // any text up to a tab
)

type field struct {
	class class
	text  string
	time  clock.Stamp
}

// shape is what the prefixes of one tool have in common.
type shape struct {
	classes []class
	gap     string // between the prefix and the line; whitespace after it is the line's own
	example string // a line that teaches this shape again after a restart
}

// startsRecord reports whether text is the kind of line that can be found behind an unknown prefix.
func startsRecord(text string) bool {
	if _, _, ok := traceblock.ID(text); ok {
		return true
	}
	return text != "" && text[0] != ' ' && text[0] != '\t' && (header.Starts(text) || stack.Opens(text) || stack.IsHeader(text))
}

// scanField reads the field at the start of text.
func scanField(text string) field {
	if stamp, n := scanTime(text); n > 0 && !isPlainKlog(text) {
		return field{classTime, text[:n], stamp}
	}
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		end = len(text)
	}
	if seconds, _, fractional := strings.Cut(text[:end], "."); fractional && len(seconds) == len("1700000000") {
		if count, err := strconv.ParseFloat(text[:end], 64); err == nil && clock.Digits(seconds) > 0 {
			return field{classTime, text[:end], clock.Epoch(count)}
		}
	}
	if n := fileLength(text[:end]); n > 0 {
		return field{class: classFile, text: text[:n]}
	}
	if closing := strings.IndexByte(text[:min(len(text), maxPrefix)], ']'); end > 0 && text[0] == '[' && closing > 0 {
		if closing+1 == len(text) || text[closing+1] == ' ' || text[closing+1] == '\t' {
			return field{class: classTag, text: text[:closing+1]}
		}
	}
	return field{class: classOf(text[:end]), text: text[:end]}
}

// fileLength returns the length of grep's "etcd.log:", "etcd.log:12:" or "12:" at the start of word, or 0.
func fileLength(word string) int {
	name, rest, ok := strings.Cut(word, ":")
	if ok && clock.Digits(name) >= 0 && (rest == "" || rest[0]-'0' > 9) {
		return len(name) + 1
	}
	if !ok || !strings.Contains(name, ".log") && !strings.HasSuffix(name, ".txt") || !isName(name) {
		return 0
	}
	if number, _, ok := strings.Cut(rest, ":"); ok && clock.Digits(number) >= 0 {
		return len(name) + len(number) + 2
	}
	return len(name) + 1
}

func classOf(word string) class {
	program, labelled := strings.CutSuffix(word, ":")
	name, pid, numbered := strings.Cut(program, "[")
	switch {
	case word == "|" || word == "│":
		return classBar
	case clock.Digits(word) >= 0:
		return classNumber
	case header.Level(word) != 0:
		return classLevel
	case name == "Trace" || strings.ContainsAny(word, "\"'`={},$%#"):
		return classOther
	case labelled && numbered && isName(name) && clock.Digits(strings.TrimSuffix(pid, "]")) >= 0:
		return classProgram
	case labelled && !numbered && isName(name):
		return classLabel
	case isName(word):
		return className
	case strings.ContainsAny(program, "/[]<>:"):
		return classToken
	}
	return classOther
}

// isTechnical tells a pod's or a host's name from a word.
func isTechnical(name string) bool {
	return strings.ContainsAny(name, "-_./0123456789") && !strings.HasSuffix(name, ".")
}

func isName(word string) bool {
	for i := range len(word) {
		if c := word[i]; (c|0x20 < 'a' || c|0x20 > 'z') && c-'0' > 9 && strings.IndexByte("-_./@()", c) < 0 {
			return false
		}
	}
	return word != ""
}

// scanCell reads a field that may hold spaces, such as a CI job's name, and that a tab ends.
func scanCell(text string) (field, bool) {
	end := strings.IndexByte(text[:min(len(text), maxPrefix/2)], '\t')
	return field{class: classCell, text: text[:max(end, 0)]}, end > 0
}

func skipBlanks(text string) string { return strings.TrimLeft(text, " \t") }

// match returns the fields of text's prefix and the rest of the line, if the prefix has this shape.
func (s *shape) match(text string, fields []field) ([]field, string, bool) {
	for i, want := range s.classes {
		if i > 0 {
			text = skipBlanks(text)
		}
		var f field
		if want == classCell {
			f, _ = scanCell(text)
		} else {
			f = scanField(text)
		}
		if f.class != want || f.text == "" {
			return nil, "", false
		}
		fields, text = append(fields, f), text[len(f.text):]
	}
	if rest, ok := strings.CutPrefix(text, s.gap); ok || text == "" {
		return fields, rest, true
	}
	return fields, text[1:], true
}

// discover finds the prefix of text and returns its shape and length, or 0. A prefix is whatever
// plausible fields stand before a record. Where unanchored is set, fields that can be nothing but a
// prefix count even with no record behind them. Prefixes of up to known fields are passed over.
func discover(text string, known int, unanchored bool) (shape, int) {
	var storage [maxFields]field
	fields, rest := storage[:0], text
	evident, evidentEnd := 0, 0
	for len(fields) < maxFields && len(text)-len(rest) < maxPrefix && rest != "" {
		f := scanField(rest)
		if cell, ok := scanCell(rest); ok && f.class != classTime && f.class != classNumber && onlyCells(fields) {
			f = cell
		}
		if f.class == classOther || f.class == classProgram && slices.ContainsFunc(fields, func(f field) bool { return f.class == classProgram }) {
			break
		}
		fields = append(fields, f)
		end := len(text) - len(rest) + len(f.text)
		rest = skipBlanks(text[end:])
		if len(fields) > known && startsRecord(rest) && plausible(fields) && isGap(text[end:len(text)-len(rest)], fields) {
			return newShape(fields, text, end, len(text)-len(rest))
		}
		if isEvident(fields) && (end < len(text) || f.class != classTime) && (rest != "" || text[end:] != "\t") {
			evident, evidentEnd = len(fields), end
		}
	}
	if !unanchored || evident <= known {
		return shape{}, 0
	}
	return newShape(fields[:evident], text, evidentEnd, min(evidentEnd+1, len(text)))
}

func newShape(fields []field, text string, end, start int) (shape, int) {
	s := shape{gap: strings.Clone(text[end:start]), example: strings.Clone(text[:min(len(text), start+maxPrefix)])}
	for _, f := range fields {
		s.classes = append(s.classes, f.class)
	}
	return s, start
}

func onlyCells(fields []field) bool {
	return !slices.ContainsFunc(fields, func(f field) bool { return f.class != classCell })
}

// isGap tells a tool's separator from the indentation of a line that quotes a record.
func isGap(gap string, fields []field) bool {
	if fields[len(fields)-1].class == classFile {
		return gap == ""
	}
	return len(gap) == 1 || gap != "" && !isEvident(fields) || strings.Trim(gap, "\t") == "" && gap != ""
}

// plausible tells the fields that a tool puts before a record from words that lead up to a quoted one.
func plausible(fields []field) bool {
	names, technical, marked := 0, false, false
	for i, f := range fields {
		switch f.class {
		case className, classToken:
			names++
			technical = technical || f.class == classToken || isTechnical(f.text)
		case classLabel:
			// "stderr:" introduces a quote, unless it is syslog's program after a time and a host.
			if !isTechnical(f.text) && (i < 2 || fields[i-1].class != className || fields[i-2].class != classTime) {
				return false
			}
			technical = true
		case classTag, classProgram, classBar, classFile:
			marked, technical = true, true
		case classTime, classNumber:
			marked = true
		case classCell:
			technical = technical || len(fields) > 1 || isName(f.text)
		}
	}
	if names == 0 {
		return marked || technical
	}
	return names <= 4 && (technical || marked && names <= 2 && fields[len(fields)-1].class == classTime)
}

// isEvident reports whether fields can only be a prefix.
func isEvident(fields []field) bool {
	last := fields[len(fields)-1]
	switch last.class {
	case classProgram, classLabel:
		return len(fields) <= 3 && fields[0].class == classTime && plausible(fields) &&
			(last.class == classProgram || len(fields) == 3 && fields[0].time.Day != 0)
	case classBar:
		return len(fields) == 2 && fields[0].class == className && strings.ContainsAny(fields[0].text, "-_")
	case classTag:
		return len(fields) == 1 && strings.HasPrefix(last.text, "[pod/")
	case classTime:
		return last.time.Zoned && last.time.Year != 0 && (onlyCells(fields[:len(fields)-1]) || isEvident(fields[:len(fields)-1]))
	}
	return false
}

// closed reports whether the shape's last field marks the end of a prefix.
func (s *shape) closed() bool {
	last := s.classes[len(s.classes)-1]
	return last == classProgram || last == classLabel
}

// bare reports whether any line of prose could match the shape.
func (s *shape) bare() bool {
	return !slices.ContainsFunc(s.classes, func(c class) bool {
		return c != className && c != classToken && c != classLabel && c != classCell && c != classLevel
	})
}
