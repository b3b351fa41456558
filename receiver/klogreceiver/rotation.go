package klogreceiver

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"
	"github.com/zeebo/xxh3"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/internal/envelope"
)

const (
	// rotatedGlob matches the kubelet's 0.log.20060102-150405, with or without .gz or .tmp.
	rotatedGlob = "**/*.log.[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9][0-9]*"
	// headSize is enough of a file's start to hold a timestamp and more.
	headSize = 256
	// rotatedChunk is about the size of the batches that fileconsumer's reads give.
	rotatedChunk = 64 << 10
)

// head identifies a file by how it starts, which renaming and compressing do not change.
type head struct {
	Length int    `json:"length"`
	Hash   uint64 `json:"hash"`
}

func headOf(start string) head {
	start = start[:min(len(start), headSize)]
	return head{len(start), xxh3.HashString(start)}
}

func (h head) starts(text string) bool {
	return h.Length > 0 && len(text) >= h.Length && headOf(text[:h.Length]) == h
}

// readAt returns up to size bytes of a file, or "" if it cannot be read.
func readAt(path string, offset int64, size int) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	buffer := make([]byte, size)
	n, _ := f.ReadAt(buffer, offset)
	return string(buffer[:n])
}

// rotatedFiles returns the names that a live file has been given, oldest first, without any .gz.
func rotatedFiles(live string) []string {
	if target, err := filepath.EvalSymlinks(live); err == nil {
		live = target
	}
	entries, _ := os.ReadDir(filepath.Dir(live)) // no folder means no rotated files
	var names []string
	for _, entry := range entries {
		if name, stamp := envelope.SplitRotated(entry.Name()); stamp != "" && name == filepath.Base(live) {
			names = append(names, live+"."+stamp)
		}
	}
	return slices.Compact(names)
}

// withRotated opens a rotated file, which the kubelet may compress at any moment.
func withRotated(name string, use func(io.Reader) error) error {
	f, err := os.Open(name)
	compressed := errors.Is(err, fs.ErrNotExist)
	if compressed {
		f, err = os.Open(name + ".gz")
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if !compressed {
		return use(f)
	}
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	return use(unzipped)
}

func startOfRotated(name string) string {
	var start []byte
	_ = withRotated(name, func(content io.Reader) (err error) { // reading it in earnest reports the error
		start, err = io.ReadAll(io.LimitReader(content, headSize))
		return err
	})
	return string(start)
}

// followRotation reads, in order, whatever was written to f's path after its position and before
// the file that starts with next. fileconsumer misses that text if the collector was down or blocked.
func (r *klogReceiver) followRotation(ctx context.Context, f *file, next string) {
	if !r.config.FollowRotated {
		return
	}
	names := rotatedFiles(f.path)
	starts := make([]string, len(names))
	for i, name := range names {
		starts[i] = startOfRotated(name)
	}
	// If the file at the position is gone, those that remain are all newer: the oldest go first.
	for i := max(slices.IndexFunc(starts, f.Head.starts), 0); i < len(names) && !headOf(next).starts(starts[i]); i++ {
		if !f.Head.starts(starts[i]) {
			f.stream.EndFile()
			f.position = position{Head: headOf(starts[i])}
		}
		if err := withRotated(names[i], func(content io.Reader) error { return r.readRest(ctx, f, content) }); err != nil {
			r.telemetry.ReceiverKlogRotationErrors.Add(ctx, 1)
			r.settings.Logger.Error("A rotated file could not be read to its end.", zap.String("path", names[i]), zap.Error(err))
		}
	}
}

func (r *klogReceiver) readRest(ctx context.Context, f *file, content io.Reader) error {
	_, err := io.CopyN(io.Discard, content, f.Offset)
	for buffer := make([]byte, rotatedChunk); err == nil && ctx.Err() == nil; {
		var n int
		n, err = content.Read(buffer)
		f.Offset += int64(n)
		r.read(ctx, f, string(buffer[:n]))
	}
	if ctx.Err() != nil {
		r.abandoned.Store(true)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// skipExisting notes, for start_at: end, what the files hold already, so that following a rotation
// neither brings up their past nor misses what comes after it.
func (r *klogReceiver) skipExisting() {
	files, err := matcher.New(r.config.criteria())
	if err != nil {
		return // building the fileconsumer reports it
	}
	paths, _ := files.MatchFiles() // so does its first poll
	for _, path := range paths {
		f := r.file(path)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			f.position = position{Head: headOf(readAt(path, 0, headSize)), Offset: info.Size(), MidFile: true}
		} else if names := rotatedFiles(path); len(names) > 0 {
			f.position = position{Head: headOf(startOfRotated(names[len(names)-1])), Offset: math.MaxInt64}
		}
	}
}
