package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/skein-mcp/skein/bench/corpus/check"
)

// A report sums the outcomes of descriptions.
type report struct {
	started time.Time
	counts  map[check.Count]int
	groups  map[groupKey]*group
}

type groupKey struct {
	party check.Party
	kind  string
}

// A group is the findings of one kind.
type group struct {
	groupKey
	findings     int
	descriptions map[string]int
}

func newReport() *report {
	return &report{started: time.Now(), counts: map[check.Count]int{}, groups: map[groupKey]*group{}}
}

func (r *report) add(outcome *check.Outcome) {
	for count, n := range outcome.Counts {
		r.counts[count] += n
	}
	for _, f := range outcome.Findings {
		key := groupKey{f.Party, f.Kind}
		if r.groups[key] == nil {
			r.groups[key] = &group{groupKey: key, descriptions: map[string]int{}}
		}
		r.groups[key].findings++
		r.groups[key].descriptions[outcome.Name]++
	}
}

func (r *report) faulty() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.groups)), func(key groupKey) bool { return key.party == check.Skein })
}

func (r *report) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s; %s on %s/%s, %d cores; %s.\n", strings.Join(packages, ", "),
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), time.Since(r.started).Round(time.Second))
	r.table(&b, "Descriptions", check.Descriptions, check.Loaded, check.ValidSDL, check.Repeatable)
	r.table(&b, "Operations", check.Operations,
		check.Exposed, check.Carried, check.Returned, check.Accepted, check.Passed, check.Reduced, check.OpaqueBody)
	r.table(&b, "Results", check.Exposed, check.ResultClasses...)
	b.WriteString("\n| Fault of | Finding | Count | Descriptions | Most in |\n|---|---|--:|--:|---|\n")
	for _, g := range slices.SortedFunc(maps.Values(r.groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.party, b.party), b.findings-a.findings, cmp.Compare(a.kind, b.kind))
	}) {
		most := slices.MaxFunc(slices.Sorted(maps.Keys(g.descriptions)), func(a, b string) int { return g.descriptions[a] - g.descriptions[b] })
		fmt.Fprintf(&b, "| %s | %s | %d | %d | %s |\n", g.party, g.kind, g.findings, len(g.descriptions), strings.TrimPrefix(most, folders[0]+"/"))
	}
	return b.String()
}

// table rounds shares down, so that 100% means all.
func (r *report) table(b *strings.Builder, title string, whole check.Count, parts ...check.Count) {
	total := r.counts[whole]
	fmt.Fprintf(b, "\n| %s | %d | Share |\n|---|--:|--:|\n", title, total)
	for _, part := range parts {
		share := math.Floor(1e4*float64(r.counts[part])/float64(max(total, 1))) / 100
		fmt.Fprintf(b, "| %s | %d | %.2f%% |\n", part, r.counts[part], share)
	}
}
