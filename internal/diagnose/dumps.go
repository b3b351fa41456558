package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

const (
	maxFrames = 16
	// stuck is the least stack.Suspicion that makes a suspect in a dump that was merely asked for.
	stuck = 7
)

// dump gathers the parts of one goroutine dump.
type dump struct {
	Dump
	id        string
	hung      bool
	suspicion int
	stacks    map[uint64]*Stack
}

// crash is what a group of crashes has in common.
type crash struct {
	kind    stack.Type
	message string
	dump    *dump // of the first
	died    bool  // whether a recovered panic was raised again
}

func (s *Source) observeDump(seen *sighting) {
	attrs := seen.Attrs
	kind, message := stack.Type(attrs.Str(record.KeyDumpType)), attrs.Str(record.KeyExceptionText)
	id := attrs.Str(record.KeyDumpID)
	isNew := s.dump == nil || id != s.dump.id || id == ""
	if isNew {
		header := stack.Dump{Type: kind, Message: message}
		s.dump = &dump{id: strings.Clone(id), hung: header.Hung(), stacks: map[uint64]*Stack{}, Dump: Dump{
			Component: s.name, Type: keep(string(kind), limits.MaxLabel), Requested: attrs.Str(record.KeyExceptionType) == "",
			Evidence: evidenceOf(Evidence{File: seen.file, Line: seen.Line}, seen.Record),
		}}
	}
	d := s.dump
	parsed := stack.Parse(stackText(seen.Record))
	parsed.Type = kind
	if blamed := parsed.Blamed(); isNew && !d.hung && !d.Requested && blamed != nil {
		d.Suspect = stackOf(blamed)
	}
	unlisted := d.add(&parsed)

	a := s.analyzer
	a.mu.Lock()
	defer a.mu.Unlock()
	if unlisted > 0 {
		a.leftOut[leftStacks] += unlisted
	}
	switch {
	case !isNew:
	case attrs.Str(record.KeyRepanic) == "true" && s.crash != nil:
		s.crash.crash.died = s.crash.crash.died || kind != stack.TypeRecovered
	case d.Requested:
		a.keepDump(d)
	case kind != stack.TypeFatalLog || !s.givesUp(seen.Record):
		s.noteCrash(seen, kind, message)
	}
	if isNew && !slices.Contains(a.dumps, d) {
		d.stacks = nil // it will not be shown
	}
}

func (s *Source) noteCrash(seen *sighting, kind stack.Type, message string) {
	where := s.name + " " + string(kind)
	if s.dump.Suspect != nil {
		where += " " + s.dump.Suspect.Culprit
	}
	s.crash = s.analyzer.note(key{record.EventCrash, pattern(message), where}, seen)
	if s.crash.crash == nil {
		s.crash.crash = &crash{kind: stack.Type(s.dump.Type), message: keep(message, 2*limits.MaxLabel), dump: s.dump}
		s.analyzer.keepDump(s.dump)
	}
}

func (a *Analyzer) keepDump(d *dump) {
	switch {
	case d.id == "": // a fatal line with no stacks
	case len(a.dumps) == limits.MaxDumps:
		a.leftOut[leftDumps]++
	default:
		a.dumps = append(a.dumps, d)
	}
}

// stackText returns the body, or the pair in which a structured record holds its stack.
func stackText(r *record.Record) string {
	if !stack.HasGoroutine(r.Body) {
		for _, attr := range r.Attrs {
			if attr.Key != record.KeyStacktrace && stack.HasGoroutine(attr.Value.Str) {
				return attr.Value.Str
			}
		}
	}
	return r.Body
}

// add groups the goroutines of one part, and returns how many found no room.
func (d *dump) add(part *stack.Dump) (unlisted int64) {
	var text []byte
	for i := range part.Goroutines {
		g := &part.Goroutines[i]
		d.Goroutines += g.Count
		if d.hung || d.Requested {
			if suspicion := g.Suspicion(); suspicion > d.suspicion && (d.hung || suspicion >= stuck) {
				d.suspicion, d.Suspect = suspicion, stackOf(g)
			}
		}
		if d.stacks == nil || len(g.Frames) == 0 {
			continue
		}
		text = append(text[:0], g.State...)
		for _, frame := range g.Frames {
			text = strconv.AppendInt(append(text, frame.Function...), int64(frame.Line), 10)
		}
		switch same := d.stacks[xxh3.Hash(text)]; {
		case same != nil:
			same.Count, same.WaitMinutes = same.Count+max(g.Count, 1), max(same.WaitMinutes, g.WaitMinutes)
		case len(d.stacks) < limits.MaxStacks:
			d.stacks[xxh3.Hash(text)] = stackOf(g)
		default:
			unlisted += int64(g.Count)
		}
	}
	return unlisted
}

func stackOf(g *stack.Goroutine) *Stack {
	s := &Stack{Count: max(g.Count, 1), State: keep(g.State, limits.MaxLabel), WaitMinutes: g.WaitMinutes, Culprit: keep(g.Culprit().String(), limits.MaxLabel)}
	for _, frame := range g.Frames[:min(len(g.Frames), maxFrames)] {
		s.Frames = append(s.Frames, keep(frame.String(), limits.MaxLabel))
	}
	if more := len(g.Frames) - maxFrames; more > 0 {
		s.Frames = append(s.Frames, "… and "+counted(int64(more), "more frame"))
	}
	return s
}

func (d *dump) finish() Dump {
	finished := d.Dump
	finished.Stacks = make([]Stack, 0, len(d.stacks))
	for s := range maps.Values(d.stacks) {
		finished.Stacks = append(finished.Stacks, *s)
	}
	slices.SortFunc(finished.Stacks, func(a, b Stack) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Culprit, b.Culprit), slices.Compare(a.Frames, b.Frames), cmp.Compare(a.State, b.State))
	})
	return finished
}
