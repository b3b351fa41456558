// Package selfmetrics reports the engine's counts through a component's own instruments.
package selfmetrics

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/internal/engine"
	"github.com/klogscope/klogscope/internal/header"
)

// Parsing holds the instruments that every component that parses has.
type Parsing struct {
	Records, NotUnderstood, Cuts, InvalidText metric.Int64Counter
	Logger                                    *zap.Logger

	guessed sync.Once
}

// Report moves a stream's counts to the instruments, and says once if a year was a guess.
func (p *Parsing) Report(ctx context.Context, stream *engine.Stream) {
	stats := &stream.Stats
	for format, n := range stats.Records {
		Add(ctx, p.Records, n, "format", header.Format(format).String())
	}
	Add(ctx, p.Records, stats.Headerless, "format", "headerless")
	for i, n := range stats.Cuts {
		Add(ctx, p.Cuts, n, "limit", engine.CutLimits[i])
	}
	if n := stats.Records[header.Text]; n > 0 {
		p.NotUnderstood.Add(ctx, n)
	}
	if stats.Invalid > 0 {
		p.InvalidText.Add(ctx, stats.Invalid)
	}
	*stats = engine.Stats{}
	if year, guessed := stream.GuessedYear(); guessed {
		p.guessed.Do(func() {
			p.Logger.Info("A log does not tell its year, so it is a guess. Set 'year' if it is wrong.", zap.Int("year", year))
		})
	}
}

// Add adds n, unless it is 0, under one attribute.
func Add(ctx context.Context, counter metric.Int64Counter, n int64, key, value string) {
	if n != 0 {
		counter.Add(ctx, n, metric.WithAttributes(attribute.String(key, value)))
	}
}
