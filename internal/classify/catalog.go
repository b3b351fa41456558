// Package classify recognises incidents in messages, by rules written in YAML.
package classify

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/parse"
	"github.com/klogscope/klogscope/internal/record"
)

// Rules are tried in the order of their files' names, hence the numbers.
//
//go:embed rules/*.yaml
var builtinFiles embed.FS

// Catalog is an ordered set of rules. It is safe for concurrent use.
type Catalog struct {
	Rules []*Rule

	literals      literals
	ruleOfLiteral []*Rule
}

// Builtin returns the catalog of the built-in rules.
var Builtin = sync.OnceValue(func() *Catalog {
	catalog, err := load(nil)
	if err != nil {
		panic(err) // the embedded files are fixed at build time, and tested
	}
	return catalog
})

// Load returns the built-in rules as changed by the user's files, whose rules are tried first.
// It refuses a rule that fails its own examples.
func Load(paths []string) (*Catalog, error) {
	if len(paths) == 0 {
		return Builtin(), nil
	}
	catalog, err := load(paths)
	if err != nil {
		return nil, err
	}
	for _, rule := range catalog.Rules {
		if !slices.Contains(paths, rule.File) {
			break
		}
		if problems := catalog.Check(rule); len(problems) > 0 {
			return nil, fmt.Errorf("%s: rule %q: %w", rule.File, rule.Name, problems[0])
		}
	}
	return catalog, nil
}

// BuiltinFile is the File of built-in rules.
const BuiltinFile = "built-in"

func load(paths []string) (*Catalog, error) {
	catalog := &Catalog{}
	disabledBy := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := catalog.read(path, content, disabledBy); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	names, _ := fs.Glob(builtinFiles, "rules/*.yaml")
	for _, name := range names {
		content, _ := builtinFiles.ReadFile(name)
		if err := catalog.read(BuiltinFile, content, disabledBy); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := catalog.disable(disabledBy); err != nil {
		return nil, err
	}
	for _, rule := range catalog.Rules {
		for _, literal := range rule.Literal {
			catalog.literals.add(literal)
			catalog.ruleOfLiteral = append(catalog.ruleOfLiteral, rule)
		}
	}
	return catalog, nil
}

func (c *Catalog) read(path string, content []byte, disabledBy map[string]string) error {
	var file struct {
		Disable []string    `yaml:"disable"`
		Rules   []yaml.Node `yaml:"rules"`
	}
	if err := decodeStrictly(content, &file); err != nil {
		return err
	}
	for _, name := range file.Disable {
		disabledBy[name] = path
	}
	for i := range file.Rules {
		rule, err := decodeRule(&file.Rules[i])
		if err != nil {
			return fmt.Errorf("rule %q (line %d): %w", rule.Name, file.Rules[i].Line, err)
		}
		rule.File = path
		c.Rules = append(c.Rules, rule)
	}
	return nil
}

// decodeRule returns a rule even on failure, so that the error can name it.
func decodeRule(node *yaml.Node) (*Rule, error) {
	rule := &Rule{}
	if err := node.Decode(rule); err != nil {
		return rule, plainYAMLError(err)
	}
	// Node.Decode cannot refuse unknown keys.
	content, err := yaml.Marshal(node)
	if err == nil {
		err = decodeStrictly(content, &Rule{})
	}
	if err != nil {
		return rule, err
	}
	return rule, rule.compile()
}

func decodeStrictly[T any](content []byte, into *T) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return plainYAMLError(err)
	}
	return nil
}

var unknownField = regexp.MustCompile(`^line \d+: field (\S+) not found in type .*`)

// plainYAMLError keeps an error to one line, without Go's type names.
func plainYAMLError(err error) error {
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(unknownField.ReplaceAllString(typeErr.Errors[0], `unknown key "$1"`))
	}
	return err
}

// disable removes the named rules. A user's rule may take the name of a built-in one that is disabled.
func (c *Catalog) disable(disabledBy map[string]string) error {
	for name, path := range disabledBy {
		at := -1
		for i, rule := range c.Rules {
			if rule.Name == name {
				at = i
			}
		}
		if at < 0 {
			return fmt.Errorf("%s: disable: there is no rule %q", path, name)
		}
		c.Rules = slices.Delete(c.Rules, at, at+1)
	}
	seen := map[string]*Rule{}
	for _, rule := range c.Rules {
		if first := seen[rule.Name]; first != nil {
			return fmt.Errorf("%s: rule %q: the name is taken by a rule in %s; disable that one to replace it", first.File, rule.Name, rule.File)
		}
		seen[rule.Name] = rule
	}
	return nil
}

// Classify returns the first rule that matches the message, or nil, and appends that rule's
// attributes. No pattern runs unless the message or its error holds one of the rule's literals.
func (c *Catalog) Classify(m *parse.Message, attrs *record.Attrs) *Rule {
	var storage [8]int
	text, failure := limits.Prefix(m.Text, limits.MaxBody), limits.Prefix(m.Error(), limits.MaxBody)
	found := c.literals.find(text, storage[:0])
	if failure != "" {
		found = c.literals.find(failure, found)
	}
	if len(found) == 0 {
		return nil
	}
	slices.Sort(found)
	subject := subjectOf(text, failure)
	for _, id := range found {
		rule := c.ruleOfLiteral[id]
		if captures, ok := rule.match(subject, m.Pairs); ok {
			rule.describe(subject, captures, m.Pairs, attrs)
			return rule
		}
	}
	return nil
}

// subjectOf writes a structured message the way its printf ancestor read, so that one pattern serves both.
func subjectOf(text, failure string) string {
	switch {
	case failure == "":
		return text
	case text == "" || text == "Unhandled Error":
		return failure
	}
	return text + ": " + failure
}

// Subject returns the text that patterns are matched against, for a finished record.
func Subject(r *record.Record) string {
	m := parse.Message{Text: r.Body, Pairs: r.Attrs}
	return subjectOf(m.Text, m.Error())
}
