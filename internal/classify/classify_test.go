package classify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/parse"
	"github.com/klogscope/klogscope/internal/record"
)

func TestBuiltinRulesPassTheirExamples(t *testing.T) {
	for _, rule := range Builtin().Rules {
		t.Run(rule.Name, func(t *testing.T) {
			assert.NotEmpty(t, rule.Examples.Match)
			assert.NotEmpty(t, rule.Examples.NoMatch)
			assert.Empty(t, Builtin().Check(rule))
		})
	}
	assert.Empty(t, Builtin().literals.short, "a short literal is searched for by itself on every line")
}

func loadText(t *testing.T, text string) (*Catalog, error) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Load([]string{path})
}

func TestUsersRulesComeFirstAndCanReplaceBuiltinOnes(t *testing.T) {
	catalog, err := loadText(t, `
disable: [conflict, tls-error]
rules:
  - name: conflict
    event: widget.stuck
    literal: stuck
    pattern: 'widget (?P<name>\w+) stuck for (?P<time>\S+)'
    attributes: {widget: $zone/$name}
    duration: $time
    error_type: timeout
`)
	require.NoError(t, err)
	rule, attrs := catalog.classifyExample(`"widget a stuck for 2s" err="etcdserver: no leader" zone="z"`)
	require.NotNil(t, rule)
	assert.Equal(t, "widget.stuck", rule.Event)
	assert.Equal(t, []string{"z/a", "timeout"}, []string{attrs.Str("widget"), attrs.Str(record.KeyErrorType)})
	rule, _ = catalog.classifyExample("x509: certificate has expired")
	assert.Nil(t, rule)
}

func TestBadRulesAreRefusedWithFileNameAndReason(t *testing.T) {
	for text, want := range map[string]string{
		"rules: [{name: a}]":                                                                 `rule "a" (line 1): literal is required`,
		"rules: [{literal: x}]":                                                              `name is required`,
		"rules: [{name: a, literal: x, pattern: '('}]":                                       `rule "a" (line 1): pattern: error parsing regexp`,
		"rules: [{name: a, literal: x, pairs: {k: '('}}]":                                    `pairs: k: error parsing regexp`,
		"rules: [{name: a, literal: x, patern: y}]":                                          `rule "a" (line 1): unknown key "patern"`,
		"rules: [{name: a, literal: x, event: Bad Name}]":                                    `event "Bad Name" must be`,
		"rules: [{name: a, literal: x, error_type: odd}]":                                    `error_type "odd" must be`,
		"rules: [{name: a, literal: x, attributes: {klog.kind: dump}}]":                      `the key "klog.kind" is not one that a rule may set`,
		"rules: [{name: a, literal: x, examples: {match: [y]}}]":                             `rule "a": it does not match its example "y"`,
		"rules: [{name: a, literal: x, examples: {no_match: [x]}}]":                          `it matches its no_match example`,
		"rules: [{name: conflict, literal: x}]":                                              `rule "conflict": the name is taken`,
		"rules: [{name: a, literal: x, examples: {match: [{line: x, attributes: {k: v}}]}}]": `k is "", not "v"`,
		"disable: [nothing]":                                                                 `there is no rule "nothing"`,
		"rule: []":                                                                           `unknown key "rule"`,
	} {
		_, err := loadText(t, text)
		require.ErrorContains(t, err, "mine.yaml: ", text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLiteralsAgreeWithContains(f *testing.F) {
	for shift := range 2 * stride {
		f.Add(strings.Repeat("x", shift) + "raft.node: ")
	}
	index := &Builtin().literals
	f.Fuzz(func(t *testing.T, text string) {
		found := index.find(text, nil)
		for id, literal := range index.all {
			require.Equal(t, strings.Contains(text, literal), slices.Contains(found, id), literal)
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	for name, text := range map[string]string{
		"ordinary": "Adding GroupVersion admissionregistration.k8s.io v1 to ResourceManager, and waiting for caches to sync for it",
		"event":    `Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": context deadline exceeded`,
	} {
		b.Run(name, func(b *testing.B) {
			message, attrs := parse.Message{Text: text}, record.Attrs{}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if attrs = attrs[:0]; (Builtin().Classify(&message, &attrs) != nil) != (name == "event") {
					b.Fatal(attrs)
				}
			}
		})
	}
}
