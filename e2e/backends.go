package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var client = &http.Client{Timeout: 30 * time.Second}

func answers(address string) bool {
	response, err := client.Get(address)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func get(t require.TestingT, address string) []byte {
	response, err := client.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s: %s", address, body)
	return body
}

// backends holds the URLs of a Jaeger, a VictoriaLogs and a Prometheus.
type backends struct {
	jaeger, jaegerOTLP, victoriaLogs, prometheus string
}

// startBackends has Prometheus scrape the given addresses, and evaluate the shipped alert rules.
func startBackends(t *testing.T, scrape ...string) *backends {
	t.Helper()
	b := &backends{}
	b.startJaeger(t)
	b.startVictoriaLogs(t)
	b.startPrometheus(t, scrape)
	return b
}

func (b *backends) startJaeger(t *testing.T) {
	query, otlp := freeAddress(t), freeAddress(t)
	b.jaeger, b.jaegerOTLP = "http://"+query, "http://"+otlp
	env := []string{"QUERY_HTTP=" + query, "QUERY_GRPC=" + freeAddress(t), "OTLP_HTTP=" + otlp}
	p := start(t, env, programIn(t, "BACKEND_BIN", "jaeger"), "--config="+inCheckout(t, "e2e/backends/jaeger/config.yaml"))
	p.await(t, func() bool { return strings.Contains(readFile(t, p.log), "Everything is ready") })
}

func (b *backends) startVictoriaLogs(t *testing.T) {
	address := freeAddress(t)
	b.victoriaLogs = "http://" + address
	// The retention admits a capture's times, whatever today's date.
	p := start(t, nil, programIn(t, "BACKEND_BIN", "victoria-logs"), "-httpListenAddr="+address, "-retentionPeriod=50y", "-futureRetention=50y")
	p.await(t, func() bool { return answers(b.victoriaLogs + "/health") })
}

func (b *backends) startPrometheus(t *testing.T, scrape []string) {
	address := freeAddress(t)
	b.prometheus = "http://" + address
	config := appendFile(t, filepath.Join(t.TempDir(), "prometheus.yaml"), fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: klogscope, static_configs: [{targets: [%s]}]}]
`, inCheckout(t, "deploy/prometheus/alerts.yaml"), strings.Join(scrape, ", ")))
	p := start(t, nil, programIn(t, "BACKEND_BIN", "prometheus"), "--config.file="+config, "--web.listen-address="+address,
		"--web.enable-otlp-receiver", "--enable-feature=exemplar-storage")
	p.await(t, func() bool { return answers(b.prometheus + "/-/ready") })
}

func (b *backends) endpoints() map[string]string {
	return map[string]string{
		"LOGS_ENDPOINT":    b.victoriaLogs + "/insert/opentelemetry/v1/logs",
		"TRACES_ENDPOINT":  b.jaegerOTLP + "/v1/traces",
		"METRICS_ENDPOINT": b.prometheus + "/api/v1/otlp/v1/metrics",
	}
}

// exampleEnv is the environment of deploy/examples/jaeger-victorialogs-prometheus.yaml.
func (b *backends) exampleEnv(logFiles string) []string {
	return []string{"LOG_FILES=" + logFiles, "VICTORIALOGS_URL=" + b.victoriaLogs, "JAEGER_OTLP_URL=" + b.jaegerOTLP, "PROMETHEUS_URL=" + b.prometheus}
}

func (b *backends) logsQL(t require.TestingT, query string) []map[string]string {
	var rows []map[string]string
	for line := range strings.Lines(string(get(t, b.victoriaLogs+"/select/logsql/query?query="+url.QueryEscape(query)))) {
		var row map[string]string
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

// promQL returns the values of an instant query, added up by one label.
func (b *backends) promQL(t require.TestingT, query, label string) map[string]float64 {
	var answer struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]json.RawMessage
			}
		}
	}
	require.NoError(t, json.Unmarshal(get(t, b.prometheus+"/api/v1/query?query="+url.QueryEscape(query)), &answer))
	values := map[string]float64{}
	for _, series := range answer.Data.Result {
		value, err := strconv.ParseFloat(strings.Trim(string(series.Value[1]), `"`), 64)
		require.NoError(t, err)
		values[series.Metric[label]] += value
	}
	return values
}

func (b *backends) firingAlerts(t require.TestingT) map[string]float64 {
	return b.promQL(t, `ALERTS{alertstate="firing"}`, "alertname")
}

func (b *backends) exemplarTraceIDs(t require.TestingT, selector string) []string {
	var answer struct {
		Data []struct {
			Exemplars []struct{ Labels map[string]string }
		}
	}
	require.NoError(t, json.Unmarshal(get(t, b.prometheus+"/api/v1/query_exemplars?query="+url.QueryEscape(selector)), &answer))
	var ids []string
	for _, series := range answer.Data {
		for _, exemplar := range series.Exemplars {
			ids = append(ids, exemplar.Labels["trace_id"])
		}
	}
	return ids
}

type jaegerTrace struct {
	TraceID string
	Spans   []jaegerSpan
}

type jaegerSpan struct {
	SpanID, OperationName string
	References            []struct{ SpanID string }
	StartTime, Duration   int64 // microseconds
	Warnings              []string
}

// traces takes "/ID", or "?" and the parameters of a search.
func (b *backends) traces(t require.TestingT, selector string) []jaegerTrace {
	var answer struct{ Data []jaegerTrace }
	require.NoError(t, json.Unmarshal(get(t, b.jaeger+"/api/traces"+selector), &answer))
	return answer.Data
}

// tracesByTag searches the apiserver's traces within ten minutes of a time.
func (b *backends) tracesByTag(t require.TestingT, key, value string, around time.Time) []jaegerTrace {
	return b.traces(t, "?"+url.Values{
		"service": {"kube-apiserver"}, "tag": {key + ":" + value},
		"start": {strconv.FormatInt(around.Add(-10*time.Minute).UnixMicro(), 10)},
		"end":   {strconv.FormatInt(around.Add(10*time.Minute).UnixMicro(), 10)},
	}.Encode())
}
