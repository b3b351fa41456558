package klogreceiver

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/selfmetrics"
)

const (
	// unfinishedPatience multiplies force_flush_period for text that visibly lacks its end.
	unfinishedPatience = 5
	// sweepInterval is the time between looks for files that have been deleted.
	sweepInterval = 5 * time.Second
)

// checkpointer is the persister that fileconsumer is given. fileconsumer writes to it after every
// poll and when it stops, which are the moments at which offsets and open records agree.
type checkpointer struct {
	offsets   []byte
	afterPoll func(ctx context.Context, offsets []byte)
}

var errUnexpectedWrite = errors.New("fileconsumer no longer saves its offsets in one batch of one write")

func (c *checkpointer) Get(context.Context, string) ([]byte, error) { return c.offsets, nil }
func (*checkpointer) Set(context.Context, string, []byte) error     { return errUnexpectedWrite }
func (*checkpointer) Delete(context.Context, string) error          { return errUnexpectedWrite }

func (c *checkpointer) Batch(ctx context.Context, ops ...*storage.Operation) error {
	if len(ops) != 1 || ops[0].Type != storage.Set {
		return errUnexpectedWrite
	}
	c.afterPoll(ctx, ops[0].Value)
	return nil
}

func (r *klogReceiver) afterPoll(ctx context.Context, offsets []byte) {
	r.turns.reset()
	if !r.stopping.Load() {
		r.catchUp(ctx)
		r.flushQuiet(ctx)
		r.sweep(ctx)
	}
	if r.config.Storage != nil && !r.abandoned.Load() {
		r.store.save(context.WithoutCancel(ctx), offsets, r.files)
	}
	r.lastPoll = r.now()
}

// catchUp looks, once after a restart, for files that were rotated meanwhile and whose successor is still empty.
func (r *klogReceiver) catchUp(ctx context.Context) {
	if !r.lastSweep.IsZero() {
		return
	}
	for _, f := range r.files {
		if live := readAt(f.path, 0, headSize); f.resumed && !f.Head.starts(live) {
			r.followRotation(ctx, f, live)
		}
	}
}

// flushQuiet ends the records of files that have stopped growing. Quiet is measured up to the start
// of this poll: a file can be said to be quiet only for as long as it has been looked at.
func (r *klogReceiver) flushQuiet(ctx context.Context) {
	for _, f := range r.files {
		patience := r.config.ForceFlushPeriod
		if f.held.Unfinished {
			patience *= unfinishedPatience
		}
		if r.lastPoll.Sub(f.lastData) >= patience {
			r.flush(ctx, f)
		}
	}
}

// sweep forgets files that have been gone for two sweeps, and the quietest beyond limits.MaxStreams.
func (r *klogReceiver) sweep(ctx context.Context) {
	if excess := len(r.files) - limits.MaxStreams; excess > 0 {
		byQuiet := slices.SortedFunc(maps.Values(r.files), func(a, b *file) int { return a.lastData.Compare(b.lastData) })
		for _, f := range byQuiet[:excess] {
			r.flush(ctx, f)
			r.forget(ctx, f)
		}
		selfmetrics.Add(ctx, r.telemetry.ReceiverKlogCuts, int64(excess), "limit", "streams")
	}
	if r.now().Sub(r.lastSweep) < sweepInterval {
		return
	}
	r.lastSweep = r.now()
	for _, f := range r.files {
		_, err := os.Stat(f.path)
		gone := errors.Is(err, fs.ErrNotExist)
		if gone && f.missing {
			r.flush(ctx, f)
			r.forget(ctx, f)
		}
		f.missing = gone
	}
}
