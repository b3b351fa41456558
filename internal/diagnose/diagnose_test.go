package diagnose

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/record"
)

// reportOn takes pairs of a component's name and its log.
func reportOn(logs ...string) *Report {
	a := New()
	for pair := range slices.Chunk(logs, 2) {
		source := a.Source("", &record.Source{Service: pair[0]})
		for _, r := range enginetest.Read(enginetest.Options(false), pair[1]) {
			source.Observe(&r, pair[0]+".log")
		}
	}
	return a.Report()
}

var midnight = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

func at(seconds float64) time.Time {
	return midnight.Add(time.Duration(seconds * float64(time.Second)))
}

func line(severity string, seconds float64, message string) string {
	return severity + at(seconds).Format("0102 15:04:05.000000") + " 1 a.go:1] " + message + "\n"
}

func trace(start, seconds float64, name, fields string, items ...string) string {
	text := line("I", start+seconds, fmt.Sprintf(`Trace[1]: %q %s (%s) (total time: %.0fms):`, name, fields, at(start).Format("02-Jan-2006 15:04:05.000"), seconds*1000))
	for _, item := range items {
		text += "Trace[1]: " + item + "\n"
	}
	return text
}

func slowTxn(start, seconds float64) string {
	return trace(start, seconds, "GuaranteedUpdate etcd3", "key:/leases/a",
		fmt.Sprintf(`---"Txn call completed" %.0fms (%s)`, seconds*1000, at(start+seconds).Format("15:04:05.000")))
}

func webhook(seconds float64, mode, name, cause string) string {
	return line("W", seconds, fmt.Sprintf("Failed calling webhook, failing %s %s: %s", mode, name, cause))
}

func repeat(n int, text func(seconds float64) string) string {
	var log strings.Builder
	for i := range n {
		log.WriteString(text(float64(i)))
	}
	return log.String()
}

func outline(report *Report) []string {
	lines := []string{}
	for _, f := range report.Findings {
		cause, _, _ := strings.Cut(f.CausedBy, "-")
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Kind, " ", f.Count, " ", cause)))
	}
	return lines
}

func TestFindings(t *testing.T) {
	const lost = "failed to renew lease a/b: timed out waiting for the condition"
	const stack = "goroutine 1 [running]:\npanic({0x1, 0x2})\n\t/go/panic.go:1 +0x1\nexample.com/op.sync()\n\t/sync.go:7 +0x1\n"
	later := line("I", 600, "still running")
	for name, c := range map[string]struct {
		logs     []string
		want     []string
		mentions string
	}{
		"one closed webhook outranks many open ones": {
			[]string{"api", repeat(50, func(s float64) string { return webhook(s, "open", "many", "EOF") }) + webhook(60, "closed", "one", "EOF")},
			[]string{"critical webhook.failure 1", "warning webhook.failure 50", "notice coverage.no_traces 1"}, "Webhook one failed closed",
		},
		"a timeout explains the write that it held up": {
			[]string{"api", webhook(10, "closed", "w", "context deadline exceeded") + trace(0, 10.001, "Create", "url:/api/v1/pods")},
			[]string{"critical webhook.failure 1", "notice trace.slow 1 webhook.failure"}, "explains why Create /api/v1/pods took 10.0 s",
		},
		"a client's quotes count only without the origin": {
			[]string{"op", repeat(2, func(s float64) string { return line("E", s, `failed calling webhook "w": EOF`) })},
			[]string{"warning webhook.echo 2"}, "op saw webhook w fail twice",
		},
		"a loss during a stall is put down to etcd, across files": {
			[]string{"op", line("I", 11, lost) + line("F", 11.1, "leaderelection lost"), "api", slowTxn(0, 9) + slowTxn(3, 9) + slowTxn(100, 1)},
			[]string{"critical etcd.slow 3", "critical lease.lost 1 etcd.slow", "notice trace.slow 3 etcd.slow"}, "2 episodes; the worst lasted 12.0 s",
		},
		"a loss at another time is not": {
			[]string{"op", line("I", 500, lost), "api", slowTxn(0, 3)},
			[]string{"critical lease.lost 1", "warning etcd.slow 1", "notice trace.slow 1 etcd.slow"}, "op lost leadership of a/b",
		},
		"a canceled renewal is a shutdown": {
			[]string{"op", line("I", 1, "failed to renew lease a/b: context canceled")}, []string{"notice lease.lost 1"}, "gave up a/b",
		},
		"etcd's errors count wherever they surface, and a later line names the lock": {
			[]string{"op", repeat(3, func(s float64) string { return line("E", s, "Failed to update lock: etcdserver: request timed out") }) +
				line("I", 4, "Event(v1.ObjectReference{}): type: 'Normal' reason: 'R' [-]etcd failed: reason withheld") + line("I", 5, "successfully acquired lease a/b")},
			[]string{"warning etcd.error 4", "warning lease.error 3 etcd.error"}, "read or renew a/b",
		},
		"a re-panic is one crash": {
			[]string{"op", line("E", 1, "Observed a panic: boom") + stack + "panic: boom [recovered]\n\n" + stack},
			[]string{"critical crash 1"}, "op panicked and exited in op.sync (sync.go:7): boom",
		},
		"recovered panics at one place are one finding": {
			[]string{"op", repeat(3, func(s float64) string { return line("E", s, "Observed a panic: boom") + stack })}, []string{"warning crash 3"}, "recovered",
		},
		"a requested dump is no crash": {[]string{"op", "SIGQUIT: quit\n\n" + stack}, []string{}, ""},
		"a timeout blames the stuck goroutine, even parts later": {
			[]string{"test", "panic: test timed out after 1m0s\n\n" +
				strings.Repeat("goroutine 9 [chan receive, 9 minutes]:\nexample.com/op.worker()\n\t/w.go:1 +0x1\n\n", 5000) +
				"goroutine 5 [chan send]:\nexample.com/op.stop()\n\t/s.go:2 +0x1\ntesting.tRunner()\n\t/t.go:1 +0x1\n"},
			[]string{"critical crash 1"}, "stuck in op.stop (s.go:2) Of 5001 goroutines",
		},
		"a repeated error says that it stopped": {
			[]string{"op", repeat(20, func(s float64) string { return line("E", s, fmt.Sprint("cannot sync widget ", s)) }) + later},
			[]string{"warning error.repeated 20"}, "cannot sync widget … a.go:1 logged it over 19.0 s. It stopped at 00:00:19",
		},
		"forbidden watches are put down to RBAC": {
			[]string{"op", repeat(6, func(s float64) string {
				return line("E", s*20, `f.go:1: Failed to watch *v1.Pod: pods is forbidden: User "u" cannot list resource "pods" in API group ""`)
			})},
			[]string{"warning rbac.forbidden 6", "notice watch.failure 6 rbac.forbidden"}, "it may not list pods",
		},
		"start-up and routine noise is only a notice": {
			[]string{"op", repeat(9, func(s float64) string { return line("E", s, "f.go:1: Failed to watch *v1.Pod: connection refused") }) +
				line("E", 20, "one-off") + line("I", 21, "http: TLS handshake error from a: EOF") +
				line("E", 22, `Operation cannot be fulfilled on pods "a": the object has been modified`) + later},
			[]string{"notice tls.error 1", "notice watch.failure 9", "notice error.repeated 1", "notice conflict 1"}, "",
		},
		"slow traces name their dominant step": {
			[]string{"op", repeat(3, func(s float64) string {
				return trace(s*60, 12, "Reflector ListAndWatch", "", `---"Objects listed" 11900ms (`+at(s*60+11.9).Format("15:04:05.000")+")")
			})},
			[]string{"warning trace.slow 3"}, `most of the time went to "Objects listed"`,
		},
		"an unhealthy PLEG, an expired certificate and throttling": {
			[]string{"kubelet", line("E", 1, "skipping pod synchronization - PLEG is not healthy: pleg was last seen active 4m0s ago") +
				line("E", 2, "x509: certificate has expired or is not yet valid") + line("I", 3, "Throttling request took 40s, request: GET:a")},
			[]string{"critical pleg.unhealthy 1", "warning tls.error 1", "warning client.throttled 1"}, "inactive for up to 4 min",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := reportOn(c.logs...)
			assert.Equal(t, c.want, outline(report))
			var words strings.Builder
			for _, f := range report.Findings {
				words.WriteString(f.Title + " " + f.Summary + "\n")
				assert.NotEmpty(t, f.Next)
				assert.Positive(t, f.Evidence[0].Line)
			}
			assert.Contains(t, words.String(), c.mentions)
		})
	}
}

func TestCapturedStallsAreEpisodesWhateverTheOrderOfTheFiles(t *testing.T) {
	for _, capture := range []string{"v1.23.6/text", "v1.29.4/json-v2", "v1.34.3/text-v2"} {
		paths, err := filepath.Glob(enginetest.Path("testdata", "captures", capture, "*.log*"))
		require.NoError(t, err)
		read := func() *Report {
			var logs []string
			for _, path := range paths {
				logs = append(logs, filepath.Base(path), enginetest.File(t, path))
			}
			return reportOn(logs...)
		}
		report := read()
		slices.Reverse(paths)
		assert.Equal(t, report, read())

		var truth struct {
			Journal struct {
				Stalls []struct{ Start, End time.Time } `json:"etcd_stall"`
			}
		}
		require.NoError(t, json.Unmarshal([]byte(enginetest.Capture(t, capture+"/truth.json")), &truth))
		require.Equal(t, []string{"critical lease.lost 1 etcd.slow", "critical lease.lost 1 etcd.slow"}, outline(report)[1:3], capture)
		for _, stall := range truth.Journal.Stalls[1:] {
			assert.True(t, slices.ContainsFunc(report.Findings[0].Episodes, func(e Episode) bool {
				return e.Start.Sub(stall.Start).Abs() < 2*time.Second && e.End.Sub(stall.End).Abs() < time.Second
			}), "%s: %v", capture, stall)
		}
	}
}

func TestVariedInputStaysWithinTheLimitsAndSaysSo(t *testing.T) {
	const many = 3 * limits.MaxGroups
	random := rand.New(rand.NewPCG(1, 1))
	log := repeat(many, func(s float64) string {
		return webhook(s*10, "open", fmt.Sprint("w", s), "EOF") + slowTxn(s*10, 0.2+random.Float64()) +
			fmt.Sprintf("E0301 03:00:00.000000 1 once.go:%.0f] once\n", s) +
			line("E", s*10, fmt.Sprintf(`Operation cannot be fulfilled on r%.0f "a": the object has been modified`, s)) +
			fmt.Sprintf("panic: boom\n\ngoroutine 1 [running]:\nmain.f%.0f()\n\t/a.go:1 +0x1\n", s)
	}) + webhook(9000, "closed", "late", "EOF") + repeat(20, func(s float64) string { return line("E", 9001+s, "late and repeated") })
	logs := []string{"api", log, "dump", "SIGQUIT: quit\n\n" + repeat(2*limits.MaxStacks, func(s float64) string {
		return fmt.Sprintf("goroutine 1 [select]:\nmain.f%.0f()\n\t/a.go:1 +0x1\n\n", s)
	})}
	for n := range limits.MaxReportSources {
		logs = append(logs, fmt.Sprint("pod-", n), line("I", 1, "Event(v1.ObjectReference{}): type: 'Warning' reason: 'R' text"))
	}
	report := reportOn(logs...)
	assert.Len(t, report.LeftOut, 7, "every limit is reached")
	assert.Len(t, report.Components, limits.MaxReportSources+1)
	assert.Len(t, report.Dumps, limits.MaxDumps)
	assert.Contains(t, outline(report), "warning error.repeated 20")
	assert.Contains(t, outline(report), "critical webhook.failure 1")
	perKind, counted := map[string]int{}, map[string]int64{}
	for _, f := range report.Findings {
		perKind[f.Kind]++
		counted[f.Kind] += f.Count
		assert.LessOrEqual(t, perKind[f.Kind], limits.MaxGroups+2)
		assert.LessOrEqual(t, len(f.Episodes), limits.MaxPeriods)
	}
	assert.Equal(t, []int64{many + 1, many, many}, []int64{counted["webhook.failure"], counted["crash"], counted["conflict"]})
	for _, mark := range report.Components[0].Marks {
		counted[mark.Kind+" marks"]++
	}
	assert.LessOrEqual(t, counted["conflict marks"], int64(limits.MaxPeriods))
}

func TestATallyCountsTheRestTogether(t *testing.T) {
	var counts tally
	for n := range 3 * limits.MaxTally {
		counts.add(fmt.Sprint(n), 1)
	}
	assert.Len(t, counts, limits.MaxTally+1)
	assert.Equal(t, int64(2*limits.MaxTally), counts.count(others))
}
