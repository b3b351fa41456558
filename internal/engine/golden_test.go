package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

func fixtures(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern, "*.log"))
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	return paths
}

func describeWithSources(records []record.Record) string {
	var out strings.Builder
	for i := range records {
		out.WriteString(enginetest.Describe(records[i:i+1], record.KeyUID, record.KeyDumpID))
		for _, attr := range records[i].Source.Resource() {
			fmt.Fprintf(&out, "    resource %s = %q\n", attr.Key, attr.Value.Text())
		}
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, path := range fixtures(t, "*") {
		t.Run(path, func(t *testing.T) {
			records := enginetest.Read(enginetest.Options(strings.Contains(path, "damage")), enginetest.File(t, path))
			enginetest.Golden(t, strings.TrimSuffix(path, ".log")+".golden", describeWithSources(records))
		})
	}
}

func TestRepairLeavesUndamagedLogsAlone(t *testing.T) {
	captures, err := filepath.Glob(enginetest.Path("testdata", "captures", "*", "*", "*.log*"))
	require.NoError(t, err)
	for _, path := range append(fixtures(t, "wrappers"), captures...) {
		text := enginetest.File(t, path)
		plain, repaired := enginetest.Read(enginetest.Options(false), text), enginetest.Read(enginetest.Options(true), text)
		require.Equal(t, describeWithSources(plain), describeWithSources(repaired), path)
	}
}
