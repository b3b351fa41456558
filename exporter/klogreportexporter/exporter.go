package klogreportexporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/exporter/klogreportexporter/internal/metadata"
	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/render"
	"github.com/klogscope/klogscope/internal/ticker"
)

type reportExporter struct {
	config    *Config
	logger    *zap.Logger
	telemetry *metadata.TelemetryBuilder
	host      component.Host
	ticker    ticker.Ticker
	failing   bool
	leftOut   int64 // as last counted

	mu       sync.Mutex
	analyzer *diagnose.Analyzer
	batches  recent.IDs
	written  bool // whether the file shows all that was observed
}

// start makes sure that the file can be written, but leaves the last run's report until there is a new one.
func (e *reportExporter) start(_ context.Context, host component.Host) error {
	if err := checkWritable(e.config.Path); err != nil {
		return fmt.Errorf("'path': %w", err)
	}
	e.host = host
	e.ticker.Start(e.config.Interval, func(ctx context.Context) { e.reportStatus(e.write(ctx)) })
	return nil
}

func checkWritable(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil // such as /dev/stdout, which is written in place
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".klog-report-*")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (e *reportExporter) shutdown(ctx context.Context) error {
	if !e.ticker.Stop() {
		return nil
	}
	return e.write(ctx)
}

func (e *reportExporter) consume(_ context.Context, logs plog.Logs) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, resource := range logs.ResourceLogs().All() {
		writer, id := otlplog.SourceOf(resource.Resource()), recent.Writer(resource.Resource(), nil)
		for _, scope := range resource.ScopeLogs().All() {
			if !e.batches.SeenBatch(id, scope.LogRecords()) {
				e.observe(scope.LogRecords(), &writer)
			}
		}
	}
	e.written = false
	return nil
}

func (e *reportExporter) observe(logs plog.LogRecordSlice, writer *record.Source) {
	var source *diagnose.Source
	var r record.Record
	var lastFile string
	for _, log := range logs.All() {
		otlplog.Read(log, &r)
		file := cmp.Or(r.Attrs.Str(record.KeyFilePath), r.Attrs.Str(record.KeyFileName))
		switch unnamed := *writer == (record.Source{}); {
		case unnamed && (source == nil || file != lastFile): // as from file_log and the processor
			source = e.analyzer.Source("", new(envelope.SourceOfPath(file)))
		case source == nil:
			source = e.analyzer.Source("", writer)
		}
		lastFile = file
		source.Observe(&r, cmp.Or(file, writer.Pod, writer.Service))
	}
}

func (e *reportExporter) write(ctx context.Context) error {
	e.mu.Lock()
	if e.written && !e.failing {
		e.mu.Unlock()
		return nil
	}
	report, leftOut := e.analyzer.Report(), e.analyzer.LeftOut()
	e.written = true
	e.mu.Unlock()

	e.telemetry.ExporterKlogLeftOut.Add(ctx, leftOut-e.leftOut)
	e.leftOut = leftOut
	err := render.WriteFile(e.config.Path, report, cmp.Or(e.config.Format, render.FormatOf(e.config.Path)))
	if err != nil {
		e.telemetry.ExporterKlogFailedWrites.Add(ctx, 1)
	}
	return err
}

func (e *reportExporter) reportStatus(err error) {
	switch {
	case err != nil && !e.failing:
		e.logger.Error("The report cannot be written.", zap.Error(err))
		componentstatus.ReportStatus(e.host, componentstatus.NewRecoverableErrorEvent(err))
	case err == nil && e.failing:
		componentstatus.ReportStatus(e.host, componentstatus.NewEvent(componentstatus.StatusOK))
	}
	e.failing = err != nil
}
