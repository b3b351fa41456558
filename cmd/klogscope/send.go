package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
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

// Backends with default settings refuse data that is older than these.
const (
	prometheusMaxAge = time.Hour
	lokiMaxAge       = 7 * 24 * time.Hour
)

var itemNames = map[string]string{send.Logs: "log records", send.Traces: "spans", send.Metrics: "data points"}

type sendCommand struct {
	input
	flags   send.Flags
	signals []string
	shift   bool
}

func newSendCommand() *cobra.Command {
	var s sendCommand
	cmd := &cobra.Command{
		Use:   "send " + inputArgs,
		Short: "Send logs, spans and metrics to an OTLP endpoint",
		Long:  "Send logs, spans and metrics to an OTLP endpoint. The OTEL_EXPORTER_OTLP_* variables apply; flags override them.",
		Example: `  klogscope send --endpoint http://localhost:4318 --shift-to-now logs/
  klogscope send --endpoint http://localhost:4317 --signals traces kube-apiserver.log`,
		RunE: s.run,
	}
	s.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&s.flags.Endpoint, "endpoint", "", "`URL` of the OTLP endpoint")
	flags.StringVar(&s.flags.Protocol, "protocol", "", "grpc, http/protobuf or http/json (default: grpc for port 4317, else http/protobuf)")
	flags.StringArrayVar(&s.flags.Headers, "header", nil, "`key=value` to send with each request; may be repeated")
	flags.DurationVar(&s.flags.RetryFor, "retry-for", 15*time.Second, "how long to retry a request before giving up on its signal")
	flags.StringSliceVar(&s.signals, "signals", []string{send.Logs, send.Traces, send.Metrics}, "the signals to send")
	flags.BoolVar(&s.shift, "shift-to-now", false, "move all times so that the last record is now")
	flags.BoolVar(&s.parsing.FullText, "full-text", false, "keep the whole text as the body of structured records too")
	return cmd
}

func (s *sendCommand) run(cmd *cobra.Command, args []string) (err error) {
	senders := map[string]*send.Sender{}
	for _, signal := range s.signals {
		if itemNames[signal] == "" {
			return fmt.Errorf("--signals must list logs, traces or metrics, not %q", signal)
		}
		sender, badSettings := send.New(signal, &s.flags, os.Getenv)
		if badSettings != nil {
			return badSettings
		}
		defer func() { err = errors.Join(err, sender.Close()) }()
		senders[signal] = sender
	}
	if err := s.open(cmd, args); err != nil {
		return err
	}
	sink := &sending{Saved: signals.Saved{Now: time.Now()}}
	if s.shift {
		remove, err := s.spool()
		if err != nil {
			return err
		}
		defer remove()
		last, err := s.lastTime(cmd)
		if err != nil {
			return err
		}
		if last != 0 {
			sink.shift = sink.Now.Sub(time.Unix(0, last))
		}
	}
	sink.connect(cmd.Context(), senders)
	stopProgress := s.showProgress(cmd)
	err = s.read(cmd, 1, func(source.Log) source.Sink { return sink })
	sink.Flush()
	stopProgress()
	s.warnOfAge(cmd, sink)
	return errors.Join(err, s.finish(cmd), summarise(cmd, senders))
}

func (s *sendCommand) warnOfAge(cmd *cobra.Command, sink *sending) {
	age := sink.Now.Sub(time.Unix(0, sink.first))
	if sink.first == 0 || age <= prometheusMaxAge {
		return
	}
	refusal := "Prometheus refuses samples over about an hour old, and Tempo may not find such spans by time"
	if age > lokiMaxAge {
		refusal = "Loki refuses records over 7 days old, Prometheus samples over about an hour old, and Tempo may not find such spans by time"
	}
	advice := "; --shift-to-now moves them to the present"
	if s.shift {
		advice = ""
	}
	say(cmd, "warning: the oldest record is %.0f hours old. By default %s%s", age.Hours(), refusal, advice)
}

func summarise(cmd *cobra.Command, senders map[string]*send.Sender) error {
	var losses []error
	for _, signal := range []string{send.Logs, send.Traces, send.Metrics} {
		switch sender := senders[signal]; {
		case sender == nil:
		case sender.Lost > 0:
			losses = append(losses, fmt.Errorf("%d of %d %s were rejected or not delivered: %s", sender.Lost, sender.Lost+sender.Accepted,
				itemNames[signal], record.Printable(cmp.Or(sender.Problem, "the endpoint gave no reason"))))
		case sender.Problem != "":
			say(cmd, "sent %d %s, with a warning: %s", sender.Accepted, itemNames[signal], sender.Problem)
		default:
			say(cmd, "sent %d %s", sender.Accepted, itemNames[signal])
		}
	}
	return errors.Join(losses...)
}

// span is the Sink that notes the first and last times of the records.
type span struct{ first, last int64 }

func (s *span) Record(r *record.Record, _ string) {
	if r.Time != 0 {
		s.first, s.last = min(cmp.Or(s.first, r.Time), r.Time), max(s.last, r.Time)
	}
}

func (*span) Sync(bool) error { return nil }

// lastTime reads the logs once just to find their end.
func (s *sendCommand) lastTime(cmd *cobra.Command) (int64, error) {
	var times span
	for _, log := range s.logs {
		if err := s.reader.Read(cmd.Context(), log, &times); cmd.Context().Err() != nil {
			return 0, err // the second reading reports any other error
		}
	}
	s.reader.Bytes.Store(0)
	if spool, ok := s.reader.Stdin.(*os.File); ok && slices.ContainsFunc(s.logs, source.Log.IsStdin) {
		_, err := spool.Seek(0, io.SeekStart)
		return times.last, err
	}
	return times.last, nil
}

// spool copies a pipe to a temporary file, since shifting must read it twice.
func (s *sendCommand) spool() (remove func(), err error) {
	for _, log := range s.logs {
		if info, err := os.Stat(log.Files[0]); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: --shift-to-now reads its input twice, so give a pipe on standard input", log.Files[0])
		}
	}
	if !slices.ContainsFunc(s.logs, source.Log.IsStdin) {
		return func() {}, nil
	}
	file, err := os.CreateTemp("", "klogscope-*")
	if err != nil {
		return nil, err
	}
	remove = func() { _, _ = file.Close(), os.Remove(file.Name()) }
	if _, err = io.Copy(file, s.reader.Stdin); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		remove()
		return nil, err
	}
	s.reader.Stdin = file
	return remove, nil
}

// sending is the Sink that ships records.
type sending struct {
	span
	signals.Saved
	shift time.Duration
}

func (s *sending) Record(r *record.Record, file string) {
	if r.Time != 0 {
		r.Time += int64(s.shift)
	}
	s.span.Record(r, file)
	s.Add(r)
}

func (s *sending) Sync(paused bool) error {
	if paused {
		s.Flush()
	}
	return nil
}

// connect gives each signal to its sender, which counts its own losses and lets the others go on.
func (s *sending) connect(ctx context.Context, senders map[string]*send.Sender) {
	if to := senders[send.Logs]; to != nil {
		s.Logs = func(logs plog.Logs) error { to.Logs(ctx, logs); return nil }
	}
	if to := senders[send.Traces]; to != nil {
		s.Traces = func(traces ptrace.Traces) error { to.Traces(ctx, traces); return nil }
	}
	if to := senders[send.Metrics]; to != nil {
		s.Metrics = func(metrics pmetric.Metrics) error { to.Metrics(ctx, metrics); return nil }
	}
}
