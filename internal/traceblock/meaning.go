package traceblock

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/limits"
)

// slowEtcdCall is etcd's own threshold for a slow request. At -v=4 faster steps are printed too.
const slowEtcdCall = 100 * time.Millisecond

// Operation returns a trace's or step's name without the URL, type or object that old versions
// put in it, so that it can name a span or label a metric.
func Operation(name string) string {
	name = limits.Prefix(name, limits.MaxLabel)
	if !strings.ContainsAny(strings.TrimSuffix(name, "etcd3"), ":/*0123456789") {
		return name
	}
	var kept []string
	for word := range strings.FieldsSeq(name) {
		bare := strings.TrimSuffix(word, ":")
		if bare == "etcd3" || !strings.ContainsAny(bare, ":/*0123456789") {
			kept = append(kept, bare)
			if bare != word {
				break
			}
		}
	}
	if len(kept) == 0 {
		return "Trace"
	}
	return strings.Join(kept, " ")
}

// Failure returns the error that a span's fields report, or "".
func (s *Span) Failure() string {
	if strings.HasPrefix(s.Fields, "err") || strings.Contains(s.Fields, ",err") {
		for key, text := range Fields(s.Fields) {
			if (key == "err" || key == "error") && text != "" && text != "<nil>" {
				return text
			}
		}
	}
	if s.Step && strings.HasSuffix(s.Name, " failed") {
		return s.Name
	}
	return ""
}

// EtcdCall returns "txn", "get" or "list" if the span at index i measures a slow call to etcd.
// Handler steps, the watch cache and GuaranteedUpdate as a whole cover other work, and give "".
func (t *Tree) EtcdCall(i int) string {
	span := &t.Spans[i]
	if span.Duration() < slowEtcdCall {
		return ""
	}
	if !span.Step {
		if (strings.HasPrefix(span.Name, "List") || strings.HasPrefix(span.Name, "GetToList")) && strings.Contains(span.Name, " etcd3") {
			return "list"
		}
		return ""
	}
	switch {
	case !strings.Contains(t.Spans[span.Parent].Name, " etcd3"):
		return ""
	case strings.HasPrefix(span.Name, "Txn call "):
		return "txn"
	case strings.HasPrefix(span.Name, "Get call "):
		return "get"
	case span.Name == "Transaction committed" && !strings.HasPrefix(t.Spans[i-1].Name, "Txn call "):
		return "txn"
	}
	return ""
}

// Verb returns the block's request verb, or "".
func (t *Tree) Verb() string { return Field(t.Fields, "verb") }

// Resource returns the kind of object, such as "leases", that the span at index i or an ancestor worked on.
func (t *Tree) Resource(i int) string {
	for ; i >= 0; i = t.Spans[i].Parent {
		span := &t.Spans[i]
		var key, url, kind string
		for name, value := range Fields(span.Fields) {
			switch {
			case name == "resource" && value != "":
				return resourceOfField(value)
			case name == "key":
				key = cmp.Or(key, value)
			case name == "url":
				url = cmp.Or(url, value)
			case name == "type":
				kind = cmp.Or(kind, value)
			}
		}
		switch _, detail, _ := strings.Cut(span.Name, " "); {
		case key != "":
			return ResourceOfKey(key)
		case url != "":
			return resourceOfURL(url)
		case kind != "":
			return resourceOfType(kind)
		case strings.HasPrefix(detail, "/"):
			return resourceOfURL(detail)
		case strings.HasPrefix(detail, "etcd3: /"):
			return ResourceOfKey(detail[len("etcd3: "):])
		case strings.HasPrefix(detail, "etcd3: *"):
			return resourceOfType(detail)
		}
	}
	return ""
}

// resourceOfField turns "deployments.apps" or "apps/v1, Resource=deployments" into "deployments".
func resourceOfField(value string) string {
	if _, plural, ok := strings.Cut(value, "Resource="); ok {
		return plural
	}
	plural, _, _ := strings.Cut(value, ".")
	return plural
}

// ResourceOfKey turns an etcd key such as "/registry/example.com/widgets/ns/a" into "widgets".
func ResourceOfKey(key string) string {
	for part := range strings.SplitSeq(key, "/") {
		if part != "" && part != "registry" && !strings.Contains(part, ".") {
			if part == "minions" {
				return "nodes"
			}
			return part
		}
	}
	return ""
}

// resourceOfURL turns "/apis/apps/v1/namespaces/ns/deployments/a" into "deployments".
func resourceOfURL(url string) string {
	parts := strings.SplitN(url, "/", 9)
	switch {
	case len(parts) > 3 && parts[1] == "api":
		parts = parts[3:]
	case len(parts) > 4 && parts[1] == "apis":
		parts = parts[4:]
	default:
		return ""
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		return parts[2]
	}
	return parts[0]
}

// resourceOfType turns "*coordination.Lease" into "leases".
func resourceOfType(kind string) string {
	name := strings.ToLower(kind[strings.LastIndexByte(kind, '.')+1:])
	switch {
	case name == "" || name == "unstructured":
		return ""
	case strings.HasSuffix(name, "ss"):
		return name + "es"
	case strings.HasSuffix(name, "s"):
		return name
	case strings.HasSuffix(name, "cy"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}
