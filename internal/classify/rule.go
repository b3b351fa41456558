package classify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// detect, as a rule's error_type, asks for the cause to be read from the text.
const detect = "detect"

// A rule's attributes must leave a record room for its pairs.
const maxRuleAttributes = 12

// Rule gives a message its meaning. docs/rules.md describes each field.
type Rule struct {
	Name       string               `yaml:"name"`
	Event      string               `yaml:"event"`
	Literal    oneOrMore            `yaml:"literal"`
	Pattern    string               `yaml:"pattern"`
	Pairs      map[string]string    `yaml:"pairs"`
	Attributes map[string]oneOrMore `yaml:"attributes"`
	Duration   oneOrMore            `yaml:"duration"`
	ErrorType  string               `yaml:"error_type"`
	OncePer    time.Duration        `yaml:"once_per"`
	Examples   Examples             `yaml:"examples"`

	// File is where the rule was read from.
	File string `yaml:"-"`

	pattern *regexp.Regexp
	pairs   []pairPattern
	keys    []string // of Attributes, sorted
}

type pairPattern struct {
	key     string
	pattern *regexp.Regexp
}

// oneOrMore is a YAML string or list of strings.
type oneOrMore []string

func (l *oneOrMore) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = oneOrMore{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

var eventName = regexp.MustCompile(`^[a-z][a-z0-9_.]{0,63}$`)

// engineKeys are set by the engine alone.
var engineKeys = []string{
	record.KeyKind, record.KeyEvent, record.KeyCut, record.KeyPart, record.KeyPartOf, record.KeyDuration,
	record.KeyTraceName, record.KeyTraceDuration, record.KeyGoroutines, record.KeyDumpID, record.KeyDumpType, record.KeyRepanic,
}

func (r *Rule) compile() (err error) {
	switch {
	case r.Name == "":
		return errors.New("name is required")
	case len(r.Literal) == 0 || slices.Contains(r.Literal, ""):
		return errors.New("literal is required: text that every matching message holds")
	case r.Event != "" && !eventName.MatchString(r.Event):
		return fmt.Errorf("event %q must be lower-case letters, digits, dots and underscores", r.Event)
	case r.ErrorType != "" && r.ErrorType != detect && !slices.Contains(Causes(), r.ErrorType):
		return fmt.Errorf("error_type %q must be %s or one of %s", r.ErrorType, detect, strings.Join(Causes(), ", "))
	case len(r.Attributes) > maxRuleAttributes:
		return fmt.Errorf("attributes may have at most %d entries", maxRuleAttributes)
	}
	if r.Pattern != "" {
		if r.pattern, err = regexp.Compile(r.Pattern); err != nil {
			return fmt.Errorf("pattern: %w", err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Pairs)) {
		pattern, err := regexp.Compile(r.Pairs[key])
		if err != nil {
			return fmt.Errorf("pairs: %s: %w", key, err)
		}
		r.pairs = append(r.pairs, pairPattern{key, pattern})
	}
	r.keys = slices.Sorted(maps.Keys(r.Attributes))
	for _, key := range r.keys {
		if key == "" || len(key) > limits.MaxLabel || slices.Contains(engineKeys, key) || record.Reserved(key) && !strings.HasPrefix(key, "klog.") {
			return fmt.Errorf("attributes: the key %q is not one that a rule may set", key)
		}
	}
	return nil
}

// match returns what the rule's patterns captured, if they all match.
func (r *Rule) match(subject string, pairs record.Attrs) (captures record.Attrs, ok bool) {
	for _, p := range r.pairs {
		value, present := pairs.Get(p.key)
		if !present || !capture(p.pattern, value.Text(), &captures) {
			return nil, false
		}
	}
	ok = r.pattern == nil || capture(r.pattern, subject, &captures)
	return captures, ok
}

func capture(pattern *regexp.Regexp, text string, captures *record.Attrs) bool {
	if pattern.NumSubexp() == 0 {
		return pattern.MatchString(text)
	}
	bounds := pattern.FindStringSubmatchIndex(text)
	if bounds == nil {
		return false
	}
	*captures = slices.Grow(*captures, pattern.NumSubexp())
	for i, name := range pattern.SubexpNames() {
		if name != "" && bounds[2*i] >= 0 {
			captures.AddStr(name, text[bounds[2*i]:bounds[2*i+1]])
		}
	}
	return true
}

// describe appends the attributes of a match.
func (r *Rule) describe(subject string, captures, pairs record.Attrs, attrs *record.Attrs) {
	for _, key := range r.keys {
		attrs.AddStr(key, limits.Shorten(expand(r.Attributes[key], captures, pairs), limits.MaxCapture))
	}
	if text := expand(r.Duration, captures, pairs); text != "" {
		if d, err := time.ParseDuration(text); err == nil && d >= 0 {
			attrs.Add(record.KeyDuration, record.Float(d.Seconds()))
		}
	}
	if r.ErrorType == detect {
		attrs.AddStr(record.KeyErrorType, Cause(subject))
	} else {
		attrs.AddStr(record.KeyErrorType, r.ErrorType)
	}
}

// expand returns the first template in which every $name has a capture or a pair.
func expand(templates []string, captures, pairs record.Attrs) string {
	for _, template := range templates {
		if name, ok := strings.CutPrefix(template, "$"); ok && captures.Str(name) != "" {
			return captures.Str(name) // the common case, without an allocation
		}
		complete := true
		text := os.Expand(template, func(name string) string {
			value := cmp.Or(captures.Str(name), pairs.Str(name))
			complete = complete && value != ""
			return value
		})
		if complete {
			return text
		}
	}
	return ""
}
