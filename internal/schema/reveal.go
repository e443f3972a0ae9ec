package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// reveal lifts the masks of what the Reveal globs match.
func (s *Schema) reveal(l *layout, policy *Policy) {
	if !policy.revealsAny() {
		return
	}
	revealed := map[*graph.Operation]bool{}
	for _, op := range l.ops {
		revealed[op.def] = op.firstMatch(policy.Reveal) != "" || op.mount != nil && op.alone().firstMatch(op.mount.Policy.Reveal) != ""
	}
	for _, op := range s.Operations {
		op.revealed = revealed[op.Def]
		lenses := l.lenses[op.Graph]
		op.Reveals = func(subject graph.Subject) bool {
			isOwn := len(op.Def.Subjects) > 0 && op.Def.Subjects[0].Whole == subject.Whole
			return op.revealed && isOwn || revealsSubject(lenses, subject)
		}
	}
	for _, t := range s.Types {
		if t.Domain != nil || !t.IsComposite() || !s.prunable(t) {
			continue
		}
		for _, f := range t.AllFields() {
			switch {
			case f.Def != nil && f.Def.Via != nil:
				f.revealed = revealed[f.Def.Via]
			case f.Def != nil && len(f.Def.Subjects) > 0:
				f.revealed = revealsSubject(l.lenses[t.graph], f.Def.Subjects[0])
			default:
				f.revealed = slices.ContainsFunc(policy.Reveal, func(glob string) bool { return matchField(glob, t.Name, f.Name) })
			}
		}
	}
}

func (p *Policy) revealsAny() bool {
	for _, m := range p.Mounts {
		if len(m.Policy.Reveal) > 0 {
			return true
		}
	}
	return len(p.Reveal) > 0
}

func revealsSubject(lenses []*lens, subject graph.Subject) bool {
	return slices.ContainsFunc(lenses, func(v *lens) bool { return v.firstMatch(v.policy.Reveal, subject) != "" })
}

func matchField(glob, typeName, fieldName string) bool {
	typ, field, ok := fieldGlobs(glob)
	return ok && matchGlob(typ, typeName) && matchGlob(field, fieldName)
}

// checkReveal refuses a glob that could reveal nothing, since it is a typo.
func (a ruleApplier) checkReveal(policy *Policy) error {
	var errs []error
	check := func(globs []string, m *Mount, ops []*placed, fields []string) {
		others := append(subjectNames(ops), fields...)
		for _, glob := range globs {
			typ, _, _ := fieldGlobs(glob)
			if !matchesAny(glob, ops, others) && !a.absent.mayMatch(glob) && !a.absent.mayDefine(typ) {
				errs = append(errs, errors.New(m.about(fmt.Sprintf(
					"Options.Reveal %q matches no operation, table, column or field; %s", glob, globAdvice(glob, ops, others)))))
			}
		}
	}
	if len(policy.Reveal) > 0 {
		check(policy.Reveal, nil, a.layout.ops, a.fieldNames(policy))
	}
	for _, g := range a.layout.graphs {
		if m := policy.Mounts[g]; m != nil && !g.Absent && len(m.Policy.Reveal) > 0 {
			check(m.Policy.Reveal, m, a.layout.alone(g), nil)
		}
	}
	return errors.Join(errs...)
}
