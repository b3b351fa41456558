package main

import (
	"compress/gzip"
	"context"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const allSent = "klogscope: sent 2 log records\nklogscope: sent 1 spans\nklogscope: sent 5 data points\n"

// backend keeps the last request to each path, after answer has had its say.
type backend struct {
	answer func(w http.ResponseWriter, r *http.Request, attempt int) (accept bool)

	mu       sync.Mutex
	attempts int
	bodies   map[string][]byte
}

func (b *backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.attempts++; b.answer != nil && !b.answer(w, r, b.attempts) {
		return
	}
	body := io.Reader(r.Body)
	if r.Header.Get("Content-Encoding") == "gzip" {
		body, _ = gzip.NewReader(body)
	}
	b.bodies[r.URL.Path], _ = io.ReadAll(body)
}

func serve(t *testing.T, answer func(http.ResponseWriter, *http.Request, int) bool) (*backend, string) {
	b := &backend{answer: answer, bodies: map[string][]byte{}}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	return b, server.URL
}

func TestSendRetriesAndWarnsOfOldData(t *testing.T) {
	b, url := serve(t, func(w http.ResponseWriter, _ *http.Request, attempt int) bool {
		if attempt == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return attempt > 1
	})
	got := klogscope(t, sample, "send", "--endpoint", url)
	assert.Zero(t, got.status)
	assert.Regexp(t, `^klogscope: warning: .* Loki refuses .*--shift-to-now.*\n`+allSent+`$`, got.stderr)
	assert.Len(t, b.bodies, 3)
}

func TestSendShiftsAllSignalsTogether(t *testing.T) {
	b, url := serve(t, nil)
	began := time.Now()
	assert.Equal(t, result{stderr: allSent}, klogscope(t, sample, "send", "--endpoint", url, "--shift-to-now"))
	logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(b.bodies["/v1/logs"])
	require.NoError(t, err)
	traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(b.bodies["/v1/traces"])
	require.NoError(t, err)
	last := logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(1).Timestamp().AsTime()
	assert.WithinRange(t, last, began, time.Now())
	assert.WithinDuration(t, last, traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).EndTimestamp().AsTime(), 5*time.Second)
}

func TestSendHonoursTheVariables(t *testing.T) {
	b := &backend{bodies: map[string][]byte{}, answer: func(_ http.ResponseWriter, r *http.Request, _ int) bool {
		return r.Header.Get("Authorization") == "Bearer a b" && r.Header.Get("Content-Encoding") == "gzip"
	}}
	server := httptest.NewTLSServer(b)
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for name, value := range map[string]string{
		"ENDPOINT": server.URL + "/base/", "TRACES_ENDPOINT": server.URL + "/spans", "LOGS_PROTOCOL": "http/json", "COMPRESSION": "gzip",
		"HEADERS": "authorization=Bearer%20a%20b", "CERTIFICATE": filepath.Join(files(t, "ca.pem", string(certificate)), "ca.pem"),
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_"+name, value)
	}
	assert.Zero(t, klogscope(t, sample, "send").status)
	assert.Contains(t, string(b.bodies["/base/v1/logs"]), `{"resourceLogs":`)
	assert.NotEmpty(t, b.bodies["/spans"])
	assert.NotEmpty(t, b.bodies["/base/v1/metrics"])
}

func TestSendFailsOnLossAndGoesOnWithTheOtherSignals(t *testing.T) {
	_, url := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) bool {
		switch r.URL.Path {
		case "/v1/logs":
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"partialSuccess":{"rejectedLogRecords":"1","errorMessage":"too old\u001b[2J"}}`)
		case "/v1/metrics":
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return true
	})
	got := klogscope(t, sample, "send", "--endpoint", url, "--retry-for", "0s")
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "sent 1 spans")
	assert.Contains(t, got.stderr, "1 of 2 log records were rejected or not delivered: too old\uFFFD[2J")
	assert.Contains(t, got.stderr, "5 of 5 data points were rejected or not delivered: "+url+"/v1/metrics answered 429")
}

type grpcLogs struct {
	plogotlp.UnimplementedGRPCServer
	attempts int
	tenant   []string
}

func (s *grpcLogs) Export(ctx context.Context, _ plogotlp.ExportRequest) (plogotlp.ExportResponse, error) {
	if s.attempts++; s.attempts == 1 {
		return plogotlp.NewExportResponse(), status.Error(codes.Unavailable, "starting")
	}
	s.tenant = metadata.ValueFromIncomingContext(ctx, "tenant")
	return plogotlp.NewExportResponse(), nil
}

func TestSendOverGRPC(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server, logs := grpc.NewServer(), &grpcLogs{}
	plogotlp.RegisterGRPCServer(server, logs)
	go func() { _ = server.Serve(listener) }()
	got := klogscope(t, sample, "send", "--protocol", "grpc", "--endpoint", "http://"+listener.Addr().String(), "--header", "tenant=a", "--signals", "logs,traces")
	server.GracefulStop()
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "sent 2 log records")
	assert.Contains(t, got.stderr, "1 of 1 spans were rejected or not delivered: rpc error: code = Unimplemented")
	assert.Equal(t, []string{"a"}, logs.tenant)
}
