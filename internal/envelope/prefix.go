package envelope

import (
	"slices"
	"strings"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/limits"
)

// prefixes learns the prefixes of a stream from lines where a record stands behind one, and then
// strips them from all lines.
type prefixes struct {
	shapes []shape // longest first
	// writers holds the sources seen before a record. Only these can match a bare shape.
	writers map[Source]bool
}

// cut strips the line's prefix, if it has one. Within a record that had none, only a prefix with
// a record behind it and a mark of its own counts: the rest is that record's text.
func (p *prefixes) cut(line *Line, inBareRecord bool) bool {
	if line.Text[0] == '\t' || inBareRecord && line.Text[0] == ' ' {
		return false
	}
	var storage [maxFields]field
	known, fields, rest := p.match(line.Text, storage[:0])
	if known == nil || !known.closed() && rest == skipBlanks(rest) && !startsRecord(rest) {
		if found, n := discover(line.Text, len(fields), !inBareRecord); n > 0 && (!inBareRecord || !found.bare()) {
			p.learn(found)
			known = &found
			fields, rest, _ = found.match(line.Text, storage[:0])
		}
	}
	if known == nil || len(fields) == 0 {
		return false
	}
	unwrapped := *line
	unwrapped.Text = rest
	describe(&unwrapped, fields)
	if known.bare() && !p.knows(unwrapped.Source, rest) {
		return false
	}
	*line = unwrapped
	return true
}

// startsBareRecord reports whether text starts with a header. A prefix of a time and a level looks
// just like some loggers' headers, so where one has been learned, it is believed first.
func (p *prefixes) startsBareRecord(text string) bool {
	var h header.Header
	if !header.Parse(text, &h) || h.Format != header.Console && h.Format != header.GoLog {
		return h.Format != header.Text
	}
	var storage [maxFields]field
	known, _, rest := p.match(text, storage[:0])
	return known == nil || len(skipBlanks(rest)) > len(text)-h.Length
}

func (p *prefixes) match(text string, storage []field) (*shape, []field, string) {
	for i := range p.shapes {
		if fields, rest, ok := p.shapes[i].match(text, storage); ok {
			return &p.shapes[i], fields, rest
		}
	}
	return nil, nil, ""
}

func (p *prefixes) learn(s shape) {
	if slices.ContainsFunc(p.shapes, func(old shape) bool { return slices.Equal(old.classes, s.classes) }) {
		return
	}
	p.shapes = append(p.shapes[:min(len(p.shapes), limits.MaxShapes-1)], s)
	slices.SortStableFunc(p.shapes, func(a, b shape) int { return len(b.classes) - len(a.classes) })
}

func (p *prefixes) knows(source Source, rest string) bool {
	if p.writers[source] {
		return true
	}
	if name := source.Value(); !startsRecord(rest) || !strings.ContainsAny(name.Pod+name.Service+name.Label, "-_./0123456789 ") {
		return false
	}
	if p.writers == nil || len(p.writers) == limits.MaxSources {
		p.writers = map[Source]bool{}
	}
	p.writers[source] = true
	return true
}

// describe keeps what the fields say: the last time among them, and the writer.
func describe(line *Line, fields []field) {
	source := line.Source.Value()
	var names, labels []string
	for _, f := range fields {
		switch f.class {
		case classTime:
			if f.time.Day != 0 {
				line.Time = f.time
			}
		case className:
			if stream := ioStream(f.text); stream != "" {
				line.IOStream = stream
			} else if line.IOStream == "" || f.text != "F" {
				names = append(names, sourceText(f.text))
			}
		case classProgram, classLabel:
			program, pid, _ := strings.Cut(strings.TrimRight(f.text, "]:"), "[")
			source.Service, source.PID, source.Label = sourceText(program), pid, ""
			source.Host, names = strings.Join(names, " "), nil
		case classBar:
			source.Service, names = strings.Join(names, " "), nil
		case classTag:
			if parts := strings.Split(strings.Trim(f.text, "[]"), "/"); len(parts) == 3 && parts[0] == "pod" {
				source.Pod, source.Container = sourceText(parts[1]), sourceText(parts[2])
			} else if strings.Trim(f.text, "[] .0123456789") != "" { // a tag of digits is a clock or a counter
				labels = append(labels, strings.Trim(f.text, "[]"))
			}
		case classFile:
			if name, _, _ := strings.Cut(f.text, ":"); strings.Contains(name, ".") {
				source = SourceOfPath(sourceText(name))
			}
		case classCell, classToken:
			labels = append(labels, f.text)
		}
	}
	isPod := source.Pod == "" && !slices.ContainsFunc(names, func(name string) bool { return name != strings.ToLower(name) || strings.Contains(name, "/") })
	switch {
	case len(names) == 2 && isPod:
		source.Pod, source.Container = names[0], names[1]
	case len(names) == 3 && isPod:
		source.Namespace, source.Pod, source.Container = names[0], names[1], names[2]
	default:
		labels = append(labels, names...)
	}
	if len(labels) > 0 {
		source.Label = sourceText(strings.Join(labels, " "))
	}
	line.Source = NewSource(source)
}
