package klogencodingextension

import "github.com/klogscope/klogscope/internal/settings"

// Config configures the extension.
type Config struct {
	// Parsing holds year, timezone, rule_files, repair and full_text.
	Parsing settings.Parsing `mapstructure:",squash"`
	// Resource is added to the resource of every record, since a payload has no path to name its writer.
	Resource map[string]string `mapstructure:"resource"`

	// prevent unkeyed literal initialization
	_ struct{}
}
