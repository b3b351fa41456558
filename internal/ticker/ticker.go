// Package ticker runs a component's periodic work.
package ticker

import (
	"context"
	"sync"
	"time"
)

// Ticker calls a function on an interval. The zero value is stopped.
type Ticker struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start calls work every interval until Stop, which also cancels work's context.
func (t *Ticker) Start(interval time.Duration, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel = cancel
	t.running.Go(func() {
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for {
			select {
			case <-ticks.C:
				work(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
}

// Stop waits for any call under way, and reports whether the ticker had been running.
func (t *Ticker) Stop() bool {
	if t.cancel == nil {
		return false
	}
	t.cancel()
	t.running.Wait()
	t.cancel = nil
	return true
}
