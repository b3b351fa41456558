package klogreceiver

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/selfmetrics"
	"github.com/klogscope/klogscope/receiver/klogreceiver/internal/metadata"
)

// maxBatches bounds the batches being built or delivered at once. It leaves half the cores to the
// exporters, since outrunning them would only fill their queues.
func maxBatches() int { return min(max(runtime.GOMAXPROCS(0)/2, 1), 4) }

// klogReceiver is driven by fileconsumer: emit for each piece of a file, concurrently for different
// files, and then afterPoll with no emit running.
type klogReceiver struct {
	settings  receiver.Settings
	config    *Config
	options   *engine.Options
	next      consumer.Logs
	obs       *receiverhelper.ObsReport
	telemetry *metadata.TelemetryBuilder
	parsing   selfmetrics.Parsing
	now       func() time.Time

	manager *fileconsumer.Manager
	store   *store
	turns   turns
	batches chan struct{}

	mu    sync.Mutex
	files map[string]*file // by path

	heldBytes atomic.Int64
	// batchLimit is 0 unless an exporter's queue has proved smaller than a batch.
	batchLimit atomic.Int64
	stopping   atomic.Bool
	// abandoned is set when shutdown interrupted a delivery. The streams are then ahead of what
	// was delivered, so the last checkpoint must stay.
	abandoned atomic.Bool
	lastPoll  time.Time
	lastSweep time.Time
}

func newReceiver(set receiver.Settings, config *Config, next consumer.Logs) (*klogReceiver, error) {
	options, err := config.Parsing.Options()
	if err != nil {
		return nil, err
	}
	options.MaxLine = int(config.MaxLogSize)
	obs, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, ReceiverCreateSettings: set})
	if err != nil {
		return nil, err
	}
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	return &klogReceiver{
		settings: set, config: config, options: options, next: next, obs: obs, telemetry: telemetry, now: time.Now,
		batches: make(chan struct{}, maxBatches()), files: map[string]*file{},
		parsing: selfmetrics.Parsing{
			Records: telemetry.ReceiverKlogRecords, NotUnderstood: telemetry.ReceiverKlogNotUnderstood,
			Cuts: telemetry.ReceiverKlogCuts, InvalidText: telemetry.ReceiverKlogInvalidText, Logger: set.Logger,
		},
	}, nil
}

func (r *klogReceiver) Start(ctx context.Context, host component.Host) (err error) {
	if r.store, err = openStore(ctx, host, r.config.Storage, r.settings); err != nil {
		return err
	}
	saved, err := r.store.load(ctx)
	if err == nil {
		err = r.restore(ctx, saved)
	}
	if err != nil {
		return fmt.Errorf("'storage': the state in %s was left untouched: %w", r.config.Storage, err)
	}
	startAt := startAtBeginning // after a restart, a file that is not in the checkpoint is new
	if saved == nil && r.config.StartAt == startAtEnd {
		startAt = startAtEnd
		r.skipExisting()
	}
	manager, err := r.config.fileConsumer(startAt).Build(r.settings.TelemetrySettings, r.emit, fileconsumer.WithSplitFunc(r.turns.split))
	if err != nil {
		return err
	}
	r.lastPoll = r.now()
	if err := manager.Start(&checkpointer{offsets: r.store.offsets, afterPoll: r.afterPoll}); err != nil {
		return err
	}
	r.manager = manager
	return nil
}

// Shutdown leaves open records in the checkpoint, or without storage, delivers them.
func (r *klogReceiver) Shutdown(ctx context.Context) error {
	var err error
	r.stopping.Store(true)
	if r.manager != nil {
		err, r.manager = r.manager.Stop(), nil
		ctx, cancel := context.WithTimeout(ctx, shutdownPatience)
		defer cancel()
		for _, f := range r.files {
			if r.config.Storage == nil {
				r.flush(ctx, f)
			}
			r.forget(ctx, f)
		}
	}
	if r.store != nil {
		err, r.store = errors.Join(err, r.store.client.Close(ctx)), nil
	}
	r.telemetry.Shutdown()
	return err
}
