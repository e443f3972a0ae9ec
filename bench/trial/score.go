//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// facts counts rows of text. In a difference, a row that went counts as negative.
type facts map[string]int

func (f facts) minus(other facts) facts {
	difference := facts{}
	maps.Copy(difference, f)
	for fact, count := range other {
		difference[fact] -= count
	}
	maps.DeleteFunc(difference, func(_ string, count int) bool { return count == 0 })
	return difference
}

// faults says how a job's outcome differs from its truth.
func (j *job) faults() []string {
	var faults []string
	undone := j.truth
	if j.isQuestion() {
		undone = nil
		if !matches(j.answer, j.truth) {
			faults = append(faults, "the truth is "+strings.Join(slices.Sorted(maps.Keys(j.truth)), "; "))
		}
	}
	for _, c := range j.calls {
		undone = undone.minus(c.Changed)
	}
	for _, fact := range slices.Sorted(maps.Keys(undone)) {
		faults = append(faults, map[bool]string{true: "missing: ", false: "should not be there: "}[undone[fact] > 0]+fact)
	}
	return faults
}

// matches reports whether an answer has the true rows, in any order, and no others.
func matches(answer string, truth facts) bool {
	rows := strings.FieldsFunc(answer, func(r rune) bool { return r == '\n' || r == ';' })
	rows = slices.DeleteFunc(rows, func(row string) bool { return strings.TrimSpace(row) == "" })
	for want, count := range truth {
		for range count {
			i := slices.IndexFunc(rows, func(row string) bool {
				return slices.EqualFunc(strings.Split(row, ","), strings.Split(want, ","), sameValue)
			})
			if i < 0 {
				return false
			}
			rows = slices.Delete(rows, i, i+1)
		}
	}
	return len(rows) == 0
}

// sameValue allows a number to have been rounded to two decimals.
func sameValue(got, want string) bool {
	got, want = strings.Trim(got, " \t\r#\""), strings.TrimSpace(want)
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return strings.EqualFold(got, want) || errA == nil && errB == nil && math.Abs(a-b) < 0.00501
}

func score(jobs []*job) string {
	const faultsShown = 6
	var text strings.Builder
	var counts []int
	verdicts, total := map[string]int{}, 0
	for _, j := range jobs {
		faults, verdict := j.faults(), "right"
		switch {
		case len(j.calls) == 0 && j.answer == "":
			verdict = "not tried"
		case len(faults) > 0:
			verdict = "WRONG"
		}
		if verdicts[verdict]++; verdict != "not tried" {
			counts, total = append(counts, len(j.calls)), total+len(j.calls)
		}
		fmt.Fprintf(&text, "%d. %s, %d calls: %s\n%s   answer: %q\n", j.number, verdict, len(j.calls), j.words, describeCalls(j.calls), j.answer)
		for _, fault := range faults[:min(len(faults), faultsShown)] {
			fmt.Fprintf(&text, "   %s\n", fault)
		}
		if len(faults) > faultsShown {
			fmt.Fprintf(&text, "   and %d more\n", len(faults)-faultsShown)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%d right, %d wrong, %d not tried. %d calls, a median of %g for a job that was tried.\n",
		verdicts["right"], verdicts["WRONG"], verdicts["not tried"], total, median(counts))
	return text.String()
}

// describeCalls lists the calls. It shows the last document that ran, and any earlier
// one that changed something, since the last is often only a check.
func describeCalls(calls []call) string {
	last := -1
	for i, c := range calls {
		if c.Tool == "graphql_query" || c.Tool == "graphql_mutate" {
			last = i
		}
	}
	var text strings.Builder
	for i, c := range calls {
		fmt.Fprintf(&text, "   %s: %d bytes in, %d out", c.Tool, len(c.Arguments), len(c.Result))
		if c.Failed {
			text.WriteString(", failed")
		}
		if len(c.Changed) > 0 {
			text.WriteString(", changed data")
		}
		if i == last || len(c.Changed) > 0 {
			var args struct {
				Query     string
				Variables json.RawMessage
			}
			_ = json.Unmarshal(c.Arguments, &args) // The log has arguments of any other shape.
			fmt.Fprintf(&text, "\n      %s %s", strings.Join(strings.Fields(args.Query), " "), args.Variables)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func median(counts []int) float64 {
	if len(counts) == 0 {
		return 0
	}
	slices.Sort(counts)
	return float64(counts[(len(counts)-1)/2]+counts[len(counts)/2]) / 2
}
