package diagnose

import "time"

// Severity ranks a finding.
type Severity string

// The severities, most harmful first.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Notice   Severity = "notice"
)

// Rank is higher for more harm, and 0 for a word that is no severity.
func (s Severity) Rank() int { return map[Severity]int{Notice: 1, Warning: 2, Critical: 3}[s] }

// Kinds of finding that are not the name of an event.
const (
	KindSlowTrace = "trace.slow"
	KindRepeated  = "error.repeated"
	KindNoTraces  = "coverage.no_traces"
)

// Report is a diagnosis. All of its text is on one line and free of control characters, but may
// hold markup that a log chose.
type Report struct {
	Findings []Finding `json:"findings"`
	Records  int64     `json:"records"`
	// Understood counts the records that had a severity.
	Understood int64       `json:"understood"`
	First      *time.Time  `json:"first"`
	Last       *time.Time  `json:"last"`
	Components []Component `json:"components"`
	Dumps      []Dump      `json:"dumps,omitempty"`
	// LeftOut says which limits kept something out of the report.
	LeftOut []string `json:"left_out,omitempty"`
}

// Finding is one thing that went wrong.
type Finding struct {
	ID         string     `json:"id"`
	Kind       string     `json:"kind"`
	Severity   Severity   `json:"severity"`
	Title      string     `json:"title"`
	Summary    string     `json:"summary"`
	Next       string     `json:"next"` // what to check
	Count      int64      `json:"count"`
	First      *time.Time `json:"first"` // nil where the log tells no time
	Last       *time.Time `json:"last"`
	Components []string   `json:"components"`
	Evidence   []Evidence `json:"evidence"`
	Episodes   []Episode  `json:"episodes,omitempty"`
	CausedBy   string     `json:"caused_by,omitempty"`
	// Waterfall is the slowest trace that belongs to the finding.
	Waterfall []Bar `json:"-"`

	weight int // orders findings of one severity
}

// Evidence is a record that supports a finding.
type Evidence struct {
	File string `json:"file"`
	Line int    `json:"line"` // 0 when unknown
	Text string `json:"text"`

	time int64
}

// Episode is a stretch of time in which slow calls to etcd overlapped.
type Episode struct {
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Calls   int64     `json:"calls"`
	Victims []string  `json:"victims,omitempty"`
}

// Bar is one span of a trace.
type Bar struct {
	Name       string
	Depth      int
	Start, End time.Duration
	Etcd       bool
}

// Component is one writer of logs.
type Component struct {
	Name    string `json:"name"`
	Records int64  `json:"records"`
	Marks   []Mark `json:"-"`
}

// Mark is a stretch of time in which a component logged one kind of trouble.
type Mark struct {
	Kind       string
	Start, End time.Time
	Count      int64
}

// Dump is a goroutine dump with identical stacks grouped.
type Dump struct {
	Component  string   `json:"component"`
	Type       string   `json:"type"`
	Evidence   Evidence `json:"evidence"`
	Goroutines int      `json:"goroutines"`
	// Suspect is the goroutine that crashed, or that looks most stuck, if any does.
	Suspect *Stack  `json:"suspect,omitempty"`
	Stacks  []Stack `json:"stacks"`
	// Requested is set for a dump that somebody asked for, which is no finding.
	Requested bool `json:"requested"`
}

// Stack stands for the goroutines that share it.
type Stack struct {
	Count       int      `json:"count"`
	State       string   `json:"state,omitempty"`
	WaitMinutes int      `json:"wait_minutes,omitempty"`
	Culprit     string   `json:"culprit"`
	Frames      []string `json:"-"`
}

// Worst returns the severity of the first finding, or "".
func (r *Report) Worst() Severity {
	if len(r.Findings) == 0 {
		return ""
	}
	return r.Findings[0].Severity
}

func timeAt(nanos int64) *time.Time {
	if nanos == 0 {
		return nil
	}
	return new(time.Unix(0, nanos).UTC())
}
