package source

import (
	"errors"
	"io"
	"sync/atomic"
	"time"
)

const (
	// chunkSize is small enough for a chunk's records to stay in the processor's cache.
	chunkSize = 64 << 10
	// pause is how long a pipe must be silent before what it has given counts as complete.
	pause = time.Second
)

// chunk is the next text of a file. With no text and no error it tells that a pipe has paused.
type chunk struct {
	text string
	err  error // io.EOF with the last chunk
}

// fileChunks returns a function that reads on. Its last chunk comes with the error.
func fileChunks(r io.Reader) func() chunk {
	buffer := make([]byte, chunkSize)
	return func() chunk {
		n, err := 0, error(nil)
		for n < len(buffer) && err == nil { // io.ReadFull would pass a cut-off gzip file for a short one
			var more int
			more, err = r.Read(buffer[n:])
			n += more
		}
		return chunk{string(buffer[:n]), err}
	}
}

// pipeChunks is fileChunks for input that may stall, as `kubectl logs -f` does.
func pipeChunks(r io.Reader, done <-chan struct{}) func() chunk {
	chunks := make(chan chunk, 1)
	go func() {
		buffer := make([]byte, chunkSize)
		for err := error(nil); err == nil; {
			var n int
			n, err = r.Read(buffer)
			select {
			case chunks <- chunk{string(buffer[:n]), err}:
			case <-done:
				return
			}
		}
	}()
	return func() chunk {
		select {
		case next := <-chunks:
			return next
		case <-time.After(pause):
			return chunk{}
		}
	}
}

func (c chunk) isPause() bool { return c.text == "" && c.err == nil }

// failure returns the chunk's error, unless that is the end of the file.
func (c chunk) failure() error {
	if errors.Is(c.err, io.EOF) {
		return nil
	}
	return c.err
}

// counting adds what is read to a total.
type counting struct {
	io.Reader
	total *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}
