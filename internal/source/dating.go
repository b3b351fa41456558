package source

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/limits"
)

// Survey looks ahead in all logs, so that one with no year or zone can borrow from another in its folder.
func (r *Reader) Survey(logs []Log) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range logs {
		group.Go(func() error {
			logs[i].dating = r.dateByName(logs[i].Files[0])
			return nil
		})
	}
	_ = group.Wait() // reading the logs in earnest reports what is wrong with them

	const maxLenders = 64 // in one folder, which keeps thousands of files from taking quadratic time
	lenders := map[string][]engine.Dating{}
	for _, log := range logs {
		if folder := filepath.Dir(log.Files[0]); log.dating != nil && log.dating.HasYear() && len(lenders[folder]) < maxLenders {
			lenders[folder] = append(lenders[folder], *log.dating)
		}
	}
	for _, log := range logs {
		for _, lender := range lenders[filepath.Dir(log.Files[0])] {
			if log.dating != nil {
				log.dating.Borrow(&lender)
			}
		}
	}
}

func (r *Reader) dateByName(name string) *engine.Dating {
	info, err := os.Stat(name)
	if name == Stdin || err != nil || !info.Mode().IsRegular() {
		return nil // even opening a named pipe would disturb it
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	return r.dateByFile(file, info)
}

func (r *Reader) dateByFile(file *os.File, info fs.FileInfo) *engine.Dating {
	ahead := engine.NewLookAhead(r.Options, info.ModTime())
	if text, isText, err := decode(io.NewSectionReader(file, 0, info.Size())); err == nil && isText {
		next := fileChunks(io.LimitReader(text, limits.MaxLookAhead))
		for c := next(); ahead.Write(c.text) && c.err == nil; {
			c = next()
		}
	}
	return new(ahead.Finish())
}

// dateByPipe reads ahead for about a pause at most. The function that it returns gives all chunks from the start.
func (r *Reader) dateByPipe(next func() chunk, notAfter time.Time) (func() chunk, *engine.Dating) {
	ahead := engine.NewLookAhead(r.Options, notAfter)
	var held []chunk
	for size, began := 0, time.Now(); size < limits.MaxPipeLookAhead && time.Since(began) < 2*pause; {
		c := next()
		held, size = append(held, c), size+len(c.text)
		if !ahead.Write(c.text) && size >= chunkSize || c.err != nil || c.isPause() {
			break
		}
	}
	// The end comes with the last text, as from a file, so that the records still open keep their order.
	if last := len(held) - 1; last > 0 && held[last].text == "" && held[last].err != nil {
		held[last-1].err, held = held[last].err, held[:last]
	}
	return func() chunk {
		if len(held) == 0 {
			return next()
		}
		c := held[0]
		held[0], held = chunk{}, held[1:]
		return c
	}, new(ahead.Finish())
}
