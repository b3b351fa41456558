package parse

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogscope/klogscope/internal/header"
	"github.com/klogscope/klogscope/internal/record"
)

const (
	structured = `"Failed to watch" err="failed to list \"pods\": timeout" logger="UnhandledError" reflector="factory.go:160" tries=3`
	jsonLine   = `{"ts":1753121332053.9302,"caller":"a/b.go:180","msg":"Failed to watch","err":"timeout","pod":{"name":"a","namespace":"b"},"tries":3}`
)

func TestPrintfThatStartsWithAQuoteStaysWhole(t *testing.T) {
	for _, text := range []string{
		`"a" failed with the code=3`, `"a" is gone`, `"a"="b"`, `"unclosed k=1`, `"a" k="unclosed`, `"a" k="v" and more`, `"a", err=1`,
	} {
		var m Message
		m.Parse(text, &header.Header{Format: header.Klog})
		assert.Equal(t, text, m.Text)
		assert.Empty(t, m.Pairs, text)
	}
}

func TestNumbersAreTypedOnlyIfNothingIsLost(t *testing.T) {
	for text, want := range map[string]record.Type{
		"0": record.TypeInt, "-12": record.TypeInt, "1.5": record.TypeFloat, "1e+06": record.TypeFloat, "007": record.TypeString,
		"12e4": record.TypeString, "9961578283857030818": record.TypeString, "10.0.0.1": record.TypeString, "2024-01-02": record.TypeString,
		"-": record.TypeString, "1e+999": record.TypeString,
	} {
		assert.Equal(t, want, typed(text).Type, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(structured, uint8(header.Klog))
	f.Add("\"m\" a=<\n\tb\n > c={D:[e f]} g=< h >", uint8(header.Klog))
	f.Add(jsonLine, uint8(header.JSON))
	f.Add("setup\tmain.go:1\tmessage\t{\"a\": 1}\nmain.main\n\t/main.go:1", uint8(header.Console))
	f.Add(`time="2024-03-01T10:00:08Z" level=info msg="a b" c=d`, uint8(header.Logrus))
	f.Add(`name: message a="b"`, uint8(header.KTesting))
	f.Fuzz(func(t *testing.T, text string, format uint8) {
		text = record.Clean(text)
		var m Message
		m.Parse(text, &header.Header{Format: header.Format(format) % header.Formats})
		require.True(t, record.IsClean(m.Text))
		for _, pair := range m.Pairs {
			require.True(t, record.IsClean(pair.Key) && record.IsClean(pair.Value.Str))
		}
		m.Parse(fmt.Sprintf("%q k=%[1]q", text), &header.Header{Format: header.Klog})
		require.Equal(t, []string{text, text}, []string{m.Text, m.Pairs.Str("k")}, strconv.Quote(text))
	})
}

func BenchmarkParse(b *testing.B) {
	for format, text := range map[header.Format]string{header.Klog: structured, header.JSON: jsonLine} {
		b.Run(format.String(), func(b *testing.B) {
			var m Message
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if m.Parse(text, &header.Header{Format: format}); m.Pairs[len(m.Pairs)-1].Value.Int() != 3 {
					b.Fatal(m)
				}
			}
		})
	}
}
