package e2e

import (
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// The documented defaults of Loki 3.7 and Tempo 3.0, neither of which is run. Kilobytes are taken
// as 1000 bytes, the stricter reading.
const (
	lokiLineBytes       = 256_000
	lokiMetadataBytes   = 64_000
	lokiMetadataEntries = 128
	lokiBurstBytes      = 6_000_000
	tempoAttributeBytes = 2048
	tempoTraceBytes     = 5_000_000
)

// lokiIndexLabels are those of Loki's default labels that klogscope sets: far fewer than its limit of 15.
var lokiIndexLabels = []string{"service_name", "k8s_namespace_name", "k8s_pod_name", "k8s_container_name"}

var notInLokiNames = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// lokiFields returns a record's labels and structured metadata, and the keys whose names collide.
func lokiFields(r record) (fields map[string]string, collisions []string) {
	fields = map[string]string{}
	own := map[string]string{
		"severity_text": r.Severity, "severity_number": "17", "trace_id": r.TraceID, "span_id": r.SpanID,
		"observed_timestamp": strings.Repeat("9", 19), "detected_level": r.Severity, "flags": "1",
	}
	for _, attributes := range []map[string]string{own, r.Resource, r.Scope, r.Attributes} {
		for key, value := range attributes {
			name := notInLokiNames.ReplaceAllString(key, "_")
			if _, taken := fields[name]; taken {
				collisions = append(collisions, key)
			}
			fields[name] = value
		}
	}
	return fields, collisions
}

// everyCapture returns the command line's arguments for each capture, goroutine profiles included.
func everyCapture(t *testing.T) map[string][]string {
	inputs := map[string][]string{}
	for _, truth := range glob(t, inCheckout(t, "testdata/captures/*/*/truth.json")) {
		name, err := filepath.Rel(inCheckout(t, "testdata/captures"), filepath.Dir(truth))
		require.NoError(t, err)
		files := slices.DeleteFunc(glob(t, filepath.Join(filepath.Dir(truth), "*")), func(file string) bool { return file == truth })
		inputs[name] = append([]string{"--year", openCapture(t, name).year()}, files...)
	}
	return inputs
}

func TestRecordsFitLokisLimits(t *testing.T) {
	t.Parallel()
	var count, longestLine, mostBytes, mostEntries int
	for name, input := range everyCapture(t) {
		for _, r := range parseRecords(t, input...) {
			fields, collisions := lokiFields(r)
			require.Empty(t, collisions, "%s: %s", name, r.Body)
			size := 0
			for key, value := range fields {
				size += len(key) + len(value)
			}
			count, longestLine, mostBytes, mostEntries = count+1, max(longestLine, len(r.Body)), max(mostBytes, size), max(mostEntries, len(fields))
		}
	}
	t.Logf("%d records: at most %d bytes of body, and %d bytes and %d entries of metadata", count, longestLine, mostBytes, mostEntries)
	assert.LessOrEqual(t, longestLine, lokiLineBytes)
	assert.LessOrEqual(t, mostBytes, lokiMetadataBytes)
	assert.LessOrEqual(t, mostEntries, lokiMetadataEntries)
}

func TestSpansFitTemposLimits(t *testing.T) {
	t.Parallel()
	var count, longestAttribute int
	traceBytes := map[pcommon.TraceID]int{}
	for _, input := range everyCapture(t) {
		for resource, span := range eachSpan(parseSpans(t, input...)) {
			for _, attributes := range []pcommon.Map{resource.Attributes(), span.Attributes()} {
				for key, value := range flatten(attributes) {
					longestAttribute = max(longestAttribute, len(key), len(value))
				}
			}
			// Counting the resource with each span overstates a trace's size.
			alone := ptrace.NewTraces()
			target := alone.ResourceSpans().AppendEmpty()
			resource.CopyTo(target.Resource())
			span.CopyTo(target.ScopeSpans().AppendEmpty().Spans().AppendEmpty())
			traceBytes[span.TraceID()] += (&ptrace.ProtoMarshaler{}).TracesSize(alone)
			count++
		}
	}
	require.NotEmpty(t, traceBytes)
	largestTrace := slices.Max(slices.Collect(maps.Values(traceBytes)))
	t.Logf("%d spans: at most %d bytes in an attribute, and %d in a trace", count, longestAttribute, largestTrace)
	assert.LessOrEqual(t, longestAttribute, tempoAttributeBytes)
	assert.LessOrEqual(t, largestTrace, tempoTraceBytes)
}

func eachSpan(resources []ptrace.ResourceSpans) iter.Seq2[pcommon.Resource, ptrace.Span] {
	return func(yield func(pcommon.Resource, ptrace.Span) bool) {
		for _, resource := range resources {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					if !yield(resource.Resource(), span) {
						return
					}
				}
			}
		}
	}
}

func TestLokiExampleSendsRequestsWithinTheBurstLimit(t *testing.T) {
	t.Parallel()
	loki, tempo, root := startSink(t), startSink(t), t.TempDir()
	incident := openCapture(t, dumpCapture)
	text := criText(incident.lines(t, "kube-apiserver"))
	require.Greater(t, 4*len(text), lokiBurstBytes)
	for _, node := range []string{"a", "b", "c", "d"} {
		// Files that begin alike count as copies of one.
		first := criText([]logLine{klogLine(incident.began(), "main.go:1", "on node "+node)})
		appendFile(t, podLog(root, "kube-system", "kube-apiserver-"+node, "kube-apiserver"), first+text)
	}
	collector := startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/loki-tempo.yaml"),
		"LOG_FILES="+allPodLogs(root), "LOKI_URL="+loki.url, "TEMPO_OTLP_URL="+tempo.url)
	loki.drain(t, collector, len(parseRecords(t, glob(t, allPodLogs(root))...)))
	assert.Less(t, loki.snapshot().largestRequest, lokiBurstBytes)
	assert.Positive(t, tempo.snapshot().spans)
}

// The queries are not run, but a name or value in them that klogscope never writes fails here.
func TestLogQLAndTraceQLNameRealAttributes(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	openCapture(t, dumpCapture).writePodLogs(t, root, controlPlane...)
	files := glob(t, allPodLogs(root))

	inLoki := map[string]bool{}
	for _, r := range parseRecords(t, files...) {
		fields, _ := lokiFields(r)
		for name, value := range fields {
			inLoki[name], inLoki[name+`="`+value+`"`] = true, true
		}
	}
	for _, query := range documentedQueries(t, "logql") {
		selector := regexp.MustCompile(`\{(\w+)=`).FindStringSubmatch(query)
		assert.Contains(t, lokiIndexLabels, selector[1], query)
		for _, term := range regexp.MustCompile(`\b(?:klog|k8s|service|error|exception|severity)_\w+(?:="[^"]*")?`).FindAllString(query, -1) {
			assert.True(t, inLoki[term], "%s in %s", term, query)
		}
	}

	inTempo := map[string]bool{}
	for resource, span := range eachSpan(parseSpans(t, files...)) {
		inTempo[`name = "`+span.Name()+`"`] = true
		for scope, attributes := range map[string]pcommon.Map{"resource.": resource.Attributes(), "span.": span.Attributes()} {
			for key, value := range flatten(attributes) {
				inTempo[scope+key], inTempo[scope+key+` = "`+value+`"`] = true, true
			}
		}
	}
	for _, query := range documentedQueries(t, "traceql") {
		terms := regexp.MustCompile(`(?:(?:resource|span)\.[\w.]+|\bname)(?: = "[^"]*")?`).FindAllString(query, -1)
		assert.NotEmpty(t, terms, query)
		for _, term := range terms {
			assert.True(t, inTempo[term], "%s in %s", term, query)
		}
	}
}
