package engine_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	"k8s.io/utils/trace"

	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/traceblock"
)

// written returns the records of what the real klog writes during log.
func written(t *testing.T, log func()) []record.Record {
	defer klog.CaptureState().Restore()
	var flags flag.FlagSet
	klog.InitFlags(&flags)
	require.NoError(t, flags.Parse([]string{"-v=4", "-logtostderr=false", "-one_output", "-stderrthreshold=FATAL"}))
	var out bytes.Buffer
	klog.SetOutput(&out)
	log()
	klog.Flush()
	return enginetest.Read(enginetest.Options(false), out.String())
}

func TestRoundTripThroughKlog(t *testing.T) {
	texts := []string{"", "plain", `a "quoted" \ k=v`, "tab\t\x1b[0m é", "two\nlines", " >\nk=<\n\tindented", head + "x\n" + head + "y"}
	records := written(t, func() {
		for _, text := range texts {
			klog.ErrorS(errors.New(text), "message "+text, "text", text, "n", -7, "f", 0.5, "ok", true,
				"pod", klog.KRef("ns", "a"), "list", []string{"a b=c"}, "took", time.Second)
		}
		klog.Warningf("printf %q\nsecond line", "a")
	})
	require.Len(t, records, len(texts)+1)
	for i, text := range texts {
		r := records[i]
		assert.Equal(t, record.Error, r.Severity)
		assert.Equal(t, "message "+text, r.Body)
		assert.Equal(t, "writers_test.go", r.Attrs.Str(record.KeyCodeFile))
		assert.Equal(t, strconv.Itoa(os.Getpid()), r.Attrs.Str(record.KeyPID))
		for key, want := range map[string]record.Value{
			"err": record.String(text), "text": record.String(text), "n": record.Int(-7), "f": record.Float(0.5), "ok": record.Bool(true),
			"pod": record.String("ns/a"), "list": record.String(`["a b=c"]`), "took": record.String("1s"),
		} {
			got, ok := r.Attrs.Get(key)
			assert.True(t, ok, key)
			assert.Equal(t, want, got, key)
		}
	}
	assert.Equal(t, "printf \"a\"\nsecond line", records[len(texts)].Body)
}

func TestRoundTripThroughTrace(t *testing.T) {
	records := written(t, func() {
		root := trace.New("Update", trace.Field{Key: "accept", Value: "a,b, */*"}, trace.Field{Key: "verb", Value: "PUT"})
		root.Step("Decoded")
		storage := root.Nest("GuaranteedUpdate etcd3", trace.Field{Key: "key", Value: "/leases/a"})
		inner := storage.Nest("Inner")
		inner.Step("Txn call failed", trace.Field{Key: "err", Value: "two\nlines, key:value"})
		inner.Log()
		storage.Log()
		root.Nest("Empty").Log()
		root.Step("Stored")
		root.Log()
	})
	require.Len(t, records, 1)
	tree, ok := traceblock.Parse(records[0].Body)
	require.True(t, ok)
	var got []string
	for i, span := range tree.Spans {
		got = append(got, fmt.Sprintf("%s<%d", span.Name, span.Parent))
		if i > 0 {
			parent := tree.Spans[span.Parent]
			assert.True(t, parent.Start <= span.Start && span.Start <= span.End && span.End <= parent.End, span.Name)
		}
	}
	assert.Equal(t, "Update<-1 Decoded<0 GuaranteedUpdate etcd3<0 Inner<2 Txn call failed<3 Empty<0 Stored<0", strings.Join(got, " "))
	assert.Equal(t, "PUT", tree.Verb())
	assert.Equal(t, "two\nlines, key:value", tree.Spans[4].Failure())
}
