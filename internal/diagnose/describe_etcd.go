package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/record"
)

const (
	// renewDeadline is how long after etcd recovers a lease can still be lost to the stall: the default
	// deadline, and the attempt that was under way.
	renewDeadline = 15 * time.Second
	// stall is the shortest episode that can cost a lease or time out a request.
	stall = 2 * time.Second
)

const checkEtcd = "Check etcd's disk latency (etcd_disk_wal_fsync_duration_seconds), CPU and leader changes at these times."

func (a *Analyzer) describeSlowEtcd(g *group, f *Finding) bool {
	worst := a.episodes.longest()
	f.warnIf(g.longest >= stall || g.count >= 3 && g.longest >= 500*time.Millisecond || g.count >= 20)
	if g.longest >= 10*time.Second || a.costLease(f.ID) {
		f.Severity = Critical
	}
	f.Title = fmt.Sprintf("etcd was slow: %s took up to %s", counted(g.count, "call"), lasting(g.longest))
	f.Summary = fmt.Sprintf("Slow calls were logged by %s.", g.details.breakdown(asIs))
	if len(a.episodes) > 0 {
		f.Title = fmt.Sprintf("etcd was slow in %s; the worst lasted %s from %s",
			counted(int64(len(a.episodes)), "episode"), lasting(worst.length()), clockAt(worst.start))
		f.Summary = fmt.Sprintf("%s%s took up to %s, as logged by %s.", counted(g.count, "call"), g.when(), lasting(g.longest), g.details.breakdown(asIs))
	}
	if len(worst.victims) > 0 {
		f.Summary += fmt.Sprintf(" The worst episode held up %s.", worst.victims.list())
	}
	f.Summary += " Logs show only the slow tail."
	f.Next = checkEtcd
	if g.causes.count("list") == g.count {
		f.Next = "Only lists were slow: check how large they are and who sends them, and then etcd's disk and CPU."
	}
	for _, p := range a.episodes {
		f.Episodes = append(f.Episodes, Episode{time.Unix(0, p.start).UTC(), time.Unix(0, p.end).UTC(), p.count, p.victims.ranked()})
	}
	return true
}

func (a *Analyzer) describeEtcdErrors(g *group, f *Finding) bool {
	f.warnIf(g.count > 1 && g.causes.count("too_large") < g.count)
	f.Title = fmt.Sprintf("etcd failed %s%s: %s", times(g.count), g.when(), g.causes.breakdown(sayOfEtcd))
	f.Summary = fmt.Sprintf("%s saw it in %s.%s", g.components.list(), g.details.breakdown(asIs), g.ending())
	f.Next = checkEtcd
	if g.causes.count("etcd_no_space") > 0 {
		f.Severity = Critical
		f.Next = "Compact and defragment etcd or raise its quota, and then disarm the NOSPACE alarm: until then it refuses writes."
	} else if a.costLease(f.ID) {
		f.Severity = Critical
	}
	if slow := idOf(key{kind: record.EventEtcdSlow}); a.etcdBehind(g, stall) == slow {
		f.CausedBy = slow
	}
	return true
}

func sayOfEtcd(cause string) string { return strings.TrimPrefix(sayCause(cause), "etcd ") }

func (*Analyzer) describeLeaderChanges(g *group, f *Finding) bool {
	elections := int64(len(g.periods)) // every member logs each one
	f.warnIf(elections > 2)
	f.Title = fmt.Sprintf("etcd's leadership changed %s%s", times(max(elections, 1)), g.when())
	f.Summary = "Writes wait while there is no leader. One election is normal when a member starts or stops."
	f.Next = "If no member was restarted, check disk latency and the network between the members."
	return true
}

// etcdBehind returns the id of the etcd finding during which most of a group happened, or "".
func (a *Analyzer) etcdBehind(g *group, lag time.Duration) string {
	stalls := slices.DeleteFunc(slices.Clone(a.episodes), func(p period) bool { return p.length() < stall })
	if mostly(g.periods.during(stalls, lag), g.count) {
		return idOf(key{kind: record.EventEtcdSlow})
	}
	failures := a.groups[key{kind: record.EventEtcdError}]
	if failures == nil || failures == g {
		return ""
	}
	if strings.HasPrefix(g.causes.top(), "etcd_") || mostly(g.periods.during(widened(failures.periods, time.Second), lag), g.count) {
		return idOf(failures.key)
	}
	return ""
}

// widened starts each period earlier: those who wait for a call may give up just before its own error is logged.
func widened(ps periods, by time.Duration) periods {
	ps = slices.Clone(ps)
	for i := range ps {
		ps[i].start -= int64(by)
	}
	return ps
}

func mostly(part, whole int64) bool { return part*3 >= whole*2 }

// blameEtcd puts a finding down to etcd, if it happened then and its errors are of a kind that etcd can cause.
func (a *Analyzer) blameEtcd(g *group, f *Finding, lag time.Duration) bool {
	if f.CausedBy = a.causeOf(g, lag); f.CausedBy == idOf(key{kind: record.EventEtcdSlow}) {
		f.Summary += " The likely cause is etcd, which had stalled at the time."
	} else if f.CausedBy != "" {
		f.Summary += " The likely cause is etcd, which was failing at the time."
	}
	return f.CausedBy != ""
}

func (a *Analyzer) causeOf(g *group, lag time.Duration) string {
	switch cause := g.causes.top(); {
	case cause == "forbidden", cause == "unauthorized", cause == "not_found", cause == "dns", strings.HasPrefix(cause, "certificate"):
		return ""
	}
	return a.etcdBehind(g, lag)
}

func (a *Analyzer) costLease(etcdID string) bool {
	for _, g := range a.groups {
		if g.kind == record.EventLeaseLost && !isShutdown(g) && a.causeOf(g, renewDeadline) == etcdID {
			return true
		}
	}
	return false
}
