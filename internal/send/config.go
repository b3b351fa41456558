// Package send ships signals to an OTLP endpoint, and accounts for every item.
package send

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// The signals, as they are spelled in OTLP's paths.
const (
	Logs    = "logs"
	Traces  = "traces"
	Metrics = "metrics"
)

const (
	protocolGRPC = "grpc"
	protocolHTTP = "http/protobuf"
	protocolJSON = "http/json"
)

// Flags are the user's settings. Each overrides the OTEL_EXPORTER_OTLP_* variable of its name.
type Flags struct {
	Endpoint, Protocol string
	Headers            []string
	// RetryFor bounds the time spent on one request.
	RetryFor time.Duration
}

// target is where and how one signal is sent.
type target struct {
	url      *url.URL
	protocol string
	headers  map[string]string
	timeout  time.Duration
	gzip     bool
	tls      *tls.Config
}

// variables reads the settings of one signal, where its own variable overrides the general one.
type variables struct {
	signal string
	getenv func(string) string
}

func (v variables) own(name string) string {
	return v.getenv("OTEL_EXPORTER_OTLP_" + strings.ToUpper(v.signal) + "_" + name)
}

func (v variables) get(name string) string {
	return cmp.Or(v.own(name), v.getenv("OTEL_EXPORTER_OTLP_"+name))
}

func resolve(flags *Flags, env variables) (t target, err error) {
	if t.url, t.protocol, err = resolveEndpoint(flags, env); err != nil {
		return t, err
	}
	if t.headers, err = resolveHeaders(flags.Headers, env.get("HEADERS")); err != nil {
		return t, err
	}
	milliseconds, err := strconv.Atoi(cmp.Or(env.get("TIMEOUT"), "10000"))
	if err != nil || milliseconds <= 0 {
		return t, fmt.Errorf("OTEL_EXPORTER_OTLP_TIMEOUT must be a number of milliseconds, not %q", env.get("TIMEOUT"))
	}
	t.timeout = time.Duration(milliseconds) * time.Millisecond
	compression := env.get("COMPRESSION")
	if t.gzip = compression == "gzip"; !t.gzip && compression != "" && compression != "none" {
		return t, fmt.Errorf("OTEL_EXPORTER_OTLP_COMPRESSION must be gzip or none, not %q", compression)
	}
	t.tls, err = resolveTLS(env)
	return t, err
}

func resolveEndpoint(flags *Flags, env variables) (*url.URL, string, error) {
	endpoint := cmp.Or(flags.Endpoint, env.get("ENDPOINT"))
	if endpoint == "" {
		return nil, "", errors.New("give --endpoint, or set OTEL_EXPORTER_OTLP_ENDPOINT")
	}
	withScheme := endpoint
	if !strings.Contains(endpoint, "://") {
		if withScheme = "https://" + endpoint; strings.EqualFold(env.get("INSECURE"), "true") {
			withScheme = "http://" + endpoint
		}
	}
	address, err := url.Parse(withScheme)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, "", fmt.Errorf("the endpoint must be an http or https URL, not %q", endpoint)
	}
	protocol := cmp.Or(flags.Protocol, env.get("PROTOCOL"))
	switch {
	case protocol == "" && address.Port() == "4317":
		protocol = protocolGRPC
	case protocol == "" || protocol == "http":
		protocol = protocolHTTP
	case protocol != protocolGRPC && protocol != protocolHTTP && protocol != protocolJSON:
		return nil, "", fmt.Errorf("the protocol must be grpc, http/protobuf or http/json, not %q", protocol)
	}
	// A signal's own variable holds the whole URL.
	if (flags.Endpoint != "" || env.own("ENDPOINT") == "") && !strings.HasSuffix(address.Path, "/v1/"+env.signal) {
		address.Path = strings.TrimSuffix(address.Path, "/") + "/v1/" + env.signal
	}
	return address, protocol, nil
}

func resolveHeaders(flags []string, variable string) (map[string]string, error) {
	headers := map[string]string{}
	for pair := range strings.SplitSeq(variable, ",") {
		key, value, ok := strings.Cut(pair, "=")
		decoded, err := url.PathUnescape(strings.TrimSpace(value))
		if ok && err == nil {
			headers[strings.ToLower(strings.TrimSpace(key))] = decoded
		} else if strings.TrimSpace(pair) != "" {
			return nil, errors.New("OTEL_EXPORTER_OTLP_HEADERS must be key=value pairs with commas between them")
		}
	}
	for _, pair := range flags {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("--header must be key=value")
		}
		headers[strings.ToLower(key)] = value
	}
	return headers, nil
}

func resolveTLS(env variables) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := env.get("CERTIFICATE"); path != "" {
		pem, err := os.ReadFile(path)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %s is not a readable PEM certificate", path)
		}
	}
	if certificate, key := env.get("CLIENT_CERTIFICATE"), env.get("CLIENT_KEY"); certificate != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and _CLIENT_KEY: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
