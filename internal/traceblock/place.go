package traceblock

import "time"

// rounding covers the truncation of the head's clock, an item's clock and its length to milliseconds.
const rounding = 3 * time.Millisecond

// place gives every span a start and an end inside its parent's.
func (t *Tree) place() {
	root := &t.Spans[0]
	if !t.Old {
		t.placeByPrintedTimes()
		t.capNestedTraces()
	}
	if t.Total == 0 { // the head was cut off, or predates totals and lost its END
		for i := range t.Spans {
			root.End = max(root.End, t.Spans[i].End)
		}
		t.Total = root.End
	}
	for i := 1; i < len(t.Spans); i++ {
		span, parent := &t.Spans[i], &t.Spans[t.Spans[i].Parent]
		span.Start = min(max(span.Start, parent.Start), parent.End)
		span.End = min(max(span.End, span.Start), parent.End)
	}
}

// placeByPrintedTimes uses each item's clock, or failing that lays the items end to end.
func (t *Tree) placeByPrintedTimes() {
	trusted := t.clocksHold()
	reached := make([]time.Duration, len(t.Spans)) // how far the children of each span have got
	for i := 1; i < len(t.Spans); i++ {
		span := &t.Spans[i]
		if span.clock < 0 && span.End > 0 {
			continue // a step in the old form, which came with offsets
		}
		switch {
		case !trusted || span.clock < 0:
			span.Start = reached[span.Parent]
		case span.Step:
			span.Start = t.offsetOf(span.clock) - span.printed
		default:
			span.Start = t.offsetOf(span.clock)
		}
		span.End = span.Start + span.printed
		reached[i] = span.Start
		if span.Step {
			for parent := span.Parent; parent >= 0; parent = t.Spans[parent].Parent {
				reached[parent] = max(reached[parent], span.End)
			}
		}
	}
}

// offsetOf turns a time of day into an offset from the block's start, across midnight.
func (t *Tree) offsetOf(clock time.Duration) time.Duration {
	offset := clock - t.Start.Clock
	if offset < -12*time.Hour {
		offset += 24 * time.Hour
	}
	return offset
}

// clocksHold reports whether every printed clock lies within the block, and not all of them show
// the 00 seconds that Kubernetes 1.19 to 1.21 print by mistake.
func (t *Tree) clocksHold() bool {
	if !t.Start.Dated() {
		return false
	}
	for _, span := range t.Spans[1:] {
		if span.clock < 0 {
			continue
		}
		offset, earliest := t.offsetOf(span.clock), time.Duration(0)
		if span.Step && span.clock%time.Minute < time.Second {
			earliest = span.printed
		}
		if offset < earliest-rounding || t.Total > 0 && offset > t.Total+time.Second {
			return false
		}
	}
	return true
}

// capNestedTraces ends a nested trace where the next item begins. Its printed length runs to the
// moment the whole block was logged, so it is only an upper bound.
func (t *Tree) capNestedTraces() {
	next := make([]int, len(t.Spans))            // the child of each span that was seen last, going backwards
	known := make([]time.Duration, len(t.Spans)) // until when each span is known to have run
	for i := len(t.Spans) - 1; i > 0; i-- {
		span := &t.Spans[i]
		if span.Step {
			known[i] = span.End
		} else {
			known[i] = max(known[i], span.Start)
			if sibling := &t.Spans[next[span.Parent]]; next[span.Parent] > 0 && follows(span, sibling, known[i]) {
				span.End = min(span.End, max(sibling.Start, known[i]))
			}
		}
		known[span.Parent] = max(known[span.Parent], known[i])
		next[span.Parent] = i
	}
}

// follows reports whether sibling began after nested had ended, rather than running beside it as
// validating webhooks do.
func follows(nested, sibling *Span, runningUntil time.Duration) bool {
	const parallel = "Call validating webhook"
	if nested.Name == parallel && sibling.Name == parallel {
		return false
	}
	return sibling.Start >= runningUntil-rounding && sibling.Start-nested.Start > max(rounding, nested.printed/50)
}
