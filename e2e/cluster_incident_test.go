//go:build cluster

package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterIncidentMatchesTheApiserversCounters(t *testing.T) {
	c, b := startCluster(t), startBackends(t)
	startCollector(t, collectorProgram(t), inCheckout(t, "deploy/examples/jaeger-victorialogs-prometheus.yaml"),
		b.exampleEnv(filepath.Join(c.logs, "*.log"))...)

	failWebhooks(t, c)
	const stalledWrites = 4
	stallEtcd(t, c, stalledWrites, 7*time.Second)

	metrics := run(t, c.kubectl("get", "--raw=/metrics"))
	failures := map[string]float64{
		"open.example.com":   sumOf(t, metrics, "apiserver_admission_webhook_fail_open_count", `name="open.example.com"`),
		"closed.example.com": sumOf(t, metrics, "apiserver_admission_webhook_rejection_count", `name="closed.example.com"`),
	}
	writesWithin := func(bound string) float64 {
		return sumOf(t, metrics, "etcd_request_duration_seconds_bucket", `operation="create"`, `"configmaps"`, `le="`+bound+`"`)
	}
	slowWrites := writesWithin("+Inf") - writesWithin("5")
	require.GreaterOrEqual(t, slowWrites, float64(stalledWrites))
	t.Logf("the apiserver counts webhook failures %v, and %v ConfigMap writes over 5 s", failures, slowWrites)

	const writes = `klog_etcd_reporter="apiserver", klog_etcd_operation="txn", klog_resource="configmaps"`
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, failures, b.promQL(c, "klog_webhook_failures_total", "klog_webhook_name"))
		assert.Equal(c, map[string]float64{"kube-apiserver": slowWrites}, b.promQL(c, etcdCallsOver("5", writes), "job"))
		assert.Len(c, b.tracesByTag(c, "klog.field.key", "/configmaps/default/stalled-0", time.Now()), 1)
		assert.Subset(c, b.firingAlerts(c), map[string]float64{"KlogWebhookFailingOpen": 1, "KlogWebhookFailingClosed": 1, "KlogEtcdCallsOverFiveSeconds": 1})
	})
}

func failWebhooks(t *testing.T, c *cluster) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "out of order", http.StatusInternalServerError)
	}))
	t.Cleanup(server.Close)
	bundle := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for _, hook := range []struct{ kind, mode, policy string }{{"Mutating", "open", "Ignore"}, {"Validating", "closed", "Fail"}} {
		run(t, c.create(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: %[1]sWebhookConfiguration
metadata: {name: %[2]s}
webhooks:
  - name: %[2]s.example.com
    failurePolicy: %[3]s
    clientConfig: {url: %[4]q, caBundle: %[5]q}
    rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [secrets]}]
    sideEffects: None
    admissionReviewVersions: [v1]
`, hook.kind, hook.mode, hook.policy, server.URL, bundle)))
	}
	// The apiserver takes a moment to learn of a webhook, so the number of calls is not fixed.
	for attempt, rejected := 0, 0; rejected < 5; attempt++ {
		require.Less(t, attempt, 100, "the webhooks are not being called")
		output, _ := c.kubectl("create", "secret", "generic", fmt.Sprint("secret-", attempt)).CombinedOutput()
		if strings.Contains(string(output), "failed calling webhook") {
			rejected++
		}
	}
}

// stallEtcd freezes etcd with writes in flight.
func stallEtcd(t *testing.T, c *cluster, writes int, duration time.Duration) {
	require.NoError(t, c.etcd.cmd.Process.Signal(syscall.SIGSTOP))
	var clients []*exec.Cmd
	for i := range writes {
		create := c.kubectl("create", "--raw=/api/v1/namespaces/default/configmaps", "--filename=-")
		create.Stdin = strings.NewReader(fmt.Sprintf(`{"metadata": {"name": "stalled-%d"}}`, i))
		require.NoError(t, create.Start())
		clients = append(clients, create)
	}
	time.Sleep(duration)
	require.NoError(t, c.etcd.cmd.Process.Signal(syscall.SIGCONT))
	for _, create := range clients {
		require.NoError(t, create.Wait())
	}
}

// sumOf adds up the samples of a metric, in Prometheus's text format, whose labels hold all the given text.
func sumOf(t *testing.T, metrics, name string, labels ...string) (sum float64) {
	for _, sample := range regexp.MustCompile(`(?m)^`+name+`\{(.*)\} (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		if !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(sample[1], label) }) {
			value, err := strconv.ParseFloat(sample[2], 64)
			require.NoError(t, err)
			sum += value
		}
	}
	require.Positive(t, sum, "%s %s", name, labels)
	return sum
}
