// Package source finds and reads saved logs for the command line.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/envelope"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// Log is one writer's log: a file, after any that the kubelet rotated it into.
type Log struct {
	Files []string
	// Found is set for a log that was not named but lay in a folder, and may be no log at all.
	Found bool

	dating *engine.Dating // set by Survey
}

// IsStdin reports whether the log is standard input.
func (l Log) IsStdin() bool { return l.Files[0] == Stdin }

// Find returns the logs that the arguments name, and an error for each that cannot be read.
// With no arguments it returns standard input.
func Find(args []string) ([]Log, []error) {
	if len(args) == 0 {
		args = []string{Stdin}
	}
	f := finder{seen: map[string]bool{}, byLiveName: map[string]int{}}
	for _, arg := range args {
		if arg == Stdin {
			f.logs = append(f.logs, Log{Files: []string{Stdin}})
		} else if info, err := os.Stat(arg); err != nil {
			f.errs = append(f.errs, Named(arg, err))
		} else if info.IsDir() {
			f.walk(arg)
		} else {
			f.add(arg, false)
		}
	}
	for _, log := range f.logs {
		slices.SortFunc(log.Files, func(a, b string) int {
			const live = "z" // sorts after every stamp
			_, first := envelope.SplitRotated(a)
			_, second := envelope.SplitRotated(b)
			return cmp.Compare(cmp.Or(first, live), cmp.Or(second, live))
		})
	}
	return f.logs, f.errs
}

type finder struct {
	logs       []Log
	errs       []error
	seen       map[string]bool
	byLiveName map[string]int
}

func (f *finder) walk(root string) {
	files := 0
	// The final separator makes the walk follow a root that is a link.
	root = filepath.Clean(root) + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // errors are collected instead
		switch hidden := path != root && strings.HasPrefix(filepath.Base(path), "."); {
		case err != nil:
			f.errs = append(f.errs, Named(path, err))
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && !entry.IsDir():
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				f.add(path, true)
				files++
			}
		}
		return nil
	})
	if files == 0 && len(f.errs) == 0 {
		f.errs = append(f.errs, fmt.Errorf("%s: the folder holds no files", root))
	}
}

// add skips a file that was found under another name, as /var/log/containers links to /var/log/pods.
func (f *finder) add(path string, found bool) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if f.seen[target] {
			return
		}
		if f.seen[target] = true; found && envelope.SourceOfPath(target).Pod != "" {
			path = target // its rotated files lie there
		}
	}
	live, _ := envelope.SplitRotated(path)
	if at, ok := f.byLiveName[live]; ok {
		f.logs[at].Files = append(f.logs[at].Files, path)
		return
	}
	f.byLiveName[live] = len(f.logs)
	f.logs = append(f.logs, Log{Files: []string{path}, Found: found})
}

// Named returns "path: reason", without the name of the system call.
func Named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
