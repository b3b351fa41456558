package klogreceiver

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/operator/helper"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configretry"

	"github.com/klogscope/klogscope/internal/limits"
	"github.com/klogscope/klogscope/internal/settings"
)

// Config configures the receiver. Options that file_log also has keep their names and meanings.
type Config struct {
	// Files selects the files: include, exclude, exclude_older_than and ordering_criteria.
	Files matcher.Criteria `mapstructure:",squash"`
	// Parsing holds year, timezone, rule_files, repair and full_text.
	Parsing settings.Parsing `mapstructure:",squash"`

	// StartAt is where files that exist at the first start are read from: beginning or end.
	StartAt string `mapstructure:"start_at"`
	// Storage names the extension that keeps offsets and open records across restarts.
	Storage *component.ID `mapstructure:"storage"`
	// FollowRotated reads what the kubelet's rotation moved away before it had been read.
	FollowRotated bool `mapstructure:"follow_rotated"`
	// Compression is gzip or auto to read compressed files.
	Compression string `mapstructure:"compression"`
	// PollInterval is the time between looks at the files.
	PollInterval time.Duration `mapstructure:"poll_interval"`
	// ForceFlushPeriod is how long a file must be quiet before its last record counts as complete.
	ForceFlushPeriod time.Duration `mapstructure:"force_flush_period"`
	// MaxConcurrentFiles bounds the files that are open at once.
	MaxConcurrentFiles int `mapstructure:"max_concurrent_files"`
	// FingerprintSize is how much of a file's start identifies it.
	FingerprintSize helper.ByteSize `mapstructure:"fingerprint_size"`
	// MaxLogSize is the length at which a line is cut into parts.
	MaxLogSize helper.ByteSize `mapstructure:"max_log_size"`
	// IncludeFileName adds log.file.name to every record.
	IncludeFileName bool `mapstructure:"include_file_name"`
	// IncludeFilePath adds log.file.path to every record, and not only to those a report may cite.
	IncludeFilePath bool `mapstructure:"include_file_path"`
	// Resource is added to the resource of every record.
	Resource map[string]string `mapstructure:"resource"`
	// Retry sets the waits between attempts when the pipeline refuses a batch.
	Retry configretry.BackOffConfig `mapstructure:"retry_on_failure"`

	// prevent unkeyed literal initialization
	_ struct{}
}

const (
	startAtBeginning = "beginning"
	startAtEnd       = "end"
	minLogSize       = 1 << 10
	minFingerprint   = 16
)

// Validate checks the configuration.
func (c *Config) Validate() error {
	_, err := matcher.New(c.Files)
	require := func(holds bool, format string, args ...any) {
		if !holds {
			err = errors.Join(err, fmt.Errorf(format, args...))
		}
	}
	require(c.StartAt == startAtBeginning || c.StartAt == startAtEnd, "'start_at' must be beginning or end, not %q", c.StartAt)
	require(slices.Contains([]string{"", "gzip", "auto"}, c.Compression), "'compression' must be gzip or auto, not %q", c.Compression)
	require(c.PollInterval > 0, "'poll_interval' must be positive")
	require(c.ForceFlushPeriod > 0, "'force_flush_period' must be positive")
	require(c.MaxConcurrentFiles > 0, "'max_concurrent_files' must be positive")
	require(c.FingerprintSize >= minFingerprint, "'fingerprint_size' must be at least %d bytes", minFingerprint)
	require(c.MaxLogSize >= minLogSize && c.MaxLogSize <= limits.MaxLine, "'max_log_size' must be between 1KiB and 1MiB")
	return err
}

// criteria leaves the kubelet's rotated files to followRotation, which reads them in order.
func (c *Config) criteria() matcher.Criteria {
	criteria := c.Files
	if c.FollowRotated {
		criteria.Exclude = append(slices.Clone(criteria.Exclude), rotatedGlob)
	}
	return criteria
}

func (c *Config) fileConsumer(startAt string) *fileconsumer.Config {
	config := fileconsumer.NewConfig()
	config.Criteria, config.StartAt, config.Compression = c.criteria(), startAt, c.Compression
	config.PollInterval, config.MaxConcurrentFiles, config.FingerprintSize = c.PollInterval, c.MaxConcurrentFiles, c.FingerprintSize
	config.IncludeFileName, config.IncludeFilePath = false, true
	config.OnTruncate = fileconsumer.OnTruncateReadWholeFile
	// The engine gets the file's exact bytes, and decides itself where lines and records end.
	config.Encoding, config.FlushPeriod, config.InitialBufferSize = "utf-8-raw", 0, readBuffer
	config.TrimConfig.PreserveLeading, config.TrimConfig.PreserveTrailing = true, true
	return config
}
