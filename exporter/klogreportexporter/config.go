package klogreportexporter

import (
	"errors"
	"fmt"
	"time"

	"github.com/klogscope/klogscope/internal/render"
)

// Config configures the exporter.
type Config struct {
	// Path is the file to write.
	Path string `mapstructure:"path"`
	// Format is text, json or html. By default it follows the path's extension.
	Format string `mapstructure:"format"`
	// Interval is the time between rewrites, when there is something new.
	Interval time.Duration `mapstructure:"interval"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate checks the configuration.
func (c *Config) Validate() error {
	var errs []error
	if c.Path == "" {
		errs = append(errs, errors.New("'path' must not be empty"))
	}
	if c.Format != "" && !render.IsFormat(c.Format) {
		errs = append(errs, fmt.Errorf("'format' must be text, json or html, not %q", c.Format))
	}
	if c.Interval <= 0 {
		errs = append(errs, errors.New("'interval' must be positive"))
	}
	return errors.Join(errs...)
}
