package signals

import "github.com/klogscope/klogscope/internal/record"

// Instrument describes one metric. A histogram has Bounds; the rest are counters.
type Instrument struct {
	Name, Unit, Description string
	Labels                  []string
	Bounds                  []float64
}

const (
	webhookFailures = iota
	leaseErrors
	leaseTransitions
	etcdDuration
	traceDuration
	throttleDuration
	events
	records
)

var secondsBounds = []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60}

// Instruments lists every metric. Its labels are the only dimensions that the metric can have.
var Instruments = [...]Instrument{
	webhookFailures: {
		Name: "klog.webhook.failures", Unit: "{failure}", Description: "Calls to admission webhooks that failed. Denials are not failures.",
		Labels: []string{record.KeyWebhookName, record.KeyWebhookMode, record.KeyErrorType},
	},
	leaseErrors: {
		Name: "klog.lease.errors", Unit: "{error}", Description: "Failed reads and writes of leader election locks and node leases.",
		Labels: []string{record.KeyLeaseKind, record.KeyLeaseName, record.KeyErrorType},
	},
	leaseTransitions: {
		Name: "klog.lease.transitions", Unit: "{transition}", Description: "Times that leadership was acquired or lost.",
		Labels: []string{record.KeyLeaseKind, record.KeyLeaseName, "klog.lease.direction"},
	},
	etcdDuration: {
		Name: "klog.etcd.slow_operation.duration", Unit: "s", Description: "Calls to etcd that were slow enough to be logged: the slow tail, not all calls.",
		Labels: []string{record.KeyEtcdOperation, record.KeyResource, "klog.etcd.reporter"}, Bounds: secondsBounds,
	},
	traceDuration: {
		Name: "klog.trace.duration", Unit: "s", Description: "Operations that were slow enough to print a Trace block: the slow tail, not all operations.",
		Labels: []string{"klog.span.name", keyVerb, record.KeyResource}, Bounds: secondsBounds,
	},
	throttleDuration: {
		Name: "klog.client.throttle.duration", Unit: "s", Description: "Waits for a rate limiter that were logged, by default at most one in ten seconds.",
		Bounds: secondsBounds,
	},
	events: {
		Name: "klog.events", Unit: "{event}", Description: "Records that a rule recognised, and crashes.",
		Labels: []string{record.KeyEvent, record.KeyErrorType},
	},
	records: {
		Name: "klog.records", Unit: "{record}", Description: "Log records. The severity of text that is not understood is NONE.",
		Labels: []string{"klog.severity"},
	},
}
