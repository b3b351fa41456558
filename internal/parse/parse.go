// Package parse splits a record's text into its message and its typed pairs.
package parse

import (
	"strings"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/record"
)

// Message is a parsed record. Reusing one reuses the room for its pairs.
type Message struct {
	// Text is the message of a structured record, and otherwise all that follows the header.
	Text string
	// Pairs may hold a key twice, as old versions of klog printed it; the last counts.
	Pairs record.Attrs
}

// Parse reads the text of a record whose header is h. For JSON and logrus it also fills in h,
// or resets it to header.Text if the record turns out to be something else.
func (m *Message) Parse(text string, h *header.Header) {
	m.Text, m.Pairs = text[h.Length:], m.Pairs[:0]
	understood := true
	switch h.Format {
	case header.Klog:
		if strings.HasPrefix(m.Text, `"`) {
			m.parseStructured()
		}
	case header.KTesting:
		m.parseTrailingPairs()
	case header.Console:
		m.parseConsole(h)
	case header.JSON:
		understood = m.parseJSON(h)
	case header.Logrus:
		understood = m.parseLogrus(h)
	}
	if !understood {
		m.Text, m.Pairs, *h = text, m.Pairs[:0], header.Header{}
	}
}

// Error returns the text of the record's error pair, or "".
func (m *Message) Error() string {
	for i := len(m.Pairs) - 1; i >= 0; i-- {
		if key := m.Pairs[i].Key; key == "err" || key == "error" {
			return m.Pairs[i].Value.Str
		}
	}
	return ""
}

// parseStructured reads `"message" key="value" …`. An opening quote proves nothing, so the record
// stays as it is unless it parses to the end.
func (m *Message) parseStructured() {
	message, rest, ok := cutQuoted(m.Text)
	if ok && m.parsePairs(rest) {
		m.Text = message
	}
}

// parseTrailingPairs reads `message key="value" …`, where the message is not quoted.
func (m *Message) parseTrailingPairs() {
	const attempts = 4
	at := 0
	for range attempts {
		next := nextKey(m.Text[at:])
		if next < 0 {
			return
		}
		if at += next; m.parsePairs(m.Text[at:]) {
			m.Text = strings.TrimRight(m.Text[:at], " ")
			return
		}
		at++
	}
}

func (m *Message) parseLogrus(h *header.Header) bool {
	if h.Length > 0 {
		m.parseTrailingPairs()
		return true
	}
	if !m.parsePairs(" " + m.Text) {
		return false
	}
	pairs := m.Pairs
	m.Text, m.Pairs = "", pairs[:0]
	for _, pair := range pairs {
		if !m.takeField(pair.Key, pair.Value, h) {
			m.Pairs = append(m.Pairs, pair)
		}
	}
	return true
}
