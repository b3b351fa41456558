package klogreceiver

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/receiver/klogreceiver/internal/metadata"
)

// shutdownPatience bounds how long, in all, a refusing pipeline delays the flush at shutdown.
const shutdownPatience = 5 * time.Second

// deliver returns when the pipeline has accepted the logs or refused them for good, or ctx is done.
func (r *klogReceiver) deliver(ctx context.Context, logs plog.Logs) {
	for limit := int(r.batchLimit.Load()); limit > 0 && logs.LogRecordCount() > limit; {
		r.deliverWhole(ctx, takeFirst(logs, limit))
	}
	r.deliverWhole(ctx, logs)
}

// takeFirst moves up to n records of the first resource to logs of their own.
func takeFirst(logs plog.Logs, n int) plog.Logs {
	taken := plog.NewLogs()
	from, to := logs.ResourceLogs().At(0), taken.ResourceLogs().AppendEmpty()
	from.Resource().CopyTo(to.Resource())
	scope := to.ScopeLogs().AppendEmpty()
	from.ScopeLogs().At(0).Scope().CopyTo(scope.Scope())
	from.ScopeLogs().At(0).LogRecords().RemoveIf(func(log plog.LogRecord) bool {
		if n--; n >= 0 {
			log.MoveTo(scope.LogRecords().AppendEmpty())
		}
		return n >= 0
	})
	logs.ResourceLogs().RemoveIf(func(resource plog.ResourceLogs) bool { return resource.ScopeLogs().At(0).LogRecords().Len() == 0 })
	return taken
}

// isTooLarge recognises an exporter's queue that could never hold the batch. The error is not
// marked as permanent, nor exported.
func isTooLarge(err error) bool { return strings.Contains(err.Error(), "size too large") }

func (r *klogReceiver) deliverWhole(ctx context.Context, logs plog.Logs) {
	retry := r.config.Retry
	waits := backoff.ExponentialBackOff{
		InitialInterval: retry.InitialInterval, MaxInterval: retry.MaxInterval,
		Multiplier: retry.Multiplier, RandomizationFactor: retry.RandomizationFactor,
	}
	for began, attempt := r.now(), 0; ; attempt++ {
		err := r.consume(ctx, logs)
		if err == nil {
			return
		}
		if partial, ok := errors.AsType[consumererror.Logs](err); ok {
			logs = partial.Data()
		}
		if count := logs.LogRecordCount(); count > 1 && isTooLarge(err) {
			r.batchLimit.Store(int64(count / 2))
			r.deliver(ctx, clone(logs)) // the pipeline may have made it read-only
			return
		}
		expired := !retry.Enabled || retry.MaxElapsedTime > 0 && r.now().Sub(began) > retry.MaxElapsedTime
		if ctx.Err() == nil && (consumererror.IsPermanent(err) || isTooLarge(err) || expired) {
			r.drop(ctx, logs, err)
			return
		}
		if attempt == 0 && ctx.Err() == nil {
			r.settings.Logger.Warn("The pipeline refused a batch. Reading waits until it is accepted.", zap.Error(err))
		}
		select {
		case <-time.After(waits.NextBackOff()):
			r.telemetry.ReceiverKlogRetries.Add(ctx, 1)
		case <-ctx.Done():
			if r.abandoned.Store(true); r.config.Storage == nil {
				r.drop(ctx, logs, err)
			}
			return
		}
	}
}

func (r *klogReceiver) consume(ctx context.Context, logs plog.Logs) error {
	count := logs.LogRecordCount()
	if r.next.Capabilities().MutatesData { // a retry must not send what a failed attempt left behind
		logs = clone(logs)
	}
	ctx = r.obs.StartLogsOp(ctx)
	err := r.next.ConsumeLogs(ctx, logs)
	r.obs.EndLogsOp(ctx, metadata.Type.String(), count, err)
	return err
}

func clone(logs plog.Logs) plog.Logs {
	cloned := plog.NewLogs()
	logs.CopyTo(cloned)
	return cloned
}

func (r *klogReceiver) drop(ctx context.Context, logs plog.Logs, err error) {
	count := logs.LogRecordCount()
	r.telemetry.ReceiverKlogDroppedRecords.Add(context.WithoutCancel(ctx), int64(count))
	r.settings.Logger.Error("The pipeline refused records, and they were dropped.", zap.Int("records", count), zap.Error(err))
}
