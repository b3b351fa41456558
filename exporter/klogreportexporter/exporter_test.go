package klogreportexporter

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"

	"github.com/klogscope/klogscope/exporter/klogreportexporter/internal/metadata"
	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/enginetest"
)

const log = `I0301 10:00:00.000000       1 a.go:1] ordinary
W0301 10:00:01.000000       1 d.go:1] Failed calling webhook, failing closed a.example.com: EOF
`

func create(t *testing.T, path string, interval time.Duration) exporter.Logs {
	e, err := NewFactory().CreateLogs(t.Context(), exportertest.NewNopSettings(metadata.Type), &Config{Path: path, Interval: interval})
	require.NoError(t, err)
	return e
}

func TestBadConfigurationNamesTheKey(t *testing.T) {
	for key, value := range map[string]any{"path": "", "format": "pdf", "interval": "0s"} {
		config := createDefaultConfig()
		require.NoError(t, confmap.NewFromStringMap(map[string]any{key: value}).Unmarshal(config))
		require.ErrorContains(t, confmap.Validate(config), "'"+key+"'")
	}
	assert.ErrorContains(t, create(t, t.TempDir(), time.Hour).Start(t.Context(), componenttest.NewNopHost()), "'path'")
}

func TestWritesAtShutdownAndCountsAReplayOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "report.json")
	e := create(t, path, time.Hour)
	require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
	for range 3 {
		require.NoError(t, e.ConsumeLogs(t.Context(), enginetest.Logs("api", log)))
	}
	require.NoError(t, e.Shutdown(t.Context()))
	var report diagnose.Report
	require.NoError(t, json.Unmarshal([]byte(enginetest.File(t, path)), &report))
	assert.Equal(t, []int64{2, 1}, []int64{report.Records, report.Findings[0].Count})
	assert.Equal(t, []string{"api"}, report.Findings[0].Components)
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no temporary file is left")
}

type statusHost struct {
	component.Host
	statuses chan componentstatus.Status
}

func (h statusHost) Report(event *componentstatus.Event) { h.statuses <- event.Status() }

func TestRewritesOnTheIntervalAndReportsWhenItCannot(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "reports")
	e := create(t, filepath.Join(dir, "report.html"), time.Millisecond)
	host := statusHost{componenttest.NewNopHost(), make(chan componentstatus.Status, 2)}
	require.NoError(t, e.Start(t.Context(), host))
	require.NoError(t, os.Rename(dir, dir+".away"))
	require.NoError(t, e.ConsumeLogs(t.Context(), enginetest.Logs("api", log)))
	require.Equal(t, componentstatus.StatusRecoverableError, <-host.statuses)
	require.NoError(t, os.Rename(dir+".away", dir))
	require.Equal(t, componentstatus.StatusOK, <-host.statuses)
	assert.Contains(t, enginetest.File(t, filepath.Join(dir, "report.html")), "Webhook a.example.com failed closed")
	require.NoError(t, e.Shutdown(t.Context()))
}
