package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

const (
	// A group's evidence is its first two records and its last.
	maxEvidence     = 3
	maxEvidenceText = 600
)

// key identifies a group, and so a finding. What name and detail hold depends on the kind.
type key struct{ kind, name, detail string }

// group gathers the records of one finding.
type group struct {
	key
	count       int64
	first, last int64
	periods     periods
	evidence    []Evidence
	latest      *Source // that logged the last record
	severity    record.Severity

	causes, details, components tally
	longest, total              time.Duration

	slowest   *slowTrace // for slow traces, etcd and webhooks
	explained tally      // for slow traces: by the webhook that failed within them
	crash     *crash
	exited    bool // for a lost lease: whether the program then gave up
}

// sighting is one record on its way into a group.
type sighting struct {
	*record.Record
	source   *Source
	file     string
	start    int64 // of what the record tells; its end is end
	end      int64
	duration time.Duration
}

func (g *group) add(s *sighting) {
	g.count++
	g.severity = max(g.severity, s.Severity)
	g.components.add(s.source.name, 1)
	g.longest, g.total = max(g.longest, s.duration), g.total+min(s.duration, time.Hour)
	if g.latest == nil || s.end > g.last {
		g.latest = s.source
	}
	if s.end != 0 {
		g.first, g.last = min(cmp.Or(g.first, s.start), s.start), max(g.last, s.end)
	}
	g.cite(Evidence{File: s.file, Line: s.Line, time: s.Time}, s.Record)
}

// cite keeps e if it is among the earliest or the latest. Its text is made only then.
func (g *group) cite(e Evidence, r *record.Record) {
	at, known := slices.BinarySearchFunc(g.evidence, e, func(a, b Evidence) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	if known && e.Line != 0 || len(g.evidence) == maxEvidence && at == maxEvidence-1 {
		return
	}
	if r != nil {
		e = evidenceOf(e, r)
	}
	if g.evidence = slices.Insert(g.evidence, at, e); len(g.evidence) > maxEvidence {
		g.evidence = slices.Delete(g.evidence, maxEvidence-1, maxEvidence)
	}
}

func evidenceOf(e Evidence, r *record.Record) Evidence {
	text := limits.Prefix(classify.Subject(r), 4*maxEvidenceText)
	if r.Attrs.Str(record.KeyKind) != "" {
		text, _, _ = strings.Cut(strings.TrimLeft(text, " =\n"), "\n")
	}
	e.Text = keep(text, maxEvidenceText)
	return e
}

func (g *group) merge(other *group) {
	g.count += other.count
	g.first, g.last = min(cmp.Or(g.first, other.first), cmp.Or(other.first, g.first)), max(g.last, other.last)
	g.latest = cmp.Or(g.latest, other.latest)
	g.causes.merge(other.causes)
	g.components.merge(other.components)
	for _, p := range other.periods {
		g.periods.add(p.start, p.end, p.count)
		g.periods.coarsen()
	}
	for _, e := range other.evidence {
		g.cite(e, nil)
	}
}
