package send

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v7"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
)

// Sender sends one signal.
type Sender struct {
	// Accepted and Lost count records, spans or data points.
	Accepted, Lost int64
	// Problem is the first reason that the endpoint gave for a loss, or a warning that came with a success.
	Problem string

	target
	retryFor time.Duration
	client   *http.Client
	conn     *grpc.ClientConn
	// unreachable is set once retries have run out, so that the rest is counted and not waited for.
	unreachable bool
}

// New returns the Sender of a signal. It does not connect yet.
func New(signal string, flags *Flags, getenv func(string) string) (*Sender, error) {
	t, err := resolve(flags, variables{signal, getenv})
	if err != nil {
		return nil, err
	}
	s := &Sender{target: t, retryFor: flags.RetryFor}
	if t.protocol == protocolGRPC {
		s.conn, err = dial(&s.target)
	} else {
		s.client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: t.tls, ForceAttemptHTTP2: true}}
	}
	return s, err
}

// Close ends the connection.
func (s *Sender) Close() error {
	if s.conn != nil {
		return s.conn.Close()
	}
	s.client.CloseIdleConnections()
	return nil
}

// Logs sends logs.
func (s *Sender) Logs(ctx context.Context, logs plog.Logs) {
	request := plogotlp.NewExportRequestFromLogs(logs)
	s.export(ctx, logs.LogRecordCount(), func(ctx context.Context) (int64, string, error) {
		response, err := call(ctx, s, request, plogotlp.NewExportResponse(), plogotlp.NewGRPCClient(s.conn).Export)
		return response.PartialSuccess().RejectedLogRecords(), response.PartialSuccess().ErrorMessage(), err
	})
}

// Traces sends spans.
func (s *Sender) Traces(ctx context.Context, traces ptrace.Traces) {
	request := ptraceotlp.NewExportRequestFromTraces(traces)
	s.export(ctx, traces.SpanCount(), func(ctx context.Context) (int64, string, error) {
		response, err := call(ctx, s, request, ptraceotlp.NewExportResponse(), ptraceotlp.NewGRPCClient(s.conn).Export)
		return response.PartialSuccess().RejectedSpans(), response.PartialSuccess().ErrorMessage(), err
	})
}

// Metrics sends data points.
func (s *Sender) Metrics(ctx context.Context, metrics pmetric.Metrics) {
	request := pmetricotlp.NewExportRequestFromMetrics(metrics)
	s.export(ctx, metrics.DataPointCount(), func(ctx context.Context) (int64, string, error) {
		response, err := call(ctx, s, request, pmetricotlp.NewExportResponse(), pmetricotlp.NewGRPCClient(s.conn).Export)
		return response.PartialSuccess().RejectedDataPoints(), response.PartialSuccess().ErrorMessage(), err
	})
}

// call makes one attempt over the sender's protocol. On failure it returns the empty response.
func call[Request, Response message](ctx context.Context, s *Sender, request Request, empty Response,
	overGRPC func(context.Context, Request, ...grpc.CallOption) (Response, error),
) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if s.conn == nil {
		return empty, post(ctx, s.client, &s.target, request, empty)
	}
	response, err := overGRPC(withHeaders(ctx, &s.target), request)
	if err != nil {
		return empty, grpcError(err)
	}
	return response, nil
}

func (s *Sender) export(ctx context.Context, items int, attempt func(context.Context) (rejected int64, reason string, err error)) {
	waits := backoff.NewExponentialBackOff()
	deadline := time.Now().Add(s.retryFor)
	for !s.unreachable {
		rejected, reason, err := attempt(ctx)
		if failure, ok := errors.AsType[transient](err); ok {
			if wait := max(waits.NextBackOff(), failure.wait); time.Until(deadline) > wait && sleep(ctx, wait) {
				continue
			}
			s.unreachable = true
		}
		if err != nil {
			rejected, reason = int64(items), err.Error()
		}
		rejected = min(max(rejected, 0), int64(items))
		if reason != "" && (s.Problem == "" || s.Lost == 0 && rejected > 0) {
			s.Problem = reason
		}
		s.Accepted, s.Lost = s.Accepted+int64(items)-rejected, s.Lost+rejected
		return
	}
	s.Lost += int64(items)
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
