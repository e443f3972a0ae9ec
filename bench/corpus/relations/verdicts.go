package relations

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// Claim is what a verdict is about. A change in any part of it needs a new one.
func Claim(description string, r *graph.Relation) string {
	return fmt.Sprintf("%s\t%s.%s\t%s\t%s", description, r.On.Name, r.Name, r.Operation.Path, r.Evidence)
}

// Verdicts has the verdict on each claim.
type Verdicts map[string]verdict

type verdict struct {
	isRight bool
	line    string
}

// ParseVerdicts reads lines of "right" or "wrong", a tab, a claim, and perhaps a tab and a reason.
func ParseVerdicts(text string) Verdicts {
	const claimFields = 4
	verdicts := Verdicts{}
	for line := range strings.Lines(text) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) > claimFields {
			verdicts[strings.Join(fields[1:1+claimFields], "\t")] = verdict{fields[0] == "right", line}
		}
	}
	return verdicts
}

// Has reports whether there is a verdict on a relation.
func (v Verdicts) Has(description string, r *graph.Relation) bool {
	_, ok := v[Claim(description, r)]
	return ok
}

// Descriptions returns the names of those that have a verdict.
func (v Verdicts) Descriptions() map[string]bool {
	names := map[string]bool{}
	for claim := range v {
		name, _, _ := strings.Cut(claim, "\t")
		names[name] = true
	}
	return names
}

// Recheck lists the right claims that are not inferred and the wrong ones that are, and then counts them.
func (v Verdicts) Recheck(claims []string) string {
	inferred := map[string]bool{}
	for _, claim := range claims {
		inferred[claim] = true
	}
	var text strings.Builder
	all, kept := map[bool]int{}, map[bool]int{}
	for _, claim := range slices.Sorted(maps.Keys(v)) {
		isRight := v[claim].isRight
		all[isRight]++
		if inferred[claim] {
			kept[isRight]++
		}
		if isRight != inferred[claim] {
			text.WriteString(v[claim].line)
		}
	}
	return fmt.Sprintf("%sInferred: %d of %d right relations, and %d of %d wrong ones.\n", &text, kept[true], all[true], kept[false], all[false])
}
