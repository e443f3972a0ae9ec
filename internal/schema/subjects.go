package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A catalog has the subjects of each graph that has any, or has a field with Via.
type catalog map[*graph.Graph]map[graph.Subject]bool

func (c catalog) add(g *graph.Graph, subjects []graph.Subject) {
	if c[g] == nil {
		c[g] = map[graph.Subject]bool{}
	}
	for _, s := range subjects {
		c[g][s], c[g][graph.Subject{Whole: s.Whole}] = true, true
	}
}

// subjectPrefix returns what stands before the graph's subjects in a glob that
// is not the mount's own.
func (m *Mount) subjectPrefix() string {
	if m.prefix() == "" {
		return ""
	}
	return names.Legal(m.Name) + "."
}

func subjectName(prefix string, s graph.Subject) string {
	if s.Part == "" {
		return prefix + s.Whole
	}
	return prefix + s.Whole + "." + s.Part
}

// matchSubject reports whether a glob matches a subject, or the whole that it is part of.
func matchSubject(glob, prefix string, s graph.Subject) bool {
	return matchGlob(glob, prefix+s.Whole) || s.Part != "" && matchGlob(glob, subjectName(prefix, s))
}

// coversSubject is [matchSubject] for a glob that withholds. One that fits any part,
// as "books.*" does, takes the whole too, or its rows could still be counted.
func coversSubject(glob, prefix string, s graph.Subject) bool {
	return matchSubject(glob, prefix, s) || matchGlob(glob, prefix+s.Whole+".")
}

// A lens is what one policy makes of one graph's subjects. A nil lens is that
// of a graph with none.
type lens struct {
	policy   *Policy
	prefix   string
	subjects map[graph.Subject]bool

	// byPart has the wholes of which Include names a part, and byOperation those
	// that an operation which it names needs.
	byPart, byOperation map[string]bool
}

// focus gives each operation of a graph with subjects its lenses.
func (l *layout) focus(p *Policy, subjects catalog) {
	l.lenses = map[*graph.Graph][]*lens{}
	for g, own := range subjects {
		m := p.Mounts[g]
		if l.lenses[g] = []*lens{newLens(p, m.subjectPrefix(), own)}; m != nil {
			l.lenses[g] = append(l.lenses[g], newLens(&m.Policy, "", own))
		}
	}
	for _, op := range l.ops {
		if op.lenses = l.lenses[op.graph]; op.lenses == nil {
			continue
		}
		if op.noteNeeds(); op.mount != nil {
			op.alone().noteNeeds()
		}
	}
}

func newLens(p *Policy, prefix string, subjects map[graph.Subject]bool) *lens {
	v := &lens{policy: p, prefix: prefix, subjects: subjects, byPart: map[string]bool{}, byOperation: map[string]bool{}}
	for s := range subjects {
		if v.firstMatch(p.Include, s) != "" {
			v.byPart[s.Whole] = true
		}
	}
	return v
}

// lens returns that of the policy which sees the operation by its present address.
func (op *placed) lens() *lens {
	if len(op.lenses) == 0 {
		return nil
	}
	return op.lenses[0]
}

func (op *placed) noteNeeds() {
	if v := op.lens(); op.firstMatch(v.policy.Include) != "" && op.firstMatch(v.policy.Exclude) == "" {
		for _, s := range op.def.Subjects {
			v.byOperation[s.Whole] = true
		}
	}
}

func (v *lens) firstMatch(globs []string, s graph.Subject) string {
	if i := slices.IndexFunc(globs, func(glob string) bool { return matchSubject(glob, v.prefix, s) }); i >= 0 {
		return globs[i]
	}
	return ""
}

// subjectNames returns what globs call the subjects of the operations' graphs.
func subjectNames(ops []*placed) []string {
	var all []string
	var last *lens
	for _, op := range ops {
		if v := op.lens(); v != nil && v != last {
			for s := range v.subjects {
				all = append(all, subjectName(v.prefix, s))
			}
			last = v
		}
	}
	slices.Sort(all)
	return all
}

// hides returns why one of the subjects is left out, or "".
func (v *lens) hides(subjects []graph.Subject) string {
	if v == nil {
		return ""
	}
	for _, s := range subjects {
		for _, glob := range v.policy.Exclude {
			if coversSubject(glob, v.prefix, s) {
				return fmt.Sprintf("%s is excluded by %q", subjectName(v.prefix, s), glob)
			}
		}
		included := v.byOperation[s.Whole]
		if v.byPart[s.Whole] {
			included = s.Part == "" || v.firstMatch(v.policy.Include, s) != ""
		}
		if !included && len(v.policy.Include) > 0 {
			return subjectName(v.prefix, s) + " matches no Options.Include"
		}
	}
	return ""
}

// includes reports whether Include names the operation's own subject, or a part of it.
func (v *lens) includes(op *graph.Operation) bool {
	return v != nil && len(op.Subjects) > 0 && v.byPart[op.Subjects[0].Whole]
}

// letsWrite reports whether WriteInclude names the operation's own subject, or a
// part that it changes. In the second case, barred has its inputs for other parts.
func (v *lens) letsWrite(op *graph.Operation) (ok bool, barred map[*graph.Field]string) {
	if v == nil || len(op.Subjects) == 0 {
		return false, nil
	}
	if v.firstMatch(v.policy.WriteInclude, op.Subjects[0]) != "" {
		return true, nil
	}
	barred = map[*graph.Field]string{}
	seen := map[*graph.Type]bool{}
	var visit func(inputs []*graph.Field)
	visit = func(inputs []*graph.Field) {
		for _, f := range inputs {
			for _, s := range f.Subjects {
				if v.firstMatch(v.policy.WriteInclude, s) != "" {
					ok = ok || s.Whole == op.Subjects[0].Whole
				} else if s.Part != "" {
					barred[f] = subjectName(v.prefix, s) + " matches no Options.WriteInclude"
				}
			}
			if t := namedDef(f.Type); !seen[t] {
				seen[t] = true
				visit(t.Fields)
			}
		}
	}
	// A required scalar argument says what to change, and is not itself changed.
	visit(slices.DeleteFunc(slices.Clone(op.Args), func(arg *graph.Field) bool {
		return arg.Type.Kind == graph.NonNull && namedDef(arg.Type).Kind != graph.Input
	}))
	return ok, barred
}

func namedDef(t *graph.Type) *graph.Type {
	for t.Of != nil {
		t = t.Of
	}
	return t
}

// barInputs adds the inputs that a write goes without, because a
// WriteInclude lets it through for some parts only.
func (op *placed) barInputs(barred map[*graph.Field]string) {
	for at := op; len(at.lenses) > 0; at = at.alone() {
		if v := at.lens(); at.firstMatch(v.policy.WriteInclude) == "" && len(v.policy.WriteInclude) > 0 {
			_, more := v.letsWrite(op.def)
			maps.Copy(barred, more)
		}
	}
}

// hideSubjects takes out what has a subject that the filters leave out, and the
// fields whose Via is not exposed.
func (s *Schema) hideSubjects(l *layout, policy *Policy, c *converter) {
	barred := map[*graph.Field]string{}
	writes := map[*graph.Operation]bool{}
	for _, op := range s.Operations {
		writes[op.Def] = !op.IsRead()
	}
	for _, op := range l.ops {
		if writes[op.def] {
			op.barInputs(barred)
		}
	}
	p := newPruner(s, c)
	p.markAll(func(g *graph.Graph, def *graph.Field, subjects []graph.Subject) *Denial {
		reason := barred[def]
		for _, v := range l.lenses[g] {
			reason = cmp.Or(reason, v.hides(subjects))
		}
		if reason == "" {
			return nil
		}
		return &Denial{reason: reason}
	})
	before := slices.Clone(s.Operations)
	p.prune()
	for _, op := range before {
		if why := p.fields[op.Field]; why != nil {
			s.Skips = append(s.Skips, graph.Skip{Operation: op.Def.Origin, Reason: policy.Mounts[op.Graph].about(why.reason)})
		}
	}
}
