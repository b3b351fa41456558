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
			key := text[:keyLength(text)]
			rest, ok := strings.CutPrefix(text[len(key):], ":")
			if !ok || key == "" {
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
	if strings.HasPrefix(text, key) || lastKey(text, key) >= 0 {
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
	if order != nil && (key == "accept" || key == "user-agent") {
		return clientValueEnd(text, order[slices.Index(order, key)+1:], key == order[0])
	}
	for at := 0; ; at++ {
		comma := strings.IndexByte(text[at:], ',')
		if comma < 0 {
			return len(text)
		}
		at += comma
		if n := keyLength(text[at+1:]); n > 0 && strings.HasPrefix(text[at+1+n:], ":") {
			return at
		}
	}
}

// clientValueEnd finds the real key after a value that may imitate it: an imitation comes earlier.
// The first field alone can be followed by another that the client chose, which is left out of the search.
func clientValueEnd(text string, later []string, first bool) int {
	searched := text
	if first {
		if agent := lastKey(text, "user-agent"); agent >= 0 {
			searched = text[:agent]
		}
	}
	for _, key := range later {
		if at := lastKey(searched, key); at >= 0 {
			return at
		}
	}
	return len(searched)
}

// lastKey returns the position of the last ",key:" in text, or -1. It searches forwards, which is the fast way.
func lastKey(text, key string) int {
	last := -1
	for at := 0; ; {
		comma := strings.IndexByte(text[at:], ',')
		if comma < 0 {
			return last
		}
		at += comma + 1
		if end := at + len(key); end < len(text) && text[end] == ':' && text[at:end] == key {
			last = at - 1
		}
	}
}

// keyLength returns how much of the start of text could be a key.
func keyLength(text string) int {
	const longest = 40
	n := 0
	for ; n < len(text) && n < longest; n++ {
		if c := text[n]; (c|0x20 < 'a' || c|0x20 > 'z') && (n == 0 || c-'0' > 9 && c != '-' && c != '_' && c != '.') {
			break
		}
	}
	return n
}
