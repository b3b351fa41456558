// Package record defines the engine's output and the names in it.
package record

import (
	"math"
	"strconv"
)

// Record is one structured log record. Its strings point into the text that was read, so
// whatever keeps one for long should clone it.
type Record struct {
	Time     int64 // Unix nanoseconds; 0 when nothing in the log tells the time
	Severity Severity
	Body     string
	Event    string
	TraceID  [16]byte
	SpanID   [8]byte
	Attrs    Attrs
	Source   *Source // never nil, and the same pointer for a run of records from one writer
	Line     int     // where the record starts in its file; 0 when unknown
}

// Notable reports whether a report may cite the record as evidence.
func (r *Record) Notable() bool {
	return r.Event != "" || r.Severity >= Error || r.Attrs.Str(KeyKind) != ""
}

// Severity is an OpenTelemetry severity number. Text that is not understood has none.
type Severity uint8

// The severities that records have.
const (
	NoSeverity Severity = 0
	Debug      Severity = 5
	Info       Severity = 9
	Warn       Severity = 13
	Error      Severity = 17
	Fatal      Severity = 21
)

// String returns the severity's text, which is empty for NoSeverity.
func (s Severity) String() string {
	switch {
	case s >= Fatal:
		return "FATAL"
	case s >= Error:
		return "ERROR"
	case s >= Warn:
		return "WARN"
	case s >= Info:
		return "INFO"
	case s > NoSeverity:
		return "DEBUG"
	}
	return ""
}

// Type tells which accessor of a Value applies.
type Type uint8

// The types of attribute values.
const (
	TypeString Type = iota
	TypeInt
	TypeFloat
	TypeBool
)

// Value is a typed attribute value.
type Value struct {
	Type Type
	Str  string
	bits int64
}

// String makes a string value.
func String(s string) Value { return Value{Str: s} }

// Int makes an integer value.
func Int(n int64) Value { return Value{Type: TypeInt, bits: n} }

// Float makes a floating-point value.
func Float(f float64) Value { return Value{Type: TypeFloat, bits: int64(math.Float64bits(f))} }

// Bool makes a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{Type: TypeBool, bits: 1}
	}
	return Value{Type: TypeBool}
}

// Int returns the number in a TypeInt value.
func (v Value) Int() int64 { return v.bits }

// Float returns the number in a TypeFloat value.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.bits)) }

// Bool returns the truth of a TypeBool value.
func (v Value) Bool() bool { return v.bits != 0 }

// Text returns a value of any type as it would be printed.
func (v Value) Text() string {
	switch v.Type {
	case TypeInt:
		return strconv.FormatInt(v.Int(), 10)
	case TypeFloat:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case TypeBool:
		return strconv.FormatBool(v.Bool())
	default:
		return v.Str
	}
}

// Attr is one attribute.
type Attr struct {
	Key   string
	Value Value
}

// Size is the attribute's share of limits.MaxAttributeBytes.
func (a Attr) Size() int {
	const longestNumber = 24
	if a.Value.Type == TypeString {
		return len(a.Key) + len(a.Value.Str)
	}
	return len(a.Key) + longestNumber
}

// Attrs is a short list of attributes.
type Attrs []Attr

// Get returns the last value under key.
func (as Attrs) Get(key string) (Value, bool) {
	for i := len(as) - 1; i >= 0; i-- {
		if as[i].Key == key {
			return as[i].Value, true
		}
	}
	return Value{}, false
}

// Str returns the text of the last value under key, or "".
func (as Attrs) Str(key string) string {
	value, _ := as.Get(key)
	return value.Text()
}

// Add appends an attribute.
func (as *Attrs) Add(key string, value Value) {
	// Filling it in place is measurably faster than building it first and copying it.
	*as = append(*as, Attr{})
	attr := &(*as)[len(*as)-1]
	attr.Key, attr.Value.Type, attr.Value.Str, attr.Value.bits = key, value.Type, value.Str, value.bits
}

// AddStr appends a string attribute unless it is empty.
func (as *Attrs) AddStr(key, value string) {
	if value != "" {
		as.Add(key, String(value))
	}
}
