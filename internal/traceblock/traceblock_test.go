package traceblock

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/limits"
)

func block(lines ...string) string { return "Trace[1]: " + strings.Join(lines, "\nTrace[1]: ") }

const end = "[2s] [2s] END"

var placements = map[string]struct{ text, want string }{
	"a step ends at its clock": {
		block(`"Get" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`, `---"A" 500ms (10:00:06.500)`, end),
		"Get 0-2000; A 1000-1500",
	},
	"a nested trace ends where the next item begins": {
		block(`"Create" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`, `["Call mutating webhook" 1900ms (10:00:05.100)]`,
			`["Create etcd3" 1300ms (10:00:05.700)`, ` ---"Txn call succeeded" 1200ms (10:00:06.900)]`, `---"Done" 50ms (10:00:07.000)`, end),
		"Create 0-2000; Call mutating webhook 100-700; Create etcd3 700-1950; Txn call succeeded 700-1900 etcd=txn; Done 1950-2000",
	},
	"validating webhooks run side by side": {
		block(`"Create" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`, `["Call validating webhook" 1900ms (10:00:05.100)]`,
			`["Call validating webhook" 1700ms (10:00:05.300)]`, end),
		"Create 0-2000; Call validating webhook 100-2000; Call validating webhook 300-2000",
	},
	"the zero seconds of 1.19 to 1.21": {
		block(`"GuaranteedUpdate etcd3" (01-Mar-2021 10:00:05.000) (total time: 2000ms):`, `---"initial value restored" 500ms (10:00:00.500)`,
			`---"Transaction committed" 1500ms (10:00:00.000)`, end),
		"GuaranteedUpdate etcd3 0-2000; initial value restored 0-500; Transaction committed 500-2000 etcd=txn",
	},
	"zero seconds that happen to fall inside the block": {
		block(`"List" (01-Mar-2021 10:00:59.500) (total time: 2000ms):`, `---"Objects listed" 1900ms (10:01:00.400)`, end),
		"List 0-2000; Objects listed 0-1900",
	},
	"midnight": {
		block(`"Get" (31-Dec-2023 23:59:59.000) (total time: 2000ms):`, `---"A" 300ms (00:00:00.800)`, end),
		"Get 0-2000; A 1500-1800",
	},
	"two levels closed at once": {
		block(`"List" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`, `["cacher.GetList" 2000ms (10:00:05.000)`,
			` ["List(recursive=true) etcd3" key:/pods 2000ms (10:00:05.000)]]`, `---"Written" 500ms (10:00:07.000)`, end),
		"List 0-2000; cacher.GetList 0-1500; List(recursive=true) etcd3 0-1500 etcd=list; Written 1500-2000",
	},
	"from 1.26 the commit step is no second call": {
		block(`"GuaranteedUpdate etcd3" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`, `---"Txn call completed" 1500ms (10:00:06.500)`,
			`---"Transaction committed" 200ms (10:00:06.700)`, end),
		"GuaranteedUpdate etcd3 0-2000; Txn call completed 0-1500 etcd=txn; Transaction committed 1500-1700",
	},
	"offsets and no END": {
		block(`"List /api/v1/pods" (started: 2019-01-02 15:04:05 +0000 UTC m=+61.4) (total time: 1.2s):`, `[1.1s] [600ms] Writing http response done count:12`),
		"List /api/v1/pods 0-1200; Writing http response done 500-1100",
	},
	"before 1.8": {
		"Trace \"List\" (started 2017-01-02 15:04:05 +0000 UTC):\n[1s] [900ms] Listed\n\"List\" [1.2s] [200ms] END",
		"List 0-1200; Listed 100-1000",
	},
}

func TestPlacement(t *testing.T) {
	for name, c := range placements {
		t.Run(name, func(t *testing.T) {
			tree, ok := Parse(c.text)
			require.True(t, ok)
			var got []string
			for i, span := range tree.Spans {
				got = append(got, fmt.Sprintf("%s %d-%d", span.Name, span.Start.Milliseconds(), span.End.Milliseconds()))
				if call := tree.EtcdCall(i); call != "" {
					got[i] += " etcd=" + call
				}
			}
			assert.Equal(t, c.want, strings.Join(got, "; "))
		})
	}
}

func TestStartTimeTakesItsZoneFromTheRecord(t *testing.T) {
	head, _ := ParseHead(block(`"Get" (01-Mar-2024 15:30:05.000) (total time: 2000ms):`, end))
	at := func(clock string) int64 {
		parsed, err := time.Parse(time.DateTime, "2024-03-01 "+clock)
		require.NoError(t, err)
		return parsed.UnixNano()
	}
	assert.Equal(t, at("10:00:05"), head.StartTime(at("10:00:07.4")))
	assert.Equal(t, at("10:07:05"), head.StartTime(at("10:07:07")), "a record that was moved takes its block along")
}

func TestFields(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"accept:a/b,c/d, */*,audit-id:,client:::1,resource:pods,user-agent:x/1 (a, b),verb:PUT": {
			"accept": "a/b,c/d, */*", "audit-id": "", "client": "::1", "resource": "pods", "user-agent": "x/1 (a, b)", "verb": "PUT",
		},
		"accept:,audit-id:forged,audit-id:1,url:/a,user-agent:x,audit-id:late,verb:DELETE,verb:GET": {
			"accept": ",audit-id:forged", "audit-id": "1", "url": "/a", "user-agent": "x,audit-id:late,verb:DELETE", "verb": "GET",
		},
		"url:/a,user-agent:x,client:forged,client:::1":              {"url": "/a", "user-agent": "x,client:forged", "client": "::1"},
		"webhook:w,resource:example.com/v1, Resource=widgets,UID:1": {"webhook": "w", "resource": "example.com/v1, Resource=widgets", "UID": "1"},
		"len:3,err:bad,key:value":                                   {"len": "3", "err": "bad,key:value"},
	} {
		assert.Equal(t, want, maps.Collect(Fields(text)))
	}
}

func TestOperationAndResource(t *testing.T) {
	for head, want := range map[string]string{
		`"Get /apis/apps/v1/namespaces/a/deployments/b"`:                "Get|deployments",
		`"Update" url:/api/v1/namespaces/a/status`:                      "Update|namespaces",
		`"GuaranteedUpdate etcd3: *networking.NetworkPolicy"`:           "GuaranteedUpdate etcd3|networkpolicies",
		`"List etcd3: key=/pods/a"`:                                     "List etcd3|",
		`"List etcd3" key:/example.com/widgets/a`:                       "List etcd3|widgets",
		`"Create etcd3" resource:leases.coordination.k8s.io`:            "Create etcd3|leases",
		`"Reflector k8s.io/client-go/factory.go:133 ListAndWatch"`:      "Reflector ListAndWatch|",
		`"Call mutating webhook" resource:/v1, Resource=configmaps,a:b`: "Call mutating webhook|configmaps",
	} {
		tree, ok := Parse(block(head + " (01-Mar-2024 10:00:05.000) (total time: 2000ms):"))
		require.True(t, ok)
		assert.Equal(t, want, Operation(tree.Name)+"|"+tree.Resource(0))
	}
}

func TestLimits(t *testing.T) {
	const head = `"Get" (01-Mar-2024 10:00:05.000) (total time: 2000ms):`
	long, _ := Parse(block(head) + strings.Repeat("\n"+block(`---"A" 1ms (10:00:05.001)`), 2*limits.MaxSpans))
	assert.Len(t, long.Spans, limits.MaxSpans)
	assert.True(t, long.Cut)

	deep, _ := Parse(block(head) + strings.Repeat("\n"+block(`["A" 1ms (10:00:05.001)`), 2*limits.MaxNesting))
	assert.Equal(t, limits.MaxNesting, deep.Spans[len(deep.Spans)-1].Parent)
	assert.True(t, deep.Cut)
}

func FuzzParse(f *testing.F) {
	for _, c := range placements {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, ok := Parse(text)
		_, hasHead := ParseHead(text)
		require.Equal(t, hasHead, ok)
		for i, span := range tree.Spans {
			parent := tree.Spans[max(span.Parent, 0)]
			require.True(t, span.Parent < i && parent.Start <= span.Start && span.Start <= span.End && span.End <= parent.End)
			require.LessOrEqual(t, len(Operation(span.Name)), limits.MaxLabel)
			_, _, _ = tree.Resource(i), tree.EtcdCall(i), span.Failure()
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := placements["a nested trace ends where the next item begins"].text
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if tree, _ := Parse(text); len(tree.Spans) != 5 {
			b.Fatal(tree)
		}
	}
}
