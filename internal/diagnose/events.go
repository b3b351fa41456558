package diagnose

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// observeEvent files a record that is neither a trace nor a dump. The caller holds both locks.
func (s *Source) observeEvent(seen *sighting) {
	a, attrs := s.analyzer, seen.Attrs
	cause := attrs.Str(record.KeyErrorType)
	if seen.Event != record.EventEtcdError && strings.HasPrefix(cause, "etcd_") {
		a.noteEtcdError(seen, cause, seen.Event)
	}
	if seen.Event == record.EventForbidden || cause == "forbidden" {
		user := cmp.Or(attrs.Str(record.KeyRBACUser), between(classify.Subject(seen.Record), `User "`, `"`))
		if user != "" {
			a.note(key{record.EventForbidden, user, ""}, seen).details.add(deniedAccess(seen.Record), 1)
		}
	}
	switch seen.Event {
	case "":
		s.observeError(seen)
	case record.EventForbidden:
	case record.EventLeaseError, record.EventLeaseLost, record.EventLeaseAcquired:
		s.observeLease(seen, cause)
	case record.EventEtcdError:
		a.noteEtcdError(seen, cause, "")
	case record.EventEtcdSlow:
		seen.start = max(seen.end-int64(seen.duration), 0)
		a.noteEtcdCall(seen, "etcd", attrs.Str(record.KeyResource)).causes.add(cmp.Or(attrs.Str(record.KeyEtcdOperation), "raft"), 1)
	case record.EventK8sEvent:
		// An Event is often all that a client's log shows of the apiserver's health.
		text := seen.Body + attrs.Str("message") + attrs.Str("note")
		if quoted := classify.Cause(text); strings.HasPrefix(quoted, "etcd_") {
			a.noteEtcdError(seen, quoted, seen.Event)
		} else if strings.Contains(text, failedCheck) {
			a.noteEtcdError(seen, causeFailedCheck, seen.Event)
		}
		if attrs.Str(record.KeyK8sEventType) == "Warning" {
			a.note(key{kind: seen.Event}, seen).details.add(attrs.Str(record.KeyK8sEventReason), 1)
		}
	default:
		g := a.note(s.keyOf(seen.Record, cause), seen)
		g.causes.add(cause, 1)
		g.details.add(attrs.Str(record.KeyResource), 1)
		if seen.Event == record.EventWebhookFailure && cause == "timeout" {
			s.rememberTimeout(g, seen.Time)
		}
	}
}

func (s *Source) keyOf(r *record.Record, cause string) key {
	switch r.Event {
	case record.EventWebhookFailure:
		mode := "open"
		if r.Attrs.Str(record.KeyWebhookMode) == "closed" {
			mode = "closed"
		}
		return key{r.Event, r.Attrs.Str(record.KeyWebhookName), mode}
	case record.EventWebhookEcho, record.EventWebhookDenied:
		return key{r.Event, r.Attrs.Str(record.KeyWebhookName), ""}
	case record.EventWatchFailure, record.EventTLSError:
		return key{r.Event, s.name, cause}
	case record.EventEtcdLeader, record.EventConflict:
		return key{kind: r.Event}
	}
	return key{r.Event, s.name, ""}
}

func between(text, before, after string) string {
	_, rest, _ := strings.Cut(text, before)
	inside, _, _ := strings.Cut(rest, after)
	return inside
}

// deniedAccess returns "list pods" for a line that says a user cannot.
func deniedAccess(r *record.Record) string {
	verb, rest, _ := strings.Cut(between(classify.Subject(r), `" cannot `, "\n"), " ")
	if resource := between(rest, `"`, `"`); strings.HasPrefix(rest, "resource ") || strings.HasPrefix(rest, "path ") {
		return verb + " " + resource
	}
	resource, _, _ := strings.Cut(rest, " ")
	return strings.TrimSpace(verb + " " + resource)
}

const (
	failedCheck      = "[-]etcd failed"
	causeFailedCheck = "failed_health_check"
)

func (a *Analyzer) noteEtcdError(seen *sighting, cause, via string) {
	g := a.note(key{kind: record.EventEtcdError}, seen)
	if cause == classify.OtherCause && strings.Contains(seen.Body, failedCheck) {
		cause = causeFailedCheck
	}
	g.causes.add(cause, 1)
	switch {
	case via == record.EventLeaseError || via == record.EventLeaseLost:
		g.details.add("lease updates", 1)
	case via == KindSlowTrace:
		g.details.add("slow requests", 1)
	case strings.HasPrefix(seen.Body, "Server rejected event"), strings.HasPrefix(seen.Body, "Unable to write event"):
		g.details.add("writes of Events", 1)
	case cause == causeFailedCheck || strings.Contains(seen.Body, failedCheck):
		g.details.add("health checks", 1)
	case strings.HasPrefix(seen.Body, "retrying of unary invoker"):
		g.details.add("etcd client retries", 1)
	default:
		g.details.add("other errors", 1)
	}
}

func (a *Analyzer) noteEtcdCall(seen *sighting, reporter, victim string) *group {
	g := a.note(key{kind: record.EventEtcdSlow}, seen)
	g.details.add(reporter, 1)
	if seen.end != 0 {
		a.episodes.add(seen.start, seen.end, 1).victims.add(victim, 1)
		if a.episodes.dropShortest() {
			a.leftOut[leftEpisodes]++
		}
	}
	return g
}

func (s *Source) observeLease(seen *sighting, cause string) {
	a, name := s.analyzer, seen.Attrs.Str(record.KeyLeaseName)
	switch isLock := seen.Attrs.Str(record.KeyLeaseKind) == record.LeaderElection; {
	case !isLock:
		name = nodeLease + name
	case name == "":
		name = s.lock
	case name != s.lock:
		s.lock = keep(name, limits.MaxCapture)
		// Errors from before the lock was first named were about this one.
		if unnamed := a.groups[key{record.EventLeaseError, "", s.name}]; unnamed != nil {
			a.remove(unnamed)
			a.group(key{record.EventLeaseError, name, s.name}).merge(unnamed)
		}
	}
	if seen.Event == record.EventLeaseAcquired {
		s.lostLease = nil
		return
	}
	g := a.note(key{seen.Event, name, s.name}, seen)
	g.causes.add(cause, 1)
	if seen.Event == record.EventLeaseLost {
		s.lostLease = g
	}
}

// nodeLease begins the name of a group of errors about a node's or an apiserver's own lease.
const nodeLease = "node lease "

// givesUp reports whether the record is a program's last word after losing its lease, which is no second incident.
func (s *Source) givesUp(r *record.Record) bool {
	if s.lostLease == nil || !strings.Contains(strings.ToLower(limits.Prefix(classify.Subject(r), maxEvidenceText)), "election lost") {
		return false
	}
	s.lostLease.exited = true
	return true
}

// observeError groups errors that no rule knows by the line of code that logged them.
func (s *Source) observeError(seen *sighting) {
	if seen.Severity < record.Error || seen.Attrs.Str(record.KeyFollows) != "" || isLaterPart(seen.Record) || s.givesUp(seen.Record) {
		return
	}
	site := seen.Attrs.Str(record.KeyCodeFile)
	if site != "" {
		site += ":" + seen.Attrs.Str(record.KeyCodeLine)
	} else {
		site = pattern(seen.Body)
	}
	s.analyzer.note(key{KindRepeated, site, s.name}, seen)
}

func isLaterPart(r *record.Record) bool {
	part, _ := r.Attrs.Get(record.KeyPart)
	return part.Int() > 1
}

// pattern returns the start of a message without the words that vary from one time to the next.
func pattern(message string) string {
	const maxWords = 8
	var words []string
	for word := range strings.FieldsSeq(limits.Prefix(message, limits.MaxCapture)) {
		if !strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsAny(word, `"/`) && len(words) < maxWords {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
