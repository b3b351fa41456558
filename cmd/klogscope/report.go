package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/render"
	"github.com/klogscope/klogscope/internal/source"
)

type reportCommand struct {
	input
	format, output, failOn string
	all                    bool
}

func newReportCommand() *cobra.Command {
	var r reportCommand
	cmd := &cobra.Command{
		Use:   "report " + inputArgs,
		Short: "Say what went wrong, with the evidence",
		Example: `  klogscope report logs/
  klogscope report -o report.html kube-apiserver.log etcd.log
  journalctl -u kubelet | klogscope report --fail-on critical`,
		RunE: r.run,
	}
	r.addFlags(cmd)
	cmd.Flags().StringVar(&r.format, "format", "", "text, json or html (default: by the output's extension, else text)")
	cmd.Flags().StringVarP(&r.output, "output", "o", "", "write to this `file`")
	cmd.Flags().StringVar(&r.failOn, "fail-on", "", "exit with status 2 if a finding has at least this `severity`: critical, warning or notice")
	cmd.Flags().BoolVar(&r.all, "all", false, "print every finding in full, not just the first screen")
	return cmd
}

func (r *reportCommand) run(cmd *cobra.Command, args []string) error {
	format, threshold := cmp.Or(r.format, render.FormatOf(r.output)), diagnose.Severity(r.failOn).Rank()
	if !render.IsFormat(format) {
		return fmt.Errorf("--format must be text, json or html, not %q", format)
	}
	if r.failOn != "" && threshold == 0 {
		return fmt.Errorf("--fail-on must be critical, warning or notice, not %q", r.failOn)
	}
	if err := r.open(cmd, args); err != nil {
		return err
	}
	analyzer := diagnose.New()
	stopProgress := r.showProgress(cmd)
	err := r.read(cmd, runtime.GOMAXPROCS(0), func(log source.Log) source.Sink {
		return &diagnosing{analyzer: analyzer, origin: filepath.Dir(log.Files[0])}
	})
	if stopProgress(); err != nil {
		return err
	}
	report := analyzer.Report()
	if r.output == "" || r.output == "-" {
		err = render.Write(cmd.OutOrStdout(), report, format, r.screen(cmd))
	} else if err = render.WriteFile(r.output, report, format); err != nil {
		err = source.Named(r.output, err)
	}
	if err = cmp.Or(err, r.finish(cmd)); err == nil && threshold > 0 && report.Worst().Rank() >= threshold {
		return errFindings
	}
	return err
}

func (r *reportCommand) screen(cmd *cobra.Command) render.Screen {
	screen := render.Screen{Width: render.DefaultWidth, Height: render.DefaultHeight, More: "add --all, or -o report.html"}
	if stdout, _ := cmd.OutOrStdout().(*os.File); isTerminal(stdout) {
		screen.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, height, err := term.GetSize(int(stdout.Fd())); err == nil && width > 0 && height > 0 {
			screen.Width, screen.Height = width, height
		}
	}
	if r.all {
		screen.Height = 0
	}
	return screen
}

// diagnosing gives one log's records to the analyzer.
type diagnosing struct {
	analyzer *diagnose.Analyzer
	origin   string
	writer   *record.Source
	source   *diagnose.Source
}

func (d *diagnosing) Record(r *record.Record, file string) {
	if r.Source != d.writer {
		d.writer, d.source = r.Source, d.analyzer.Source(d.origin, r.Source)
	}
	if file == source.Stdin {
		file = "stdin"
	}
	d.source.Observe(r, file)
}

func (*diagnosing) Sync(bool) error { return nil }
