// Package diagnose says what went wrong, from the records of any number of logs in any order.
package diagnose

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/record"
)

// Analyzer gathers what a Report is made from, in bounded memory. Its sources may observe
// concurrently with each other, but not with Report.
type Analyzer struct {
	mu       sync.Mutex
	sources  map[sourceKey]*Source
	groups   map[key]*group
	perKind  map[string]int
	dumps    []*dump
	lanes    int
	seen     recent.IDs
	leftOut  map[string]int64
	episodes periods
}

// New returns an empty Analyzer.
func New() *Analyzer {
	return &Analyzer{sources: map[sourceKey]*Source{}, groups: map[key]*group{}, perKind: map[string]int{}, leftOut: map[string]int64{}}
}

type sourceKey struct{ origin, name string }

// Source is one component's log, whose records come in order.
type Source struct {
	analyzer *Analyzer
	name     string
	hash     uint64

	mu                  sync.Mutex
	records, understood int64
	first, last         int64
	isAPIServer         bool
	start               Evidence
	traces              int64
	lane                map[string]*periods

	lock      string
	lostLease *group
	timeouts  []webhookTimeout
	dump      *dump
	crash     *group
}

// Source returns the writer's log. Writers of one name but different origins, such as folders, are kept apart.
func (a *Analyzer) Source(origin string, writer *record.Source) *Source {
	name := cmp.Or(writer.Pod, writer.ServiceName(), writer.Label, "the log")
	if writer.Pod == "" && writer.Host != "" {
		name += " on " + writer.Host
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	id := sourceKey{origin + "\x00" + writer.Namespace + "\x00" + writer.Container, keep(name, limits.MaxLabel)}
	if a.sources[id] == nil && len(a.sources) >= limits.MaxReportSources {
		a.leftOut[leftSources]++
		id = sourceKey{name: "other components"}
	}
	if a.sources[id] == nil {
		a.sources[id] = &Source{
			analyzer: a, name: id.name, hash: xxh3.HashString(id.origin + id.name),
			isAPIServer: writer.ServiceName() == "kube-apiserver" || writer.ServiceName() == "apiserver",
		}
	}
	return a.sources[id]
}

// Observe takes the next record, and the name of the file that it is from.
func (s *Source) Observe(r *record.Record, file string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	uid := r.Attrs.Str(record.KeyUID)
	if uid != "" && s.analyzer.isReplay(s, uid) {
		return
	}
	s.count(r, file)
	if !r.Notable() {
		return
	}
	seen := sighting{Record: r, source: s, file: keep(file, limits.MaxCapture), start: r.Time, end: r.Time}
	if seconds, ok := r.Attrs.Get(record.KeyDuration); ok && seconds.Float() > 0 && seconds.Float() < 1e9 {
		seen.duration = time.Duration(seconds.Float() * float64(time.Second))
	}
	switch kind := r.Attrs.Str(record.KeyKind); {
	case kind == record.KindTrace:
		s.observeTrace(&seen)
	case kind == record.KindDump || r.Attrs.Str(record.KeyExceptionType) != "":
		s.observeDump(&seen)
	default:
		s.analyzer.mu.Lock()
		defer s.analyzer.mu.Unlock()
		s.observeEvent(&seen)
	}
}

func (a *Analyzer) isReplay(s *Source, uid string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.seen.Seen(s.hash, uid)
}

func (s *Source) count(r *record.Record, file string) {
	if s.records++; r.Severity != record.NoSeverity {
		s.understood++
	}
	if r.Time != 0 {
		s.first, s.last = min(cmp.Or(s.first, r.Time), r.Time), max(s.last, r.Time)
	}
	if s.start.Text == "" && r.Severity != record.NoSeverity {
		s.start = evidenceOf(Evidence{File: keep(file, limits.MaxCapture), Line: r.Line}, r)
	}
	// Only an apiserver, under whatever name, admits objects.
	s.isAPIServer = s.isAPIServer || strings.HasPrefix(r.Body, "quota admission added evaluator") || r.Event == record.EventWebhookFailure
}

// group returns the group for k, or past limits.MaxGroups, one for the rest of its kind.
func (a *Analyzer) group(k key) *group {
	if g := a.groups[k]; g != nil {
		return g
	}
	k = key{keep(k.kind, limits.MaxLabel), keep(k.name, limits.MaxCapture), keep(k.detail, limits.MaxCapture)}
	if a.perKind[k.kind] == 0 && len(a.perKind) >= limits.MaxTally {
		k.kind = KindRepeated
	}
	if a.groups[k] == nil && a.perKind[k.kind] >= limits.MaxGroups && !a.evictOneOff(k.kind) {
		a.leftOut[leftGroups]++
		if k.name = others; k.kind != record.EventWebhookFailure { // a webhook's mode decides its severity
			k.detail = ""
		}
	}
	if a.groups[k] == nil {
		a.groups[k] = &group{key: k}
		a.perKind[k.kind]++
	}
	return a.groups[k]
}

// evictOneOff makes room among unrecognised errors, so that many seen once cannot hide one that repeats.
func (a *Analyzer) evictOneOff(kind string) bool {
	var oldest *group
	for _, g := range a.groups {
		if kind == KindRepeated && g.kind == kind && g.count == 1 && (oldest == nil || g.last < oldest.last) {
			oldest = g
		}
	}
	if oldest != nil {
		a.remove(oldest)
		a.leftOut[leftOneOffs]++
	}
	return oldest != nil
}

func (a *Analyzer) remove(g *group) {
	delete(a.groups, g.key)
	a.perKind[g.kind]--
}

// note adds a sighting to a group and to the timeline. The caller holds the analyzer's lock.
func (a *Analyzer) note(k key, s *sighting) *group {
	g := a.group(k)
	g.add(s)
	if s.end == 0 {
		return g
	}
	g.periods.add(s.start, s.end, 1)
	g.periods.coarsen()
	if s.source.lane == nil {
		if a.lanes == limits.MaxLanes {
			a.leftOut[leftLanes]++
			return g
		}
		a.lanes, s.source.lane = a.lanes+1, map[string]*periods{}
	}
	if s.source.lane[g.kind] == nil {
		s.source.lane[g.kind] = &periods{}
	}
	s.source.lane[g.kind].add(s.start, s.end, 1)
	s.source.lane[g.kind].coarsen()
	return g
}

// What the limits can leave out. Each is a format for the count.
const (
	leftSources  = "Components beyond the limit were merged into one (%d times)."
	leftGroups   = "%d records of findings beyond the limit for their kind were merged under \"others\"."
	leftOneOffs  = "%d errors that were seen once were forgotten."
	leftLanes    = "%d events of components beyond the limit are missing from the timeline."
	leftEpisodes = "The %d shortest etcd episodes are not listed."
	leftDumps    = "%d goroutine dumps are not shown."
	leftStacks   = "%d goroutines with rare stacks are not shown."
)

// LeftOut returns how many observations the limits have left out.
func (a *Analyzer) LeftOut() int64 {
	var total int64
	for _, n := range a.leftOut {
		total += n
	}
	return total
}
