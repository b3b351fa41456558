package klogprocessor

import (
	"errors"
	"time"

	"github.com/klogscope/klogscope/internal/settings"
)

// Config configures the processor.
type Config struct {
	// Parsing holds year, timezone, rule_files, repair and full_text.
	Parsing settings.Parsing `mapstructure:",squash"`
	// StreamKey names the attributes that, with the resource, tell one writer's lines from another's.
	// Each is looked for among a record's attributes, and then in a body that is a map.
	StreamKey []string `mapstructure:"stream_key"`
	// Join lets a record go on in a later batch.
	Join JoinConfig `mapstructure:"join"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// JoinConfig configures joining across batches. Lines that are held have been acknowledged but not
// delivered, so a crash loses them.
type JoinConfig struct {
	// Enabled turns joining on.
	Enabled bool `mapstructure:"enabled"`
	// Timeout is how long a stream must be quiet before its last record counts as complete.
	Timeout time.Duration `mapstructure:"timeout"`
	// MaxBytes bounds the text held for all streams together.
	MaxBytes int `mapstructure:"max_bytes"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate checks the configuration.
func (c *Config) Validate() error {
	var errs []error
	if c.Join.Timeout <= 0 {
		errs = append(errs, errors.New("'join::timeout' must be positive"))
	}
	if c.Join.MaxBytes <= 0 {
		errs = append(errs, errors.New("'join::max_bytes' must be positive"))
	}
	return errors.Join(errs...)
}
