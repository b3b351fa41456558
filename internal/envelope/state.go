package envelope

import (
	"maps"
	"slices"
	"strings"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/record"
)

// SavedLine is a Line in stored state. Text is bytes because a fragment may end within a character.
type SavedLine struct {
	Text     []byte        `json:"text,omitempty"`
	Number   int           `json:"number,omitempty"`
	Time     clock.Stamp   `json:"time,omitzero"`
	Source   record.Source `json:"source,omitzero"`
	IOStream string        `json:"iostream,omitempty"`
	Cells    string        `json:"cells,omitempty"`
	Cut      bool          `json:"cut,omitempty"`
}

// Save returns the line's envelope with the given text.
func (l *Line) Save(text []byte) SavedLine {
	return SavedLine{text, l.Number, l.Time, l.Source.Value(), l.IOStream, l.Cells, l.Cut}
}

// Line undoes Save.
func (s *SavedLine) Line() Line {
	return Line{Writer{NewSource(s.Source), s.IOStream}, string(s.Text), s.Number, s.Time, s.Cells, s.Cut}
}

// State is what an Unwrapper must remember across a restart.
type State struct {
	Fragments []SavedLine     `json:"fragments,omitempty"`
	Examples  []string        `json:"examples,omitempty"` // one line for each prefix learned
	Writers   []record.Source `json:"writers,omitempty"`
	Table     table           `json:"table,omitzero"`
	Section   record.Source   `json:"section,omitzero"`
	Last      *SavedLine      `json:"last,omitempty"`
	Margin    int             `json:"margin,omitempty"`
	LoneTime  *SavedLine      `json:"lone_time,omitempty"`
}

// Save returns the state, which is valid until the next line is added.
func (u *Unwrapper) Save() State {
	state := State{Table: u.table, Section: u.section.Value(), Margin: u.margin}
	for i := range u.fragments {
		if f := &u.fragments[i]; f.text != nil {
			state.Fragments = append(state.Fragments, f.first.Save(f.text))
		}
	}
	for _, s := range u.prefixes.shapes {
		state.Examples = append(state.Examples, s.example)
	}
	for source := range maps.Keys(u.prefixes.writers) {
		state.Writers = append(state.Writers, source.Value())
	}
	slices.SortFunc(state.Writers, func(a, b record.Source) int { return strings.Compare(a.Pod+a.Container, b.Pod+b.Container) })
	if u.last.Cut || u.margin > 0 {
		state.Last = new(u.last.Save(nil))
	}
	if u.loneTime.Text != "" {
		state.LoneTime = new(u.loneTime.Save([]byte(u.loneTime.Text)))
	}
	return state
}

// Restore gives a new Unwrapper a saved state.
func (u *Unwrapper) Restore(state *State) {
	u.table, u.section, u.margin = state.Table, NewSource(state.Section), state.Margin
	for _, saved := range state.Fragments {
		u.fragments[streamIndex(saved.IOStream)] = fragment{first: saved.Line(), text: saved.Text}
	}
	for _, example := range state.Examples {
		if found, n := discover(example, 0, true); n > 0 {
			u.prefixes.learn(found)
		}
	}
	u.prefixes.writers = make(map[Source]bool, len(state.Writers))
	for _, source := range state.Writers {
		u.prefixes.writers[NewSource(source)] = true
	}
	if state.Last != nil {
		u.last = state.Last.Line()
	}
	if state.LoneTime != nil {
		u.loneTime = state.LoneTime.Line()
	}
}
