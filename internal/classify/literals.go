package classify

import (
	"slices"
	"strings"
)

// A literal of minIndexed bytes has a four-byte gram at each of stride consecutive offsets, so a
// search that looks at every stride-th gram of a text cannot step over it.
const (
	gramSize   = 4
	stride     = 8
	minIndexed = gramSize + stride - 1
	tableBits  = 13
)

// literals finds which of many strings occur in a text, in one pass that skips most of it.
type literals struct {
	all     []string
	table   [1 << tableBits]uint16 // by a gram's hash: its bucket, or 0
	buckets [][]gram
	short   []int // literals too short for the table
}

type gram struct {
	bytes           uint32
	literal, offset int
}

func gramAt(text string, at int) uint32 {
	b := text[at : at+gramSize]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func slot(bytes uint32) uint32 { return bytes * 0x9E3779B1 >> (32 - tableBits) }

func (l *literals) add(literal string) {
	id := len(l.all)
	l.all = append(l.all, literal)
	if len(literal) < minIndexed {
		l.short = append(l.short, id)
		return
	}
	if l.buckets == nil {
		l.buckets = make([][]gram, 1)
	}
	for offset := range stride {
		bytes := gramAt(literal, offset)
		if l.table[slot(bytes)] == 0 {
			l.table[slot(bytes)] = uint16(len(l.buckets))
			l.buckets = append(l.buckets, nil)
		}
		bucket := &l.buckets[l.table[slot(bytes)]]
		*bucket = append(*bucket, gram{bytes, id, offset})
	}
}

// find adds to found the ids, in the order of add, of the literals in text that it lacks.
func (l *literals) find(text string, found []int) []int {
	for at := 0; at+gramSize <= len(text); at += stride {
		bytes := gramAt(text, at)
		bucket := l.table[slot(bytes)]
		if bucket == 0 {
			continue
		}
		for _, g := range l.buckets[bucket] {
			if g.bytes == bytes && g.offset <= at && strings.HasPrefix(text[at-g.offset:], l.all[g.literal]) && !slices.Contains(found, g.literal) {
				found = append(found, g.literal)
			}
		}
	}
	for _, id := range l.short {
		if strings.Contains(text, l.all[id]) && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	return found
}
