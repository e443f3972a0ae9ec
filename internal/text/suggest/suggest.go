// Package suggest finds the names that someone probably meant.
package suggest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/skein-mcp/skein/internal/text/names"
)

const (
	most        = 3
	longestName = 128
)

// Near returns up to three of the candidates that resemble name, best first.
// Case and underscores do not count as differences.
func Near(name string, candidates []string) []string {
	want := names.Fold(name)
	if want == "" || len(want) > longestName {
		return nil
	}
	type match struct {
		name     string
		distance int
	}
	var matches []match
	seen := map[string]bool{}
	for _, candidate := range candidates {
		if seen[candidate] {
			continue
		}
		seen[candidate] = true
		if d, ok := distance(want, names.Fold(candidate)); ok {
			matches = append(matches, match{candidate, d})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var near []string
	for _, m := range matches[:min(most, len(matches))] {
		if matches[0].distance == 0 && m.distance > 0 {
			break
		}
		near = append(near, m.name)
	}
	return near
}

// distance says how far apart two folded names are, and whether that is near.
// A name that holds the other is near, but after any slip of the keys.
func distance(a, b string) (int, bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	allowed := min(len(b)/4+1, 4)
	if len(b)-len(a) <= allowed {
		if d := levenshtein.ComputeDistance(a, b); d <= allowed && d < len(a) {
			return d, true
		}
	}
	const shortestPart = 3
	return allowed + len(b) - len(a), len(a) >= shortestPart && strings.Contains(b, a)
}

// Question returns "Did you mean a or b?", or "" if there are no names.
func Question(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "Did you mean " + strings.Join(names, " or ") + "?"
}

// List joins the first limit names with commas, and counts the rest.
func List(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:limit], ", ") + " and " + strconv.Itoa(len(names)-limit) + " more"
}
