package envelope

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/klogscope/klogscope/internal/clock"
)

// monthNames holds each month's abbreviations in the locales that journals are mostly seen in. A
// name that is missing costs only the date of lines that have none of their own.
var monthNames = [12]string{
	"jan ene gen sty led oca tam янв січ", "feb fév fev lut úno şub hel фев лют", "mar mär mrt mrz bře maa мар бер",
	"apr avr abr kwi dub nis huh апр кві", "may mai mag mei maj kvě tou мая май тра", "jun juin giu cze čen haz kes июн чер",
	"jul juil lug lip čec tem hei июл лип", "aug aoû ago sie srp ağu elo авг сер", "sep set wrz zář eyl syy сен вер",
	"oct okt ott out paź říj eki lok окт жов", "nov lis kas ноя лис", "dec déc dez dic des gru pro ara jou дек гру",
}

var weekdays = strings.Fields("Mon Tue Wed Thu Fri Sat Sun")

var months = func() map[string]int {
	byName := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			byName[name] = i + 1
		}
	}
	return byName
}()

func monthOf(word string) int {
	letters := []rune(strings.ToLower(word))
	if month := months[string(letters[:min(len(letters), 4)])]; month != 0 {
		return month
	}
	return months[string(letters[:min(len(letters), 3)])]
}

// scanTime reads a date and a time of day, however the tool spells them, from the start of text.
// It returns the bytes used, or 0. Parts that are missing or ambiguous are left out of the stamp.
func scanTime(text string) (clock.Stamp, int) {
	const longest, maxDateWords = 64, 5
	text = text[:min(len(text), longest)]
	if strings.IndexByte(text, ':') < 0 {
		return clock.Stamp{}, 0
	}
	at := len(text) - len(strings.TrimPrefix(cutPriority(text), "["))
	var date dateReader
	for range maxDateWords {
		if stamp, n := clock.ScanDateTime(text[at:]); n > 0 && !date.named {
			return endTime(text, at+n, stamp)
		}
		if timeOfDay, n := scanLooseClock(text[at:]); n > 0 {
			if date.named && date.Day == 0 {
				break
			}
			if date.Clock = timeOfDay; date.Month != 0 && !date.Valid() {
				date.Month, date.Day = 0, 0
			}
			return endTime(text, at+n+date.ScanZone(text[at+n:]), date.Stamp)
		}
		word, _, more := strings.Cut(text[at:], " ")
		if !more || !date.read(word) {
			break
		}
		at = len(text) - len(strings.TrimLeft(text[at+len(word):], " "))
	}
	return clock.Stamp{}, 0
}

// cutPriority takes off the "<30>" or "<30>1 " with which syslog travels.
func cutPriority(text string) string {
	if text[0] == '<' {
		if priority, rest, ok := strings.Cut(text[1:], ">"); ok && clock.Digits(priority) >= 0 {
			return strings.TrimPrefix(rest, "1 ")
		}
	}
	return text
}

// scanLooseClock also reads a one-digit hour.
func scanLooseClock(text string) (time.Duration, int) {
	if len(text) > 1 && text[1] == ':' {
		timeOfDay, n := clock.ScanClock("0" + text)
		return timeOfDay, max(n-1, 0)
	}
	return clock.ScanClock(text)
}

// endTime steps over what may follow the clock, and checks that the field ends there.
func endTime(text string, at int, stamp clock.Stamp) (clock.Stamp, int) {
	for strings.HasPrefix(text[at:], " ") {
		word, _, _ := strings.Cut(text[at+1:], " ")
		word, _, _ = strings.Cut(strings.TrimSuffix(word, "]"), "\t")
		switch {
		case strings.EqualFold(word, "AM") || strings.EqualFold(word, "PM"):
			if stamp.Clock %= 12 * time.Hour; strings.EqualFold(word, "PM") {
				stamp.Clock += 12 * time.Hour
			}
		case word == "UTC" || word == "GMT":
			stamp.Zoned = true
		case word != "" && stamp.ScanZone(word) == len(word):
		case len(word) >= 3 && len(word) <= 4 && word[len(word)-1] == 'T' && strings.ToUpper(word) == word: // such as CEST
		default:
			return stamp, at
		}
		at += 1 + len(word)
	}
	if at < len(text) && (text[at] == ']' || text[at] == ':') {
		at++
	}
	if at < len(text) && text[at] != ' ' && text[at] != '\t' {
		return clock.Stamp{}, 0
	}
	return stamp, at
}

// dateReader gathers a date from the words before a clock.
type dateReader struct {
	clock.Stamp
	named bool // whether a word stood for the month
}

func (d *dateReader) read(word string) bool {
	if word = strings.TrimRight(word, ",."); word == "" || word == "@" {
		return word == "@"
	}
	digits := strings.IndexFunc(word, unicode.IsDigit)
	switch {
	case slices.Contains(weekdays, word):
		return true
	case digits < 0:
		if d.named || d.Month != 0 || len(word) > 18 || strings.IndexFunc(word, notLetter) >= 0 {
			return false
		}
		d.named, d.Month = true, monthOf(word)
		return true
	case digits == 1 && len(word) == 5 && strings.ContainsAny(word[:1], "IWEF"):
		return d.readMonthDay(word[1:3], word[3:])
	case digits > 0:
		return false
	}
	return d.readNumbers(word)
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

func (d *dateReader) readNumbers(word string) bool {
	numbers := strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == '/' || r == '.' })
	switch n := clock.Digits(word); {
	case len(numbers) == 3 && !d.named && len(numbers[0]) == 4:
		d.Year = max(clock.Digits(numbers[0]), 0)
		return d.readMonthDay(numbers[1], numbers[2])
	case len(numbers) == 3 && !d.named:
		return clock.Digits(numbers[2]) >= 0 && clock.Digits(numbers[0]) >= 0 // day and month could be either way round
	case len(numbers) == 2 && !d.named:
		return d.readMonthDay(numbers[0], numbers[1])
	case len(word) == 4 && n > 1231:
		d.Year = n
		return true
	case len(word) == 4 && n >= 0 && !d.named:
		return d.readMonthDay(word[:2], word[2:])
	case n >= 1 && n <= 31 && d.Day == 0:
		d.Day = n
		return true
	}
	month, suffix := word, ""
	if end := strings.IndexFunc(word, unicode.IsLetter); end > 0 {
		month, suffix = word[:end], word[end:]
	}
	if suffix != "月" && suffix != "월" {
		return false
	}
	d.named, d.Month = true, max(clock.Digits(month), 0)
	return true
}

func (d *dateReader) readMonthDay(month, day string) bool {
	d.Month, d.Day = clock.Digits(month), clock.Digits(day)
	return !d.named && d.Valid()
}
