package diagnose

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/classify"
)

// counted returns "1 request" or "2 requests".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

func times(n int64) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return counted(n, "time")
}

// lasting rounds a duration to what a person would say.
func lasting(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 90*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 72*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

func clockAt(nanos int64) string { return time.Unix(0, nanos).UTC().Format(time.TimeOnly) }

// when returns " at 14:44:34" or " over 12 min", or "" if the log tells no time.
func (g *group) when() string {
	switch {
	case g.last == 0:
		return ""
	case g.count == 1 || g.last-g.first < int64(time.Second):
		return " at " + clockAt(g.last)
	}
	return " over " + lasting(time.Duration(g.last-g.first))
}

// ongoing reports whether the group may still have been happening when its log ended: the silence
// after it is shorter than a few of its usual gaps.
func (g *group) ongoing() bool {
	const shortest = int64(15 * time.Second)
	gap := (g.last - g.first) / max(int64(len(g.periods))-1, 1)
	return g.latest.last-g.last < max(3*gap, shortest)
}

// onlyAtStart reports whether the group belongs to a program's first moments, when RBAC and caches settle.
func (g *group) onlyAtStart() bool {
	return g.last != 0 && g.last-g.latest.first < int64(30*time.Second) && !g.ongoing()
}

// ending says whether the group had stopped.
func (g *group) ending() string {
	switch {
	case g.last == 0 || g.count == 1:
		return ""
	case g.ongoing():
		return " It had not stopped when the log ends."
	}
	return fmt.Sprintf(" It stopped at %s, %s before the log ends.", clockAt(g.last), lasting(time.Duration(g.latest.last-g.last)))
}

// list names the most frequent values.
func (t tally) list() string {
	const most = 3
	values := t.ranked()
	if len(values) > most {
		return strings.Join(values[:most], ", ") + " and others"
	}
	return join(values)
}

// breakdown is list with counts, and with each value put into words.
func (t tally) breakdown(say func(string) string) string {
	const most = 3
	var parts []string
	for _, value := range t.ranked()[:min(len(t), most)] {
		if len(t) == 1 {
			return say(value)
		}
		parts = append(parts, fmt.Sprintf("%s (%d)", say(value), t.count(value)))
	}
	return join(parts)
}

func join(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

func asIs(value string) string { return value }

var causeWords = map[string]string{
	"etcd_no_space": "etcd out of space", "etcd_timeout": "etcd timed out", "etcd_no_leader": "etcd had no leader",
	"etcd_overloaded": "etcd overloaded", "too_large": "request too large", "certificate_expired": "expired certificate",
	"certificate_untrusted": "untrusted certificate", "certificate_name": "certificate for another name", "tls": "TLS error",
	"dns": "DNS lookup failed", classify.OtherCause: "unrecognised error", "": "unrecognised error",
}

func sayCause(cause string) string {
	return cmp.Or(causeWords[cause], strings.ReplaceAll(cause, "_", " "))
}
