package envelope

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/record"
)

func TestSourceOfPath(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	for path, want := range map[string]record.Source{
		"/var/log/pods/ns_web-0_" + id + "/app/3.log":                    {Namespace: "ns", Pod: "web-0", PodUID: id, Container: "app", RestartCount: "3"},
		"ns_web-0_" + id + "/app/0.log.20240102-150405.gz":               {Namespace: "ns", Pod: "web-0", PodUID: id, Container: "app", RestartCount: "0"},
		"/var/log/pods/" + id + "/app/0.log":                             {PodUID: id, Container: "app", RestartCount: "0"},
		"/var/log/containers/web-0_ns_my-app-" + id + id + ".log":        {Namespace: "ns", Pod: "web-0", Container: "my-app"},
		"/var/log/kubelet.node-a.example.com.root.log.INFO.20240102-1.7": {Service: "kubelet"},
		"logs/kube-apiserver.log.1.gz":                                   {Service: "kube-apiserver"},
	} {
		assert.Equal(t, want, SourceOfPath(path), path)
	}
}

func TestAnOperatorIsNamedAfterItsWorkload(t *testing.T) {
	assert.Equal(t, "capi-controller-manager", SourceOfPath("ns_capi-controller-manager-6b7d4c9f5-x2k9q_1/manager/0.log").ServiceName())
	assert.Equal(t, "etcd", SourceOfPath("ns_etcd-cp_1/etcd/0.log").ServiceName())
}

type lines []Line

func (l *lines) Add(line *Line) { *l = append(*l, *line) }
func (*lines) InRecord() bool   { return false }
func (*lines) Flush()           {}

const message = "I0301 10:00:00.000000       1 a.go:1] message"

var wrapped = map[string]string{
	"cri":     "2024-03-01T10:00:00.123456789Z stderr F " + message,
	"docker":  `{"log":"` + message + `\n","stream":"stderr","time":"2024-03-01T10:00:00.123456789Z"}`,
	"journal": "Mar 01 10:00:00 node-a kubelet[1]: " + message,
	"csv":     `2024-03-01 10:00:00,"` + message + `"`,
}

func FuzzUnwrap(f *testing.F) {
	for _, first := range wrapped {
		f.Add(first, "job\tstep\t2024-03-01T10:00:00Z \tmore")
		f.Add("Mar 1, 2024 @ 2:00:01 PM CET\t"+message, first)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var out lines
		u := New(&out)
		u.Add(&Line{Text: first})
		u.Add(&Line{Text: second})
		u.Flush()
		require.NotEmpty(t, out)
		require.Zero(t, u.Held())
		require.LessOrEqual(t, PrefixLength(first), len(first))
		for _, line := range out {
			require.True(t, !line.Time.Dated() || line.Time.Valid())
		}
	})
}

func BenchmarkUnwrap(b *testing.B) {
	for name, text := range wrapped {
		b.Run(name, func(b *testing.B) {
			var out lines
			var line Line
			u := New(&out)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				out, line = out[:0], Line{Text: text}
				if u.Add(&line); out[0].Text != message {
					b.Fatal(out)
				}
			}
		})
	}
}
