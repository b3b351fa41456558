package classify

import (
	"slices"
	"strings"
)

// A literal of minIndexed bytes has a gram at each of stride consecutive offsets, so a search that
// looks at every stride-th gram of a text cannot step over it. Six bytes are enough to make a chance
// match rare.
const (
	gramSize   = 6
	stride     = 6
	minIndexed = gramSize + stride - 1
)

// literals finds which of many strings occur in a text, in one pass that compares almost nothing.
type literals struct {
	all    []string
	filter [1 << 10]uint64  // a bit for the hash of each gram
	places [1 << 10][]place // by the filter's word
	short  []int            // literals too short to index
}

type place struct {
	gram            uint64
	literal, offset int
}

func gramAt(text string, at int) uint64 {
	b := text[at : at+gramSize]
	return uint64(uint32(b[0])|uint32(b[1])<<8|uint32(b[2])<<16|uint32(b[3])<<24) | uint64(uint16(b[4])|uint16(b[5])<<8)<<32
}

func bitOf(gram uint64) (word, mask uint64) {
	hash := gram * 0x9E3779B97F4A7C15 >> 48
	return hash >> 6, 1 << (hash & 63)
}

func (l *literals) add(literal string) {
	id := len(l.all)
	l.all = append(l.all, literal)
	if len(literal) < minIndexed {
		l.short = append(l.short, id)
		return
	}
	for offset := range stride {
		gram := gramAt(literal, offset)
		word, mask := bitOf(gram)
		l.filter[word] |= mask
		l.places[word] = append(l.places[word], place{gram, id, offset})
	}
}

// find adds to found the ids, in the order of add, of the literals in text that it lacks.
func (l *literals) find(text string, found []int) []int {
	for at := 0; at+gramSize <= len(text); at += stride {
		gram := gramAt(text, at)
		word, mask := bitOf(gram)
		if l.filter[word]&mask == 0 {
			continue
		}
		for _, p := range l.places[word] {
			if p.gram == gram && p.offset <= at && strings.HasPrefix(text[at-p.offset:], l.all[p.literal]) && !slices.Contains(found, p.literal) {
				found = append(found, p.literal)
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
