package e2e

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
)

func TestFileLogRecipeGivesTheReceiversRecords(t *testing.T) {
	t.Parallel()
	for name := range everyCapture(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fromReceiver, fromProcessor := startSink(t), startSink(t)
			agent := newPod(t, kustomize(t, "base"), "DaemonSet")
			openCapture(t, name).writePodLogs(t, agent.root, controlPlane...)
			fromCLI := parseRecords(t, glob(t, allPodLogs(agent.root))...)
			agent.sendTo(t, fromReceiver.endpoints())
			agent.start(t)
			recipe := startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/file-log.yaml"),
				"LOG_FILES="+allPodLogs(agent.root), "OTLP_URL="+fromProcessor.url)

			want, got := fromReceiver.drain(t, agent.process, len(fromCLI)), fromProcessor.drain(t, recipe, len(fromCLI))
			for _, component := range controlPlane {
				requireSameRecords(t, ofContainer(fromCLI, component), ofContainer(want, component), "log.file.")
				requireSameRecords(t, forComparison(want, component), forComparison(got, component), "log.file.", "logtag")
			}
		})
	}
}

// forComparison leaves out the pairs of a record that has more than fit. There, file_log's own
// attributes push a few more of them into the body.
func forComparison(records []record, container string) []record {
	records = sortedByTime(ofContainer(records, container))
	for i, r := range records {
		if r.Attributes["klog.cut"] == "attributes" {
			records[i].Body, records[i].Attributes = "", nil
		}
	}
	return records
}

func TestFileLogRecipeLeavesOtherLinesAlone(t *testing.T) {
	t.Parallel()
	backend, root := startSink(t), t.TempDir()
	want := []string{"listening on :8080", "  indented", "GET /cart 200"}
	for _, text := range want {
		appendFile(t, podLog(root, "shop", "web-0", "web"), criText([]logLine{{time.Now(), text}}))
	}
	recipe := startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/file-log.yaml"), "LOG_FILES="+allPodLogs(root), "OTLP_URL="+backend.url)
	var got []string
	for _, r := range backend.drain(t, recipe, len(want)) {
		got = append(got, r.Body)
	}
	assert.ElementsMatch(t, want, got)
}

func TestOTLPExampleJoinsAcrossRequests(t *testing.T) {
	t.Parallel()
	incident, backend, address := openCapture(t, incidentCapture), startSink(t), freeAddress(t)
	collector := startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/otlp.yaml"), "LISTEN_ADDRESS="+address, "OTLP_URL="+backend.url)
	all := incident.lines(t, "kube-apiserver")
	want := parseRecords(t, appendFile(t, staticPodLog(t.TempDir(), "kube-apiserver"), criText(all)))
	for lines := range slices.Chunk(all, 25) {
		logs := plog.NewLogs()
		resource := logs.ResourceLogs().AppendEmpty()
		for key, value := range want[0].Resource {
			resource.Resource().Attributes().PutStr(key, value)
		}
		records := resource.ScopeLogs().AppendEmpty().LogRecords()
		for _, line := range lines {
			log := records.AppendEmpty()
			log.SetTimestamp(pcommon.NewTimestampFromTime(line.time))
			log.Body().SetStr(line.text)
			log.Attributes().PutStr("log.iostream", "stderr")
		}
		body, err := (&plog.ProtoMarshaler{}).MarshalLogs(logs)
		require.NoError(t, err)
		response, err := client.Post("http://"+address+"/v1/logs", "application/x-protobuf", bytes.NewReader(body))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusOK, response.StatusCode)
	}
	requireSameRecords(t, sortedByTime(want), sortedByTime(backend.drain(t, collector, len(want))), "log.file.")
}
