package traceblock

import (
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/limits"
)

// Tree is a parsed block.
type Tree struct {
	Head
	// Spans holds the root first, and each parent before its children.
	Spans []Span
	// Cut tells that the block was deeper than limits.MaxNesting or longer than limits.MaxSpans.
	Cut bool
}

// Span is the block itself, a nested trace or a step.
type Span struct {
	Name       string
	Fields     string
	Parent     int           // index in Spans; -1 for the root
	Step       bool          // a step's name labels the point reached, not the work done
	Start, End time.Duration // from the start of the block

	printed time.Duration // the length as printed
	clock   time.Duration // as printed: a step's end or a nested trace's start; -1 if missing
}

// Duration returns the span's length. For a nested trace it is an upper bound.
func (s *Span) Duration() time.Duration { return s.End - s.Start }

// Parse reads a block that starts at the beginning of text. Lines that it cannot read are skipped.
func Parse(text string) (Tree, bool) {
	head, steps, ok := parseHead(text)
	if !ok {
		return Tree{}, false
	}
	tree := Tree{Head: head, Spans: make([]Span, 1, 4)}
	tree.Spans[0] = Span{Name: head.Name, Fields: head.Fields, Parent: -1, End: head.Total}
	parent, depth := 0, 0
	for steps != "" {
		if len(tree.Spans) == limits.MaxSpans {
			tree.Cut = !Ends(strings.TrimRight(steps, "\n")) || strings.Count(strings.TrimRight(steps, "\n"), "\n") > 0
			break
		}
		var line string
		line, steps = cutLine(steps, head.ID)
		line = strings.TrimSpace(afterID(line))
		span, closes, ok := parseItem(line)
		if !ok {
			tree.addOldStep(line)
			continue
		}
		span.Parent = parent
		tree.Spans = append(tree.Spans, span)
		if !span.Step {
			if depth++; depth <= limits.MaxNesting {
				parent = len(tree.Spans) - 1
			} else {
				tree.Cut = true
			}
		}
		for ; closes > 0 && depth > 0; closes, depth = closes-1, depth-1 {
			if depth <= limits.MaxNesting {
				parent = tree.Spans[parent].Parent
			}
		}
	}
	tree.place()
	return tree, true
}

// parseItem reads `---"name" fields 999ms (15:06:18.364)]` or `["name" fields 1000ms (15:06:17.363)`,
// and counts the levels that the line closes.
func parseItem(line string) (span Span, closes int, ok bool) {
	rest, step := strings.CutPrefix(line, "---")
	if !step {
		rest = strings.TrimPrefix(line, "[")
	}
	if len(rest) == len(line) || !strings.HasPrefix(rest, `"`) {
		return Span{}, 0, false
	}
	span = Span{Step: step, clock: -1}
	if span.Name, rest, ok = cutName(rest); !ok {
		return Span{}, 0, false
	}
	open := strings.TrimRight(rest, "]")
	closes, rest = len(rest)-len(open), open
	if before, inside, found := cutParenthesis(rest); found {
		if at, n := clock.ScanClock(inside); n > 0 {
			span.clock, rest = at, before
		}
	}
	if space := strings.LastIndexByte(rest, ' '); space >= 0 && strings.HasSuffix(rest, "ms") {
		span.printed, rest = parseDuration(rest[space+1:]), rest[:space]
	}
	span.Fields = strings.TrimSpace(rest)
	return span, closes, true
}

// addOldStep reads "[1.2s] [600ms] Writing http response done count:12".
func (t *Tree) addOldStep(line string) {
	end, length, name, ok := cutOffsets(line)
	if !ok || name == "END" {
		return
	}
	span := Span{Name: name, Step: true, Start: max(end-length, 0), End: end, clock: -1}
	if colon := strings.IndexByte(name, ':'); colon > 0 {
		if space := strings.LastIndexByte(name[:colon], ' '); space > 0 && keyLength(name[space+1:]) == colon-space-1 && !strings.HasPrefix(name[colon:], ": ") {
			span.Name, span.Fields = name[:space], name[space+1:]
		}
	}
	t.Spans = append(t.Spans, span)
}

// maxLogDelay is how long after its end a block may have been logged, for its own start still to be believed.
const maxLogDelay = 5 * time.Second

// StartTime returns when the block began, given when it was logged, both in Unix nanoseconds. The
// head prints local time, so its zone is taken from how far it lies from the record's time.
func (h *Head) StartTime(logged int64) int64 {
	if !h.Start.Dated() {
		return max(logged-int64(h.Total), 0)
	}
	start := h.Start.Wall()
	if logged == 0 {
		return max(start-int64(h.Start.Offset), 0)
	}
	if offset, ok := clock.ZoneOf(time.Duration(start-logged)+h.Total, maxLogDelay); ok {
		return max(start-int64(offset), 0)
	}
	return max(logged-int64(h.Total), 0)
}
