package engine

import (
	"slices"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/record"
)

// CutLimits names the limits that Stats.Cuts counts.
var CutLimits = [...]string{record.CutLine, record.CutRecord, record.CutBody, record.CutAttributes, "sources", "open_bytes"}

const (
	cutSources = iota + 4
	cutOpenBytes
)

// Stats counts what a stream has read.
type Stats struct {
	// Records counts by header.Format. Traces and dumps with no header count as Headerless.
	Records    [header.Formats]int64
	Headerless int64
	// Cuts counts how often each of CutLimits was reached.
	Cuts [len(CutLimits)]int64
	// Invalid counts records in which invalid UTF-8 or NUL bytes were replaced.
	Invalid int64
}

func (s *Stats) countCut(limit string) { s.Cuts[slices.Index(CutLimits[:], limit)]++ }

// Add adds other's counts.
func (s *Stats) Add(other *Stats) {
	for i, n := range other.Records {
		s.Records[i] += n
	}
	for i, n := range other.Cuts {
		s.Cuts[i] += n
	}
	s.Headerless += other.Headerless
	s.Invalid += other.Invalid
}
