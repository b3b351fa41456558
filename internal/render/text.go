package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klogscope/klogscope/internal/diagnose"
)

// DefaultWidth and DefaultHeight lay out text that does not go to a terminal.
const (
	DefaultWidth  = 120
	DefaultHeight = 24
)

// Screen is what the text must fit.
type Screen struct {
	Width  int
	Height int // 0 for every finding in full
	Colour bool
	// More says how to see what did not fit.
	More string
}

const indent = "    "

var colours = map[diagnose.Severity]string{diagnose.Critical: "1;31", diagnose.Warning: "1;33", diagnose.Notice: "2"}

func (s Screen) paint(code, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// text gives the verdict, a line for each of the first findings, and then as many of their details as fit.
func text(report *diagnose.Report, screen Screen) string {
	screen.Width = max(screen.Width, 40)
	var lines []string
	for _, line := range wrap(verdict(report)+" "+scope(report), screen.Width) {
		lines = append(lines, screen.paint("1", line))
	}
	notes := screen.notes(report)
	room := screen.Height - len(notes) - 2 // for the last line and the prompt
	fits := func(more []string, share int) bool { return screen.Height == 0 || len(lines)+len(more) <= share }

	listed := 0
	for ; listed < len(report.Findings); listed++ {
		title := screen.title(listed, &report.Findings[listed])
		if listed > 0 && !fits(title, room*2/5) {
			break
		}
		lines = append(lines, title...)
	}
	detailed := 0
	for ; detailed < listed; detailed++ {
		f := &report.Findings[detailed]
		details := screen.details(detailed, f)
		if detailed > 0 && !fits(details, room) || screen.Height > 0 && f.Severity == diagnose.Notice && f.Kind != diagnose.KindNoTraces {
			break
		}
		lines = append(lines, details...)
	}
	lines = append(lines, notes...)
	if more := len(report.Findings) - listed; more > 0 {
		lines = append(lines, screen.paint("2", fmt.Sprintf("For %s, %s.", plural(more, "more finding"), screen.More)))
	} else if detailed < listed {
		lines = append(lines, screen.paint("2", "For every detail, "+screen.More+"."))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s Screen) title(index int, f *diagnose.Finding) []string {
	const labelWidth = len(" 1. CRITICAL ")
	lines := wrap(f.Title, s.Width-labelWidth)
	if s.Height > 0 && len(lines) > 2 {
		lines = []string{lines[0], clip(lines[1]+" "+lines[2], s.Width-labelWidth)}
	}
	for i := range lines {
		if i == 0 {
			lines[i] = fmt.Sprintf("%2d. %s %s", index+1, s.paint(colours[f.Severity], fmt.Sprintf("%-8s", strings.ToUpper(string(f.Severity)))), lines[i])
		} else {
			lines[i] = strings.Repeat(" ", labelWidth) + lines[i]
		}
	}
	return lines
}

func (s Screen) details(index int, f *diagnose.Finding) []string {
	width := s.Width - len(indent)
	lines := slices.Concat(wrap(f.Summary, width), wrap("Next: "+f.Next, width))
	evidence := f.Evidence
	if s.Height > 0 {
		evidence = evidence[:min(len(evidence), 1)]
	}
	for _, e := range evidence {
		where := clipStart(location(e), width*2/3)
		lines = append(lines, s.paint("2", clip(strings.TrimSpace(where+"  "+e.Text), width)))
	}
	for i := range lines {
		if i == 0 {
			lines[i] = fmt.Sprintf("%2d. %s", index+1, lines[i])
		} else {
			lines[i] = indent + lines[i]
		}
	}
	return slices.Insert(lines, 0, "")
}

// notes tells of requested dumps, which are no findings, and of what the limits left out.
func (s Screen) notes(report *diagnose.Report) []string {
	var notes []string
	for i := range report.Dumps {
		if d := &report.Dumps[i]; d.Requested && (s.Height == 0 || len(notes) == 0) {
			note := fmt.Sprintf("%s holds a requested dump of %s, which is no crash.", location(d.Evidence), plural(d.Goroutines, "goroutine"))
			if d.Suspect != nil {
				note += fmt.Sprintf(" One may be stuck in %q at %s.", d.Suspect.State, d.Suspect.Culprit)
			} else if len(d.Stacks) > 0 {
				note += fmt.Sprintf(" The most, %d, are in %s.", d.Stacks[0].Count, d.Stacks[0].Culprit)
			}
			notes = append(notes, note)
		}
	}
	if len(report.LeftOut) > 0 && s.Height > 0 {
		notes = append(notes, "Limits left some things out.")
	} else {
		notes = append(notes, report.LeftOut...)
	}
	if len(notes) == 0 {
		return []string{""}[:min(len(report.Findings), 1)]
	}
	return slices.Insert(wrap(strings.Join(notes, " "), s.Width), 0, "")
}

// wrap breaks text between words, and within a word that is wider than a line.
func wrap(text string, width int) []string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		letters := []rune(word)
		for ; len(letters) > width; letters = letters[width:] {
			lines = append(lines, string(letters[:width]))
		}
		line = string(letters)
	}
	return append(lines, line)
}

func clip(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width-1]) + "…"
	}
	return text
}

func clipStart(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return "…" + string(letters[len(letters)-width+1:])
	}
	return text
}
