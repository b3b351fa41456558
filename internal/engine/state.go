package engine

import (
	"github.com/klogscope/klogscope/internal/assemble"
	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/repair"
)

// State is all that a drained stream knows. Users keep it on disk as JSON, so fields may be added
// but never renamed or given another meaning.
type State struct {
	Partial  []byte               `json:"partial,omitempty"`
	Line     int                  `json:"line,omitempty"`
	Repair   repair.State         `json:"repair,omitzero"`
	Envelope envelope.State       `json:"envelope,omitzero"`
	Open     []assemble.SavedLane `json:"open,omitempty"`
	Calendar clock.Evidence       `json:"calendar,omitzero"`
	IDs      identities           `json:"ids,omitzero"`
	Writers  []savedWriter        `json:"writers,omitempty"`
}

type savedWriter struct {
	Source   record.Source `json:"source,omitzero"`
	IOStream string        `json:"iostream,omitempty"`
	memory
}

// Save returns the stream's state, which is valid until the next Write.
func (s *Stream) Save() State {
	state := State{
		Partial: s.partial, Line: s.number, Envelope: s.unwrapper.Save(), Open: s.assembler.Save(),
		Calendar: s.calendar.Evidence, IDs: s.ids,
	}
	if s.repairer != nil {
		state.Repair = s.repairer.State
	}
	for _, w := range s.writers {
		if w.memory != (memory{}) {
			state.Writers = append(state.Writers, savedWriter{w.key.Source.Value(), w.key.IOStream, w.memory})
		}
	}
	return state
}

// Restore makes a new stream go on from where a saved one stopped.
func (s *Stream) Restore(state *State) {
	s.partial, s.number, s.calendar.Evidence = state.Partial, state.Line, state.Calendar
	s.ids, s.ids.seed = state.IDs, seedOf(s.source)
	s.unwrapper.Restore(&state.Envelope)
	s.assembler.Restore(state.Open)
	if s.repairer != nil {
		s.repairer.State = state.Repair
	}
	for _, saved := range state.Writers {
		s.writers.get(envelope.Writer{Source: envelope.NewSource(saved.Source), IOStream: saved.IOStream}, &s.source).memory = saved.memory
	}
}
