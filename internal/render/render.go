// Package render writes a diagnosis as text, JSON or HTML. Log text stays text in each.
package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/diagnose"
)

// The formats of a report.
const (
	FormatText = "text"
	FormatJSON = "json"
	FormatHTML = "html"
)

// FormatOf returns the format that a file's name suggests.
func FormatOf(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm":
		return FormatHTML
	case ".json":
		return FormatJSON
	}
	return FormatText
}

// IsFormat reports whether Write knows the format.
func IsFormat(format string) bool {
	return format == FormatText || format == FormatJSON || format == FormatHTML
}

// Write writes the report. Only text is laid out for a screen.
func Write(w io.Writer, report *diagnose.Report, format string, screen Screen) error {
	switch format {
	case FormatHTML:
		return page.Execute(w, newPageData(report))
	case FormatJSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	_, err := io.WriteString(w, text(report, screen))
	return err
}

// WriteFile replaces a file with the whole report, so that a reader never sees half of one.
func WriteFile(path string, report *diagnose.Report, format string) error {
	var content bytes.Buffer
	if err := Write(&content, report, format, Screen{Width: DefaultWidth}); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content.Bytes(), 0o644) // renaming would replace the device, pipe or link itself
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	_, err = content.WriteTo(temporary)
	if err = errors.Join(err, temporary.Chmod(0o644), temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return nil
}

// verdict is the report's first sentence.
func verdict(report *diagnose.Report) string {
	counts := map[diagnose.Severity]int{}
	blind := false
	for i := range report.Findings {
		counts[report.Findings[i].Severity]++
		blind = blind || report.Findings[i].Kind == diagnose.KindNoTraces
	}
	critical, warnings := counts[diagnose.Critical], counts[diagnose.Warning]
	switch {
	case critical > 0 && warnings > 0:
		return fmt.Sprintf("%d critical and %s", critical, plural(warnings, "warning"))
	case critical > 0:
		return plural(critical, "critical finding")
	case warnings > 0:
		return plural(warnings, "warning")
	case report.Understood == 0 && len(report.Findings) == 0:
		return "Nothing recognised as a Kubernetes or Go log"
	case blind:
		return "No problem found, but with a blind spot,"
	}
	return "Healthy: nothing above routine noise"
}

// scope says what was read.
func scope(report *diagnose.Report) string {
	text := "in " + plural(int(report.Records), "record")
	if len(report.Components) > 1 {
		text += " from " + plural(len(report.Components), "component")
	}
	if report.First != nil {
		text += ", " + between(report.First, report.Last)
	}
	return text
}

func between(first, last *time.Time) string {
	from, to := first.Format(time.DateTime), last.Format(time.DateTime)
	switch date := len(time.DateOnly); {
	case from == to:
		return from + " UTC"
	case from[:date] == to[:date]:
		to = to[date+1:]
	}
	return from + " to " + to + " UTC"
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func location(e diagnose.Evidence) string {
	if e.Line == 0 {
		return e.File
	}
	return fmt.Sprintf("%s:%d", e.File, e.Line)
}
