package diagnose

import (
	"cmp"
	"fmt"

	"github.com/klogscope/klogscope/internal/stack"
)

func (*Analyzer) describeCrash(g *group, f *Finding) bool {
	c, who := g.crash, g.components.list()
	f.Severity = Critical
	if c.dump.hung {
		describeHang(g, f)
		return true
	}
	var verb string
	switch f.Next = "Read the code at that frame, with the values that the message gives."; c.kind {
	case stack.TypeRecovered:
		if verb = "panicked and exited"; !c.died {
			verb, f.Severity = "recovered from a panic", Warning
		}
	case stack.TypeRace:
		verb, f.Severity, f.Next = "had a data race", Warning, "Compare the two stacks in the report for the variable that they share."
	case stack.TypeTestPanic:
		who, verb = "A test", "panicked"
	case stack.TypeFatalLog:
		verb, f.Next = "exited with a fatal error", "Read the errors just before this line."
	case stack.TypePanic:
		verb = "panicked"
	default:
		verb = "crashed"
	}
	f.Title = fmt.Sprintf("%s %s: %s", who, verb, c.message)
	f.Summary = fmt.Sprintf("It happened %s%s.", times(g.count), g.when())
	if suspect := c.dump.Suspect; suspect != nil {
		f.Title = fmt.Sprintf("%s %s in %s: %s", who, verb, suspect.Culprit, c.message)
		f.Summary = fmt.Sprintf("The frame to blame is %s. %s", suspect.Culprit, f.Summary)
	} else if c.kind != stack.TypeFatalLog {
		f.Next = "Find the rest of the output: the stack that follows this line is missing."
	}
	return true
}

func describeHang(g *group, f *Finding) {
	c := g.crash
	f.weight++ // whatever else failed, this is what ended the run
	what := g.components.list() + " deadlocked"
	if c.kind == stack.TypeTestTimeout {
		what = capitalised(cmp.Or(c.message, "test timed out"))
	}
	f.Title = what
	f.Summary = fmt.Sprintf("None of the %s shown stands out as stuck.", counted(int64(c.dump.Goroutines), "goroutine"))
	f.Next = "Get the whole dump, and look for a goroutine in the program's own code that has waited for long."
	suspect := c.dump.Suspect
	if suspect == nil {
		return
	}
	waited := ""
	if suspect.WaitMinutes > 0 {
		waited = " for " + counted(int64(suspect.WaitMinutes), "minute")
	}
	f.Title = fmt.Sprintf("%s: stuck in %s", what, suspect.Culprit)
	f.Summary = fmt.Sprintf("Of %s, the likely culprit is the one in %q%s at %s.", counted(int64(c.dump.Goroutines), "goroutine"), suspect.State, waited, suspect.Culprit)
	f.Next = "Find what was meant to unblock that line, and why it had stopped or never started."
}
