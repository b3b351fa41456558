package classify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/parse"
	"github.com/klogscope/klogscope/internal/record"
)

// Examples are records that a rule must and must not match.
type Examples struct {
	Match   []Example `yaml:"match"`
	NoMatch []Example `yaml:"no_match"`
}

// Example is a log line, with or without its header, and attributes that it must be given.
type Example struct {
	Line       string            `yaml:"line"`
	Attributes map[string]string `yaml:"attributes"`
}

// UnmarshalYAML lets a bare string stand for an example with no attributes.
func (e *Example) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		e.Line = node.Value
		return nil
	}
	type plain Example
	return node.Decode((*plain)(e))
}

// Check runs a rule's examples against the whole catalog, since an earlier rule could take them.
func (c *Catalog) Check(rule *Rule) []error {
	var problems []error
	for _, example := range rule.Examples.Match {
		got, attrs := c.classifyExample(example.Line)
		switch {
		case got == nil:
			problems = append(problems, fmt.Errorf("it does not match its example %q", example.Line))
		case got != rule:
			problems = append(problems, fmt.Errorf("rule %q comes first and takes its example %q", got.Name, example.Line))
		default:
			for _, key := range slices.Sorted(maps.Keys(example.Attributes)) {
				if got, want := attrs.Str(key), example.Attributes[key]; got != want {
					problems = append(problems, fmt.Errorf("%s is %q, not %q, for its example %q", key, got, want, example.Line))
				}
			}
		}
	}
	for _, example := range rule.Examples.NoMatch {
		if got, _ := c.classifyExample(example.Line); got == rule {
			problems = append(problems, fmt.Errorf("it matches its no_match example %q", example.Line))
		}
	}
	return problems
}

func (c *Catalog) classifyExample(text string) (*Rule, record.Attrs) {
	text = strings.TrimRight(text, "\n")
	first, _, _ := strings.Cut(text, "\n")
	var h header.Header
	if !header.Parse(first, &h) {
		h.Format = header.Klog
	}
	var m parse.Message
	var attrs record.Attrs
	m.Parse(text, &h)
	rule := c.Classify(&m, &attrs)
	return rule, attrs
}
