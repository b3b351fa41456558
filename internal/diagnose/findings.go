package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/klogscope/klogscope/internal/record"
)

// How harmful each kind is, among findings of one severity. A cause comes before its effects.
var weights = map[string]int{
	record.EventCrash: 100, record.EventEtcdSlow: 95, record.EventEtcdError: 94, record.EventLeaseLost: 90, record.EventPLEG: 85,
	record.EventWebhookFailure: 80, record.EventLeaseError: 70, record.EventWebhookEcho: 65, record.EventEtcdLeader: 60,
	record.EventTLSError: 56, record.EventForbidden: 55, record.EventTimeout: 50, record.EventWatchFailure: 45, KindRepeated: 40,
	KindSlowTrace: 35, record.EventThrottled: 30, record.EventWebhookDenied: -10, record.EventConflict: -20, record.EventK8sEvent: -30,
	KindNoTraces: 200,
}

// describers fill in a finding's words and severity, or return false if its group is no finding.
var describers = map[string]func(*Analyzer, *group, *Finding) bool{
	record.EventWebhookFailure: (*Analyzer).describeWebhook,
	record.EventWebhookEcho:    (*Analyzer).describeEcho,
	record.EventWebhookDenied:  (*Analyzer).describeDenials,
	record.EventEtcdSlow:       (*Analyzer).describeSlowEtcd,
	record.EventEtcdError:      (*Analyzer).describeEtcdErrors,
	record.EventEtcdLeader:     (*Analyzer).describeLeaderChanges,
	record.EventLeaseLost:      (*Analyzer).describeLostLease,
	record.EventLeaseError:     (*Analyzer).describeLeaseErrors,
	record.EventCrash:          (*Analyzer).describeCrash,
	record.EventThrottled:      (*Analyzer).describeThrottling,
	record.EventForbidden:      (*Analyzer).describeForbidden,
	record.EventWatchFailure:   (*Analyzer).describeWatches,
	record.EventTLSError:       (*Analyzer).describeTLS,
	record.EventTimeout:        (*Analyzer).describeTimeouts,
	record.EventPLEG:           (*Analyzer).describePLEG,
	record.EventConflict:       (*Analyzer).describeConflicts,
	record.EventK8sEvent:       (*Analyzer).describeWarningEvents,
	KindSlowTrace:              (*Analyzer).describeSlowTraces,
	KindRepeated:               (*Analyzer).describeRepeated,
}

// idOf returns an id that stays the same as a report is rewritten.
func idOf(k key) string {
	return fmt.Sprintf("%s-%08x", k.kind, uint32(xxh3.HashString(k.name+"\x00"+k.detail)))
}

// Report returns the diagnosis of all that has been observed.
func (a *Analyzer) Report() *Report {
	report := &Report{Findings: []Finding{}, Components: []Component{}}
	oneOffs := &group{key: key{kind: KindRepeated}}
	for _, g := range a.groups {
		if g.kind == KindRepeated && g.count == 1 {
			oneOffs.merge(g)
			continue
		}
		f, describe := newFinding(g), describers[g.kind]
		if describe == nil {
			describe = (*Analyzer).describeUsersEvent
		}
		if describe(a, g, &f) {
			report.Findings = append(report.Findings, f)
		}
	}
	if oneOffs.count > 0 {
		report.Findings = append(report.Findings, describeOneOffs(oneOffs))
	}
	a.addSources(report)
	slices.SortFunc(report.Findings, func(x, y Finding) int {
		return cmp.Or(y.Severity.Rank()-x.Severity.Rank(), y.weight-x.weight, cmp.Compare(y.Count, x.Count), cmp.Compare(x.Title, y.Title), cmp.Compare(x.ID, y.ID))
	})
	for _, d := range a.dumps {
		if len(d.stacks) > 0 {
			report.Dumps = append(report.Dumps, d.finish())
		}
	}
	slices.SortFunc(report.Dumps, func(x, y Dump) int {
		return cmp.Or(cmp.Compare(x.Evidence.File, y.Evidence.File), x.Evidence.Line-y.Evidence.Line)
	})
	for _, format := range slices.Sorted(maps.Keys(a.leftOut)) {
		report.LeftOut = append(report.LeftOut, fmt.Sprintf(format, a.leftOut[format]))
	}
	return report
}

func newFinding(g *group) Finding {
	f := Finding{
		ID: idOf(g.key), Kind: g.kind, Severity: Notice, Count: g.count, First: timeAt(g.first), Last: timeAt(g.last),
		Components: g.components.ranked(), Evidence: slices.Clone(g.evidence), weight: weights[g.kind],
	}
	if g.slowest != nil {
		f.Waterfall = g.slowest.bars
		if !slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return e.Text == g.slowest.evidence.Text }) {
			f.Evidence = append(f.Evidence, g.slowest.evidence)
		}
	}
	return f
}

// warnIf raises a notice to a warning.
func (f *Finding) warnIf(serious bool) {
	if serious {
		f.Severity = Warning
	}
}

func (a *Analyzer) addSources(report *Report) {
	sources := slices.SortedFunc(maps.Values(a.sources), func(x, y *Source) int {
		return cmp.Or(cmp.Compare(x.name, y.name), cmp.Compare(x.hash, y.hash))
	})
	blind := &group{key: key{kind: KindNoTraces}}
	var first, last int64
	for _, s := range sources {
		report.Records, report.Understood = report.Records+s.records, report.Understood+s.understood
		first, last = min(cmp.Or(first, s.first), cmp.Or(s.first, first)), max(last, s.last)
		component := Component{Name: s.name, Records: s.records}
		for _, kind := range slices.Sorted(maps.Keys(s.lane)) {
			for _, p := range *s.lane[kind] {
				component.Marks = append(component.Marks, Mark{kind, time.Unix(0, p.start).UTC(), time.Unix(0, p.end).UTC(), p.count})
			}
		}
		report.Components = append(report.Components, component)
		if s.isAPIServer && s.traces == 0 && s.understood > 0 {
			one := &group{count: 1, first: s.first, last: s.last, evidence: []Evidence{s.start}}
			one.components.add(s.name, 1)
			blind.merge(one)
		}
	}
	report.First, report.Last = timeAt(first), timeAt(last)
	if blind.count > 0 {
		f := newFinding(blind)
		f.Title = "No Trace blocks from " + blind.components.list() + ": slow requests and etcd latency may be invisible"
		f.Summary = "From Kubernetes 1.31 the apiserver prints Trace blocks only at -v=2 or more, so their absence does not show that requests were fast."
		f.Next = "Run the apiserver with -v=2, or look at its etcd_request_duration_seconds metric."
		report.Findings = append(report.Findings, f)
	}
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
