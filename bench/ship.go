package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// sink keeps requests as they are, and decodes them only when nothing is being measured.
type sink struct {
	mu     sync.Mutex
	byPath map[string][][]byte
}

func (s *sink) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	if body, err := io.ReadAll(r.Body); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.byPath[r.URL.Path] = append(s.byPath[r.URL.Path], body)
	}
}

func (s *sink) count() (records, spans int64, err error) {
	for _, body := range s.byPath["/v1/logs"] {
		logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
		if err != nil {
			return 0, 0, err
		}
		records += int64(logs.LogRecordCount())
	}
	for _, body := range s.byPath["/v1/traces"] {
		traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(body)
		if err != nil {
			return 0, 0, err
		}
		spans += int64(traces.SpanCount())
	}
	return records, spans, nil
}

func collectorCommand(name, glob, sinkURL string) *exec.Cmd {
	configs := map[string][]string{"klog": {"klog"}, "raw": {"raw"}, "regex": {"raw", "regex"}, "processor": {"raw", "processor"}}[name]
	cmd := exec.Command(*collector, "--config=bench/base.yaml")
	for _, config := range configs {
		cmd.Args = append(cmd.Args, "--config=bench/"+config+".yaml")
	}
	cmd.Env, cmd.Stderr = append(os.Environ(), "INPUT="+glob, "SINK="+sinkURL), os.Stderr
	return cmd
}

// ship measures one program sending the corpus to a sink. The run counts only if everything arrives.
func ship(name string, c *corpus) (cost, error) {
	if name == "vlagent" {
		return shipWithVlagent(c)
	}
	received := &sink{byPath: map[string][][]byte{}}
	server := httptest.NewServer(received)
	defer server.Close()
	cmd := collectorCommand(name, c.glob(), server.URL)
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	idleErr := awaitIdle(cmd, c.bytes)
	used, stopErr := stop(cmd)
	records, spans, err := received.count()
	want := c.records
	if name == "raw" {
		want = c.lines
	}
	switch err = errors.Join(idleErr, stopErr, err); {
	case err != nil:
	case records != want:
		err = fmt.Errorf("%d of %d records arrived", records, want)
	case name == "klog" && (spans < c.traces || len(received.byPath["/v1/metrics"]) == 0):
		err = fmt.Errorf("%d spans arrived for %d blocks, or no metrics did", spans, c.traces)
	}
	return used, err
}
