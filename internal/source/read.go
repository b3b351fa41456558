package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
	"github.com/klogscope/klogscope/internal/record"
)

// Reader reads logs. It may read several at once.
type Reader struct {
	Options *engine.Options
	Stdin   io.Reader
	// Service, if set, names the writer in place of the file's name.
	Service string
	// Bytes counts what has been read, before decompression.
	Bytes atomic.Int64
	// GuessedYear is the year last given to a log that told none, or 0.
	GuessedYear atomic.Int64
}

// Sink takes the records of one log.
type Sink interface {
	// Record is given each record, and the file that was being read.
	Record(r *record.Record, file string)
	// Sync is called between chunks of input. An error ends the reading.
	Sync(paused bool) error
}

// SinkError is an error of the Sink, as opposed to one of the input.
type SinkError struct{ error }

// Unwrap returns the Sink's error.
func (e SinkError) Unwrap() error { return e.error }

// Read gives all of a log's records to sink. A file that fails does not keep the next from being read.
func (r *Reader) Read(ctx context.Context, log Log, sink Sink) error {
	var writer record.Source
	if name := log.Files[0]; name != Stdin {
		writer = envelope.SourceOfPath(name)
	}
	if r.Service != "" {
		writer.Service = r.Service
	}
	run := reading{Reader: r, log: log, sink: sink, stream: engine.NewStream(r.Options, writer)}
	var errs []error
	for i := range log.Files {
		err := run.readFile(ctx, i)
		if _, fatal := errors.AsType[SinkError](err); fatal || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		if err != nil {
			errs = append(errs, Named(log.Files[i], err))
		}
	}
	run.stream.Flush() // the last file has done so, unless it could not be opened
	if year, guessed := run.stream.GuessedYear(); guessed {
		r.GuessedYear.Store(int64(year))
	}
	return cmp.Or(run.drain(false), errors.Join(errs...))
}

// reading is one log being read.
type reading struct {
	*Reader
	log    Log
	sink   Sink
	stream *engine.Stream
	file   string
}

func (r *reading) readFile(ctx context.Context, index int) error {
	r.file = r.log.Files[index]
	raw, notAfter := r.Stdin, time.Now()
	if r.file != Stdin {
		file, err := os.Open(r.file)
		if err != nil {
			return err
		}
		defer file.Close()
		raw = file
	}
	file, info := regular(raw)
	if file != nil {
		notAfter = info.ModTime()
	}
	text, isText, err := decode(counting{raw, &r.Bytes})
	if err != nil {
		return err
	}
	if !isText && r.log.Found {
		return ErrBinary
	}
	r.stream.NotAfter(notAfter)
	next, dating := fileChunks(text), r.log.dating
	if file == nil {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		next, dating = r.dateByPipe(pipeChunks(text, ctx.Done()), notAfter)
	} else if dating == nil && index == 0 {
		dating = r.dateByFile(file, info)
	}
	if index == 0 {
		r.stream.Prime(*dating)
	}
	return r.pump(ctx, next, index == len(r.log.Files)-1)
}

// regular returns the file behind a reader, if it is one that can be read twice.
func regular(raw io.Reader) (*os.File, fs.FileInfo) {
	if file, ok := raw.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info
		}
	}
	return nil, nil
}

func (r *reading) pump(ctx context.Context, next func() chunk, isLast bool) error {
	for ctx.Err() == nil {
		c := next()
		r.stream.Write(c.text)
		if c.err != nil && isLast || c.isPause() && !r.stream.Held().Unfinished {
			r.stream.Flush()
		} else if c.err != nil {
			r.stream.EndFile()
		}
		if err := r.drain(c.isPause()); err != nil || c.err != nil {
			return cmp.Or(err, c.failure())
		}
	}
	return ctx.Err()
}

func (r *reading) drain(paused bool) error {
	r.stream.Drain(func(rec *record.Record) { r.sink.Record(rec, r.file) })
	if err := r.sink.Sync(paused); err != nil {
		return SinkError{err}
	}
	return nil
}
