package diagnose

import (
	"cmp"
	"fmt"

	"github.com/klogscope/klogscope/internal/record"
)

var webhookChecks = map[string]string{
	"timeout":               "Check that the webhook's pods are running and that the control plane can reach them: a firewall or a network policy also looks like a timeout.",
	"connection_refused":    "Check that the webhook's pods were ready and listening on the Service's target port.",
	"no_endpoints":          "Check why the webhook's Service had no ready pods.",
	"not_found":             "Check whether the webhook's Service exists, or its configuration was applied before it or left behind after it.",
	"certificate_expired":   "Renew the webhook's serving certificate.",
	"certificate_untrusted": "Check that the caBundle in the webhook's configuration matches its serving certificate.",
	"certificate_name":      "Check that the webhook's certificate names its Service.",
	"dns":                   "Check the host name in the webhook's configuration.",
	"unreachable":           "Check the route from the control plane to the pod network.",
}

func checkWebhook(g *group) string {
	return cmp.Or(webhookChecks[g.causes.top()], "Read the webhook's own log at these times.")
}

func (*Analyzer) describeWebhook(g *group, f *Finding) bool {
	cause := g.causes.breakdown(sayCause)
	if g.detail == "closed" {
		f.Severity = Critical
		f.Title = fmt.Sprintf("Webhook %s failed closed and rejected %s: %s", g.name, counted(g.count, "request"), cause)
		f.Summary = fmt.Sprintf("%s from %s failed%s, and the webhook's policy is to reject.", counted(g.count, "call"), g.components.list(), g.when())
	} else {
		f.warnIf(g.count > 1)
		f.Title = fmt.Sprintf("Webhook %s failed open %s: %s", g.name, times(g.count), cause)
		f.Summary = fmt.Sprintf("%s from %s failed%s, and the requests went ahead without the webhook.", counted(g.count, "call"), g.components.list(), g.when())
	}
	if g.slowest != nil {
		f.Summary += fmt.Sprintf(" It likely explains why %s took %s.", g.slowest.request, lasting(g.slowest.total))
	}
	f.Summary += g.ending()
	f.Next = checkWebhook(g)
	return true
}

// describeEcho reports quotes of a failure only where the apiserver's own line is not among the logs.
func (a *Analyzer) describeEcho(g *group, f *Finding) bool {
	for _, mode := range []string{"open", "closed"} {
		if a.groups[key{record.EventWebhookFailure, g.name, mode}] != nil {
			return false
		}
	}
	f.warnIf(g.count > 1)
	f.Title = fmt.Sprintf("%s saw webhook %s fail %s: %s", g.components.list(), g.name, times(g.count), sayCause(g.causes.top()))
	f.Summary = fmt.Sprintf("%s%s quote a failed call (%s). The apiserver's own line is not here, so one failure may be quoted several times.%s",
		counted(g.count, "line"), g.when(), g.causes.breakdown(sayCause), g.ending())
	f.Next = checkWebhook(g)
	return true
}

func (*Analyzer) describeDenials(g *group, f *Finding) bool {
	f.Title = fmt.Sprintf("Webhook %s denied %s", g.name, counted(g.count, "request"))
	f.Summary = fmt.Sprintf("The webhook answered and said no%s. That is a policy at work, not a failure.", g.when())
	f.Next = "If the requests should have been allowed, read the reason in the evidence."
	return true
}
