package send

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	rpcstatus "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	grpcgzip "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/klogscope/klogscope/internal/limits"
)

// message is an OTLP request or response of any signal.
type message interface {
	MarshalProto() ([]byte, error)
	UnmarshalProto([]byte) error
	MarshalJSON() ([]byte, error)
	UnmarshalJSON([]byte) error
}

// transient is a failure that OTLP says to retry, after the wait that the server asked for, if any.
type transient struct {
	error
	wait time.Duration
}

func (t transient) Unwrap() error { return t.error }

func dial(t *target) (*grpc.ClientConn, error) {
	creds, port := insecure.NewCredentials(), "80"
	if t.url.Scheme == "https" {
		creds, port = credentials.NewTLS(t.tls), "443"
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(creds)}
	if t.gzip {
		options = append(options, grpc.WithDefaultCallOptions(grpc.UseCompressor(grpcgzip.Name)))
	}
	return grpc.NewClient(net.JoinHostPort(t.url.Hostname(), cmp.Or(t.url.Port(), port)), options...)
}

func withHeaders(ctx context.Context, t *target) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.New(t.headers))
}

func grpcError(err error) error {
	s := status.Convert(err)
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return transient{err, info.GetRetryDelay().AsDuration()}
		}
	}
	retryable := []codes.Code{codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss}
	if slices.Contains(retryable, s.Code()) {
		return transient{error: err}
	}
	return err
}

func post(ctx context.Context, client *http.Client, t *target, request, response message) error {
	httpRequest, err := newRequest(ctx, t, request)
	if err != nil {
		return err
	}
	reply, err := client.Do(httpRequest)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return err
	} else if err != nil {
		return transient{error: err}
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, limits.MaxBody))
	contentType := reply.Header.Get("Content-Type")
	switch {
	case reply.StatusCode/100 != 2:
		return httpError(reply, body)
	case err != nil:
		return transient{error: err}
	case len(body) > 0 && strings.HasPrefix(contentType, "application/json"):
		return response.UnmarshalJSON(body)
	case len(body) > 0 && strings.HasPrefix(contentType, "text/html"):
		return fmt.Errorf("%s answered with a web page, so it is not an OTLP endpoint", t.url.Redacted())
	case strings.HasPrefix(contentType, "text/"):
		return nil
	}
	return response.UnmarshalProto(body)
}

func newRequest(ctx context.Context, t *target, request message) (*http.Request, error) {
	marshal, contentType := request.MarshalProto, "application/x-protobuf"
	if t.protocol == protocolJSON {
		marshal, contentType = request.MarshalJSON, "application/json"
	}
	body, err := marshal()
	if err == nil && t.gzip {
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		_, err = writer.Write(body)
		err = errors.Join(err, writer.Close())
		body = zipped.Bytes()
	}
	if err != nil {
		return nil, err
	}
	httpRequest, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for key, value := range t.headers {
		httpRequest.Header.Set(key, value)
	}
	if httpRequest.Header.Set("Content-Type", contentType); t.gzip {
		httpRequest.Header.Set("Content-Encoding", "gzip")
	}
	return httpRequest, nil
}

func httpError(reply *http.Response, body []byte) error {
	reason := string(body)
	var decoded rpcstatus.Status
	if reply.Header.Get("Content-Type") == "application/x-protobuf" && proto.Unmarshal(body, &decoded) == nil {
		reason = decoded.GetMessage()
	}
	err := fmt.Errorf("%s answered %s", reply.Request.URL.Redacted(), reply.Status)
	if reason = strings.TrimSpace(reason); reason != "" {
		err = fmt.Errorf("%w: %s", err, limits.Shorten(reason, limits.MaxCapture))
	}
	switch reply.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.Atoi(reply.Header.Get("Retry-After")) // a date leaves the wait to the back-off
		return transient{err, time.Duration(seconds) * time.Second}
	}
	return err
}
