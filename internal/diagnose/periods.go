package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogscope/klogscope/internal/limits"
)

// touching is the largest gap between two things that still makes them one period.
const touching = int64(250 * time.Millisecond)

// period is a stretch of time in which something kept happening.
type period struct {
	start, end int64
	count      int64
	victims    tally
}

func (p *period) length() time.Duration { return time.Duration(p.end - p.start) }

func (p *period) absorb(other *period) {
	p.start, p.end, p.count = min(p.start, other.start), max(p.end, other.end), p.count+other.count
	p.victims.merge(other.victims)
}

// periods is sorted, and none of them touch. The order in which things are added makes no difference.
type periods []period

// add returns the period that now covers start to end, which is valid until the next change.
func (ps *periods) add(start, end, count int64) *period {
	all := *ps
	from, _ := slices.BinarySearchFunc(all, start-touching, func(p period, t int64) int { return cmp.Compare(p.end, t) })
	if from == len(all) || all[from].start > end+touching {
		*ps = slices.Insert(all, from, period{start: start, end: end, count: count})
		return &(*ps)[from]
	}
	all[from].absorb(&period{start: start, end: end, count: count})
	to := from + 1
	for ; to < len(all) && all[to].start <= end+touching; to++ {
		all[from].absorb(&all[to])
	}
	*ps = slices.Delete(all, from+1, to)
	return &all[from]
}

// coarsen keeps to limits.MaxPeriods by joining the nearest periods, a quarter of them at a time.
func (ps *periods) coarsen() {
	all := *ps
	if len(all) <= limits.MaxPeriods {
		return
	}
	gaps := make([]int64, len(all)-1)
	for i := range gaps {
		gaps[i] = all[i+1].start - all[i].end
	}
	widest := slices.Sorted(slices.Values(gaps))[len(gaps)/4]
	joined, budget := all[:1], len(gaps)/4+1
	for i, gap := range gaps {
		if gap <= widest && budget > 0 {
			joined[len(joined)-1].absorb(&all[i+1])
			budget--
		} else {
			joined = append(joined, all[i+1])
		}
	}
	*ps = joined
}

// dropShortest keeps to limits.MaxPeriods without inventing a long period, and reports whether it had to.
func (ps *periods) dropShortest() bool {
	if len(*ps) <= limits.MaxPeriods {
		return false
	}
	shortest := 0
	for i := range *ps {
		if (*ps)[i].length() < (*ps)[shortest].length() {
			shortest = i
		}
	}
	*ps = slices.Delete(*ps, shortest, shortest+1)
	return true
}

func (ps periods) longest() *period {
	best := &period{}
	for i := range ps {
		if ps[i].length() >= best.length() {
			best = &ps[i]
		}
	}
	return best
}

// during counts what happened while one of causes lasted, or up to lag after it. A period much longer
// than its cause, as coarsening makes them, does not count.
func (ps periods) during(causes periods, lag time.Duration) int64 {
	var count int64
	for _, p := range ps {
		if slices.ContainsFunc(causes, func(c period) bool {
			return p.start <= c.end+int64(lag) && p.end >= c.start && p.length() <= 4*c.length()+lag+time.Minute
		}) {
			count += p.count
		}
	}
	return count
}
