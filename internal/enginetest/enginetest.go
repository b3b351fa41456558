// Package enginetest reads logs for tests, and gives the records a form that is easy to compare.
package enginetest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
)

// Now is when test logs are read, so that a guessed year does not depend on today's date.
var Now = time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC)

// Options returns the components' defaults, or with repair, the command line's.
func Options(repair bool) *engine.Options {
	return &engine.Options{Rules: classify.Builtin(), Repair: repair}
}

// Read returns the records of a whole log, looking ahead for dates as the command line does.
func Read(options *engine.Options, text string) []record.Record {
	stream, ahead := engine.NewStream(options, record.Source{}), engine.NewLookAhead(options, Now)
	stream.NotAfter(Now)
	ahead.Write(text)
	stream.Prime(ahead.Finish())
	stream.Write(text)
	stream.Flush()
	return Drain(stream)
}

// Drain returns copies of a stream's finished records.
func Drain(stream *engine.Stream) []record.Record {
	var records []record.Record
	stream.Drain(func(r *record.Record) {
		kept := *r
		kept.Attrs = slices.Clone(r.Attrs)
		records = append(records, kept)
	})
	return records
}

// Logs returns a log's records as the receiver would send them for a service.
func Logs(service, text string) plog.Logs {
	batch := otlplog.Batch{Resource: map[string]string{record.KeyService: service}}
	for _, r := range Read(Options(false), text) {
		batch.Add(&r)
	}
	return batch.Take()
}

// Records undoes Logs.
func Records(all ...plog.Logs) []record.Record {
	var records []record.Record
	for _, logs := range all {
		for _, resource := range logs.ResourceLogs().All() {
			source := otlplog.SourceOf(resource.Resource())
			for _, scope := range resource.ScopeLogs().All() {
				for _, log := range scope.LogRecords().All() {
					r := record.Record{Source: &source}
					otlplog.Read(log, &r)
					records = append(records, r)
				}
			}
		}
	}
	return records
}

// Bodies returns each record's body.
func Bodies(records []record.Record) []string {
	bodies := []string{}
	for i := range records {
		bodies = append(bodies, records[i].Body)
	}
	return bodies
}

// Describe prints records without their source, and without the attributes that have one of the prefixes.
func Describe(records []record.Record, without ...string) string {
	var out strings.Builder
	for i := range records {
		r := &records[i]
		when := "no time"
		if r.Time != 0 {
			when = time.Unix(0, r.Time).UTC().Format(time.RFC3339Nano)
		}
		fmt.Fprintf(&out, "%s %s %q\n", when, cmp.Or(r.Severity.String(), "-"), r.Body)
		if r.SpanID != [8]byte{} && !slices.Contains(without, record.KeyUID) {
			fmt.Fprintf(&out, "    trace_id %s\n", hex.EncodeToString(r.TraceID[:]))
		}
		for _, attr := range r.Attrs {
			switch {
			case slices.ContainsFunc(without, func(prefix string) bool { return strings.HasPrefix(attr.Key, prefix) }):
			case attr.Value.Type == record.TypeString:
				fmt.Fprintf(&out, "    %s = %q\n", attr.Key, attr.Value.Str)
			default:
				fmt.Fprintf(&out, "    %s = %s\n", attr.Key, attr.Value.Text())
			}
		}
	}
	return out.String()
}

var update = flag.Bool("update", false, "rewrite the golden files")

// Golden compares got with a file, or with -update, writes it there.
func Golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	require.Equal(t, File(t, path), got, "if the change is right, run the test with -update")
}

// File returns the content of a file, uncompressed.
func File(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	require.NoError(tb, err)
	if strings.HasSuffix(path, ".gz") {
		reader, err := gzip.NewReader(bytes.NewReader(content))
		require.NoError(tb, err)
		content, err = io.ReadAll(reader)
		require.NoError(tb, err)
	}
	return string(content)
}

// Path returns the path of something in the repository.
func Path(elements ...string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(self), "..", ".."}, elements...)...)
}

// Capture returns one log of a captured control plane, such as "v1.29.4/text/kube-apiserver.log.gz".
func Capture(tb testing.TB, name string) string {
	tb.Helper()
	return File(tb, Path("testdata", "captures", name))
}

// CRI wraps each line as a container runtime would, at the time that its record tells.
func CRI(text string) string {
	var out strings.Builder
	records, next, when := Read(Options(false), text), 0, Now
	for number, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		for ; next < len(records) && records[next].Line <= number+1; next++ {
			if records[next].Time != 0 {
				when = time.Unix(0, records[next].Time)
			}
		}
		fmt.Fprintf(&out, "%s stderr F %s\n", when.UTC().Format(time.RFC3339Nano), line)
	}
	return out.String()
}
