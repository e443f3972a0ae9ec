package moment

import (
	"fmt"
	"time"
)

// Periods write the period that a time lies in, as ISO text, by the names of their units.
var Periods = map[string]func(time.Time) string{
	"year":  func(t time.Time) string { return t.Format("2006") },
	"month": func(t time.Time) string { return t.Format("2006-01") },
	"day":   func(t time.Time) string { return t.Format(time.DateOnly) },
	"hour":  func(t time.Time) string { return t.Format("2006-01-02T15") },
	"quarter": func(t time.Time) string {
		return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)
	},
	"week": func(t time.Time) string {
		year, week := t.ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	},
}
