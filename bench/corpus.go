package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/klogscope/klogscope/internal/header"
)

// sources are the captured logs that the corpus repeats, one for each pod.
var sources = []string{
	"v1.34.3/text-v2/kube-apiserver.log.gz", "v1.34.3/text-v2/kube-controller-manager.log",
	"v1.34.3/text-v2/kube-scheduler.log", "v1.34.3/text-v2/forbidden-scheduler.log",
}

type corpus struct {
	dir                                    string
	bytes, lines, records, traces, webhook int64
}

func (c *corpus) String() string {
	return fmt.Sprintf("%.0f MB in %d pod logs: %d lines, %d records, %d Trace blocks", float64(c.bytes)/1e6, len(sources), c.lines, c.records, c.traces)
}

func (c *corpus) glob() string { return filepath.Join(c.dir, "pods", "*", "*", "*.log") }

func podName(n int) string     { return fmt.Sprint("pod-", n) }
func containerID(n int) string { return fmt.Sprintf("%064d", n) }

// createLog lays a pod's log out as the kubelet does.
func createLog(dir string, n int) (*os.File, error) {
	path := filepath.Join(dir, "pods", fmt.Sprintf("bench_%s_%08d-0000-4000-8000-000000000000", podName(n), n), "main", "0.log")
	link := filepath.Join(dir, "containers", fmt.Sprintf("%s_bench_main-%s.log", podName(n), containerID(n)))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(path, link)); err != nil {
		return nil, err
	}
	return os.Create(path)
}

func writeCorpus(dir string, megabytes int) (*corpus, error) {
	c := &corpus{dir: dir}
	for n, name := range sources {
		text, err := readCapture(name)
		if err != nil {
			return nil, err
		}
		file, err := createLog(dir, n)
		if err != nil {
			return nil, err
		}
		out := bufio.NewWriter(file)
		for now := time.Now().UTC().Add(-10 * time.Minute); c.bytes < int64(megabytes*1e6*(n+1)/len(sources)); {
			now = c.repeat(out, text, now)
		}
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// repeat writes a capture once, in CRI form and with fresh times. JSON lines are left out, since
// the peers would count them differently.
func (c *corpus) repeat(out *bufio.Writer, text string, now time.Time) time.Time {
	const klogTime = "0102 15:04:05.000000"
	for line := range strings.Lines(text) {
		var h header.Header
		switch header.Parse(line, &h); {
		case h.Format == header.Klog:
			now = now.Add(100 * time.Microsecond)
			line = line[:1] + now.Format(klogTime) + line[1+len(klogTime):]
			c.records++
			if strings.HasPrefix(line[h.Length:], "Trace[") {
				c.traces++
			} else if strings.HasPrefix(line[h.Length:], "Failed calling webhook") {
				c.webhook++
			}
		case h.Format != header.Text || strings.TrimSpace(line) == "":
			continue
		}
		n, _ := fmt.Fprintf(out, "%s stderr F %s", now.Format("2006-01-02T15:04:05.000000000Z"), line) // Flush reports it
		c.bytes, c.lines = c.bytes+int64(n), c.lines+1
	}
	return now
}

func readCapture(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join("testdata", "captures", name))
	if err != nil || !strings.HasSuffix(name, ".gz") {
		return string(content), err
	}
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return "", err
	}
	content, err = io.ReadAll(reader)
	return string(content), err
}
