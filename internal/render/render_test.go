package render

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/diagnose"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

// hostile is put wherever a log's text can reach a report.
const hostile = "<script>parent.ran=true</script><img/src=/leak>\x1b[2J\u009b\u202e"

func reportOn(logs map[string]string) *diagnose.Report {
	a := diagnose.New()
	for name, text := range logs {
		source := a.Source("", &record.Source{Service: name})
		for _, r := range enginetest.Read(enginetest.Options(false), text) {
			source.Observe(&r, name)
		}
	}
	return a.Report()
}

func incident(t *testing.T) *diagnose.Report {
	return reportOn(map[string]string{
		"kube-apiserver": enginetest.Capture(t, "v1.29.4/text/kube-apiserver.log.gz"),
		"kube-scheduler": enginetest.Capture(t, "v1.29.4/text/kube-scheduler.log"),
		hostile: strings.ReplaceAll(`W1225 05:19:00.000000 1 d.go:1] Failed calling webhook, failing closed @: EOF
I1225 05:19:09.000000 1 t.go:1] Trace[1]: "@ etcd3" user-agent:@,resource:@ (25-Dec-2026 05:19:00.000) (total time: 9000ms):
Trace[1]: ---"Txn call @" 9000ms (05:19:09.000)
E1225 05:19:10.000000 1 @:1] @
panic: @

goroutine 1 [running]:
main.f()
	/@.go:1 +0x1
`, "@", hostile),
	})
}

func rendered(t *testing.T, report *diagnose.Report, format string, screen Screen) string {
	var out strings.Builder
	require.NoError(t, Write(&out, report, format, screen))
	return out.String()
}

func TestLogTextStaysText(t *testing.T) {
	for _, format := range []string{FormatText, FormatJSON, FormatHTML} {
		out := rendered(t, incident(t), format, Screen{Width: 1000})
		assert.Contains(t, out, "parent.ran=true")
		assert.False(t, strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && record.IsControl(r) }), format)
		if format != FormatText {
			assert.NotContains(t, out, "<script")
			assert.NotContains(t, out, "<img")
		}
	}
}

func TestTextFitsTheScreen(t *testing.T) {
	report := incident(t)
	for _, screen := range []Screen{{Width: 80, Height: 24}, {Width: 120, Height: 24}, {Width: 200, Height: 60}} {
		lines := strings.Split(rendered(t, report, FormatText, screen), "\n")
		assert.LessOrEqual(t, len(lines), screen.Height)
		assert.Contains(t, strings.Join(lines[:5], "\n"), "CRITICAL")
		for _, line := range lines {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), screen.Width, line)
		}
	}
	assert.Equal(t, len(report.Findings), strings.Count(rendered(t, report, FormatText, Screen{Width: 80}), "Next: "))
	assert.Contains(t, rendered(t, report, FormatText, Screen{Width: 80, Colour: true}), "\x1b[1;31mCRITICAL\x1b[0m")
}

func TestVerdictNeverTakesSilenceForHealth(t *testing.T) {
	const quiet = "I0301 10:00:00.000000 1 a.go:1] started\n"
	assert.Contains(t, verdict(reportOn(map[string]string{"operator": quiet})), "Healthy")
	assert.Contains(t, verdict(reportOn(map[string]string{"kube-apiserver": quiet})), "blind spot")
	assert.Contains(t, verdict(reportOn(map[string]string{"notes": "not a log\n"})), "Nothing recognised")
}

func TestJSONHasTheFieldsThatUsersRelyOn(t *testing.T) {
	var report struct{ Findings []map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(rendered(t, incident(t), FormatJSON, Screen{})), &report))
	for _, key := range []string{"id", "kind", "severity", "title", "summary", "count", "first", "last", "evidence"} {
		assert.Contains(t, report.Findings[0], key)
	}
	assert.Contains(t, rendered(t, reportOn(nil), FormatJSON, Screen{}), `"findings": []`)
}

func TestWriteFileReplacesAFileButNotALink(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.txt")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	reader, err := os.Open(path)
	require.NoError(t, err)
	defer reader.Close()
	require.NoError(t, WriteFile(path, reportOn(nil), FormatText))
	old, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "old", string(old), "who had the file open still reads it whole")

	require.NoError(t, os.Symlink(path, path+".link"))
	require.NoError(t, WriteFile(path+".link", reportOn(nil), FormatJSON))
	assert.Contains(t, enginetest.File(t, path), "findings")
}
