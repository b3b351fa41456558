// Package clock reads printed times and gives those without a year or a zone the most likely ones.
// It never reads the machine's clock.
package clock

import "time"

// Stamp is a time as printed, with whatever parts the writer left out missing.
type Stamp struct {
	Year   int           `json:"year,omitempty"`  // 0 if not printed
	Month  int           `json:"month,omitempty"` // 0 if not printed or not understood
	Day    int           `json:"day,omitempty"`   // 0 if not printed
	Clock  time.Duration `json:"clock,omitempty"` // since midnight
	Offset time.Duration `json:"offset,omitempty"`
	Zoned  bool          `json:"zoned,omitempty"` // whether Offset was printed
	// Universal marks a count since 1970, which says nothing of the writer's zone.
	Universal bool `json:"universal,omitempty"`
}

// Times outside these years do not fit OTLP's unsigned nanoseconds, or Go's signed ones.
const (
	minYear = 1970
	maxYear = 2200
)

// At returns the stamp of an instant, in UTC.
func At(t time.Time) Stamp {
	t = t.UTC()
	year, month, day := t.Date()
	if year < minYear || year > maxYear {
		return Stamp{}
	}
	return Stamp{Year: year, Month: int(month), Day: day, Clock: t.Sub(t.Truncate(24 * time.Hour)), Zoned: true, Universal: true}
}

// Dated reports whether the stamp has a month and a day.
func (s *Stamp) Dated() bool { return s.Month != 0 && s.Day != 0 }

// Wall returns the stamp in Unix nanoseconds as if its clock showed UTC.
func (s *Stamp) Wall() int64 { return s.wallIn(s.Year) }

// wallIn counts days with years starting in March, which puts the leap day last.
func (s *Stamp) wallIn(year int) int64 {
	const daysToEpoch = 719468
	month := s.Month - 3
	if month < 0 {
		year, month = year-1, month+12
	}
	days := year*365 + year/4 - year/100 + year/400 + (153*month+2)/5 + s.Day - 1 - daysToEpoch
	return int64(days)*int64(day) + int64(s.Clock)
}

var longestMonths = [...]int{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// Valid reports whether the date exists, in some year if the stamp has none.
func (s *Stamp) Valid() bool {
	if s.Month < 1 || s.Month > 12 || s.Day < 1 || s.Day > longestMonths[s.Month-1] {
		return false
	}
	return s.Year == 0 || s.Year >= minYear && s.Year <= maxYear && s.existsIn(s.Year)
}

func (s *Stamp) existsIn(year int) bool {
	return s.Month != 2 || s.Day != 29 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// Digits returns the number in s, or -1 unless s is one to eighteen digits.
func Digits(s string) int {
	if s == "" || len(s) > 18 {
		return -1
	}
	n := 0
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return -1
		}
		n = n*10 + int(digit)
	}
	return n
}

// TwoDigits is Digits(s[:2]) without the loop. A line with an envelope has ten such numbers.
func TwoDigits(s string) int {
	tens, units := s[0]-'0', s[1]-'0'
	if tens > 9 || units > 9 {
		return -1
	}
	return int(tens)*10 + int(units)
}

// ScanClock reads "15:04:05" and any fraction from the start of s. It returns the bytes used, or 0.
func ScanClock(s string) (time.Duration, int) {
	if len(s) < 8 || s[2] != ':' || s[5] != ':' {
		return 0, 0
	}
	hour, minute, second := TwoDigits(s), TwoDigits(s[3:]), TwoDigits(s[6:])
	if uint(hour) > 23 || uint(minute) > 59 || uint(second) > 60 {
		return 0, 0
	}
	clock, end := time.Duration(hour*3600+minute*60+second)*time.Second, 8
	if len(s) > 9 && (s[8] == '.' || s[8] == ',') && s[9]-'0' <= 9 {
		var fraction time.Duration
		for end = 9; end < len(s) && end < 18 && s[end]-'0' <= 9; end++ {
			fraction = fraction*10 + time.Duration(s[end]-'0')
		}
		clock += fraction * fractionUnit[end-9]
	}
	return clock, end
}

var fractionUnit = [...]time.Duration{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}

// ScanZone reads "Z", "+01:00" or "-0400" from the start of s into the stamp. It returns the bytes used, or 0.
func (s *Stamp) ScanZone(text string) int {
	if text != "" && text[0] == 'Z' {
		s.Zoned = true
		return 1
	}
	if len(text) < 5 || text[0] != '+' && text[0] != '-' {
		return 0
	}
	end := 5
	if text[3] == ':' && len(text) > 5 {
		end = 6
	}
	hour, minute := Digits(text[1:3]), Digits(text[end-2:end])
	if uint(hour) > 14 || uint(minute) > 59 {
		return 0
	}
	s.Zoned, s.Offset = true, time.Duration(hour*60+minute)*time.Minute
	if text[0] == '-' {
		s.Offset = -s.Offset
	}
	return end
}

// ScanDateTime reads "2006-01-02T15:04:05.999Z07:00" and its relatives from the start of s: slashes
// in the date, a space for the T, and no zone. It returns the bytes used, or 0.
func ScanDateTime(s string) (Stamp, int) {
	if len(s) < 19 || s[4] != s[7] || s[4] != '-' && s[4] != '/' || s[10] != 'T' && s[10] != ' ' {
		return Stamp{}, 0
	}
	stamp := Stamp{Year: Digits(s[:4]), Month: TwoDigits(s[5:]), Day: TwoDigits(s[8:])}
	var n int
	if stamp.Clock, n = ScanClock(s[11:]); n == 0 || stamp.Year < minYear || !stamp.Valid() {
		return Stamp{}, 0
	}
	n += 11
	return stamp, n + stamp.ScanZone(s[n:])
}

// Epoch returns the stamp of a count of seconds, milliseconds, microseconds or nanoseconds since
// 1970, telling which by its size. Floats are rounded to the microsecond, below which they hold noise.
func Epoch(count float64) Stamp {
	if !(count >= 1e8 && count < 8e18) {
		return Stamp{}
	}
	for _, unit := range [...]float64{1e6, 1e3, 1, 1e-3} {
		if micros := count * unit; micros < 8e15 {
			return At(time.UnixMicro(int64(micros + 0.5)))
		}
	}
	return Stamp{}
}
