package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// readRequests decodes each line of one of the file exporter's files.
func readRequests[T any](name string, decode func([]byte) (T, error)) ([]T, error) {
	content, err := os.ReadFile(filepath.Join(out, name))
	if err != nil {
		return nil, err
	}
	var requests []T
	for line := range bytes.Lines(content) {
		request, err := decode(line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func showLogs() error {
	requests, err := readRequests("logs.json", (&plog.JSONUnmarshaler{}).UnmarshalLogs)
	count, example := 0, plog.NewLogRecord()
	for _, logs := range requests {
		count += logs.LogRecordCount()
		for _, resource := range logs.ResourceLogs().All() {
			for _, log := range resource.ScopeLogs().At(0).LogRecords().All() {
				if log.EventName() == record.EventWebhookFailure {
					example = log
				}
			}
		}
	}
	fmt.Printf("\nLOGS: %d records in %s/logs.json, such as\n  %s %s\n", count, out, example.SeverityText(), limits.Shorten(example.Body().Str(), 110))
	for _, key := range []string{record.KeyEvent, record.KeyWebhookName, record.KeyWebhookMode, record.KeyErrorType} {
		value, _ := example.Attributes().GetOrPutEmpty(key)
		fmt.Printf("    %s = %s\n", key, value.AsString())
	}
	return err
}

func showTraces() error {
	requests, err := readRequests("traces.json", (&ptrace.JSONUnmarshaler{}).UnmarshalTraces)
	var spans []ptrace.Span
	var slowest pcommon.TraceID
	var longest time.Duration
	for _, traces := range requests {
		for _, resource := range traces.ResourceSpans().All() {
			for _, span := range resource.ScopeSpans().At(0).Spans().All() {
				if spans = append(spans, span); strings.HasPrefix(span.Name(), "Txn call") && lengthOf(span) > longest {
					slowest, longest = span.TraceID(), lengthOf(span)
				}
			}
		}
	}
	fmt.Printf("\nTRACES: %d spans in %s/traces.json, such as\n", len(spans), out)
	depth := map[pcommon.SpanID]int{}
	for _, span := range spans {
		if span.TraceID() == slowest {
			depth[span.SpanID()] = depth[span.ParentSpanID()] + 1
			fmt.Printf("%-44s %8.3f s\n", strings.Repeat("  ", depth[span.SpanID()])+span.Name(), lengthOf(span).Seconds())
		}
	}
	return err
}

func lengthOf(span ptrace.Span) time.Duration {
	return span.EndTimestamp().AsTime().Sub(span.StartTimestamp().AsTime())
}

func showMetrics() error {
	requests, err := readRequests("metrics.json", (&pmetric.JSONUnmarshaler{}).UnmarshalMetrics)
	if len(requests) == 0 {
		return errors.Join(errors.New("the collector wrote no metrics"), err)
	}
	totals := map[string]int64{}
	for _, resource := range requests[len(requests)-1].ResourceMetrics().All() {
		for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
			totals[metric.Name()] += total(metric)
		}
	}
	fmt.Printf("\nMETRICS in %s/metrics.json, counted over all series\n", out)
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		fmt.Printf("  %-42s %8d\n", name, totals[name])
	}
	return nil
}

func total(metric pmetric.Metric) (n int64) {
	if metric.Type() == pmetric.MetricTypeSum {
		for _, point := range metric.Sum().DataPoints().All() {
			n += point.IntValue()
		}
		return n
	}
	for _, point := range metric.Histogram().DataPoints().All() {
		n += int64(point.Count())
	}
	return n
}
