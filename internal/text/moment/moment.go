// Package moment reads times as people and programs write them, so that the engine and
// the databases agree on what each one means.
package moment

import (
	"strings"
	"time"
)

// A Span is a year, a month, a day or an instant. It holds Start, and stops short of End.
type Span struct{ Start, End time.Time }

// IsInstant reports whether the span is one point in time. End is then Start.
func (s Span) IsInstant() bool { return s.End.Equal(s.Start) }

// IsWithinDay reports whether the span is an instant or a day, and so could be one stored value.
func (s Span) IsWithinDay() bool { return s.End.Sub(s.Start) <= 24*time.Hour }

// Compare returns -1 if s is wholly before other, 1 if it is wholly after, and 0 if
// either lies within the other.
func (s Span) Compare(other Span) int {
	switch {
	case s.Start.Before(other.Start) && !s.End.After(other.Start):
		return -1
	case other.Start.Before(s.Start) && !other.End.After(s.Start):
		return 1
	}
	return 0
}

// Parse reads "2030", "2030-01", "2030-01-31" or an instant. One with no offset is in UTC.
func Parse(text string) (Span, bool) {
	var years, months, days int
	switch len(text) {
	case len("2030"):
		years = 1
	case len("2030-01"):
		months = 1
	case len("2030-01-31"):
		days = 1
	default:
		at, ok := Instant(text)
		return Span{at, at}, ok
	}
	start, err := time.Parse(time.DateOnly[:len(text)], text)
	return Span{start, start.AddDate(years, months, days)}, err == nil
}

// Instant reads a day with a time. It takes RFC 3339, also with a space for the T, no
// seconds, and an offset such as -0500, -05, " +0000 UTC" or none; and the dates of HTTP
// and of mail.
func Instant(text string) (time.Time, bool) {
	const day = len(time.DateOnly)
	if len(text) < len("2030-01-31T09:30") {
		return time.Time{}, false
	}
	if text[len("Mon")] == ',' {
		return firstFit(strings.Replace(text, " GMT", " +0000", 1), "Mon, 2 Jan 2006 15:04:05 -0700")
	}
	if text[len("2030")] != '-' || !strings.ContainsAny(text[day:day+1], "Tt ") {
		return time.Time{}, false
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, true
	}
	clock := text[day+1:]
	end := len(clock) - len(strings.TrimLeft(clock, "0123456789:.,"))
	layout := "2006-01-02 15:04"
	if end > len("09:30") {
		layout += ":05"
	}
	return firstFit(text[:day]+" "+clock[:end]+offset(clock[end:]), layout+"Z07:00", layout+"Z0700", layout+"Z07", layout+"Z07:00:00")
}

// Rare reads the other forms that can mean only one instant. Their text is in no order, so it
// is for a value that is known to be a time, and that no index has to find.
func Rare(text string) (time.Time, bool) {
	if slashed := strings.Replace(text, "/", "-", 2); strings.Index(text, "/") == len("2030") {
		span, ok := Parse(slashed)
		return span.Start, ok
	}
	return firstFit(text, "20060102T150405Z0700", "20060102T150405", time.RubyDate, "Mon Jan _2 15:04:05 2006 -0700", time.ANSIC)
}

// offset returns what follows a time of day, less any name of a zone after its number.
func offset(zone string) string {
	zone = strings.TrimPrefix(zone, " ")
	if name := strings.IndexAny(zone, " ["); name > 0 {
		zone = zone[:name]
	}
	switch zone {
	case "", "z", "UTC", "GMT":
		return "Z"
	}
	return zone
}

func firstFit(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
