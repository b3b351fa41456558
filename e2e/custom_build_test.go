package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

const customBuild = "deploy/examples/custom-build/"

func TestCustomBuild(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(inCheckout(t, "."), filepath.Join(dir, "klogscope")))
	appendFile(t, filepath.Join(dir, "builder-config.yaml"), readFile(t, inCheckout(t, customBuild+"builder-config.yaml")))
	build := exec.Command(inCheckout(t, ".tools/builder"), "--config", "builder-config.yaml")
	build.Dir = dir
	run(t, build)
	collector := filepath.Join(dir, "otelcol-custom/otelcol-custom")

	t.Run("its examples validate", func(t *testing.T) {
		for _, config := range glob(t, inCheckout(t, customBuild+"*.yaml")) {
			if filepath.Base(config) != "builder-config.yaml" {
				validate(t, collector, config)
			}
		}
	})
	t.Run("the encoding decodes Kafka messages", func(t *testing.T) { checkKafka(t, collector) })
	t.Run("the processor joins Fluent Forward events", func(t *testing.T) { checkFluentForward(t, collector) })
}

func checkKafka(t *testing.T, program string) {
	const topic = "kube-apiserver"
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic))
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic(topic))
	require.NoError(t, err)
	t.Cleanup(producer.Close)

	incident := openCapture(t, incidentCapture)
	text := criText(incident.lines(t, "kube-apiserver"))
	require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(text)).FirstErr())
	backend := startSink(t)
	collector := startCollector(t, program, inCheckout(t, customBuild+"kafka.yaml"), "KAFKA_BROKER="+broker.ListenAddrs()[0], "OTLP_URL="+backend.url)

	want := parseRecords(t, appendFile(t, filepath.Join(t.TempDir(), "kube-apiserver.log"), text))
	got := backend.drain(t, collector, len(want))
	requireSameRecords(t, want, got, "log.file.")
	assert.Equal(t, "kube-apiserver", got[0].Resource["service.name"])
}

func checkFluentForward(t *testing.T, program string) {
	incident, backend, address := openCapture(t, incidentCapture), startSink(t), freeAddress(t)
	collector := startCollector(t, program, inCheckout(t, customBuild+"fluent-forward.yaml"), "LISTEN_ADDRESS="+address, "OTLP_URL="+backend.url)
	connection, err := net.Dial("tcp", address)
	require.NoError(t, err)
	// The protocol's message mode: [tag, time, record] for each line.
	for _, line := range incident.lines(t, "kube-apiserver") {
		event := msgp.AppendString(msgp.AppendArrayHeader(nil, 3), "kube.apiserver")
		event = msgp.AppendMapStrStr(msgp.AppendInt64(event, line.time.Unix()), map[string]string{"log": line.text, "cluster": "test"})
		_, err = connection.Write(event)
		require.NoError(t, err)
	}
	require.NoError(t, connection.Close())

	want := parseRecords(t, "--year", incident.year(), incident.path(t, "kube-apiserver"))
	for _, r := range want {
		r.Attributes["fluent.tag"], r.Attributes["cluster"] = "kube.apiserver", "test"
	}
	requireSameRecords(t, sortedByTime(want), sortedByTime(backend.drain(t, collector, len(want))), "log.file.")
}
