package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klogscope/klogscope/internal/record"
)

var leaseChecks = map[string]string{
	"forbidden":          "Give the component's identity get, create and update on the lease.",
	"conflict":           "Check whether two instances share an identity, or updates were timing out and being applied late.",
	"connection_refused": "Check whether the apiserver was restarting.",
	"not_found":          "Check that the lease's namespace exists. At a cluster's first start this passes by itself.",
}

func checkLease(cause string, causedByEtcd bool) string {
	if causedByEtcd {
		return "Fix etcd first: the lease lives there."
	}
	return cmp.Or(leaseChecks[cause], "Read the apiserver's and etcd's logs at these times, and check the component for CPU throttling.")
}

func leaseName(g *group) string {
	if name, ok := strings.CutPrefix(g.name+" ", nodeLease); ok {
		return strings.TrimSpace("its heartbeat lease " + name)
	}
	return cmp.Or(g.name, "its leader lock")
}

func isShutdown(g *group) bool { return g.causes.count("canceled") == g.count && !g.exited }

func (a *Analyzer) describeLostLease(g *group, f *Finding) bool {
	who := g.components.list()
	if isShutdown(g) {
		f.Title = fmt.Sprintf("%s gave up %s%s", who, leaseName(g), g.when())
		f.Summary = "The renewal was canceled, which is how a normal shutdown looks."
		f.Next = "Check that the component was meant to stop."
		return true
	}
	f.Severity = Critical
	f.Title = fmt.Sprintf("%s lost leadership of %s%s", who, leaseName(g), g.when())
	if g.count > 1 {
		f.Title = fmt.Sprintf("%s lost leadership of %s %s%s", who, leaseName(g), times(g.count), g.when())
	}
	f.Summary = "It could not renew the lease in time"
	cause := g.causes.top()
	if attempts := a.groups[key{record.EventLeaseError, g.name, g.detail}]; attempts != nil {
		cause = attempts.causes.top()
		f.Summary += fmt.Sprintf(" (%s: %s)", counted(attempts.count, "failed attempt"), attempts.causes.breakdown(sayCause))
	}
	if g.exited {
		f.Summary += " and exited"
	}
	f.Summary += "."
	f.Next = checkLease(cause, a.blameEtcd(g, f, renewDeadline))
	return true
}

func (a *Analyzer) describeLeaseErrors(g *group, f *Finding) bool {
	lost := a.groups[key{record.EventLeaseLost, g.name, g.detail}]
	routine := g.causes.count("conflict") + g.causes.count("canceled")
	// Where leadership was lost, that finding tells of these errors.
	f.warnIf(lost == nil && g.count-routine >= 3 && !g.onlyAtStart())
	f.Title = fmt.Sprintf("%s failed %s to read or renew %s: %s", g.components.list(), times(g.count), leaseName(g), sayCause(g.causes.top()))
	f.Summary = fmt.Sprintf("%s failed%s (%s).", counted(g.count, "attempt"), g.when(), g.causes.breakdown(sayCause))
	switch {
	case lost != nil:
		f.Summary += " Leadership was lost."
	case !strings.HasPrefix(g.name+" ", nodeLease):
		f.Summary += " No loss of leadership was logged."
	}
	f.Summary += g.ending()
	f.Next = checkLease(g.causes.top(), a.blameEtcd(g, f, renewDeadline))
	return true
}
