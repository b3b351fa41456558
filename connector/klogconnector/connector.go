package klogconnector

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/connector/klogconnector/internal/metadata"
	"github.com/klogscope/klogscope/internal/recent"
	"github.com/klogscope/klogscope/internal/selfmetrics"
	"github.com/klogscope/klogscope/internal/signals"
	"github.com/klogscope/klogscope/internal/ticker"
)

type base struct {
	logger    *zap.Logger
	telemetry *metadata.TelemetryBuilder
}

func (base) Capabilities() consumer.Capabilities { return consumer.Capabilities{MutatesData: false} }

// absorb counts an error of the next pipeline. Passing it back would make the receiver send the
// logs again to exporters that have already taken them.
func (b base) absorb(ctx context.Context, err error) {
	if err != nil {
		b.telemetry.ConnectorKlogFailedSends.Add(ctx, 1)
		b.logger.Warn("The next pipeline refused what was derived from the logs.", zap.Error(err))
	}
}

func (b base) report(ctx context.Context, stats *signals.Stats, ids *recent.IDs) {
	selfmetrics.Add(ctx, b.telemetry.ConnectorKlogSkipped, stats.TooOld, "reason", "max_age")
	selfmetrics.Add(ctx, b.telemetry.ConnectorKlogSkipped, ids.Replays, "reason", "replay")
	selfmetrics.Add(ctx, b.telemetry.ConnectorKlogCuts, stats.Overflow, "limit", "series")
	selfmetrics.Add(ctx, b.telemetry.ConnectorKlogCuts, stats.CutTraces, "limit", "spans")
	selfmetrics.Add(ctx, b.telemetry.ConnectorKlogCuts, ids.Forgotten, "limit", "recent_ids")
	*stats, ids.Replays, ids.Forgotten = signals.Stats{}, 0, 0
}

type spanConnector struct {
	base
	component.StartFunc
	component.ShutdownFunc
	next consumer.Traces

	mu    sync.Mutex
	spans signals.Spans
}

func (c *spanConnector) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	c.mu.Lock()
	traces := c.spans.Derive(logs)
	c.report(ctx, &c.spans.Stats, &c.spans.IDs)
	c.mu.Unlock()
	if traces.ResourceSpans().Len() > 0 {
		c.absorb(ctx, c.next.ConsumeTraces(ctx, traces))
	}
	return nil
}

type metricConnector struct {
	base
	config *Config
	next   consumer.Metrics
	ticker ticker.Ticker

	mu      sync.Mutex
	metrics signals.Metrics
}

func (c *metricConnector) Start(context.Context, component.Host) error {
	c.ticker.Start(c.config.MetricsFlushInterval, c.emit)
	return nil
}

func (c *metricConnector) Shutdown(ctx context.Context) error {
	if c.ticker.Stop() {
		c.emit(ctx)
	}
	return nil
}

func (c *metricConnector) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	now := time.Now()
	var oldest pcommon.Timestamp
	if c.config.MaxAge > 0 {
		oldest = pcommon.Timestamp(max(now.Add(-c.config.MaxAge).UnixNano(), 0))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.metrics.Observe(logs, pcommon.NewTimestampFromTime(now), oldest)
	c.report(ctx, &c.metrics.Stats, &c.metrics.IDs)
	return nil
}

func (c *metricConnector) emit(ctx context.Context) {
	c.mu.Lock()
	metrics := c.metrics.Collect(pcommon.NewTimestampFromTime(time.Now()), false)
	c.mu.Unlock()
	if metrics.ResourceMetrics().Len() > 0 {
		c.absorb(ctx, c.next.ConsumeMetrics(ctx, metrics))
	}
}
