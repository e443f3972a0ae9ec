package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

// A report prints figures as they are measured, and counts the targets missed.
type report struct {
	out    io.Writer
	missed int
}

// A target is what a figure has to be.
type target struct {
	text string
	met  func(float64) bool
}

func atMost(limit float64) target {
	return target{"at most " + number(limit), func(v float64) bool { return v <= limit }}
}

func atLeast(limit float64) target {
	return target{"at least " + number(limit), func(v float64) bool { return v >= limit }}
}

func under(limit float64) target {
	return target{"under " + number(limit), func(v float64) bool { return v < limit }}
}

func (r *report) heading(title string) { r.note("\n== " + title) }

func (r *report) note(text string) { _, _ = fmt.Fprintln(r.out, text) }

func (r *report) figure(name string, value float64, targets ...target) {
	line := fmt.Sprintf("%-72s %9s", name, number(value))
	for _, t := range targets {
		verdict := "ok"
		if !t.met(value) {
			verdict = "MISSED"
			r.missed++
		}
		line += fmt.Sprintf("  %s: %s", t.text, verdict)
	}
	r.note(line)
}

// number keeps three digits, or all those before the point.
func number(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
