package traceblock

import (
	"iter"
	"slices"
	"strings"
)

// The keys of request traces in the order that they are printed. Clients choose the values of accept
// and user-agent, so within those only the next keys in order can end the value.
var (
	requestKeys = []string{
		"accept", "audit-id", "client", "api-group", "api-version", "name", "subresource", "namespace",
		"protocol", "resource", "scope", "url", "user-agent", "verb",
	}
	oldRequestKeys = []string{"url", "user-agent", "audit-id", "client", "accept", "protocol"}
)

// Fields yields the pairs of "key:value,key:value". Nothing in that text is escaped.
func Fields(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var order []string
		switch {
		case strings.HasPrefix(text, "accept:"):
			order = requestKeys
		case strings.HasPrefix(text, "url:"):
			order = oldRequestKeys
		}
		for text != "" {
			key, rest, ok := strings.Cut(text, ":")
			if !ok || !isKey(key) {
				return
			}
			end := valueEnd(key, rest, order)
			if !yield(key, rest[:end]) {
				return
			}
			text = rest[min(end+1, len(rest)):]
		}
	}
}

// Field returns the value of one key, or "".
func Field(text, key string) string {
	if strings.Contains(text, key) {
		for k, value := range Fields(text) {
			if k == key {
				return value
			}
		}
	}
	return ""
}

func valueEnd(key, text string, order []string) int {
	if key == "err" || key == "error" {
		return len(text) // an error is free text, and always last
	}
	if at := slices.Index(order, key); at >= 0 && (key == "accept" || key == "user-agent") {
		return clientValueEnd(text, order[at+1:], key == order[0])
	}
	for at := 0; ; at++ {
		comma := strings.IndexByte(text[at:], ',')
		if comma < 0 {
			return len(text)
		}
		at += comma
		if next, _, ok := strings.Cut(text[at+1:min(len(text), at+maxKey)], ":"); ok && isKey(next) {
			return at
		}
	}
}

// clientValueEnd finds the real key after a value that may imitate it: an imitation comes earlier.
// The first field alone can be followed by another that the client chose, which is left out of the search.
func clientValueEnd(text string, later []string, first bool) int {
	searched := text
	if agent := strings.LastIndex(text, ",user-agent:"); first && agent >= 0 {
		searched = text[:agent]
	}
	for _, key := range later {
		if at := strings.LastIndex(searched, ","+key+":"); at >= 0 {
			return at
		}
	}
	return len(searched)
}

const maxKey = 40

func isKey(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c-'0' > 9 && c != '-' && c != '_' && c != '.') {
			return false
		}
	}
	return text != "" && len(text) < maxKey
}
