package e2e

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// sink is an OTLP/HTTP endpoint that keeps what it is sent.
type sink struct {
	url string
	// refuseWith, if not zero, is the HTTP status of every answer.
	refuseWith atomic.Int32
	refusals   atomic.Int32

	mu       sync.Mutex
	received received
}

type received struct {
	records        []record
	spans          int
	metrics        []pmetric.Metrics
	largestRequest int
}

func startSink(t *testing.T) *sink {
	s := &sink{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := s.refuseWith.Load(); status != 0 {
			s.refusals.Add(1)
			w.WriteHeader(int(status))
		} else if err := s.accept(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *sink) accept(r *http.Request) error {
	unzipped, err := gzip.NewReader(r.Body)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(unzipped)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received.largestRequest = max(s.received.largestRequest, len(body))
	return s.received.add(r.URL.Path, body)
}

func (r *received) add(path string, body []byte) error {
	switch path {
	case "/v1/logs", "/otlp/v1/logs":
		logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
		if err != nil {
			return err
		}
		r.records = append(r.records, recordsOf(logs)...)
	case "/v1/traces":
		traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(body)
		if err != nil {
			return err
		}
		r.spans += traces.SpanCount()
	case "/v1/metrics":
		metrics, err := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(body)
		if err != nil {
			return err
		}
		r.metrics = append(r.metrics, metrics)
	default:
		return http.ErrNotSupported
	}
	return nil
}

func (s *sink) snapshot() received {
	s.mu.Lock()
	defer s.mu.Unlock()
	copied := s.received
	copied.records, copied.metrics = slices.Clone(copied.records), slices.Clone(copied.metrics)
	return copied
}

func (s *sink) awaitRecords(t *testing.T, count int) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(s.snapshot().records), count) })
}

// drain waits for count records, and then stops the collector, so that any further ones show too.
func (s *sink) drain(t *testing.T, collector *process, count int) []record {
	t.Helper()
	s.awaitRecords(t, count)
	collector.stop(t)
	return s.snapshot().records
}

func (s *sink) endpoints() map[string]string {
	return map[string]string{"LOGS_ENDPOINT": s.url + "/v1/logs", "TRACES_ENDPOINT": s.url + "/v1/traces", "METRICS_ENDPOINT": s.url + "/v1/metrics"}
}

// counter returns the latest values of a counter by one of its labels.
func (r received) counter(name, label string) map[string]int64 {
	values := map[string]int64{}
	for _, metrics := range r.metrics {
		for _, resource := range metrics.ResourceMetrics().All() {
			for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
				if metric.Name() != name {
					continue
				}
				for _, point := range metric.Sum().DataPoints().All() {
					values[flatten(point.Attributes())[label]] = point.IntValue()
				}
			}
		}
	}
	return values
}
