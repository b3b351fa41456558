package classify

import "slices"

// OtherCause is the error.type of an error that none of the phrases explains.
const OtherCause = "_OTHER"

// causes lists the values of error.type with the phrases that reveal them. The first that occurs
// wins, so the specific come before the general. A webhook's URL holds "?timeout=10s", which is
// why the bare word is no phrase.
var causes = []struct {
	name    string
	phrases []string
}{
	{"etcd_no_space", []string{"mvcc: database space exceeded", "etcdserver: no space"}},
	{"etcd_timeout", []string{"etcdserver: request timed out"}},
	{"etcd_no_leader", []string{"etcdserver: leader changed", "etcdserver: no leader"}},
	{"etcd_overloaded", []string{"etcdserver: too many requests"}},
	{"too_large", []string{"request is too large", "entity too large", "message larger than max"}},
	{"expired_version", []string{"too old resource version", "revision has been compacted"}},
	{"certificate_expired", []string{"has expired or is not yet valid", "tls: expired certificate"}},
	{"certificate_untrusted", []string{"signed by unknown authority", "tls: bad certificate", "tls: unknown certificate"}},
	{"certificate_name", []string{"certificate is valid for", "relies on legacy Common Name", "doesn't contain any IP SANs", "is not valid for any names"}},
	{"tls", []string{"tls: failed to", "error: tls: ", "x509: certificate", "tls: first record", "HTTP response to HTTPS client"}},
	{"forbidden", []string{"is forbidden: "}},
	{"unauthorized", []string{": Unauthorized"}},
	{"conflict", []string{"the object has been modified", "Operation cannot be fulfilled", "already exists"}},
	{"throttled", []string{"oo many requests", "rate limiter Wait returned"}},
	{"no_endpoints", []string{"no endpoints available"}},
	{"dns", []string{"no such host", "server misbehaving"}},
	{"connection_refused", []string{"connection refused"}},
	{"unreachable", []string{"no route to host", "network is unreachable", "operation not permitted"}},
	{"timeout", []string{
		"deadline exceeded", "DeadlineExceeded", "i/o timeout", "Client.Timeout exceeded", "handshake timeout", "Handler timeout",
		"timed out waiting", "connection timed out", "in the time allotted", "did not complete within",
	}},
	{"canceled", []string{"context canceled", "request canceled", "operation was canceled"}},
	{"connection_lost", []string{"connection reset", "unexpected EOF", "broken pipe", "client connection lost", "stream error: ", "transport is closing", ": EOF"}},
	{"not_found", []string{`" not found`, "could not find the requested resource"}},
	{"server_error", []string{"an error on the server", "unable to handle the request", "Bad Gateway"}},
	{"invalid_response", []string{"invalid webhook response", "json parse error", "expected response.uid"}},
}

var causePhrases, causeOfPhrase = func() (*literals, []string) {
	index, names := &literals{}, []string{}
	for _, cause := range causes {
		for _, phrase := range cause.phrases {
			index.add(phrase)
			names = append(names, cause.name)
		}
	}
	return index, names
}()

// Cause returns the error.type that the text of an error reveals.
func Cause(text string) string {
	var storage [8]int
	if found := causePhrases.find(text, storage[:0]); len(found) > 0 {
		return causeOfPhrase[slices.Min(found)]
	}
	return OtherCause
}

// Causes returns every value of error.type.
func Causes() []string { return append(slices.Compact(slices.Clone(causeOfPhrase)), OtherCause) }
