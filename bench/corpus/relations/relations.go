// Package relations draws a sample of the relations that Skein infers, shows what it
// takes to label each, and scores the sample by the verdicts that are on file.
package relations

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// The parts that providers are split into. Rules are corrected on Tuning alone.
const (
	Tuning  = "tuning"
	HeldOut = "held-out"
)

// A Sample has up to PerProvider relations of each provider in one part of the corpus.
// They are drawn by a seeded hash, so a change to other relations leaves them drawn.
type Sample struct {
	Part, Seed  string
	PerProvider int

	inferred int
	drawn    map[string][]entry
}

// An entry is one relation. It keeps no graph, since the corpus would not fit in memory.
type entry struct {
	rank, claim, context string
}

// Claim is what a verdict is about. A change in any part of it needs a new one.
func Claim(description string, r *graph.Relation) string {
	return fmt.Sprintf("%s\t%s.%s\t%s\t%s", description, r.On.Name, r.Name, r.Operation.Path, r.Evidence)
}

// provider returns "azure.com" for "azure.com/compute.json".
func provider(description string) string {
	name, _, _ := strings.Cut(description, "/")
	return strings.TrimSuffix(name, ".json")
}

func (s *Sample) hash(text string) string {
	sum := sha256.Sum256([]byte(s.Seed + "\x00" + text))
	return string(sum[:])
}

// Covers reports whether a description is in the sample's part. All those of one
// provider are in the same, since they share their habits.
func (s *Sample) Covers(description string) bool {
	isHeldOut := s.hash(provider(description))[0]%2 == 1
	return isHeldOut == (s.Part == HeldOut)
}

// Add offers the relations of one description to the draw.
func (s *Sample) Add(description string, g *graph.Graph) {
	if s.drawn == nil {
		s.drawn = map[string][]entry{}
	}
	name, holders := provider(description), holdersOf(g)
	for _, r := range g.Relations {
		s.inferred++
		drawn, rank := s.drawn[name], s.hash(description+"\x00"+r.On.Name+"."+r.Name)
		at, _ := slices.BinarySearchFunc(drawn, rank, func(e entry, rank string) int { return cmp.Compare(e.rank, rank) })
		if at < s.PerProvider {
			drawn = slices.Insert(drawn, at, entry{rank, Claim(description, r), contextOf(r, holders[r.On])})
			s.drawn[name] = drawn[:min(len(drawn), s.PerProvider)]
		}
	}
}

// Report writes the relations that are wrong or have no verdict, and then the counts.
// Each line of verdicts is "right" or "wrong", a tab, a claim, and perhaps a tab and a
// reason. It reports whether every relation has a verdict.
func (s *Sample) Report(w io.Writer, verdicts string) (isLabelled bool, err error) {
	const claimFields = 4
	byClaim := map[string]string{}
	for line := range strings.Lines(verdicts) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) > claimFields {
			byClaim[strings.Join(fields[1:1+claimFields], "\t")] = line
		}
	}
	var entries []entry
	for _, drawn := range s.drawn {
		entries = append(entries, drawn...)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.claim, b.claim) })
	var text strings.Builder
	var right, wrong int
	for _, e := range entries {
		switch line := byClaim[e.claim]; {
		case line == "":
			fmt.Fprintf(&text, "?\t%s\n%s", e.claim, e.context)
		case strings.HasPrefix(line, "right\t"):
			right++
		default:
			wrong++
			text.WriteString(line)
		}
	}
	unlabelled := len(entries) - right - wrong
	_, err = fmt.Fprintf(w, "%s%d drawn from %d relations of %d providers: %d right, %d wrong, %d with no verdict.\n",
		text.String(), len(entries), s.inferred, len(s.drawn), right, wrong, unlabelled)
	return unlabelled == 0, err
}
