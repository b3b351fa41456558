package header

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const klogLine = "E0822 14:43:02.785017       1 controller.go:146] message"

var formats = map[string]Format{
	klogLine:                         Klog,
	"I0229 00:00:00.000000 7 ???:1]": Klog,
	"I0230 00:00:00.000000 7 a.go:1] no such day":  Text,
	"I0301 24:00:00.000000 7 a.go:1] no such hour": Text,
	klogLine[1:]:                                        Klog,
	"I0306 16:50:53.125] a CI prefix":                   Text,
	"  a_test.go:1: I0102 15:04:05.000000] message":     KTesting,
	`{"ts":1,"msg":"message"}`:                          JSON,
	`{"kind":"Status","message":"a document"}`:          Text,
	"2023-09-19T02:48:49.399Z\tLEVEL(-2)\tmessage":      Console,
	"2023-09-19T02:48:49.399Z\tINFO\t" + klogLine:       Text,
	"2019-01-02 15:04:05.000000 C | etcdmain: message":  Capnslog,
	`time="2024-03-01T10:00:08Z" level=info msg=m`:      Logrus,
	"WARNING: 2024/03/01 10:00:00 grpc: message":        GoLog,
	"Log file created at: 2019/12/31 23:59:58":          Preamble,
	"Log file created at: some time after the last one": Text,
}

func TestFormats(t *testing.T) {
	for line, want := range formats {
		var h Header
		assert.Equal(t, want != Text, Parse(line, &h), line)
		assert.Equal(t, want, h.Format, line)
	}
}

func FuzzParse(f *testing.F) {
	for line := range formats {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var h Header
		if !Parse(line, &h) {
			require.Zero(t, h)
		}
		require.LessOrEqual(t, h.Length, len(line))
		require.True(t, !h.Time.Dated() || h.Time.Valid())
	})
}

func BenchmarkParse(b *testing.B) {
	var h Header
	for b.Loop() {
		if !Parse(klogLine, &h) || h.Line != 146 {
			b.Fatal(h)
		}
	}
}
