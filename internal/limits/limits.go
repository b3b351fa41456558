// Package limits names the bound on everything that grows with the input.
// docs/reliability.md lists the same values, and a test keeps the two in step.
package limits

import "unicode/utf8"

// Reading.
const (
	// MaxLine bounds one line after its fragments are rejoined.
	MaxLine = 1 << 20
	// MaxEntry bounds the lines held while a record is open. They are also saved in every checkpoint.
	MaxEntry = 256 << 10
	// MaxSources bounds the interleaved sources, such as journal units, kept apart in one stream.
	MaxSources = 128
	// MaxShapes bounds the wrapper prefixes remembered for one stream.
	MaxShapes = 8
	// MaxStreams bounds the files or stream keys that one component follows.
	MaxStreams = 10000
	// MaxOpenBytes bounds the text that one stream, or all streams of a component, hold in open records.
	MaxOpenBytes = 16 << 20
	// MaxLookAhead bounds how far the command line reads ahead in a file for a date.
	MaxLookAhead = 64 << 20
	// MaxPipeLookAhead is lower because a pipe cannot be read twice, so its text is held in memory.
	MaxPipeLookAhead = 16 << 20
)

// Log records. Loki discards a record over 256 KB, or with attributes over 64 KB or 128 entries.
const (
	// MaxBody bounds a record's body.
	MaxBody = 64 << 10
	// MaxAttributes bounds the number of a record's attributes.
	MaxAttributes = 64
	// MaxAttributeBytes bounds the keys and values of a record's attributes together.
	MaxAttributeBytes = 32 << 10
	// MaxStacktrace bounds exception.stacktrace. The body keeps the whole stack.
	MaxStacktrace = 8 << 10
	// MaxCapture bounds a value that repeats part of the text, such as a rule's capture.
	MaxCapture = 512
	// MaxNesting bounds the depth of nested traces and JSON values.
	MaxNesting = 32
)

// Spans and metrics.
const (
	// MaxSpans bounds the spans of one Trace block.
	MaxSpans = 1000
	// MaxSpanValue is where Tempo cuts attribute keys and values.
	MaxSpanValue = 2048
	// MaxLabel bounds a metric label's value and a span's name.
	MaxLabel = 128
	// MaxSeries is the default bound on the series of one metric.
	MaxSeries = 2000
	// MaxRecentIDs is how many record and batch ids are remembered, at least, to recognise a replay.
	MaxRecentIDs = 100000
)

// The report.
const (
	// MaxGroups bounds the findings of one kind.
	MaxGroups = 200
	// MaxTally bounds the distinct values counted within one finding.
	MaxTally = 32
	// MaxPeriods bounds the separate stretches of time kept for one finding.
	MaxPeriods = 128
	// MaxReportSources bounds the components that the report tells apart.
	MaxReportSources = 1000
	// MaxLanes bounds the components on the timeline.
	MaxLanes = 24
	// MaxDumps bounds the goroutine dumps analysed.
	MaxDumps = 32
	// MaxStacks bounds the distinct stacks kept for one dump.
	MaxStacks = 200
)

// Prefix returns at most the first n bytes of s, without splitting a character.
func Prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for end := n; end > 0 && end > n-utf8.UTFMax; end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:n]
}

// Shorten is Prefix with an ellipsis, within the n bytes, where text was left out.
func Shorten(s string, n int) string {
	const ellipsis = "…"
	if len(s) <= n {
		return s
	}
	return Prefix(s, n-len(ellipsis)) + ellipsis
}
