package klogreceiver

import (
	"bufio"
	"bytes"
	"sync"
	"sync/atomic"
	"time"
)

// fileconsumer emits 100 tokens at a time, so a token's size sets a batch's. Large batches are cheaper,
// but every file being read holds one, so tokens are large only while few are waiting.
const (
	largeToken = 4 << 10
	smallToken = 512
	fewWaiting = 8 << 20
	// maxTokenLines bounds a batch of very short lines.
	maxTokenLines = 40
	// readBuffer is held by each file while it is being read.
	readBuffer = 32 << 10
	// turn is how long a poll may go on before files with more to read must wait for the next.
	turn = time.Second
)

// turns splits files into tokens, and keeps a busy file from holding up the others.
//
// fileconsumer starts a poll only when every file of the last has been read to its end, which a busy
// one may never reach. Only the split function can stop a read early, and it is not told which file
// it is splitting. So a file is stopped by its content: the bytes that it would read next. A file that
// was rotated away or is compressed cannot be resumed, but neither is it found by those bytes.
type turns struct {
	waiting atomic.Int64 // bytes split and not yet emitted
	pending atomic.Int32 // len(stops)
	mu      sync.Mutex
	stops   map[string]bool
}

// end stops the reading of f at its offset, until the next poll.
func (t *turns) end(f *file) {
	next := readAt(f.path, f.Offset, smallToken)
	if len(next) < smallToken || !f.Head.starts(readAt(f.path, 0, headSize)) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stops == nil {
		t.stops = map[string]bool{}
	}
	t.stops[next] = true
	t.pending.Store(int32(len(t.stops)))
}

func (t *turns) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stops = nil
	t.waiting.Store(0)
	t.pending.Store(0)
}

func (t *turns) takeStop(next []byte) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.stops[string(next)]
	if found {
		delete(t.stops, string(next))
		t.pending.Store(int32(len(t.stops)))
	}
	return found
}

// split returns a few whole lines with their newlines, or a piece of a long or unfinished one.
func (t *turns) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 || len(data) < largeToken && !atEOF {
		return 0, nil, nil
	}
	token := data[:min(len(data), smallToken)]
	if t.pending.Load() > 0 && t.takeStop(token) {
		return 0, nil, bufio.ErrFinalToken
	}
	if t.waiting.Load() < fewWaiting {
		token = data[:min(len(data), largeToken)]
	}
	for bytes.Count(token, []byte{'\n'}) > maxTokenLines {
		token = token[:len(token)/2]
	}
	if end := bytes.LastIndexByte(token, '\n'); end >= 0 {
		token = token[:end+1]
	}
	t.waiting.Add(int64(len(token)))
	return len(token), token, nil
}
