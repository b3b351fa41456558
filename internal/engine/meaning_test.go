package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

func values(log, key string) []string {
	var all []string
	for _, r := range enginetest.Read(enginetest.Options(false), log) {
		all = append(all, r.Attrs.Str(key))
	}
	return all
}

func TestYearAndZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	line := func(stamp string) string { return "I" + stamp + ".000000 1 a.go:1] m\n" }
	trace := func(stamp, date string) string {
		return "I" + stamp + ".000000 1 a.go:1] Trace[1]: \"Get\" (" + date + " " + stamp[5:] + ".000) (total time: 0ms):\n"
	}
	for name, c := range map[string]struct {
		settings clock.Settings
		log      string
		want     string
	}{
		"the clock":             {log: line("0301 10:00:00"), want: "2026-03-01T10"},
		"New Year by the clock": {log: line("1230 10:00:00") + line("1231 23:00:00") + line("0101 01:00:00"), want: "2026-12-30T10 2026-12-31T23 2027-01-01T01"},
		"a leap day's year":     {log: line("0228 10:00:00") + line("0229 10:00:00") + line("0301 10:00:00"), want: "2024-02-28T10 2024-02-29T10 2024-03-01T10"},
		"a date further down":   {log: line("0301 10:00:00") + trace("0302 10:00:00", "02-Mar-2019"), want: "2019-03-01T10 2019-03-02T10"},
		"across New Year":       {log: line("1231 23:00:00") + trace("0101 01:00:00", "01-Jan-2020") + line("0229 10:00:00"), want: "2019-12-31T23 2020-01-01T01 2020-02-29T10"},
		"disorder at midnight":  {log: trace("0101 00:00:00", "01-Jan-2020") + line("1231 23:59:59"), want: "2020-01-01T00 2019-12-31T23"},
		"a zone further down":   {log: line("0301 10:00:00") + `{"level":"info","ts":"2021-03-01T10:00:01.000-0400","msg":"m"}`, want: "2021-03-01T14 2021-03-01T14"},
		"the envelope's zone":   {log: "2021-12-31T19:30:00.001Z stderr F " + line("0101 01:00:00"), want: "2021-12-31T19"},
		"envelope before log":   {log: "2021-03-02T10:00:00Z stderr F " + trace("0302 10:00:00", "02-Mar-2019"), want: "2021-03-02T10"},
		"a journal that trails": {log: "2021-03-01T10:09:00+01:00 node-a k3s[1]: " + line("0301 10:00:00"), want: "2021-03-01T09"},
		"the year given":        {clock.Settings{Year: 2015}, "2021-12-31T23:00:00Z stderr F " + line("1231 23:00:00") + line("0101 01:00:00"), "2015-12-31T23 2016-01-01T01"},
		"the zone given":        {clock.Settings{Zone: berlin}, line("0301 10:00:00") + line("0701 10:00:00"), "2026-03-01T09 2026-07-01T08"},
		"a printed zone stays":  {clock.Settings{Zone: berlin}, `{"level":"info","ts":"2021-03-01T10:00:01Z","msg":"m"}`, "2021-03-01T10"},
	} {
		t.Run(name, func(t *testing.T) {
			options := enginetest.Options(false)
			options.Clock = c.settings
			var got []string
			for _, r := range enginetest.Read(options, c.log) {
				got = append(got, time.Unix(0, r.Time).UTC().Format("2006-01-02T15"))
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestAGuessIsNeverInTheFuture(t *testing.T) {
	s := engine.NewStream(enginetest.Options(false), record.Source{})
	s.NotAfter(time.Date(2024, time.January, 2, 0, 0, 0, 0, time.UTC))
	s.Write("I1231 10:00:00.000000 1 a.go:1] m\n")
	s.Flush()
	require.Len(t, enginetest.Drain(s), 1)
	year, guessed := s.GuessedYear()
	assert.Equal(t, 2023, year)
	assert.True(t, guessed)
}

func TestIdenticalFailuresHaveDifferentIDsThatAReplayRepeats(t *testing.T) {
	failure := "W0301 10:00:00.000001 1 d.go:1] Failed calling webhook, failing open a: EOF\n"
	log := failure + failure + "E0301 10:00:05.000000 1 d.go:2] later\n" + failure
	ids := values(log, record.KeyUID)
	assert.Len(t, map[string]bool{ids[0]: true, ids[1]: true, ids[2]: true, ids[3]: true, "": true}, 5)
	assert.Equal(t, ids, values(log, record.KeyUID))
}

func TestLockIsNamedWhereTheLineDoesNot(t *testing.T) {
	log := head + "attempting to acquire leader lease a/b...\n" + head + "Failed to update lock: boom\n" + head + "failed to update lease, error: boom\n"
	assert.Equal(t, []string{"a/b", "a/b", ""}, values(log, record.KeyLeaseName))
}

func TestHeartbeatCountsOnceForAllPeers(t *testing.T) {
	late := func(at string) string {
		return `{"level":"warn","ts":"2023-02-08T12:18:` + at + `Z","msg":"leader failed to send out heartbeat on time"}` + "\n"
	}
	assert.Equal(t, []string{"etcd.slow", "", "etcd.slow"}, values(late("42.266")+late("42.267")+late("44.000"), record.KeyEvent))
}

func TestRepanicCountsOnce(t *testing.T) {
	const stack = "goroutine 1 [running]:\nmain.f()\n\t/a.go:1 +0x1\n"
	observed := func(message string) string {
		return "E0301 10:00:00.000000 1 r.go:1] Observed a panic: " + message + "\n" + stack
	}
	assert.Equal(t, []string{"crash", ""}, values(observed("boom")+"panic: boom [recovered, repanicked]\n\n"+stack, record.KeyEvent))
	assert.Equal(t, []string{"crash", ""}, values(observed("boom")+head+"http2: panic serving 192.0.2.1:4: boom\n"+stack, record.KeyEvent))
	assert.Equal(t, []string{"crash", "crash"}, values(observed("boom")+observed("boom"), record.KeyEvent))
	assert.Equal(t, []string{"crash", "crash"}, values(observed("boom")+"panic: other\n\n"+stack, record.KeyEvent))
}

func TestFullTextKeepsPairsInTheBodyToo(t *testing.T) {
	options := enginetest.Options(false)
	options.FullText = true
	records := enginetest.Read(options, head+`"Synced" pod="a"`)
	assert.Equal(t, `"Synced" pod="a"`, records[0].Body)
	assert.Equal(t, "a", records[0].Attrs.Str("pod"))
}
