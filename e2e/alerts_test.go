package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAlertRulesPassPromtool(t *testing.T) {
	t.Parallel()
	promtool := programIn(t, "BACKEND_BIN", "promtool")
	rules, tests := inCheckout(t, "deploy/prometheus/alerts.yaml"), inCheckout(t, "deploy/prometheus/alerts_test.yaml")
	run(t, exec.Command(promtool, "check", "rules", "--lint-fatal", rules))
	run(t, exec.Command(promtool, "test", "rules", tests))
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(readFile(t, rules), -1) {
		assert.Contains(t, readFile(t, tests), "alertname: "+alert[1]+"\n", "no test makes this alert fire")
	}
}

// promtool's series are made up, so it would not notice a metric's new name.
func TestAlertRulesNameTheComponentsTelemetry(t *testing.T) {
	t.Parallel()
	var documentation strings.Builder
	for _, file := range glob(t, inCheckout(t, "*/klog*/documentation.md")) {
		documentation.WriteString(readFile(t, file))
	}
	names := regexp.MustCompile(`otelcol_[a-z]+_klog_\w+`).FindAllString(readFile(t, inCheckout(t, "deploy/prometheus/alerts.yaml")), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Contains(t, documentation.String(), "### "+name+"\n")
	}
}

func TestATroubledCollectorFiresItsAlerts(t *testing.T) {
	t.Parallel()
	backend, agent := startSink(t), newPod(t, kustomize(t, "base"), "DaemonSet")
	var b backends
	b.startPrometheus(t, []string{agent.address("metrics")})
	backend.refuseWith.Store(http.StatusBadRequest)
	agent.sendTo(t, backend.endpoints())
	agent.start(t, "connectors.klog_signals.max_series=1", "exporters.klog_report.interval=1s")

	report := filepath.Join(agent.root, "var/lib/klogscope/report.html")
	eventually(t, func(c *assert.CollectT) {
		// A directory in the report's place fails the next write, for root too.
		require.NoError(c, os.RemoveAll(report))
		require.NoError(c, os.Mkdir(report, 0o750))
	})
	appendFile(t, staticPodLog(agent.root, "kube-apiserver"), criText([]logLine{
		webhookFailure(time.Now(), "a.example.com"), webhookFailure(time.Now(), "b.example.com"),
	}))
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, map[string]float64{"KlogscopeExportFailing": 1, "KlogscopeReportNotWritten": 1, "KlogscopeSeriesOverflow": 1}, b.firingAlerts(c))
	})
}
