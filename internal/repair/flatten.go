package repair

import (
	"regexp"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/stack"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// window bounds the text examined at each space, which keeps a long line's cost linear.
const window = 512

// unflatten passes on a line, as several if newlines in it were turned into spaces.
func (r *Repairer) unflatten(line *envelope.Line) {
	text := line.Text
	prefix := envelope.PrefixLength(text)
	var h header.Header
	if stack.IsUnmistakable(text[prefix:]) {
		r.pass(line)
		return
	}
	if header.Parse(text[prefix:], &h) && h.Format == header.Klog {
		r.Latest = timeOfYear(&h)
	}
	if r.InValue && h.Format == header.Text || !mayBeFlat(text[prefix+h.Length:], h.Format) {
		r.pass(line)
		return
	}
	start := splitter{text: text, prefix: prefix, latest: r.Latest, inRecord: r.next.InRecord()}
	s := start
	// Two certain cuts prove the flattening, and make doubtful ones likely.
	if s.run(&h); len(s.cuts) >= 2 {
		s = start
		s.lenient = true
		s.run(&h)
	}
	r.Latest = s.latest
	from := 0
	for _, to := range append(s.cuts, len(text)+1) {
		lines := reflowDump(text[from : to-1])
		for piece := range strings.SplitSeq(lines, "\n") {
			part := *line
			lines = lines[min(len(piece)+1, len(lines)):]
			part.Text, part.Cut = piece, line.Cut && to > len(text) && lines == ""
			r.pass(&part)
		}
		from = to
	}
}

// mayBeFlat is the cheap test that a clean line fails.
func mayBeFlat(message string, format header.Format) bool {
	if _, rest, ok := traceblock.ID(message); ok {
		message = rest
	} else if format != header.Klog && format != header.JSON {
		return len(message) > 40
	}
	for rest := message; ; {
		at := strings.IndexByte(rest, ']')
		if at < 0 {
			return strings.IndexByte(message[min(1, len(message)):], '{') >= 0 && strings.Contains(message, ` {"`)
		}
		if at > 0 && rest[at-1]-'0' <= 9 || strings.HasPrefix(rest[at:], "]: ") {
			return true
		}
		rest = rest[at+1:]
	}
}

// splitter finds where the lines of a flattened text began.
type splitter struct {
	text     string
	prefix   int // the length of the first line's envelope
	lenient  bool
	inRecord bool
	latest   time.Duration
	cuts     []int

	host    header.Header // of the record being read
	traceID string
	quoted  bool
}

func (s *splitter) run(first *header.Header) {
	s.begin(s.prefix, first)
	for at := s.prefix + first.Length; at < len(s.text)-1; at++ {
		switch s.text[at] {
		case '\\':
			at++
		case '"':
			s.quoted = !s.quoted
		case ' ':
			at += s.try(at + 1)
		}
	}
}

func (s *splitter) begin(at int, h *header.Header) {
	s.host, s.quoted = *h, false
	s.traceID, _, _ = traceblock.ID(s.text[at+h.Length:])
	if h.Format == header.Klog {
		s.latest = timeOfYear(h)
	}
}

// try cuts before position at if a line began there, and returns how much of that line it has read.
func (s *splitter) try(at int) int {
	rest := s.text[at:min(len(s.text), at+window)]
	var h header.Header
	if n := s.repeatedPrefix(rest); n > 0 {
		header.Parse(rest[n:], &h)
		s.cuts = append(s.cuts, at)
		s.begin(at+n, &h)
		if s.repeatedPrefix(rest[n:]) > 0 {
			return n - 1 // the line was empty, so its prefix ends in the space before the next
		}
		return n + h.Length
	}
	if id, _, ok := traceblock.ID(rest); ok && (id == s.traceID || s.traceID != "" && !s.quoted) {
		s.cuts = append(s.cuts, at)
		s.traceID, s.quoted = id, false
		return 0
	}
	if strings.IndexByte("IWEF{2t", rest[0]) < 0 || !header.Parse(rest, &h) || !s.isRecord(at, rest, &h) {
		return 0
	}
	s.cuts = append(s.cuts, at)
	s.begin(at, &h)
	return h.Length
}

// repeatedPrefix returns the length of an envelope like the first line's at the start of text, or 0.
func (s *splitter) repeatedPrefix(text string) int {
	const drift = 16
	if s.prefix == 0 || s.quoted || !strings.HasPrefix(text, s.text[:min(2, s.prefix)]) {
		return 0
	}
	if n := envelope.PrefixLength(text); n > s.prefix-drift && n < s.prefix+drift {
		return n
	}
	return 0
}

// isRecord tells a header that began a line from one that a message quotes. A quote is in quotation
// marks, or follows a colon, or is older than the message.
func (s *splitter) isRecord(at int, rest string, h *header.Header) bool {
	before := strings.TrimRight(s.text[max(at-8, 0):at], " ")
	introduced := strings.HasSuffix(before, ":") || strings.HasSuffix(before, "=") || strings.HasSuffix(before, "=<")
	older := h.Format == header.Klog && isOlder(timeOfYear(h), s.latest)
	certain := h.Format == header.Klog || h.Format == header.JSON && strings.Contains(rest, `"caller":`)
	switch {
	case s.host.Format == header.Text && s.traceID == "":
		return certain && (!s.inRecord || h.Format == header.Klog && !older) && !strings.HasPrefix(s.text, `"`) && !s.inEnvelope()
	case !introduced && !s.quoted:
		return s.lenient && h.Format != header.GoLog || !older && (certain || h.Format == s.host.Format)
	}
	return s.lenient && h.Format == header.Klog && !older && h.PID == s.host.PID && s.host.Format == header.Klog
}

// inEnvelope reports whether the line is an envelope that holds its record in a JSON string or a CSV cell.
func (s *splitter) inEnvelope() bool {
	return s.quoted && (s.text[0] == '{' || strings.Contains(s.text[:min(len(s.text), window)], `,"`))
}

var (
	flatHeader   = regexp.MustCompile(`(?:^| +)(goroutine \d+ (?:\w+=\S+ )*\[[^\]]+\]:) +`)
	flatLocation = regexp.MustCompile(`(?m)[ \t]+((?:\[email protected\]|\S)+\.(?:go|s):\d+(?: \+0x[0-9a-f]+)?(?: fp=\S+ sp=\S+ pc=\S+)?)(?: +|$)`)
	flatOpener   = regexp.MustCompile(`([^a]|\wa) +((?:panic|fatal error|SIGQUIT): |\[signal |PC=0x)`)
)

// reflowDump puts back the newlines of a goroutine dump in text.
func reflowDump(text string) string {
	if !strings.Contains(text, "goroutine ") {
		return text
	}
	first := flatHeader.FindStringIndex(text)
	if first == nil || !flatLocation.MatchString(text[first[1]-1:]) {
		return text
	}
	opening := flatOpener.ReplaceAllString(text[:first[0]], "$1\n$2")
	stacks := flatLocation.ReplaceAllString(flatHeader.ReplaceAllString(text[first[0]:], "\n\n$1\n"), "\n\t$1\n")
	stacks = strings.ReplaceAll(stacks, "\n\n\n", "\n\n")
	if opening == "" || header.Starts(opening) && !strings.Contains(opening, "\n") {
		stacks = stacks[1:]
	}
	return strings.Trim(opening+stacks, "\n")
}
