package klogencodingextension

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/encoding"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/extension/extensiontest"

	"github.com/klogscope/klogscope/extension/klogencodingextension/internal/metadata"
	"github.com/klogscope/klogscope/internal/enginetest"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/settings"
)

func newEncoding(t *testing.T) *klogEncoding {
	config := &Config{Parsing: settings.Parsing{Year: 2026}, Resource: map[string]string{record.KeyService: "api"}}
	e, err := NewFactory().Create(t.Context(), extensiontest.NewNopSettings(metadata.Type), config)
	require.NoError(t, err)
	return e.(*klogEncoding)
}

func capture(t *testing.T) (text, want string) {
	text = enginetest.Capture(t, "v1.34.3/text-v2/kube-apiserver.log.gz")
	return text, enginetest.Describe(enginetest.Read(enginetest.Options(false), text))
}

func TestWholePayload(t *testing.T) {
	text, want := capture(t)
	logs, err := newEncoding(t).UnmarshalLogs([]byte(text))
	require.NoError(t, err)
	records := enginetest.Records(logs)
	assert.Equal(t, want, enginetest.Describe(records))
	assert.Equal(t, "api", records[0].Source.Service)

	logs, err = newEncoding(t).UnmarshalLogs(nil)
	require.NoError(t, err)
	assert.Zero(t, logs.LogRecordCount())
}

func TestAStreamThatBreaksResumesAtItsOffset(t *testing.T) {
	text, want := capture(t)
	broken := errors.New("connection lost")
	var records []record.Record
	var offset int64
	decode := func(reader io.Reader, wantErr error) {
		decoder, err := newEncoding(t).NewLogsDecoder(reader, encoding.WithFlushItems(50), encoding.WithOffset(offset))
		require.NoError(t, err)
		for {
			logs, err := decoder.DecodeLogs()
			if offset = decoder.Offset(); err != nil {
				require.ErrorIs(t, err, wantErr)
				return
			}
			require.LessOrEqual(t, logs.LogRecordCount(), 51)
			records = append(records, enginetest.Records(logs)...)
		}
	}
	withinATrace := strings.Index(text, "Txn call")
	decode(io.MultiReader(strings.NewReader(text[:withinATrace]), iotest.ErrReader(broken)), broken)
	require.Positive(t, offset)
	decode(strings.NewReader(text), io.EOF)
	assert.Equal(t, want, enginetest.Describe(records))
}
