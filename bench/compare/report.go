package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"

	"github.com/skein-mcp/skein/bench/internal/figures"
)

const page = "../docs/benchmarks.md"

// A report prints figures as they are measured, and counts the targets missed.
type report struct {
	out    io.Writer
	write  bool
	missed int

	// tables and lines are the section's so far, the lines as rows of Markdown.
	tables []*figures.Table
	lines  string
}

// A target is what a figure has to be.
type target struct {
	text string
	met  func(float64) bool
}

func atMost(limit float64) target {
	return target{"at most " + figures.Number(limit), func(v float64) bool { return v <= limit }}
}

func atLeast(limit float64) target {
	return target{"at least " + figures.Number(limit), func(v float64) bool { return v >= limit }}
}

func under(limit float64) target {
	return target{"under " + figures.Number(limit), func(v float64) bool { return v < limit }}
}

func (r *report) heading(title string) { r.note("\n== " + title) }

func (r *report) note(text string) { _, _ = fmt.Fprintln(r.out, text) }

func (r *report) table(t *figures.Table) {
	r.tables = append(r.tables, t)
	r.note(t.Markdown())
}

func (r *report) figure(name string, value float64, targets ...target) {
	verdicts := ""
	for i, t := range targets {
		if i > 0 {
			verdicts += "; "
		}
		if verdicts += t.text; !t.met(value) {
			verdicts += ": **missed**"
			r.missed++
		}
	}
	r.lines += fmt.Sprintf("| %s | %s | %s |\n", name, figures.Number(value), verdicts)
	r.note(fmt.Sprintf("%-76s %9s  %s", name, figures.Number(value), verdicts))
}

// publish ends a section. Its single figures go in the block SECTION-figures.
func (r *report) publish(section string) error {
	tables, lines := r.tables, r.lines
	if r.tables, r.lines = nil, ""; !r.write {
		return nil
	}
	for _, t := range tables {
		if err := t.Write(page); err != nil {
			return err
		}
	}
	if lines == "" {
		return nil
	}
	return figures.Replace(page, section+"-figures", "| | Measured | Target |\n|---|--:|---|\n"+lines)
}

func (r *report) publishMachine() error {
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil || !r.write {
		return err
	}
	processor := runtime.GOARCH
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		processor = string(match[1])
	}
	return figures.Replace(page, "machine", fmt.Sprintf("Measured on Linux with %s, on %d cores of: %s.\n", runtime.Version(), runtime.NumCPU(), processor))
}
