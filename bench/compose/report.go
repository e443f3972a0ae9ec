package main

import (
	"fmt"
	"strings"
)

// leastRight is the percentage of relations that must be right.
const leastRight = 98

// A report is the text of the results, and how many targets they miss.
type report struct {
	strings.Builder
	missed int

	// page, if set, takes the tables of the questions.
	page string
}

func (r *report) note(format string, args ...any) { fmt.Fprintf(&r.Builder, format+"\n", args...) }

func (r *report) heading(title string) { r.note("\n%s\n", title) }

func (r *report) row(name string, n int) { r.note("%-44s %7d", name, n) }

func (r *report) miss(format string, args ...any) {
	r.missed++
	r.note("MISSED: "+format, args...)
}

func (r *report) share(good, all int) {
	r.note("Right: %d of %d (%.1f%%)", good, all, 100*float64(good)/float64(max(all, 1)))
	if all == 0 || 100*good < leastRight*all {
		r.miss("at least %d%% must be right", leastRight)
	}
}
