package clock

import (
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// ahead is how far a line may lie after the evidence that dates it: zones differ, and exports run newest first.
	ahead = 30 * day
	// behind is how far a line may lie before its predecessor and still be in the same year.
	behind = 90 * day
	// maxSkew is how far an envelope's time may be from the header's, beyond the zone, to reveal that zone.
	maxSkew = 5 * time.Second
)

// Settings are the user's overrides. Zero values leave the decision to the evidence.
type Settings struct {
	Year int            // of the first record
	Zone *time.Location // of times printed without one
}

// Evidence is what a log has revealed about its year and zone. It is part of a stream's stored state.
type Evidence struct {
	Date    int64         `json:"date,omitempty"`    // a wall time at or after the lines to come
	Wall    int64         `json:"wall,omitempty"`    // of the last line that was given a year
	Guessed bool          `json:"guessed,omitempty"` // whether Wall rests on the fallback alone
	Offset  time.Duration `json:"offset,omitempty"`
	Zoned   bool          `json:"zoned,omitempty"`
	Last    int64         `json:"last,omitempty"` // the last time returned, which a record with none inherits
}

// Calendar turns the stamps of one stream into instants. Year and zone come from, in order: the
// settings, the envelope, dates in the log itself, and Fallback. Without any sign of a zone it assumes UTC.
type Calendar struct {
	Settings
	Evidence
	// Fallback is a time that the log cannot be later than: its file's modification time, or now.
	Fallback time.Time
}

// Observe takes note of a full date that the writer printed in its own zone.
func (c *Calendar) Observe(s *Stamp) {
	if s.Year == 0 || !s.Dated() {
		return
	}
	c.Date = s.Wall()
	if s.Zoned {
		c.Offset, c.Zoned = s.Offset, true
	}
}

// Resolve returns the Unix nanoseconds of a record with its own stamp and its envelope's. Either
// may be empty; if both are, the record inherits its predecessor's time.
func (c *Calendar) Resolve(own, envelope *Stamp) int64 {
	if !own.Dated() {
		own, envelope = c.borrow(envelope), &Stamp{}
		if !own.Dated() {
			return c.Last
		}
	}
	wall := c.wall(own, envelope)
	c.Last = max(wall-int64(c.offset(wall, own, envelope)), 0)
	return c.Last
}

// borrow completes an envelope's stamp whose month is in an unknown language from the line before.
func (c *Calendar) borrow(envelope *Stamp) *Stamp {
	if envelope.Dated() || envelope.Day == 0 || c.Wall == 0 {
		return envelope
	}
	stamp := *envelope
	stamp.Month = int(time.Unix(0, c.Wall).UTC().Month())
	if !stamp.Valid() {
		return envelope
	}
	return &stamp
}

func (c *Calendar) wall(own, envelope *Stamp) int64 {
	switch {
	case own.Year != 0:
		if c.Year == 0 {
			c.Date = own.Wall()
		}
		return own.Wall()
	case c.Year != 0 && c.Wall == 0:
		c.Wall = own.wallIn(c.Year)
	case c.Year != 0:
		c.Wall = follow(own, c.Wall)
	case envelope.Year != 0 && envelope.Dated():
		c.Wall, c.Guessed = latest(own, envelope.Year, envelope.Wall()+int64(ahead)), false
	case c.Date != 0 && (c.Wall == 0 || c.Guessed):
		c.Wall, c.Guessed = latest(own, yearOf(c.Date), c.Date+int64(ahead)), false
	case c.Date != 0:
		c.Wall = follow(own, c.Date)
	case c.Wall != 0 && !c.Guessed:
		c.Wall = follow(own, c.Wall)
	default:
		c.Wall, c.Guessed = c.guess(own), true
	}
	c.Date = 0
	return c.Wall
}

// guess keeps to the predecessor's year unless that would put the line in the future.
func (c *Calendar) guess(own *Stamp) int64 {
	limit := c.Fallback.UnixNano() + int64(day)
	if c.Wall != 0 {
		if wall := follow(own, c.Wall); wall <= limit {
			return wall
		}
	}
	return latest(own, c.Fallback.UTC().Year(), limit)
}

// latest returns the stamp's wall time in the last year, up to the one after year, that keeps it within limit.
func latest(s *Stamp, year int, limit int64) int64 {
	for year = min(year+1, maxYear); year > minYear; year-- {
		if wall := s.wallIn(year); wall <= limit && s.existsIn(year) {
			return wall
		}
	}
	return s.wallIn(minYear)
}

// follow returns the stamp's wall time in the year that puts it just before, or up to nine months after, previous.
func follow(s *Stamp, previous int64) int64 {
	return latest(s, yearOf(previous), previous+int64(365*day-behind))
}

// Near reports whether a stamp with no year could lie within two days of a wall time.
func (s *Stamp) Near(wall int64) bool {
	const near = int64(2 * day)
	return s.Dated() && latest(s, yearOf(wall), wall+near) >= wall-near
}

func yearOf(wall int64) int { return time.Unix(0, wall).UTC().Year() }

func (c *Calendar) offset(wall int64, own, envelope *Stamp) time.Duration {
	switch {
	case own.Zoned:
		return own.Offset
	case c.Zone != nil:
		t := time.Unix(0, wall).UTC()
		_, seconds := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, c.Zone).Zone()
		return time.Duration(seconds) * time.Second
	case envelope.Zoned && envelope.Year != 0:
		if offset, ok := ZoneOf(time.Duration(wall-envelope.Wall())+envelope.Offset, maxSkew); ok {
			c.Offset, c.Zoned = offset, true
		} else if !c.Zoned {
			return envelope.Offset
		}
	}
	return c.Offset
}

// ZoneOf returns the zone offset that explains a difference between two clocks to within skew.
func ZoneOf(difference, skew time.Duration) (time.Duration, bool) {
	offset := difference.Round(15 * time.Minute)
	exists := offset%time.Hour == 0 && offset.Abs() <= 14*time.Hour || slices.Contains(oddZones, offset.Hours())
	return offset, exists && (difference-offset).Abs() <= skew
}

// oddZones are the offsets in use that are not whole hours.
var oddZones = []float64{-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75}
