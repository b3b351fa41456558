// Package settings holds the parsing options that the components and the command line share.
package settings

import (
	"fmt"
	"time"
	_ "time/tzdata" // a minimal image has no zone database

	"github.com/klogscope/klogscope/internal/classify"
	"github.com/klogscope/klogscope/internal/clock"
	"github.com/klogscope/klogscope/internal/engine"
)

// Parsing is squashed into the configuration of each component that parses.
type Parsing struct {
	// Year is the year of the first record, where headers have none. By default it is inferred.
	Year int `mapstructure:"year"`
	// Timezone is the zone of times printed without one: a name or an offset. By default it is inferred.
	Timezone string `mapstructure:"timezone"`
	// RuleFiles are YAML files that add or disable rules.
	RuleFiles []string `mapstructure:"rule_files"`
	// Repair undoes the damage of copying and pasting.
	Repair bool `mapstructure:"repair"`
	// FullText keeps all text after the header as the body of a structured record too.
	FullText bool `mapstructure:"full_text"`
}

// Options returns the engine's options, or an error that names the offending key.
func (p *Parsing) Options() (*engine.Options, error) {
	if p.Year != 0 && (p.Year < 1971 || p.Year > 2199) {
		return nil, fmt.Errorf("'year' must be between 1971 and 2199, not %d", p.Year)
	}
	zone, err := loadZone(p.Timezone)
	if err != nil {
		return nil, fmt.Errorf("'timezone' must be a name such as Europe/Berlin or an offset such as +02:00, not %q", p.Timezone)
	}
	rules, err := classify.Load(p.RuleFiles)
	if err != nil {
		return nil, fmt.Errorf("'rule_files': %w", err)
	}
	return &engine.Options{Rules: rules, Clock: clock.Settings{Year: p.Year, Zone: zone}, Repair: p.Repair, FullText: p.FullText}, nil
}

// Validate is called by the Collector.
func (p *Parsing) Validate() error {
	_, err := p.Options()
	return err
}

// loadZone returns nil for no name, which leaves the zone to the evidence.
func loadZone(name string) (zone *time.Location, err error) {
	var stamp clock.Stamp
	switch {
	case name == "":
	case stamp.ScanZone(name) == len(name):
		zone = time.FixedZone(name, int(stamp.Offset.Seconds()))
	default:
		zone, err = time.LoadLocation(name)
	}
	return zone, err
}
