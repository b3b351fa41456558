package engine

import (
	"slices"
	"strings"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/stack"
)

// repanicWithin is how many lines may lie between the end of a logged panic and its second telling.
const repanicWithin = 20

// writer is what one writer's earlier records mean for its later ones.
type writer struct {
	key    envelope.Writer
	source record.Source
	memory
}

// memory is the part of a writer that is stored.
type memory struct {
	Lock      string     `json:"lock,omitempty"`
	Dump      parts      `json:"dump,omitzero"`
	Parts     parts      `json:"parts,omitzero"`
	Crash     string     `json:"crash,omitempty"`
	CrashForm stack.Type `json:"crash_form,omitempty"`
	CrashEnd  int        `json:"crash_end,omitempty"`
	Rule      string     `json:"rule,omitempty"` // the last with once_per
	RuleTime  int64      `json:"rule_time,omitempty"`
}

// parts numbers the records that one long record was cut into.
type parts struct {
	ID       string          `json:"id"`
	Count    int             `json:"count"`
	Severity record.Severity `json:"severity,omitempty"`
}

// writers holds the latest writer last.
type writers []*writer

func (ws *writers) get(key envelope.Writer, stream *record.Source) *writer {
	all := *ws
	if last := len(all) - 1; last >= 0 && all[last].key == key {
		return all[last]
	}
	for i, w := range slices.Backward(all) {
		if w.key == key {
			copy(all[i:], all[i+1:])
			all[len(all)-1] = w
			return w
		}
	}
	w := &writer{key: key, source: key.Source.Value().Within(*stream)}
	if *ws = append(*ws, w); len(*ws) > limits.MaxSources {
		*ws = slices.Delete(*ws, 0, 1)
	}
	return w
}

// nameLock remembers the lock that a leader election line names, or supplies it to one that names none.
func (w *writer) nameLock(attrs *record.Attrs) {
	if attrs.Str(record.KeyLeaseKind) != record.LeaderElection {
		return
	}
	if name := attrs.Str(record.KeyLeaseName); name == "" {
		attrs.AddStr(record.KeyLeaseName, w.Lock)
	} else if name != w.Lock {
		w.Lock = strings.Clone(name)
	}
}

// repeats reports whether the rule already matched within its once_per.
func (w *writer) repeats(rule *classify.Rule, now int64) bool {
	if w.Rule == rule.Name && now != 0 && now >= w.RuleTime && now-w.RuleTime < int64(rule.OncePer) {
		return true
	}
	w.Rule, w.RuleTime = rule.Name, now
	return false
}

// repanics reports whether a crash is the last one told again: a handler logs a panic and raises it
// once more, and then the runtime or net/http prints it.
func (w *writer) repanics(kind stack.Type, message, text string, line int) bool {
	form := kind
	if first, _, _ := strings.Cut(text, "\n"); strings.Contains(first, ": panic serving ") {
		form = "served"
	}
	message, _, _ = strings.Cut(message, "\n")
	logged := w.CrashForm == stack.TypeRecovered || w.CrashForm == stack.TypeFatalLog
	again := logged && form != w.CrashForm && form != stack.TypeRecovered && line-w.CrashEnd <= repanicWithin &&
		message != "" && w.Crash != "" && (strings.Contains(message, w.Crash) || strings.Contains(w.Crash, message))
	w.Crash, w.CrashForm, w.CrashEnd = strings.Clone(message), form, line+strings.Count(text, "\n")
	return again
}
