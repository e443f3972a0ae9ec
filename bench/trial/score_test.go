//go:build unix

package main

import (
	"slices"
	"testing"
)

func TestAnswerNeedsEveryRowAndNoOther(t *testing.T) {
	truth := facts{"ann, 3.3333": 1, "bob, 12": 1}
	for answer, want := range map[string]bool{
		"ann, 3.33\nbob, 12\n":       true,
		"Bob,12.00; ann, 3.33":       true,
		"ann, 3.34; bob, 12":         false,
		"ann, 12; bob, 3.33":         false,
		"ann, 3.33":                  false,
		"ann, 3.33; bob, 12; cho, 1": false,
		"":                           false,
	} {
		if got := matches(answer, truth); got != want {
			t.Errorf("matches(%q) = %v", answer, got)
		}
	}
}

func TestJobChangesExactlyWhatItShould(t *testing.T) {
	change := job{truth: facts{"open": -1, "closed": 1}}
	question := job{words: "Answer: count.", truth: facts{"3": 1}, answer: "3"}
	for _, test := range []struct {
		job     job
		changes []facts
		want    []string
	}{
		{change, []facts{{"open": -1, "closed": 1, "slip": 1}, {"slip": -1}}, nil},
		{change, []facts{{"open": -1, "closed": 2}}, []string{"should not be there: closed"}},
		{change, nil, []string{"missing: closed", "should not be there: open"}},
		{question, nil, nil},
		{question, []facts{{"label": -1}}, []string{"missing: label"}},
	} {
		for _, changed := range test.changes {
			test.job.calls = append(test.job.calls, call{Changed: changed})
		}
		if got := test.job.faults(); !slices.Equal(got, test.want) {
			t.Errorf("after %v: got %q, want %q", test.changes, got, test.want)
		}
	}
}
