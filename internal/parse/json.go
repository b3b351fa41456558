package parse

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// parseJSON reads a record of Kubernetes, controller-runtime, etcd, logrus or slog.
func (m *Message) parseJSON(h *header.Header) bool {
	text := m.Text
	m.Text = ""
	if !m.readObject(text, h) {
		return false
	}
	if h.Severity == record.NoSeverity {
		// Kubernetes prints no level: only errors lack a verbosity.
		h.Severity = record.Error
		if _, ok := m.Pairs.Get("v"); ok {
			h.Severity = record.Info
		} else if _, ok := m.Pairs.Get("level"); ok || h.File == "" && m.Error() == "" {
			h.Severity = record.NoSeverity
		}
	}
	m.Text = strings.TrimSuffix(m.Text, "\n")
	return true
}

// readObject adds the members of a JSON object to the pairs, or with h, those that belong there to the header.
func (m *Message) readObject(text string, h *header.Header) bool {
	if tooDeep(text) || !gjson.Valid(text) {
		return false
	}
	gjson.Parse(text).ForEach(func(key, member gjson.Result) bool {
		name, value := cleanString(key), jsonValue(member)
		if h == nil || !m.takeField(name, value, h) {
			m.Pairs.Add(name, value)
		}
		return true
	})
	return true
}

// tooDeep guards the validator, which recurses. Short text cannot nest far enough to matter.
func tooDeep(text string) bool {
	if len(text) < limits.MaxBody/16 {
		return false
	}
	depth := 0
	for at := 0; at < len(text) && depth <= limits.MaxNesting; at++ {
		switch text[at] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			end := quotedEnd(text[at:])
			if end < 0 {
				return true
			}
			at += end
		}
	}
	return depth > limits.MaxNesting
}

func cleanString(member gjson.Result) string {
	if len(member.Str) == len(member.Raw)-2 {
		return member.Str // nothing was escaped
	}
	return record.Clean(member.Str)
}

func jsonValue(member gjson.Result) record.Value {
	if member.Type == gjson.String {
		return record.String(cleanString(member))
	}
	// Text logs print an object reference as "namespace/name", so a query finds both.
	if strings.HasPrefix(member.Raw, `{"name":"`) && strings.IndexByte(member.Raw, '\\') < 0 {
		switch parts := strings.SplitN(member.Raw, `"`, 10); {
		case len(parts) == 5:
			return record.String(parts[3])
		case len(parts) == 9 && parts[5] == "namespace" && parts[8] == "}":
			return record.String(parts[7] + "/" + parts[3])
		}
	}
	return typed(member.Raw)
}

// takeField moves a pair that stands for part of a header there, if that part is still missing.
func (m *Message) takeField(key string, value record.Value, h *header.Header) bool {
	switch key {
	case "msg", "message":
		if m.Text == "" {
			m.Text = value.Text()
			return true
		}
	case "level":
		if h.Severity == record.NoSeverity {
			h.Severity = header.Level(value.Str)
			return h.Severity != record.NoSeverity
		}
	case "ts", "time", "timestamp":
		if !h.Time.Dated() {
			h.Time = stampOf(value)
			return h.Time.Dated()
		}
	case "caller":
		if file, line, ok := header.Caller(value.Str); ok && h.File == "" && len(file) <= limits.MaxCapture {
			h.File, h.Line = file, line
			return true
		}
	}
	return false
}

func stampOf(value record.Value) clock.Stamp {
	switch value.Type {
	case record.TypeInt:
		return clock.Epoch(float64(value.Int()))
	case record.TypeFloat:
		return clock.Epoch(value.Float())
	default:
		stamp, _ := clock.ScanDateTime(value.Str)
		return stamp
	}
}

// parseConsole reads zap's "logger⇥caller⇥message⇥{json}", where all but the message are optional,
// and the stack of the log call that may follow.
func (m *Message) parseConsole(h *header.Header) {
	line, stacktrace := m.Text, ""
	if newline := strings.IndexByte(line, '\n'); newline >= 0 {
		if lines := strings.SplitN(line[newline+1:], "\n", 3); len(lines) > 1 && strings.Contains(lines[1], ".go:") {
			line, stacktrace = line[:newline], line[newline+1:]
		}
	}
	separator := "\t"
	if !strings.Contains(line, separator) {
		separator = "  " // what a paste makes of a tab
	}
	if open := strings.Index(line, `{"`); open > 0 && line[open-1] <= ' ' && m.readObject(strings.TrimSpace(line[open:]), nil) {
		line = strings.TrimRight(line[:open], " \t")
	}
	for range 2 {
		field, rest, more := strings.Cut(line, separator)
		if !more || strings.ContainsAny(field, " \n") || len(field) > limits.MaxCapture {
			break
		}
		if file, number, ok := header.Caller(field); ok {
			h.File, h.Line = file, number
		} else {
			m.Pairs.AddStr("logger", field)
		}
		line = strings.TrimLeft(rest, " ")
	}
	m.Text = line
	m.Pairs.AddStr("stacktrace", stacktrace)
}
