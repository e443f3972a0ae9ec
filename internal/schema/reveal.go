package schema

import (
	"errors"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// reveal lifts the masks of what the Reveal globs match.
func (c *compiler) reveal() {
	if !slices.ContainsFunc(c.layout.policies, func(p *appliedPolicy) bool { return len(p.Reveal) > 0 }) {
		return
	}
	revealed := map[*graph.Operation]bool{}
	for _, op := range c.layout.ops {
		revealed[op.def] = slices.ContainsFunc(op.views, func(v view) bool { return v.matchesAny(v.Reveal) })
	}
	for _, op := range c.Operations {
		op.revealed = revealed[op.Def]
		visibilities := c.layout.visibilities[op.Graph]
		op.Reveals = func(subject graph.Subject) bool {
			isOwn := len(op.Def.Subjects) > 0 && op.Def.Subjects[0].Whole == subject.Whole
			return op.revealed && isOwn || revealsSubject(visibilities, subject)
		}
	}
	for _, t := range c.sourceTypes() {
		if !t.IsComposite() {
			continue
		}
		for _, f := range t.AllFields() {
			switch {
			case f.via() != nil:
				f.revealed = revealed[f.via()]
			case len(f.subjects()) > 0:
				f.revealed = revealsSubject(c.layout.visibilities[t.graph], f.subjects()[0])
			default:
				f.revealed = slices.ContainsFunc(c.policy.Reveal, func(glob string) bool { return matchField(glob, t.Name, f.Name) })
			}
		}
	}
}

func revealsSubject(visibilities []*visibility, subject graph.Subject) bool {
	return slices.ContainsFunc(visibilities, func(v *visibility) bool { return v.matchesAny(v.policy.Reveal, subject) })
}

// checkReveal refuses a glob that could reveal nothing, since it is a typo.
func (c *compiler) checkReveal() error {
	var errs []error
	for _, p := range c.layout.policies {
		globs := slices.DeleteFunc(slices.Clone(p.Reveal), func(glob string) bool {
			typ, _, _ := fieldGlobs(glob)
			return c.absent.mayMatch(glob) || c.absent.mayDefine(typ)
		})
		others := p.subjects
		if len(globs) > 0 && p.mount == nil {
			others = slices.Concat(others, c.fieldNames())
		}
		errs = append(errs, p.requireMatches("Options.Reveal", globs, "operation, table, column or field", others))
	}
	return errors.Join(errs...)
}
