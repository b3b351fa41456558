package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// others stands for the values beyond a limit.
const others = "others"

// keep returns a short, printable copy of text that holds no read buffer alive.
func keep(text string, size int) string {
	return strings.Clone(record.Printable(limits.Shorten(text, size)))
}

// tally counts up to limits.MaxTally distinct values, and the rest together.
type tally map[string]*int64

func (t *tally) add(value string, n int64) {
	if value == "" {
		return
	}
	count := (*t)[value]
	if count == nil {
		if *t == nil {
			*t = tally{}
		}
		if value = keep(value, limits.MaxLabel); (*t)[value] == nil && len(*t) >= limits.MaxTally {
			value = others
		}
		if count = (*t)[value]; count == nil {
			count = new(int64)
			(*t)[value] = count
		}
	}
	*count += n
}

func (t *tally) merge(other tally) {
	for _, value := range other.ranked() {
		t.add(value, *other[value])
	}
}

func (t tally) count(value string) int64 {
	if count := t[value]; count != nil {
		return *count
	}
	return 0
}

// ranked returns the values, most frequent first.
func (t tally) ranked() []string {
	rank := func(value string) int64 {
		if value == others {
			return 0
		}
		return *t[value]
	}
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a, b)) })
}

// top returns the most frequent value, or "".
func (t tally) top() string {
	if len(t) == 0 {
		return ""
	}
	return t.ranked()[0]
}
