package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// documentedQueries returns the queries of one language in docs/queries.md. Within a code block,
// blank lines part the queries and # starts a comment.
func documentedQueries(t *testing.T, language string) []string {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, inCheckout(t, "docs/queries.md")), -1)
	comment := regexp.MustCompile(`(?m)^#.*\n`)
	var queries []string
	for _, block := range blocks {
		queries = append(queries, strings.Split(strings.TrimSpace(comment.ReplaceAllString(block[1], "")), "\n\n")...)
	}
	require.NotEmpty(t, queries, language)
	return queries
}

// dashboardQueries returns the PromQL of every panel, with all components selected.
func dashboardQueries(t *testing.T) []string {
	t.Helper()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, inCheckout(t, "deploy/grafana/dashboard.json"))), &dashboard))
	var queries []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$job", ".*"))
		}
	}
	require.NotEmpty(t, queries)
	return queries
}
