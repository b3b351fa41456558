package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
)

// randomLog returns records of every kind of structure, in an order and with values that the seed decides.
func randomLog(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var log strings.Builder
	for n := range 30 {
		header := func(severity string) string {
			return fmt.Sprintf("%s0301 10:%02d:01.%06d       1 f%d.go:%d] ", severity, n, random.IntN(1e6), n, random.IntN(500))
		}
		id := random.Int32()
		log.WriteString([]string{
			header("I") + fmt.Sprintf("plain message é %d, with a comma", id),
			header("E") + fmt.Sprintf(`"Sync failed" err="get \"a\": boom" try=%d ref={"a":"b c"}`, id),
			header("W") + fmt.Sprintf("health of %d\n[-]informer-sync failed\n  indented\nand plain words", id),
			header("I") + "\"Diff\" text=<\n\t-a\n\t+b\n > n=1",
			header("I") + fmt.Sprintf("Trace[%d]: \"Get\" url:/a (01-Mar-2026 10:%02d:00.000) (total time: 1000ms):\n", id, n) +
				fmt.Sprintf("Trace[%d]: [\"Inner\" 900ms (10:%02d:00.100)\nTrace[%[1]d]:  ---\"Step\" 899ms (10:%02[2]d:00.999)]\nTrace[%[1]d]: [1s] [1s] END", id, n),
			fmt.Sprintf(`{"level":"warn","ts":"2026-03-01T10:%02d:01.000Z","caller":"a.go:1","msg":"json %d"}`, n, id),
			header("W") + `Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": context deadline exceeded`,
			header("F") + "giving up\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:5 +0x1d\n\ngoroutine 2 [select]:\nmain.wait(0x1, 0x2)\n\t/src/main.go:9 +0x2",
		}[random.IntN(8)] + "\n")
	}
	return log.String()
}

func eachLine(wrap func(n int, line string) string) func(string) string {
	return func(log string) string {
		var out strings.Builder
		for n, line := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
			out.WriteString(wrap(n, line) + "\n")
		}
		return out.String()
	}
}

func prefixed(format string) func(string) string {
	return eachLine(func(n int, line string) string {
		return strings.ReplaceAll(format, "NN", fmt.Sprintf("%02d", n%60)) + line
	})
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func quoteCSV(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

const envelopeTime = "2026-03-01T10:07:NN.123456789Z"

var wrappers = map[string]func(string) string{
	"cri": enginetest.CRI,
	"cri fragments": eachLine(func(n int, line string) string {
		cut := n * 7 % (len(line) + 1)
		return "2026-03-01T10:07:30Z stderr P " + line[:cut] + "\n2026-03-01T10:07:30Z stderr F " + line[cut:]
	}),
	"docker": eachLine(func(_ int, line string) string {
		return `{"log":` + quoteJSON(line+"\n") + `,"stream":"stderr","time":"2026-03-01T10:07:30Z"}`
	}),
	"journal json": eachLine(func(_ int, line string) string {
		return `{"MESSAGE":` + quoteJSON(line) + `,"_PID":"1","__REALTIME_TIMESTAMP":"1772359650000000","SYSLOG_IDENTIFIER":"k"}`
	}),
	"journal":          prefixed("Mar 01 10:07:NN node-a kubelet[1]: "),
	"journal precise":  prefixed("Mar 01 10:07:NN.123456 node-a kubelet[1]: "),
	"journal full":     prefixed("Sun 2026-03-01 10:07:NN UTC node-a kubelet.service[1]: "),
	"journal monotone": prefixed("[  12NN.345678] node-a kubelet[1]: "),
	"journal unix":     prefixed("17723596NN.123456 node-a kubelet[1]: "),
	"french":           prefixed("mars 01 10:07:NN node-a kubelet[1]: "),
	"russian":          prefixed("мар 01 10:07:NN node-a kubelet[1]: "),
	"japanese":         prefixed(" 3月 01 10:07:NN node-a kubelet[1]: "),
	"unknown language": prefixed("Machi 01 10:07:NN node-a kubelet[1]: "),
	"syslog":           prefixed("Mar  1 10:07:NN localhost kubelet: "),
	"rsyslog": eachLine(func(_ int, line string) string {
		return "2026-03-01T10:07:30.1+00:00 node-a k8s.kubelet[1]: " + strings.ReplaceAll(line, "\t", "#011")
	}),
	"timestamps":        prefixed(envelopeTime + " "),
	"prefix":            prefixed("[pod/web-0/app] "),
	"prefix timestamps": prefixed("[pod/web-0/app] " + envelopeTime + " "),
	"stern":             prefixed("web-0 app "),
	"stern namespaces":  prefixed("shop web-0 app 03-01 10:07:NN "),
	"compose":           prefixed("api_1     | "),
	"compose bare name": prefixed("etcd  | "),
	"compose times":     prefixed("api-1  | " + envelopeTime + " "),
	"github":            prefixed("e2e (1.30, ipv4)\tRun the tests\t2026-03-01T10:07:NN.1234567Z "),
	"jenkins":           prefixed("[2026-03-01T10:07:NN.123Z] "),
	"clock only":        prefixed("10:07:NN  "),
	"prow":              prefixed("W0301 10:07:NN.123] "),
	"viewer":            prefixed("2026-03-01 02:07:NN.123\t"),
	"viewer with level": prefixed("2026-03-01T10:07:NN.123Z INFO "),
	"grep":              prefixed("logs/kube-apiserver.log:"),
	"grep -n":           prefixed("1NN:"),
	"line numbers":      prefixed("1NN\t"),
	"kail":              prefixed("shop/web-0[app]: "),
	"talos":             prefixed("192.0.2.1: "),
	"rancher":           prefixed("Sun, Mar 1 2026 2:07:NN am\t"),
	"rfc 3164":          prefixed("<30>Mar  1 10:07:NN node-a kubelet[1]: "),
	"rfc 5424":          prefixed("<30>1 2026-03-01T10:07:NNZ node-a kubelet 1 - - "),
	"json export": eachLine(func(_ int, line string) string {
		return `{"textPayload":` + quoteJSON(line) + `,"timestamp":"2026-03-01T10:07:30Z"}`
	}),
	"csv":         eachLine(func(_ int, line string) string { return quoteCSV(line) }),
	"csv columns": eachLine(func(_ int, line string) string { return "1772359650000," + quoteCSV(line) }),
}

var damages = map[string]func(string) string{
	"crlf":         func(log string) string { return strings.ReplaceAll(log, "\n", "\r\n") },
	"bom":          func(log string) string { return "\uFEFF" + log },
	"no last line": func(log string) string { return strings.TrimSuffix(log, "\n") },
	"fence":        func(log string) string { return "```text\n" + log + "```\n" },
	"blockquote":   prefixed("> "),
	"nested quote": prefixed("> > "),
	"code block":   prefixed("    "),
	"first line dedented": func(log string) string {
		first, rest, _ := strings.Cut(log, "\n")
		return first + "\n" + prefixed("  ")(rest)
	},
	"colour":         eachLine(func(_ int, line string) string { return "\x1b[1;31m" + line + "\x1b[0m" }),
	"quoted journal": prefixed("> Mar 01 10:07:NN node-a kubelet[1]: "),
	"blank between": func(log string) string {
		return strings.NewReplacer("\nI0", "\n\nI0", "\nE0", "\n\nE0", "\n{", "\n\n{").Replace(log)
	},
}

func TestWrappingAndDamageChangeNoRecord(t *testing.T) {
	check := func(name string, change func(string) string, repair bool) {
		t.Run(fmt.Sprintf("%s/repair=%t", name, repair), func(t *testing.T) {
			for seed := range uint64(20) {
				log := "I0301 09:00:00.000000       1 first.go:1] first\n" + randomLog(seed)
				want := enginetest.Describe(enginetest.Read(enginetest.Options(false), log), record.KeyIOStream, record.KeyPID)
				got := enginetest.Describe(enginetest.Read(enginetest.Options(repair), change(log)), record.KeyIOStream, record.KeyPID)
				require.Equal(t, want, got, "seed %d", seed)
			}
		})
	}
	for name, wrap := range wrappers {
		check(name, wrap, false)
		check(name, wrap, true)
	}
	for name, damage := range damages {
		check(name, damage, true)
	}
}

// Damage that loses whitespace cannot give the same bodies, but must give the same records otherwise.
func TestLosingWhitespaceChangesNoMeaning(t *testing.T) {
	meaning := func(log string) (all []string) {
		for _, r := range enginetest.Read(enginetest.Options(true), log) {
			all = append(all, fmt.Sprint(r.Time, r.Severity, r.Event, r.Attrs.Str(record.KeyCodeFile), r.Attrs.Str(record.KeyTraceDuration),
				r.Attrs.Str(record.KeyGoroutines), r.Attrs.Str("n"), strings.Fields(r.Body)))
		}
		return all
	}
	flatten := func(log string) string { return strings.Join(strings.Fields(log), " ") }
	for name, damage := range map[string]func(string) string{
		"flattened":              flatten,
		"newlines to spaces":     func(log string) string { return strings.ReplaceAll(log, "\n", " ") },
		"tabs to spaces":         func(log string) string { return strings.ReplaceAll(log, "\t", "        ") },
		"indentation lost":       eachLine(func(_ int, line string) string { return strings.TrimSpace(line) }),
		"trailing spaces":        func(log string) string { return strings.ReplaceAll(log, "\n", "  \n") },
		"double-spaced":          func(log string) string { return strings.ReplaceAll(log, "\n", "\n\n") },
		"flattened journal":      func(log string) string { return flatten(wrappers["journal"](log)) },
		"flattened inside fence": func(log string) string { return "``` " + flatten(log) + " ```" },
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				require.Equal(t, meaning(randomLog(seed)), meaning(damage(randomLog(seed))), "seed %d", seed)
			}
		})
	}
}

// restarted passes a stream's state through JSON, as a checkpoint does.
func restarted(tb testing.TB, options *engine.Options, stream *engine.Stream) *engine.Stream {
	stored, err := json.Marshal(stream.Save())
	require.NoError(tb, err)
	var state engine.State
	require.NoError(tb, json.Unmarshal(stored, &state))
	stream = engine.NewStream(options, record.Source{})
	stream.NotAfter(enginetest.Now)
	stream.Restore(&state)
	return stream
}

func readInPieces(tb testing.TB, options *engine.Options, log string, size func() int) []record.Record {
	stream := restarted(tb, options, engine.NewStream(options, record.Source{}))
	var records []record.Record
	for log != "" {
		n := min(size(), len(log))
		stream.Write(log[:n])
		log, records = log[n:], append(records, enginetest.Drain(stream)...)
		stream = restarted(tb, options, stream)
	}
	stream.Flush()
	return append(records, enginetest.Drain(stream)...)
}

// Only the order between writers may depend on the pieces, and with it what is inherited across writers.
func byWriter(records []record.Record) map[string]string {
	described := map[string]string{}
	for i, r := range records {
		writer := fmt.Sprint(*r.Source, r.Attrs.Str(record.KeyIOStream))
		if r.Severity == record.NoSeverity {
			records[i].Time = 0
		}
		described[writer] += fmt.Sprintln(r.Line, enginetest.Describe(records[i:i+1]))
	}
	return described
}

func TestChunkingAndRestartsChangeNoRecord(t *testing.T) {
	logs := []string{randomLog(1)}
	for _, name := range []string{"cri fragments", "docker", "stern", "rsyslog", "csv columns"} {
		logs = append(logs, wrappers[name](randomLog(2)))
	}
	for _, path := range fixtures(t, "*") {
		logs = append(logs, enginetest.File(t, path))
	}
	random := rand.New(rand.NewPCG(3, 0))
	for _, log := range logs {
		for _, repair := range []bool{false, true} {
			options := enginetest.Options(repair)
			options.Clock.Year = 2024
			want := byWriter(readInPieces(t, options, log, func() int { return len(log) }))
			require.Equal(t, want, byWriter(readInPieces(t, options, log, func() int { return 1 + random.IntN(60) })), log)
		}
	}
}

func TestNoTextVanishes(t *testing.T) {
	var lines []string
	for _, path := range fixtures(t, "formats") {
		lines = append(lines, strings.Split(enginetest.File(t, path), "\n")...)
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var log strings.Builder
		var markers []string
		for n := range 40 {
			line := lines[random.IntN(len(lines))]
			if at := strings.LastIndexFunc(line, unicode.IsSpace); random.IntN(2) == 0 && (at < 0 || at > 48 || line[0] <= ' ') {
				markers = append(markers, fmt.Sprintf("marker%dx", n))
				line += " " + markers[len(markers)-1]
			}
			log.WriteString(line + "\n")
		}
		got := describeWithSources(enginetest.Read(enginetest.Options(seed%2 == 0), log.String()))
		for _, marker := range markers {
			assert.Contains(t, got, marker, "seed %d", seed)
		}
	}
}
