package record

import "strings"

// Attribute keys of log records.
const (
	KeyCodeFile       = "code.file.path"
	KeyCodeLine       = "code.line.number"
	KeyPID            = "process.pid"
	KeyIOStream       = "log.iostream"
	KeyUID            = "log.record.uid"
	KeyFileName       = "log.file.name"
	KeyFilePath       = "log.file.path"
	KeyFileLine       = "log.file.record_number"
	KeyErrorType      = "error.type"
	KeyExceptionType  = "exception.type"
	KeyExceptionText  = "exception.message"
	KeyStacktrace     = "exception.stacktrace"
	KeyKind           = "klog.kind"
	KeyEvent          = "klog.event"
	KeyCut            = "klog.cut"
	KeyPart           = "klog.part"
	KeyPartOf         = "klog.part.id"
	KeyFollows        = "klog.follows"
	KeyTraceName      = "klog.trace.name"
	KeyTraceDuration  = "klog.trace.duration"
	KeyGoroutines     = "klog.goroutine.count"
	KeyDumpID         = "klog.dump.id"
	KeyDumpType       = "klog.dump.type"
	KeyRepanic        = "klog.dump.repanic"
	KeyDuration       = "klog.duration"
	KeyResource       = "klog.resource"
	KeyWebhookName    = "klog.webhook.name"
	KeyWebhookMode    = "klog.webhook.failure_mode"
	KeyLeaseKind      = "klog.lease.kind"
	KeyLeaseName      = "klog.lease.name"
	KeyEtcdOperation  = "klog.etcd.operation"
	KeyRBACUser       = "klog.rbac.user"
	KeyK8sEventType   = "klog.k8s_event.type"
	KeyK8sEventReason = "klog.k8s_event.reason"
)

// Attribute keys of resources.
const (
	KeyService      = "service.name"
	KeyHost         = "host.name"
	KeyNode         = "k8s.node.name"
	KeyNamespace    = "k8s.namespace.name"
	KeyPod          = "k8s.pod.name"
	KeyPodUID       = "k8s.pod.uid"
	KeyContainer    = "k8s.container.name"
	KeyRestartCount = "k8s.container.restart_count"
	KeyLabel        = "klog.source"
)

// Values of KeyKind.
const (
	KindTrace = "trace"
	KindDump  = "dump"
)

// Values of KeyCut: the limit that a record reached.
const (
	CutLine       = "line"
	CutRecord     = "record"
	CutBody       = "body"
	CutAttributes = "attributes"
)

// LeaderElection is the KeyLeaseKind of a lock, as opposed to a node's lease.
const LeaderElection = "leader_election"

// The events that metrics and findings are built on. Rules may name others.
const (
	EventWebhookFailure = "webhook.failure"
	EventWebhookEcho    = "webhook.echo"
	EventWebhookDenied  = "webhook.denied"
	EventLeaseError     = "lease.error"
	EventLeaseLost      = "lease.lost"
	EventLeaseAcquired  = "lease.acquired"
	EventEtcdSlow       = "etcd.slow"
	EventEtcdError      = "etcd.error"
	EventEtcdLeader     = "etcd.leader_change"
	EventThrottled      = "client.throttled"
	EventWatchFailure   = "watch.failure"
	EventForbidden      = "rbac.forbidden"
	EventConflict       = "conflict"
	EventTLSError       = "tls.error"
	EventTimeout        = "request.timeout"
	EventPLEG           = "pleg.unhealthy"
	EventK8sEvent       = "k8s.event"
	EventCrash          = "crash"
)

// PairPrefix goes before a pair's key where that key is Reserved.
const PairPrefix = "pair."

// Reserved reports whether a pair with this key would pass for an attribute that the engine sets.
// Backends turn punctuation into underscores, so klog_event is as reserved as klog.event.
func Reserved(key string) bool {
	cut := 0
	for cut < len(key) && (key[cut] >= 'a' && key[cut] <= 'z' || key[cut] == '8') {
		cut++
	}
	if cut == len(key) || key[cut] >= 'A' && key[cut] <= 'Z' {
		return false
	}
	switch space, rest := key[:cut], key[cut+1:]; space {
	case "klog", "k8s", "exception":
		return true
	case "code":
		return strings.HasPrefix(rest, "file") || strings.HasPrefix(rest, "line")
	case "log":
		return strings.HasPrefix(rest, "file") || strings.HasPrefix(rest, "record") || rest == "iostream"
	case "process":
		return rest == "pid"
	case "error":
		return rest == "type"
	case "service", "host":
		return rest == "name"
	}
	return false
}
