package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/klogscope/klogscope/internal/enginetest"
)

const sample = `W0301 10:00:00.000001       1 dispatcher.go:7] Failed calling webhook, failing closed a.example.com: é context deadline exceeded
I0301 10:00:01.000000       1 trace.go:236] Trace[1]: "Get" url:/api/v1/pods (01-Mar-2021 10:00:00.000) (total time: 1000ms):
Trace[1]: [1s] [1s] END
`

type result struct {
	status         int
	stdout, stderr string
}

func klogscope(t *testing.T, stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// files writes pairs of a name and its content, and returns their folder.
func files(t *testing.T, pairs ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(pairs[i+1]), 0o600))
	}
	return dir
}

func gzipped(t *testing.T, text string) string {
	var out strings.Builder
	writer := gzip.NewWriter(&out)
	_, err := io.WriteString(writer, text)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return out.String()
}

func field(t *testing.T, output, name string) []string {
	var values []string
	for line := range strings.Lines(output) {
		var object map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &object))
		value, _ := object[name].(string)
		values = append(values, value)
	}
	return values
}

func TestParsePrintsOneObjectALine(t *testing.T) {
	got := klogscope(t, sample+"\x07\u009b\u202e \"\\\n", "parse", "--service", "api", "--locate")
	assert.Equal(t, result{stdout: got.stdout}, got)
	enginetest.Golden(t, "testdata/parse.golden", got.stdout)
	assert.Equal(t, "\x07\u009b\u202e \"\\", field(t, got.stdout, "body")[2])
	for signal, want := range map[string]string{"logs": `"eventName":"webhook.failure"`, "traces": `"name":"Get"`, "metrics": `"name":"klog.webhook.failures"`} {
		got := klogscope(t, sample+"\u009b", "parse", "--otlp", signal).stdout
		assert.Contains(t, got, want)
		assert.NotContains(t, got, "\u009b")
	}
}

func TestResavedFormsGiveTheSameRecords(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(sample, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	want := klogscope(t, sample, "parse", "--service", "api")
	for name, content := range map[string]string{
		"gzip": gzipped(t, sample), "PowerShell": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16 BE": utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without a BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM), "gzipped UTF-16": gzipped(t, utf16(unicode.LittleEndian, unicode.UseBOM)),
		"BOM": "\uFEFF" + sample, "CR": strings.ReplaceAll(sample, "\n", "\r"),
	} {
		assert.Equal(t, want, klogscope(t, content, "parse", "--service", "api"), name)
		assert.Equal(t, want, klogscope(t, "", "parse", files(t, "api.txt", content)), name)
	}
}

func TestAFolderIsReadInRotationOrderAndOnce(t *testing.T) {
	const pod = "pods/ns_web_1/app/0.log"
	const head = "I0301 10:00:00.000000 1 a.go:1] "
	dir := files(t, pod, "three\n", pod+".20210301-100001", "two\n", pod+".20210301-100000.gz", gzipped(t, head+"one\n"),
		"core", "\x00\x01\x02\x03", ".git/config", "hidden\n")
	require.NoError(t, os.Symlink(filepath.Join(dir, pod), filepath.Join(dir, "link.log")))
	got := klogscope(t, "", "parse", "--year", "2021", dir)
	assert.Equal(t, []string{"one\ntwo\nthree"}, field(t, got.stdout, "body"))
	assert.Equal(t, result{0, got.stdout, "klogscope: skipped " + filepath.Join(dir, "core") + ": not a text file\n"}, got)
}

func TestYearComesFromTheFileOrANeighbourAndAGuessIsSaidOnce(t *testing.T) {
	dir := files(t, "a.log", "I0302 10:00:00.000000 1 a.go:1] m\n", "b.log", "I0901 10:00:00.000000 1 a.go:1] m\n",
		"c.log", "I0902 10:00:00.000000 1 a.go:1] m\n", "dated.log", sample)
	modified := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range []string{"a.log", "b.log", "c.log"} {
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), modified, modified))
	}
	got := klogscope(t, "", "parse", "--timezone", "+02:00", dir)
	assert.Equal(t, []string{"2021-03-02T08:00:00Z", "2023-09-01T08:00:00Z", "2023-09-02T08:00:00Z"}, field(t, got.stdout, "time")[:3])
	assert.Equal(t, "klogscope: a log does not tell its year, so 2023 is a guess; give --year if it is wrong\n", got.stderr)
}

func TestBadInputGetsOneLineThatNamesItAndTheRestIsRead(t *testing.T) {
	whole := gzipped(t, sample)
	dir := files(t, "good.log", sample, "cut.gz", whole[:len(whole)-6])
	for name, reason := range map[string]string{"missing.log": "no such file or directory", "cut.gz": "unexpected EOF"} {
		got := klogscope(t, "", "parse", filepath.Join(dir, name), filepath.Join(dir, "good.log"))
		assert.Equal(t, result{exitFailure, got.stdout, "klogscope: " + filepath.Join(dir, name) + ": " + reason + "\n"}, got)
		assert.Contains(t, got.stdout, `"service.name":"good"`)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for _, args := range [][]string{
		{"parse", "--otlp", "x"}, {"parse", "--year", "24"}, {"parse", "--timezone", "x/y"}, {"report", "--format", "x"},
		{"report", "--fail-on", "x"}, {"send", "--signals", "x"},
	} {
		got := klogscope(t, sample, args...)
		assert.Equal(t, exitFailure, got.status)
		assert.Contains(t, got.stderr, args[1]+" must")
	}
}

func TestAPipeThatStaysOpenIsPrintedAsItGoes(t *testing.T) {
	stdin, feed := io.Pipe()
	output, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run(t.Context(), []string{"parse"}, stdin, stdout, io.Discard) }()
	_, err := io.WriteString(feed, "I0301 10:00:00.000000 1 a.go:1] so far\n")
	require.NoError(t, err)
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, line, "so far")
	require.NoError(t, feed.Close())
	assert.Zero(t, <-status)
}

func TestReport(t *testing.T) {
	got := klogscope(t, sample, "report")
	assert.Equal(t, result{stdout: got.stdout}, got)
	assert.Contains(t, got.stdout, "CRITICAL Webhook a.example.com failed closed")
	assert.Contains(t, got.stdout, "stdin:1")
	assert.NotContains(t, got.stdout, "\x1b")

	assert.Equal(t, exitFindings, klogscope(t, sample, "report", "--fail-on", "warning").status)
	assert.Zero(t, klogscope(t, strings.Replace(sample, "closed", "open", 1), "report", "--fail-on", "warning").status)

	path := filepath.Join(t.TempDir(), "report.html")
	assert.Equal(t, result{}, klogscope(t, sample, "report", "-o", path))
	assert.Contains(t, enginetest.File(t, path), "<!doctype html>")
}

func TestRules(t *testing.T) {
	dir := files(t, "good.yaml", "rules: [{name: mine, event: widget.stuck, literal: stuck, examples: {match: [it is stuck]}}]",
		"bad.yaml", "rules: [{name: mine, literal: x, pattern: '('}]")
	good, bad := filepath.Join(dir, "good.yaml"), filepath.Join(dir, "bad.yaml")
	got := klogscope(t, "", "rules", good)
	assert.Regexp(t, `(?s)mine +widget.stuck +1 ok.*webhook-failure.* 0 failed`, got.stdout)
	assert.Contains(t, klogscope(t, "it is stuck", "report", "--rules", good).stdout, "logged widget.stuck once")

	got = klogscope(t, "", "parse", "--rules", bad)
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, bad+`: rule "mine" (line 1): pattern: `)
}
