package klogconnector

import (
	"errors"
	"time"
)

// Config configures the connector.
type Config struct {
	// MetricsFlushInterval is the time between emissions of the metrics.
	MetricsFlushInterval time.Duration `mapstructure:"metrics_flush_interval"`
	// MetricsExpiration is how long a series lives without being added to. 0 keeps it for ever.
	MetricsExpiration time.Duration `mapstructure:"metrics_expiration"`
	// MaxSeries bounds the series of each metric.
	MaxSeries int `mapstructure:"max_series"`
	// MaxAge, if set, keeps older records out of the metrics, so that a backlog fires no alerts.
	// Their spans are still made: those carry their own times.
	MaxAge time.Duration `mapstructure:"max_age"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate checks the configuration.
func (c *Config) Validate() error {
	var errs []error
	if c.MetricsFlushInterval <= 0 {
		errs = append(errs, errors.New("'metrics_flush_interval' must be positive"))
	}
	if c.MetricsExpiration < 0 {
		errs = append(errs, errors.New("'metrics_expiration' must not be negative"))
	}
	if c.MaxSeries <= 0 {
		errs = append(errs, errors.New("'max_series' must be positive"))
	}
	if c.MaxAge < 0 {
		errs = append(errs, errors.New("'max_age' must not be negative"))
	}
	return errors.Join(errs...)
}
