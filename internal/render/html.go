package render

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/diagnose"
)

var (
	//go:embed report.html
	pageSource string
	//go:embed report.css
	styleSource string
)

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"style":    func() template.CSS { return template.CSS(styleSource) },
	"location": location,
	"between":  between,
	"plural":   plural,
	"join":     strings.Join,
	"clock":    func(t time.Time) string { return t.Format("15:04:05.000") },
	"lasted":   func(e diagnose.Episode) string { return rounded(e.End.Sub(e.Start)) },
	"bars":     waterfall,
}).Parse(pageSource))

type pageData struct {
	*diagnose.Report
	Verdict, Scope string
	Titles         map[string]string // by the finding's id
	Serious        int               // how many findings come before the notices
	Lanes          []lane
	Ticks          []string
}

// lane is one component's part of the timeline, with a row for each kind of finding.
type lane struct {
	Name string
	Rows []row
}

type row struct {
	Label, Class string
	Indent       int
	Note         string
	Boxes        []box
}

// box is a stretch of a row, in percent of its width.
type box struct {
	Left, Width float64
	Tip         string
}

func newPageData(report *diagnose.Report) pageData {
	data := pageData{Report: report, Verdict: strings.TrimSuffix(verdict(report), ","), Scope: scope(report), Titles: map[string]string{}}
	for i := range report.Findings {
		f := &report.Findings[i]
		if data.Titles[f.ID] = f.Title; f.Severity != diagnose.Notice {
			data.Serious++
		}
	}
	if report.First == nil {
		return data
	}
	start, length := *report.First, max(report.Last.Sub(*report.First), time.Second)
	for _, component := range report.Components {
		if rows := timeline(report, component, start, length); len(rows) > 0 {
			data.Lanes = append(data.Lanes, lane{component.Name, rows})
		}
	}
	layout := time.TimeOnly
	if length > 12*time.Hour {
		layout = "Jan 2 15:04"
	}
	const intervals = 4
	for i := range time.Duration(intervals + 1) {
		data.Ticks = append(data.Ticks, start.Add(length/intervals*i).Format(layout))
	}
	return data
}

// timeline gives a component's rows in the order of the findings, coloured as the worst of each kind.
func timeline(report *diagnose.Report, component diagnose.Component, start time.Time, length time.Duration) []row {
	var rows []row
	for i := range report.Findings {
		f := &report.Findings[i]
		if !slices.Contains(f.Components, component.Name) || slices.ContainsFunc(rows, func(r row) bool { return r.Label == f.Kind }) {
			continue
		}
		r := row{Label: f.Kind, Class: string(f.Severity)}
		for _, mark := range component.Marks {
			if mark.Kind == f.Kind {
				tip := fmt.Sprintf("%d × %s, %s", mark.Count, mark.Kind, between(&mark.Start, &mark.End))
				r.Boxes = append(r.Boxes, newBox(mark.Start.Sub(start), mark.End.Sub(start), length, tip))
			}
		}
		if r.Boxes != nil {
			rows = append(rows, r)
		}
	}
	return rows
}

func waterfall(bars []diagnose.Bar) []row {
	var rows []row
	for _, bar := range bars {
		r := row{Label: bar.Name, Class: "span", Indent: bar.Depth, Note: rounded(bar.End - bar.Start)}
		if bar.Etcd {
			r.Class = "etcd"
		}
		r.Boxes = []box{newBox(bar.Start, bar.End, max(bars[0].End, 1), bar.Name)}
		rows = append(rows, r)
	}
	return rows
}

func newBox(start, end, whole time.Duration, tip string) box {
	percent := func(d time.Duration) float64 { return math.Round(min(max(float64(d)/float64(whole), 0), 1)*1e4) / 100 }
	return box{percent(start), math.Round((percent(end)-percent(start))*100) / 100, tip}
}

func rounded(d time.Duration) string { return d.Round(time.Millisecond).String() }
