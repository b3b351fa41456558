package klogreceiver

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogscope/klogscope/internal/enginetest"
)

const (
	fragment = "2026-03-01T10:00:00.000000001Z stderr P "
	// halfway stops within a record, a fragment, a line of the file and a character.
	halfway  = info + "first line\n" + fragment + "second\n" + fragment + " caf\xc3"
	theRest  = "\xa9\n" + cri + " line\n"
	together = "first line\nsecond café line"
)

func TestAnOpenRecordSurvivesARestart(t *testing.T) {
	for name, end := range map[string]func(*node, *klogReceiver){"graceful": (*node).stop, "killed": (*node).kill} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			n.write(n.log, complete("a")+halfway)
			end(n, n.start())
			n.write(n.log, theRest+complete("b"))
			n.start()
			n.expect("a", together, "b")
		})
	}
}

func TestShutdownDuringAnOutageLosesNothing(t *testing.T) {
	n := newNode(t)
	n.write(n.log, complete("a")+halfway)
	r := n.start()
	n.refuse.Store(new(func(context.Context, plog.Logs) error { return errors.New("down") }))
	n.write(n.log, theRest+complete("b"))
	n.await(func() bool { return n.counter("retries") > 0 })
	n.stop(r)
	n.refuse.Store(nil)
	n.start()
	n.expect("a", together, "b")
	assert.Zero(t, n.counter("dropped_records"))
}

// fileconsumer does not move past a batch if it was stopped meanwhile, even though it was delivered.
// Telling that replay from a new file relies on the id stamped into fileconsumer's attributes.
func TestABatchDeliveredDuringShutdownIsNotRepeated(t *testing.T) {
	n := newNode(t)
	r := n.start()
	entered := make(chan struct{})
	n.refuse.Store(new(func(ctx context.Context, _ plog.Logs) error {
		close(entered)
		<-ctx.Done()
		return nil
	}))
	n.write(n.log, complete("a")+halfway)
	<-entered
	n.stop(r)
	n.refuse.Store(nil)
	n.write(n.log, theRest+complete("b"))
	n.start()
	n.expect("a", together, "b")
}

func TestRotation(t *testing.T) {
	t.Run("within a record", func(t *testing.T) {
		n := newNode(t)
		n.write(n.log, info+"first\n")
		n.start()
		n.rotate(1)
		n.write(n.log, cri+"second\n"+complete("a"))
		n.expect("first\nsecond", "a")
	})
	for name, include := range map[string]string{"while down": "*.log", "while down, with rotated files included": "*.log*"} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			n.config.Files.Include = []string{filepath.Join(n.dir, "*", "*", include)}
			n.write(n.log, complete("a")+halfway)
			n.kill(n.start())
			n.write(n.log, theRest)
			for i, body := range []string{"b", "c", "d"} {
				n.rotate(i)
				n.write(n.log, complete(body))
			}
			n.start()
			n.expect("a", together, "b", "c", "d")
		})
	}
	t.Run("while down, and nothing written since", func(t *testing.T) {
		n := newNode(t)
		n.write(n.log, complete("a"))
		n.stop(n.start())
		n.write(n.log, complete("b"))
		n.rotate(1)
		n.start()
		n.expect("a", "b")
		n.write(n.log, complete("c"))
		n.expect("a", "b", "c")
	})
	t.Run("several times during an outage", func(t *testing.T) {
		n := newNode(t)
		n.refuse.Store(new(func(context.Context, plog.Logs) error { return errors.New("down") }))
		n.write(n.log, complete("a"))
		n.start()
		for i, body := range []string{"b", "c", "d"} {
			n.rotate(i)
			n.write(n.log, complete(body))
		}
		n.refuse.Store(nil)
		n.expect("a", "b", "c", "d")
	})
	t.Run("start_at end leaves the past alone", func(t *testing.T) {
		n := newNode(t)
		n.config.StartAt = startAtEnd
		n.write(n.log, complete("older"))
		n.rotate(1)
		n.write(n.log, complete("old"))
		n.stop(n.start())
		n.write(n.log, complete("a"))
		n.rotate(2)
		n.write(n.log, complete("b"))
		n.start()
		n.expect("a", "b")
	})
	t.Run("a damaged file is counted and passed over", func(t *testing.T) {
		n := newNode(t)
		n.write(n.log+".20260301-100000.gz", "not gzip")
		n.write(n.log, complete("a"))
		n.start()
		n.expect("a")
		assert.Equal(t, int64(1), n.counter("rotation_errors"))
	})
	t.Run("truncation", func(t *testing.T) {
		n := newNode(t)
		n.write(n.log, complete("a"))
		n.start()
		require.NoError(t, os.Truncate(n.log, 0))
		n.write(n.log, complete("b"))
		n.expect("a", "b")
	})
}

// testdata/state-v1 was saved after reading complete("a")+halfway. It stands for what users have on
// disk, so it must never be rewritten: a new format gets a file of its own.
func TestStateOfVersion1Opens(t *testing.T) {
	saved := enginetest.File(t, filepath.Join("testdata", "state-v1"))
	n := newNode(t)
	t.Chdir(n.dir)
	n.config.Files.Include = []string{"*/*/*.log"}
	n.setState([]byte(saved))
	n.write(n.log, complete("a")+halfway+theRest+complete("b"))
	n.start()
	n.expect(together, "b")
}

func TestUnreadableStateStopsStartupAndIsLeftAlone(t *testing.T) {
	good := []byte(enginetest.File(t, filepath.Join("testdata", "state-v1")))
	for _, c := range []struct {
		state []byte
		want  string
	}{
		{bytes.Replace(good, []byte("state 1"), []byte("state 2"), 1), "format version 2, and this release reads up to 1"},
		{bytes.Replace(good, []byte(`"line":`), []byte(`"line":1`), 1), "corrupt"},
		{good[:len(good)/2], "corrupt"},
		{[]byte{}, "corrupt"},
	} {
		n := newNode(t)
		n.setState(c.state)
		r := n.newReceiver()
		require.ErrorContains(t, r.Start(t.Context(), n), c.want)
		n.stop(r)
		assert.Equal(t, c.state, n.state())
	}
}

func TestAFullDiskIsReportedThroughStatus(t *testing.T) {
	n := newNode(t)
	setDisk := func(err error, want ...componentstatus.Status) {
		n.mu.Lock()
		n.diskErr = err
		n.mu.Unlock()
		n.write(n.log, complete("a"))
		n.await(func() bool {
			n.mu.Lock()
			defer n.mu.Unlock()
			return slices.Equal(n.statuses, want)
		})
	}
	n.start()
	setDisk(syscall.ENOSPC, componentstatus.StatusRecoverableError)
	n.expect("a")
	setDisk(nil, componentstatus.StatusRecoverableError, componentstatus.StatusOK)
}

func TestAnIdleReceiverWritesNothing(t *testing.T) {
	n := newNode(t)
	n.write(n.log, complete("a"))
	n.start()
	n.wait(time.Second)
	n.setState(nil)
	n.wait(time.Second)
	assert.Nil(t, n.state())
}
