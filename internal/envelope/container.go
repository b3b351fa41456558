package envelope

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

const (
	stdout = "stdout"
	stderr = "stderr"
)

// cutCRI unwraps "2024-01-02T15:04:05.123456789Z stderr F text".
func cutCRI(line *Line) (partial, ok bool) {
	stamp, n := clock.ScanDateTime(line.Text)
	rest := line.Text[n:]
	if n == 0 || len(rest) < len(" stderr F") || rest[0] != ' ' || rest[7] != ' ' || rest[8] != 'F' && rest[8] != 'P' {
		return false, false
	}
	stream := ioStream(rest[1:7])
	text := rest[9:]
	switch {
	case stream == "":
		return false, false
	case text == "":
	case text[0] == ' ':
		text = text[1:]
	case text[0] == ':': // CRI reserves further tags
		_, text, _ = strings.Cut(text, " ")
	default:
		return false, false
	}
	line.Text, line.Time, line.IOStream = text, stamp, stream
	return rest[8] == 'P', true
}

// ioStream returns a constant, so that keeping it does not keep the line.
func ioStream(name string) string {
	switch name {
	case stderr:
		return stderr
	case stdout:
		return stdout
	}
	return ""
}

func streamIndex(stream string) int {
	if stream == stdout {
		return 0
	}
	return 1
}

// cutDocker unwraps {"log":"text\n","stream":"stderr","time":"…"}.
func cutDocker(line *Line) (partial, ok bool) {
	if !strings.HasPrefix(line.Text, `{"log":`) && !strings.HasPrefix(line.Text, `{"stream":`) || !strings.HasSuffix(line.Text, "}") {
		return false, false
	}
	var text, stream, when gjson.Result
	gjson.Parse(line.Text).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "log":
			text = value
		case "stream":
			stream = value
		case "time":
			when = value
		}
		return true
	})
	if text.Type != gjson.String || ioStream(stream.Str) == "" {
		return false, false
	}
	line.Time, _ = clock.ScanDateTime(when.Str)
	line.IOStream = ioStream(stream.Str)
	line.Text, ok = strings.CutSuffix(text.Str, "\n")
	if ok {
		line.Text = strings.TrimSuffix(line.Text, "\r")
	}
	return !ok, true
}

// cutJournalJSON unwraps a line of `journalctl -o json`.
func cutJournalJSON(line *Line) bool {
	if !strings.Contains(line.Text, `"__REALTIME_TIMESTAMP"`) {
		return false
	}
	fields := gjson.GetMany(line.Text, "MESSAGE", "__REALTIME_TIMESTAMP", "_HOSTNAME", "SYSLOG_IDENTIFIER", "_COMM", "_PID")
	text := fields[0].Str
	switch {
	case fields[0].IsArray(): // a message with control characters is printed as its bytes
		var raw []byte
		fields[0].ForEach(func(_, value gjson.Result) bool {
			raw = append(raw, byte(value.Int()))
			return true
		})
		text = string(raw)
	case fields[0].Type != gjson.String:
		return false
	}
	service := fields[3].Str
	if service == "" {
		service = fields[4].Str
	}
	line.Text, line.Time = strings.TrimSuffix(text, "\n"), clock.At(time.UnixMicro(fields[1].Int()))
	line.Source = NewSource(record.Source{Host: sourceText(fields[2].Str), Service: sourceText(service), PID: sourceText(fields[5].Str)})
	return true
}

func sourceText(text string) string { return limits.Prefix(record.Clean(text), limits.MaxCapture) }

// fragment is the beginning of a line that the runtime split.
type fragment struct {
	first Line // without its text
	text  []byte
}

func (f *fragment) join(line *Line, partial bool, next Consumer) {
	if f.text == nil && !partial {
		next.Add(line)
		return
	}
	if f.text == nil {
		f.first = *line
		f.first.Text = ""
	}
	f.text = append(f.text, line.Text...)
	for len(f.text) > limits.MaxLine {
		text := string(f.text)
		piece := f.first
		piece.Text, piece.Cut = limits.Prefix(text, limits.MaxLine), true
		f.text = append(f.text[:0], text[len(piece.Text):]...)
		next.Add(&piece)
	}
	if !partial {
		f.first.Cut = line.Cut
		f.flush(next)
	}
}

func (f *fragment) flush(next Consumer) {
	if f.text != nil {
		line := f.first
		line.Text = string(f.text)
		*f = fragment{}
		next.Add(&line)
	}
}

// IsContainerLine reports whether text is in a container runtime's envelope.
func IsContainerLine(text string) bool {
	line := Line{Text: text}
	if _, ok := cutCRI(&line); ok {
		return true
	}
	_, ok := cutDocker(&line)
	return ok
}
