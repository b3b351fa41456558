package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// repeated is the count from which something is more than a one-off.
const repeated = 5

func (g *group) persistent() bool { return g.count >= repeated && !g.onlyAtStart() }

func (a *Analyzer) describeSlowTraces(g *group, f *Finding) bool {
	f.Title = fmt.Sprintf("%q was slow %s, up to %s", g.name, times(g.count), lasting(g.longest))
	f.Summary = fmt.Sprintf("%s logged %s%s, averaging %s.", g.components.list(), counted(g.count, "trace"), g.when(), lasting(g.total/time.Duration(g.count)))
	if step := g.details.top(); step != "" {
		f.Summary += fmt.Sprintf(" In %d of them most of the time went to %q.", g.details.count(step), step)
	}
	f.Next = "Open the slowest trace in the HTML report, and check the apiserver's load at that time."
	if strings.HasPrefix(g.name, "Reflector") {
		f.Next = "Check the apiserver's and etcd's latency at these times, and the size of the lists: a client relists after its watch breaks."
	}
	byEtcd, byWebhooks := g.periods.during(a.episodes, 0), int64(0)
	for id := range g.explained {
		byWebhooks += g.explained.count(id)
	}
	switch {
	case !mostly(byEtcd+byWebhooks, g.count):
		f.warnIf(g.count >= 3 && g.longest >= time.Second || g.count >= 20 || g.longest >= 30*time.Second)
	case byEtcd >= byWebhooks:
		f.CausedBy = idOf(key{kind: record.EventEtcdSlow})
		f.Summary += " The likely cause is etcd, which was slow at the time."
	default:
		f.CausedBy = g.explained.top()
		f.Summary += " The likely cause is a webhook that timed out."
	}
	if f.CausedBy == others {
		f.CausedBy = ""
	}
	return true
}

func (*Analyzer) describeThrottling(g *group, f *Finding) bool {
	f.warnIf(g.count >= 2*repeated && !g.onlyAtStart() || g.longest >= 30*time.Second)
	f.Title = fmt.Sprintf("%s was throttled %s, for up to %s", g.name, times(g.count), lasting(g.longest))
	f.Summary = fmt.Sprintf("Requests waited for a rate limiter%s. By default at most one wait in ten seconds is logged.%s", g.when(), g.ending())
	f.Next = "Find what sends the burst, and raise the client's QPS and burst if it is legitimate."
	return true
}

func (*Analyzer) describeForbidden(g *group, f *Finding) bool {
	f.warnIf(g.persistent() || g.count >= 3 && g.ongoing())
	f.Title = fmt.Sprintf("RBAC refused %s %s: it may not %s", g.components.list(), times(g.count), g.details.list())
	f.Summary = fmt.Sprintf("The user %s was refused%s.%s", g.name, g.when(), g.ending())
	f.Next = "Check the user's roles and bindings with kubectl auth can-i --as."
	return true
}

func (a *Analyzer) describeWatches(g *group, f *Finding) bool {
	f.Title = fmt.Sprintf("Watches of %s failed %s: %s", g.name, times(g.count), sayCause(g.detail))
	f.Summary = fmt.Sprintf("Its caches of %s may have been stale%s.%s", cmp.Or(g.details.list(), "some objects"), g.when(), g.ending())
	f.Next = "Check that the apiserver was up and that the resources exist."
	if g.detail == "forbidden" {
		f.Next = "Give the component's identity list and watch on those resources."
		for _, rbac := range a.groups {
			if rbac.kind == record.EventForbidden && rbac.components.count(g.name) >= g.count {
				f.CausedBy = max(f.CausedBy, idOf(rbac.key))
			}
		}
	} else {
		a.blameEtcd(g, f, stall)
	}
	f.warnIf(f.CausedBy == "" && g.persistent())
	return true
}

func (*Analyzer) describeTLS(g *group, f *Finding) bool {
	aboutCertificate := strings.HasPrefix(g.detail, "certificate") || g.detail == "tls"
	f.warnIf(g.detail == "certificate_expired" || aboutCertificate && g.count >= 3 && !g.onlyAtStart())
	f.Title = fmt.Sprintf("TLS failed %s in %s: %s", times(g.count), g.name, sayCause(g.detail))
	f.Summary = fmt.Sprintf("Handshakes or certificate checks failed%s.%s", g.when(), g.ending())
	f.Next = "Check the certificate's dates, names and issuer, and the clocks on both sides."
	if !aboutCertificate {
		f.Next = "Connections that close before the handshake are mostly TCP probes; check who owns the address in the evidence."
	}
	return true
}

func (a *Analyzer) describeTimeouts(g *group, f *Finding) bool {
	f.Title = fmt.Sprintf("%s timed out or were aborted in %s", counted(g.count, "request"), g.name)
	f.Summary = fmt.Sprintf("The server or the client gave up before the answer was ready%s.%s", g.when(), g.ending())
	f.Next = "Check etcd and the webhooks for the URLs in the evidence."
	f.warnIf(!a.blameEtcd(g, f, stall) && g.count >= 3)
	return true
}

func (*Analyzer) describePLEG(g *group, f *Finding) bool {
	f.Severity = Critical
	f.Title = fmt.Sprintf("%s stopped syncing pods: PLEG was inactive for up to %s", g.name, lasting(g.longest))
	f.Summary = fmt.Sprintf("The kubelet could not list containers in time%s, which makes its node NotReady.%s", g.when(), g.ending())
	f.Next = "Check whether the container runtime hangs (crictl ps), and the node's load and disk."
	return true
}

func (*Analyzer) describeConflicts(g *group, f *Finding) bool {
	f.warnIf(g.count >= 100 && g.ongoing())
	f.Title = fmt.Sprintf("%s on %s", counted(g.count, "update conflict"), cmp.Or(g.details.list(), "objects"))
	f.Summary = fmt.Sprintf("%s wrote from a stale copy%s. Controllers retry these, so a few are routine.", g.components.list(), g.when())
	f.Next = "If they never stop, look for two controllers that write the same objects."
	return true
}

func (*Analyzer) describeWarningEvents(g *group, f *Finding) bool {
	f.Title = fmt.Sprintf("%s: %s", counted(g.count, "Warning event"), g.details.list())
	f.Summary = fmt.Sprintf("%s recorded them%s: %s.", g.components.list(), g.when(), g.details.breakdown(asIs))
	f.Next = "Run kubectl events --types=Warning for the objects that they name."
	return true
}

func (a *Analyzer) describeRepeated(g *group, f *Finding) bool {
	texts := make([]string, len(g.evidence))
	for i, e := range g.evidence {
		texts[i] = e.Text
	}
	f.Title = fmt.Sprintf("One error came %s in %s: %s", times(g.count), g.components.list(), commonStart(texts))
	f.Summary = fmt.Sprintf("%s logged it%s.%s The first reads “%s”.", g.name, g.when(), g.ending(), limits.Shorten(texts[0], 2*limits.MaxLabel))
	f.Next = "Read the code at that call site, and the lines before the first occurrence."
	f.warnIf(!a.blameEtcd(g, f, stall) && (g.count >= 2*repeated || g.count >= 3 && g.ongoing()))
	return true
}

// commonStart returns the words with which all texts begin, or if that says too little, the first text.
func commonStart(texts []string) string {
	const enough = 3
	words := strings.Fields(texts[0])
	for _, text := range texts[1:] {
		other, same := strings.Fields(text), 0
		for same < min(len(words), len(other)) && words[same] == other[same] {
			same++
		}
		words = words[:same]
	}
	if len(words) < enough || slices.Equal(words, strings.Fields(texts[0])) {
		return limits.Shorten(texts[0], limits.MaxLabel)
	}
	return limits.Shorten(strings.Join(words, " ")+" …", limits.MaxLabel)
}

func describeOneOffs(g *group) Finding {
	f := newFinding(g)
	f.weight = 0
	f.Title = fmt.Sprintf("%s occurred once and did not repeat", counted(g.count, "other error"))
	f.Summary = fmt.Sprintf("They were logged by %s%s.", g.components.list(), g.when())
	f.Next = "Read them if they fall at the time of the trouble."
	return f
}

// describeUsersEvent describes an event that a user's rule named.
func (*Analyzer) describeUsersEvent(g *group, f *Finding) bool {
	f.warnIf(g.severity >= record.Warn && g.count >= 3)
	f.Title = fmt.Sprintf("%s logged %s %s", g.name, g.kind, times(g.count))
	f.Summary = fmt.Sprintf("A rule of your own matched%s.%s", g.when(), g.ending())
	f.Next = "Read the evidence."
	return true
}
