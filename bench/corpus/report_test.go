package main

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/bench/corpus/check"
)

func TestReport(t *testing.T) {
	r := newReport()
	r.add(&check.Outcome{
		Name: "a.json", Counts: map[check.Count]int{check.Operations: 100_000, check.Exposed: 99_999},
		Findings: []check.Finding{{Party: check.Validator, Kind: "misreads"}, {Party: check.Validator, Kind: "misreads"}},
	})
	for _, want := range []string{"| exposed | 99999 | 99.99% |", "| validator | misreads | 2 | 1 | a.json |"} {
		if text := r.markdown(); !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
	if r.faulty() {
		t.Error("the validator's finding fails the run")
	}
	if r.add(&check.Outcome{Findings: []check.Finding{{Party: check.Skein}}}); !r.faulty() {
		t.Error("Skein's finding does not fail the run")
	}
}
