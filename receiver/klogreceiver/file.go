package klogreceiver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/attrs"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/otlplog"
	"github.com/klogscope/klogscope/internal/record"
)

// fileIDKey is stamped into fileconsumer's attributes of a file. It checkpoints them and keeps them
// across renames, which gives emit the identity that it is not otherwise told.
const fileIDKey = "klog.file.id"

// file follows one path through its rotations, so that a record can span them.
type file struct {
	position
	path   string
	stream *engine.Stream

	held     engine.Held
	lastData time.Time
	// resumed holds until the first read after a restart has passed Offset. fileconsumer may have
	// saved a lower one, if it was stopped during an emit that we completed.
	resumed bool
	missing bool            // at the last sweep
	saved   json.RawMessage // nil when out of date
}

// position tells how far the stream has read, and in which of the files that have had the path.
type position struct {
	ID     string `json:"id,omitempty"`
	Head   head   `json:"head,omitzero"`
	Offset int64  `json:"offset,omitempty"`
	// MidFile is set where reading did not start at the first line, so line numbers are unknown.
	MidFile bool `json:"mid_file,omitempty"`
}

func (r *klogReceiver) file(path string) *file {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := r.files[path]
	if f == nil {
		f = &file{path: path, stream: engine.NewStream(r.options, envelope.SourceOfPath(path)), lastData: r.now()}
		r.files[path] = f
	}
	return f
}

// emit takes the next pieces of a file. fileconsumer moves past them when it returns, whatever it
// returns, unless ctx is done. So it blocks until the pipeline has taken the records.
func (r *klogReceiver) emit(ctx context.Context, tokens [][]byte, attributes map[string]any, _ int64, offsets []int64) error {
	select {
	case r.batches <- struct{}{}:
		defer func() { <-r.batches }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil
	}
	path, _ := attributes[attrs.LogFilePath].(string)
	id, stamped := attributes[fileIDKey].(string)
	if !stamped {
		id = rand.Text()
		attributes[fileIDKey] = id
	}
	f, pieces, offset := r.file(path), asStrings(tokens), offsets[0]
	end := offsets[len(tokens)]
	r.turns.waiting.Add(offset - end)
	switch {
	case id != f.ID:
		r.switchFile(ctx, f, id, pieces[0], offset)
	case f.resumed && end <= f.Offset:
		return nil
	case f.resumed && offset < f.Offset:
		pieces = []string{strings.Join(pieces, "")[f.Offset-offset:]}
	}
	f.Offset, f.resumed = end, false
	r.read(ctx, f, pieces...)
	if r.now().Sub(r.lastPoll) > r.config.PollInterval+turn {
		r.turns.end(f)
	}
	return nil
}

// asStrings takes the tokens over without a copy. fileconsumer's decoder allocates each one and
// never touches it again, which file_log relies on too, and a test pins.
func asStrings(tokens [][]byte) []string {
	pieces := make([]string, len(tokens))
	for i, token := range tokens {
		pieces[i] = unsafe.String(unsafe.SliceData(token), len(token))
	}
	return pieces
}

// switchFile is called with the first text of a file that has taken the path.
func (r *klogReceiver) switchFile(ctx context.Context, f *file, id, text string, offset int64) {
	start := text
	if offset > 0 {
		start = readAt(f.path, 0, headSize)
	} else if !f.Head.starts(text) {
		r.followRotation(ctx, f, text)
	}
	f.stream.EndFile()
	f.position = position{ID: id, Head: headOf(start), MidFile: offset > 0}
}

// lastWritten returns the time that dates a log in which nothing else does.
func (r *klogReceiver) lastWritten(f *file) time.Time {
	if info, err := os.Stat(f.path); err == nil {
		return info.ModTime()
	}
	return r.now()
}

// read gives text to the file's stream and delivers the records that it completes.
func (r *klogReceiver) read(ctx context.Context, f *file, pieces ...string) {
	// Converting after every few pieces finds their text still in the processor's cache.
	const warmPieces = 4
	f.stream.NotAfter(r.lastWritten(f))
	batch := r.newBatch()
	for few := range slices.Chunk(pieces, warmPieces) {
		for _, text := range few {
			f.stream.Write(text)
		}
		r.convert(f, batch)
	}
	if r.heldBytes.Load() > limits.MaxOpenBytes && f.held.Bytes > limits.MaxBody {
		f.stream.Shed()
	}
	r.finish(ctx, f, batch)
	f.lastData, f.missing = r.now(), false
}

func (r *klogReceiver) flush(ctx context.Context, f *file) {
	if f.held.Records > 0 {
		f.stream.Flush()
		r.finish(ctx, f, r.newBatch())
	}
}

func (r *klogReceiver) newBatch() *otlplog.Batch {
	return &otlplog.Batch{Observed: pcommon.NewTimestampFromTime(r.now()), Resource: r.config.Resource}
}

// convert adds the stream's finished records to the batch.
func (r *klogReceiver) convert(f *file, batch *otlplog.Batch) {
	path := record.Clean(f.path)
	f.stream.Drain(func(rec *record.Record) {
		notable := rec.Notable()
		if r.config.IncludeFileName {
			rec.Attrs.AddStr(record.KeyFileName, filepath.Base(path))
		}
		if notable || r.config.IncludeFilePath {
			rec.Attrs.AddStr(record.KeyFilePath, path)
		}
		if notable && !f.MidFile {
			rec.Attrs.Add(record.KeyFileLine, record.Int(int64(rec.Line)))
		}
		batch.Add(rec)
	})
}

// finish completes the batch and delivers it.
func (r *klogReceiver) finish(ctx context.Context, f *file, batch *otlplog.Batch) {
	r.convert(f, batch)
	f.saved = nil
	r.setHeld(ctx, f, f.stream.Held())
	r.parsing.Report(ctx, f.stream)
	if batch.Len() > 0 {
		r.deliver(ctx, batch.Take())
	}
}

func (r *klogReceiver) setHeld(ctx context.Context, f *file, held engine.Held) {
	r.heldBytes.Add(int64(held.Bytes - f.held.Bytes))
	if held.Records != f.held.Records {
		r.telemetry.ReceiverKlogOpenRecords.Add(ctx, int64(held.Records-f.held.Records))
	}
	f.held = held
}

func (r *klogReceiver) forget(ctx context.Context, f *file) {
	r.setHeld(ctx, f, engine.Held{})
	delete(r.files, f.path)
	r.store.stale = true
}
