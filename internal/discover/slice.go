package discover

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// mostNames bounds the names of one call that are looked up, and mostUnknown
// those for which the schema is searched for near ones.
const (
	mostNames   = 50
	mostUnknown = 3
)

// A slicer writes the answer to one list of names.
type slicer struct {
	*Guide
	text  strings.Builder
	spent int

	// shown holds the types defined so far, and reached those only mentioned,
	// nearest first.
	shown   map[*schema.Type]bool
	reached []*schema.Type

	instructed instructedDomains

	// more lists the names that continue what was cut.
	more []string

	listed, reads, writes bool
}

func (g *Guide) slice(names []string) answer {
	s := &slicer{Guide: g, shown: map[*schema.Type]bool{}, instructed: instructedDomains{}}
	var targets []target
	var unknown []string
	seen := map[string]bool{}
	for _, name := range names[:min(len(names), mostNames)] {
		if seen[name] {
			continue
		}
		seen[name] = true
		if t, ok := g.resolve(name); ok {
			targets = append(targets, t)
		} else if len(unknown) < mostUnknown {
			unknown = append(unknown, g.unknown(name))
		}
	}
	if len(targets) == 0 {
		return answer{text: strings.Join(unknown, " ")}
	}
	for _, problem := range unknown {
		s.write("# " + problem + "\n")
	}
	// A domain's list takes all the room that it is given, and has pages of its own.
	isDomain := func(t target) bool { return t.domain != nil }
	domains := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !isDomain(t) })
	targets = append(slices.DeleteFunc(targets, isDomain), domains...)
	for i, t := range targets {
		if !s.target(t, len(targets)-i) {
			for _, left := range targets[i:] {
				s.more = append(s.more, left.name)
			}
			break
		}
	}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			s.more = append(s.more, clip.Excerpt(name))
		}
	}
	s.footer()
	return answer{s.text.String(), true}
}

func (s *slicer) write(text string) {
	s.text.WriteString(text)
	s.spent += cost(text)
}

// writePage writes one of a target's pages and notes the name of the next, unless
// the text costs more than room. The first is written whatever its instructions cost.
func (s *slicer) writePage(t target, pages int, text string, room int) bool {
	if s.spent > 0 && cost(text) > room {
		return false
	}
	s.write(text)
	if t.page+1 < pages {
		s.more = append(s.more, t.name+"/"+strconv.Itoa(t.page+2))
	}
	return true
}

// target writes one target, or reports that the answer is too full for it. left
// counts it and those after it, among which the room is shared.
func (s *slicer) target(t target, left int) bool {
	const least = 350
	room := answerBudget - s.spent
	share := min(sliceBudget, max(room/left, least))
	switch {
	case room < least:
		return false
	case t.domain != nil:
		return s.domain(t, room)
	case t.operation != nil:
		return s.operation(t, share, room)
	case t.typ != nil:
		return s.namedType(t, share, room)
	case t.topic != nil:
		return s.topic(t, room)
	default:
		s.field(t, share)
		return true
	}
}

// footer ends the answer with what was left out, and the next useful step.
func (s *slicer) footer() {
	const namesBudget = 70
	names := s.more
	for _, t := range s.reached {
		if !s.shown[t] && !slices.Contains(names, s.nameOf(t)) {
			names = append(names, s.nameOf(t))
		}
	}
	var steps []string
	if s.reads || s.writes {
		steps = append(steps, runWith(s.reads, s.writes))
	}
	if len(names) > 0 {
		pages := paginate(names, namesBudget)
		names = pages[0]
		if len(pages) > 1 {
			names = append(slices.Clip(names), "…")
		}
		steps = append(steps, "graphql_schema for what is not shown: "+strings.Join(names, ", "))
	}
	switch {
	case s.listed && s.searchable:
		steps = append(steps, "graphql_schema with a name above, or graphql_search")
	case s.listed:
		steps = append(steps, "graphql_schema with a name above")
	case len(steps) == 0:
		steps = append(steps, "use it in "+runWith(true, s.schema.Root.Writes > 0))
	}
	s.write("# Next: " + strings.Join(steps, "; or ") + "\n")
}
