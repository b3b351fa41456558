package klogencodingextension

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/encoding"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
	"github.com/klogscope/klogscope/internal/selfmetrics"
)

var (
	_ encoding.LogsUnmarshalerExtension = (*klogEncoding)(nil)
	_ encoding.LogsDecoderExtension     = (*klogEncoding)(nil)
)

type klogEncoding struct {
	component.StartFunc
	component.ShutdownFunc
	options  *engine.Options
	resource map[string]string
	parsing  selfmetrics.Parsing
}

// UnmarshalLogs decodes a whole payload. Its last record ends with it.
func (e *klogEncoding) UnmarshalLogs(payload []byte) (plog.Logs, error) {
	logs, err := e.newDecoder(bytes.NewReader(payload), encoding.DecoderOptions{}).DecodeLogs()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return logs, err
}

// NewLogsDecoder decodes a stream in batches of whole records.
func (e *klogEncoding) NewLogsDecoder(reader io.Reader, options ...encoding.DecoderOption) (encoding.LogsDecoder, error) {
	return e.newDecoder(reader, encoding.NewDecoderOptions(options...)), nil
}

func (e *klogEncoding) newDecoder(reader io.Reader, options encoding.DecoderOptions) *decoder {
	stream := engine.NewStream(e.options, record.Source{})
	return &decoder{klogEncoding: e, limits: options, reader: bufio.NewReader(reader), stream: stream, offset: options.Offset}
}

type decoder struct {
	*klogEncoding
	limits  encoding.DecoderOptions
	reader  *bufio.Reader
	stream  *engine.Stream
	decoded int64 // records, including those skipped to reach the initial offset
	offset  int64
	err     error // due once the records before it have been returned
}

// Offset counts records. A byte offset could fall within one, and would lose the year and the
// lock names that earlier lines gave.
func (d *decoder) Offset() int64 { return d.offset }

func (d *decoder) DecodeLogs() (plog.Logs, error) {
	now := time.Now()
	batch := otlplog.Batch{Observed: pcommon.NewTimestampFromTime(now), Resource: d.resource}
	d.stream.NotAfter(now)
	for size := int64(0); d.err == nil && !d.isFull(batch.Len(), size); {
		line, err := d.reader.ReadSlice('\n')
		d.stream.Write(string(line))
		size += int64(len(line))
		if !errors.Is(err, bufio.ErrBufferFull) {
			d.err = err
		}
		// After any other error, the caller resumes at Offset and the open record is read again whole.
		if errors.Is(err, io.EOF) {
			d.stream.Flush()
		}
		d.stream.Drain(func(r *record.Record) {
			if d.decoded++; d.decoded > d.offset {
				batch.Add(r)
			}
		})
	}
	d.parsing.Report(context.Background(), d.stream)
	if batch.Len() == 0 {
		return batch.Take(), d.err
	}
	d.offset = d.decoded
	return batch.Take(), nil
}

func (d *decoder) isFull(records int, size int64) bool {
	return records > 0 && (d.limits.FlushItems > 0 && int64(records) >= d.limits.FlushItems || d.limits.FlushBytes > 0 && size >= d.limits.FlushBytes)
}
