package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/traceblock"
)

const (
	// recentTimeouts is how many webhook timeouts a source remembers, to tie slow requests to.
	recentTimeouts = 16
	maxBars        = 40
	// logDelay covers the truncation of a trace's start, and the time between an event and its line.
	logDelay = int64(50 * time.Millisecond)
)

type webhookTimeout struct {
	group *group
	time  int64
}

func (s *Source) rememberTimeout(g *group, at int64) {
	if len(s.timeouts) == recentTimeouts {
		s.timeouts = slices.Delete(s.timeouts, 0, 1)
	}
	s.timeouts = append(s.timeouts, webhookTimeout{g, at})
}

// slowTrace is the slowest trace of a group.
type slowTrace struct {
	measure  time.Duration // what made it the slowest: its length, or that of its etcd call
	total    time.Duration
	request  string
	evidence Evidence
	bars     []Bar
}

func (s *Source) observeTrace(seen *sighting) {
	tree, ok := traceblock.Parse(seen.Body)
	if !ok {
		return
	}
	s.traces++
	var start int64
	if seen.Time != 0 {
		start = tree.StartTime(seen.Time)
	}
	span := func(i int) *sighting {
		part := *seen
		if part.duration = tree.Spans[i].Duration(); start != 0 {
			part.start, part.end = start+int64(tree.Spans[i].Start), start+int64(tree.Spans[i].End)
		}
		return &part
	}
	whole, name, dominant := span(0), traceblock.Operation(tree.Name), dominantStep(&tree)

	a := s.analyzer
	a.mu.Lock()
	defer a.mu.Unlock()
	g := a.note(key{KindSlowTrace, name, ""}, whole)
	g.details.add(dominant, 1)
	g.offerSlowest(&tree, seen, tree.Total)
	failed := false
	for i := range tree.Spans {
		if operation := tree.EtcdCall(i); operation != "" {
			etcd := a.noteEtcdCall(span(i), "the apiserver", victimOf(&tree, i))
			etcd.causes.add(operation, 1)
			etcd.offerSlowest(&tree, seen, tree.Spans[i].Duration())
		}
		if failure := tree.Spans[i].Failure(); failure != "" && !failed {
			if cause := classify.Cause(failure); strings.HasPrefix(cause, "etcd_") {
				a.noteEtcdError(span(i), cause, KindSlowTrace)
				failed = true
			}
		}
	}
	if webhook := s.webhookBehind(&tree, whole); webhook != nil {
		g.explained.add(idOf(webhook.key), 1)
		webhook.offerSlowest(&tree, seen, tree.Total)
	}
}

// webhookBehind returns the webhook that timed out within a trace, if the trace names it. A write
// that names no webhook, as before Kubernetes 1.26, is tied by time alone.
func (s *Source) webhookBehind(tree *traceblock.Tree, whole *sighting) *group {
	if len(s.timeouts) == 0 {
		return nil
	}
	var named []string
	for i := range tree.Spans {
		if webhook := traceblock.Field(tree.Spans[i].Fields, "webhook"); webhook != "" {
			named = append(named, webhook)
		} else if tree.EtcdCall(i) != "" && tree.Spans[i].Duration() > tree.Total/2 {
			return nil
		}
	}
	isWrite := slices.Contains([]string{"Create", "Update", "Patch", "Delete"}, traceblock.Operation(tree.Name))
	for _, timeout := range slices.Backward(s.timeouts) {
		during := timeout.time >= (whole.start+whole.end)/2 && timeout.time <= whole.end+logDelay
		if during && (slices.Contains(named, timeout.group.name) || named == nil && isWrite) {
			return timeout.group
		}
	}
	return nil
}

// dominantStep names the innermost span that took most of the trace, or "" if none did.
func dominantStep(tree *traceblock.Tree) string {
	best := 0
	for i := 1; i < len(tree.Spans); i++ {
		if length := tree.Spans[i].Duration(); length > tree.Total/2 && (best == 0 || tree.Spans[i].Parent == best || length > tree.Spans[best].Duration()) {
			best = i
		}
	}
	if best == 0 {
		return ""
	}
	return traceblock.Operation(tree.Spans[best].Name)
}

// victimOf says whose request, for what, waited for the etcd call at index i.
func victimOf(tree *traceblock.Tree, i int) string {
	resource := tree.Resource(i)
	if client := clientOf(tree); client != "" && resource != "" {
		return resource + " (" + client + ")"
	}
	return resource
}

func clientOf(tree *traceblock.Tree) string {
	client, _, _ := strings.Cut(traceblock.Field(tree.Fields, "user-agent"), "/")
	return client
}

func (g *group) offerSlowest(tree *traceblock.Tree, seen *sighting, measure time.Duration) {
	if g.slowest != nil && g.slowest.measure >= measure {
		return
	}
	request := strings.TrimSpace(cmp.Or(tree.Verb(), traceblock.Operation(tree.Name)) + " " + cmp.Or(traceblock.Field(tree.Fields, "url"), tree.Resource(0)))
	g.slowest = &slowTrace{
		measure: measure, total: tree.Total, request: keep(request, 2*limits.MaxLabel),
		evidence: evidenceOf(Evidence{File: seen.file, Line: seen.Line}, seen.Record),
	}
	for i := range tree.Spans[:min(len(tree.Spans), maxBars)] {
		span := &tree.Spans[i]
		name := strings.TrimSpace(span.Name + " " + traceblock.Field(span.Fields, "webhook"))
		bar := Bar{Name: keep(name, limits.MaxLabel), Start: span.Start, End: span.End, Etcd: tree.EtcdCall(i) != ""}
		if i > 0 {
			bar.Depth = g.slowest.bars[span.Parent].Depth + 1
		}
		g.slowest.bars = append(g.slowest.bars, bar)
	}
}
