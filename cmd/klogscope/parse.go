package main

import (
	"bufio"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/send"
	"github.com/klogscope/klogscope/internal/signals"
	"github.com/klogscope/klogscope/internal/source"
)

func newParseCommand() *cobra.Command {
	var in input
	var signal string
	var locate bool
	cmd := &cobra.Command{
		Use:   "parse " + inputArgs,
		Short: "Print the records as JSON, one a line",
		Example: `  klogscope parse kube-apiserver.log | jq 'select(.attributes["klog.event"])'
  kubectl logs -n kube-system kube-apiserver-cp | klogscope parse --otlp traces`,
		RunE: func(cmd *cobra.Command, args []string) error {
			out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
			sink, err := newPrinter(out, signal)
			if err != nil {
				return err
			}
			if err := in.open(cmd, args); err != nil {
				return err
			}
			if locate {
				sink = located{sink}
			}
			if err := in.read(cmd, 1, func(source.Log) source.Sink { return sink }); err != nil {
				return err
			}
			return errors.Join(sink.Sync(true), in.finish(cmd))
		},
	}
	in.addFlags(cmd)
	cmd.Flags().StringVar(&signal, "otlp", "", "print OTLP/JSON requests of one `signal` instead: logs, traces or metrics")
	cmd.Flags().BoolVar(&in.parsing.FullText, "full-text", false, "keep the whole text as the body of structured records too")
	cmd.Flags().BoolVar(&locate, "locate", false, "add each record's file and line")
	return cmd
}

func newPrinter(out *bufio.Writer, signal string) (source.Sink, error) {
	saved := &signals.Saved{Now: time.Now()}
	emit := func(request []byte, err error) error {
		if err == nil {
			_, err = out.Write(append(escapeControls(request), '\n'))
		}
		return err
	}
	switch signal {
	case "":
		return &linePrinter{out: out}, nil
	case send.Logs:
		saved.Logs = func(logs plog.Logs) error { return emit((&plog.JSONMarshaler{}).MarshalLogs(logs)) }
	case send.Traces:
		saved.Traces = func(traces ptrace.Traces) error { return emit((&ptrace.JSONMarshaler{}).MarshalTraces(traces)) }
	case send.Metrics:
		saved.Metrics = func(metrics pmetric.Metrics) error { return emit((&pmetric.JSONMarshaler{}).MarshalMetrics(metrics)) }
	default:
		return nil, fmt.Errorf("--otlp must be logs, traces or metrics, not %q", signal)
	}
	return otlpPrinter{saved, out}, nil
}

type otlpPrinter struct {
	saved *signals.Saved
	out   *bufio.Writer
}

func (p otlpPrinter) Record(r *record.Record, _ string) { p.saved.Add(r) }

func (p otlpPrinter) Sync(paused bool) error {
	if paused {
		p.saved.Flush()
	}
	if err := p.saved.Err(); err != nil {
		return err
	}
	return p.out.Flush()
}

// located adds where each record was read.
type located struct{ source.Sink }

func (l located) Record(r *record.Record, file string) {
	r.Attrs.AddStr(record.KeyFilePath, record.Clean(file))
	r.Attrs.Add(record.KeyFileLine, record.Int(int64(r.Line)))
	l.Sink.Record(r, file)
}
