package envelope

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/header"
)

// table reads the exports of log stores, as CSV or JSON lines. encoding/csv does not fit: rows come one line at a time, mixed with
// lines that are not CSV, and stores quote only the rows that need it.
type table struct {
	Seen      bool        `json:"seen,omitempty"`
	Column    int         `json:"column,omitempty"` // of the log line
	Delimiter byte        `json:"delimiter,omitempty"`
	InCell    bool        `json:"in_cell,omitempty"` // a quoted cell goes on in the next line
	Time      clock.Stamp `json:"time,omitzero"`     // of that cell's row
	Member    string      `json:"member,omitempty"`  // that holds the line in a JSON export
}

const maxColumns = 32

// cutRow unwraps a row that has a record in one of its cells, or has the layout of an earlier one that did.
func (t *table) cutRow(line *Line) bool {
	for _, delimiter := range []byte{',', ';'} {
		if line.Text[0] == '"' || strings.IndexByte(line.Text, delimiter) >= 0 {
			if t.cutDelimited(line, delimiter) {
				return true
			}
		}
	}
	return false
}

func (t *table) cutDelimited(line *Line, delimiter byte) bool {
	var stamp clock.Stamp
	var others []string
	rest := line.Text
	for column := range maxColumns {
		cell, after, quoted, open := cutCell(rest, delimiter)
		familiar := t.Seen && t.Column == column && t.Delimiter == delimiter && (quoted && !open || stamp.Day != 0)
		if familiar || startsRecord(cell) && (quoted || stamp.Day != 0) {
			line.Text, line.Time = cell, stamp
			*t = table{Seen: true, Column: column, Delimiter: delimiter, InCell: open && !line.Cut}
			for after != "" && len(others) < maxColumns {
				cell, after, _, _ = cutCell(after[1:], delimiter)
				others = noteCell(cell, &line.Time, others)
			}
			line.Cells, t.Time = strings.Join(others, string(delimiter))+after, line.Time
			return true
		}
		if after == "" || !quoted && strings.Count(cell, " ") > 4 {
			break
		}
		others, rest = noteCell(cell, &stamp, others), after[1:]
	}
	return false
}

// cutObject unwraps a JSON object that has a record in one of its members, or has the member in which an earlier one did.
func (t *table) cutObject(line *Line) bool {
	if strings.Contains(line.Text, `"msg":`) || !strings.HasSuffix(line.Text, "}") {
		return false
	}
	var text gjson.Result
	var stamp clock.Stamp
	var others []string
	gjson.Parse(line.Text).ForEach(func(key, value gjson.Result) bool {
		if !text.Exists() && value.Type == gjson.String && (key.Str == t.Member && key.Str != "" || header.Starts(value.Str)) {
			text, t.Member = value, strings.Clone(key.Str)
		} else if len(noteCell(value.String(), &stamp, nil)) > 0 {
			others = append(others, key.Raw+":"+value.Raw)
		}
		return true
	})
	if text.Exists() {
		line.Text, line.Time, line.Cells = strings.TrimSuffix(text.Str, "\n"), stamp, strings.Join(others, ",")
	}
	return text.Exists()
}

// noteCell takes the row's time from the first cell that holds one, and keeps any other.
func noteCell(cell string, stamp *clock.Stamp, others []string) []string {
	if stamp.Day == 0 {
		found, n := scanTime(cell)
		if n != len(cell) && len(cell) == len("1700000000000") {
			found, n = clock.Epoch(float64(clock.Digits(cell))), len(cell)
		}
		if n == len(cell) && found.Day != 0 {
			*stamp = found
			return others
		}
	}
	if cell == "" {
		return others
	}
	return append(others, cell)
}

// cutCell reads the cell at the start of text. What follows is empty, or starts with the delimiter.
func cutCell(text string, delimiter byte) (cell, after string, quoted, open bool) {
	if strings.HasPrefix(text, `"`) {
		if cell, after, open, ok := cutQuoted(text[1:], delimiter); ok {
			return cell, after, true, open
		}
	}
	if end := strings.IndexByte(text, delimiter); end >= 0 {
		return text[:end], text[end:], false, false
	}
	return text, "", false, false
}

// cutQuoted reads up to a cell's closing quote. It fails on a quote that CSV would have doubled.
func cutQuoted(text string, delimiter byte) (cell, after string, open, ok bool) {
	for at := 0; ; at += 2 {
		quote := strings.IndexByte(text[at:], '"')
		if quote < 0 {
			return strings.ReplaceAll(text, `""`, `"`), "", true, true
		}
		switch at += quote; {
		case at+1 == len(text) || text[at+1] == delimiter:
			return strings.ReplaceAll(text[:at], `""`, `"`), text[at+1:], false, true
		case text[at+1] != '"':
			return "", "", false, false
		}
	}
}

func (t *table) continueCell(line *Line) {
	cell, after, open, ok := cutQuoted(line.Text, t.Delimiter)
	if t.InCell = ok && open; ok {
		line.Text, line.Time, line.Cells = cell, t.Time, strings.TrimPrefix(after, string(t.Delimiter))
	}
}

// undouble repairs a line copied from a CSV export without the quotes around its cell.
func undouble(text string) string {
	first := strings.IndexByte(text, '"')
	if first < 0 || first+2 >= len(text) || text[first+1] != '"' || text[first+2]|0x20 < 'a' || text[first+2]|0x20 > 'z' {
		return text
	}
	if strings.Count(text, `""`)*2 != strings.Count(text, `"`) {
		return text
	}
	return strings.ReplaceAll(text, `""`, `"`)
}
