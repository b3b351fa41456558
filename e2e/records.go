package e2e

import (
	"cmp"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// record is a log record in a form that compares and prints well.
type record struct {
	Time                                   time.Time
	Severity, Event, Body, TraceID, SpanID string
	Attributes, Resource, Scope            map[string]string
}

func recordsOf(logs plog.Logs) []record {
	var records []record
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, log := range scope.LogRecords().All() {
				records = append(records, record{
					Time: log.Timestamp().AsTime(), Severity: log.SeverityText(), Event: log.EventName(), Body: log.Body().AsString(),
					TraceID: log.TraceID().String(), SpanID: log.SpanID().String(), Attributes: flatten(log.Attributes()),
					Resource: flatten(resource.Resource().Attributes()),
					Scope:    map[string]string{"scope_name": scope.Scope().Name(), "scope_version": scope.Scope().Version()},
				})
			}
		}
	}
	return records
}

// flatten gives each value of a nested map its own entry, as Loki does.
func flatten(attributes pcommon.Map) map[string]string {
	flat := map[string]string{}
	for key, value := range attributes.All() {
		if value.Type() != pcommon.ValueTypeMap {
			flat[key] = value.AsString()
			continue
		}
		for inner, text := range flatten(value.Map()) {
			flat[key+"."+inner] = text
		}
	}
	return flat
}

// parseOTLP returns the requests that the command line prints for one signal.
func parseOTLP(t *testing.T, signal string, args ...string) []string {
	t.Helper()
	output := run(t, exec.Command(cliProgram(t), append([]string{"parse", "--otlp", signal}, args...)...))
	return slices.Collect(strings.Lines(output))
}

// parseRecords returns what the command line makes of the files: the reference for every other way in.
func parseRecords(t *testing.T, args ...string) []record {
	t.Helper()
	var records []record
	for _, request := range parseOTLP(t, "logs", args...) {
		logs, err := (&plog.JSONUnmarshaler{}).UnmarshalLogs([]byte(request))
		require.NoError(t, err)
		records = append(records, recordsOf(logs)...)
	}
	require.NotEmpty(t, records)
	return records
}

func parseSpans(t *testing.T, args ...string) []ptrace.ResourceSpans {
	t.Helper()
	var resources []ptrace.ResourceSpans
	for _, request := range parseOTLP(t, "traces", args...) {
		traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces([]byte(request))
		require.NoError(t, err)
		for _, resource := range traces.ResourceSpans().All() {
			resources = append(resources, resource)
		}
	}
	return resources
}

// requireSameRecords compares in order. It leaves out the resource, and attributes with the given prefixes.
func requireSameRecords(t *testing.T, want, got []record, ignore ...string) {
	t.Helper()
	essence := func(r record) record {
		r.Resource, r.Scope, r.Attributes = nil, nil, maps.Clone(r.Attributes)
		maps.DeleteFunc(r.Attributes, func(key, _ string) bool {
			return slices.ContainsFunc(ignore, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		})
		return r
	}
	require.NotEmpty(t, want)
	for i := range min(len(want), len(got)) {
		require.Equal(t, essence(want[i]), essence(got[i]), "record %d", i)
	}
	require.Zero(t, len(got)-len(want), "records beyond the %d wanted", len(want))
}

func ofContainer(records []record, container string) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool { return r.Resource["k8s.container.name"] != container })
}

func sortedByTime(records []record) []record {
	return slices.SortedStableFunc(slices.Values(records), func(a, b record) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Body, b.Body))
	})
}
