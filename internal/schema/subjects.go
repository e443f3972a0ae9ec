package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// subjectsByGraph has the subjects of each graph that has any, or has a field with Via.
type subjectsByGraph map[*graph.Graph]map[graph.Subject]bool

func (all subjectsByGraph) add(g *graph.Graph, subjects []graph.Subject) {
	if all[g] == nil {
		all[g] = map[graph.Subject]bool{}
	}
	for _, s := range subjects {
		all[g][s], all[g][graph.Subject{Whole: s.Whole}] = true, true
	}
}

// subjectName returns what a glob calls a subject: "table.column", after the name of
// its source if prefix gives that.
func subjectName(prefix string, s graph.Subject) string {
	name := s.Whole
	if prefix != "" {
		name = prefix + "." + name
	}
	if s.Part != "" {
		name += "." + s.Part
	}
	return name
}

// matchSubject reports whether a glob matches a subject, or the whole that it is part of.
func matchSubject(glob, prefix string, s graph.Subject) bool {
	return matchGlob(glob, subjectName(prefix, graph.Subject{Whole: s.Whole})) || matchGlob(glob, subjectName(prefix, s))
}

// coversSubject is [matchSubject] for a glob that withholds. One that fits any part,
// as "books.*" does, takes the whole too, or its rows could still be counted.
func coversSubject(glob, prefix string, s graph.Subject) bool {
	return matchSubject(glob, prefix, s) || matchGlob(glob, subjectName(prefix, graph.Subject{Whole: s.Whole})+".")
}

// A visibility records which tables and columns of one graph a policy hides. It is nil
// for a source, such as OpenAPI, that has nothing smaller than an operation to hide.
type visibility struct {
	policy *Policy
	prefix string

	// Include takes in a table by naming it or some of its columns, or else by naming
	// an operation that needs it.
	includedByName, includedByOperation map[string]bool
}

func newVisibility(p *Policy, prefix string, subjects map[graph.Subject]bool) *visibility {
	v := &visibility{policy: p, prefix: prefix, includedByName: map[string]bool{}, includedByOperation: map[string]bool{}}
	for s := range subjects {
		if v.matchesAny(p.Include, s) {
			v.includedByName[s.Whole] = true
		}
	}
	return v
}

func (v *visibility) includeWholes(needed []graph.Subject) {
	for _, s := range needed {
		v.includedByOperation[s.Whole] = true
	}
}

func (v *visibility) matchesAny(globs []string, s graph.Subject) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matchSubject(glob, v.prefix, s) })
}

// whyHidden returns why one of the subjects is left out, or "".
func (v *visibility) whyHidden(subjects []graph.Subject) string {
	if v == nil {
		return ""
	}
	for _, s := range subjects {
		for _, glob := range v.policy.Exclude {
			if coversSubject(glob, v.prefix, s) {
				return fmt.Sprintf("%s is excluded by %q", subjectName(v.prefix, s), glob)
			}
		}
		included := v.includedByOperation[s.Whole]
		if v.includedByName[s.Whole] {
			included = s.Part == "" || v.matchesAny(v.policy.Include, s)
		}
		if !included && len(v.policy.Include) > 0 {
			return subjectName(v.prefix, s) + " matches no Options.Include"
		}
	}
	return ""
}

// includesSubjectOf reports whether Include names the operation's own subject, or a part of it.
func (v *visibility) includesSubjectOf(op *graph.Operation) bool {
	return v != nil && len(op.Subjects) > 0 && v.includedByName[op.Subjects[0].Whole]
}

// allowsWrite reports whether WriteInclude names the operation's own subject, or a
// part that it changes. In the second case, barred has its inputs for other parts.
func (v *visibility) allowsWrite(op *graph.Operation) (allowed bool, barred map[*graph.Field]string) {
	if v == nil || len(op.Subjects) == 0 {
		return false, nil
	}
	if v.matchesAny(v.policy.WriteInclude, op.Subjects[0]) {
		return true, nil
	}
	barred = map[*graph.Field]string{}
	seen := map[*graph.Type]bool{}
	var visit func(inputs []*graph.Field)
	visit = func(inputs []*graph.Field) {
		for _, f := range inputs {
			for _, s := range f.Subjects {
				if v.matchesAny(v.policy.WriteInclude, s) {
					allowed = allowed || s.Whole == op.Subjects[0].Whole
				} else if s.Part != "" {
					barred[f] = subjectName(v.prefix, s) + " matches no Options.WriteInclude"
				}
			}
			if t := f.Type.Named(); !seen[t] {
				seen[t] = true
				visit(t.Fields)
			}
		}
	}
	// A key or a filter says what to change, and is not itself changed.
	visit(slices.DeleteFunc(slices.Clone(op.Args), func(arg *graph.Field) bool {
		isKey := arg.Type.Kind == graph.NonNull && arg.Type.Named().Kind != graph.Input
		return isKey || op.Many && arg.Name == "where"
	}))
	return allowed, barred
}

// barredInputs returns why each input is taken from a write that a WriteInclude lets
// through for some columns only.
func (c *compiler) barredInputs() map[*graph.Field]string {
	writes := map[*graph.Operation]bool{}
	for _, op := range c.Operations {
		writes[op.Def] = !op.IsRead()
	}
	all := map[*graph.Field]string{}
	for _, op := range c.layout.ops {
		for _, v := range op.views {
			if writes[op.def] && v.isMissingFrom(v.WriteInclude) {
				_, barred := v.visibility.allowsWrite(op.def)
				maps.Copy(all, barred)
			}
		}
	}
	return all
}

// hideSubjects takes out what has a subject that the filters leave out, and the
// fields whose Via is not exposed.
func (c *compiler) hideSubjects() {
	if len(c.layout.visibilities) == 0 {
		return
	}
	barred := c.barredInputs()
	p := newPruner(c)
	p.denyEach(func(g *graph.Graph, def *graph.Field, subjects []graph.Subject) *Denial {
		reason := barred[def]
		for _, v := range c.layout.visibilities[g] {
			reason = cmp.Or(reason, v.whyHidden(subjects))
		}
		if reason == "" {
			return nil
		}
		return &Denial{reason: reason}
	})
	before := slices.Clone(c.Operations)
	p.prune()
	for _, op := range before {
		if op.isDenied() {
			c.skip(op.Graph, op.Def.Origin, op.Field.Denial.reason)
		}
	}
}
