package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A ScopeRule keeps a part of the schema from callers who lack a scope. The root
// package's type of the same name documents it.
type ScopeRule struct {
	Match  string
	Scopes []string
}

// fieldGlobs splits a glob that can name fields, which is one with a single dot.
func fieldGlobs(glob string) (typ, field string, ok bool) {
	typ, field, ok = strings.Cut(glob, ".")
	return typ, field, ok && !strings.Contains(field, ".") && !strings.HasPrefix(typ, "/")
}

// notInScope reports whether OAuth forbids r in a scope (RFC 6749, section 3.3).
func notInScope(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }

// checkScopes refuses a rule that could guard nothing, whatever the filters.
func (a ruleApplier) checkScopes(policy *Policy) error {
	if len(policy.Scopes) == 0 {
		return nil
	}
	var errs []error
	subjects, fields := subjectNames(a.layout.ops), a.fieldNames(policy)
	for _, rule := range policy.Scopes {
		if len(rule.Scopes) == 0 {
			errs = append(errs, fmt.Errorf("the scope rule for %q names no scope; give one, or remove the rule", rule.Match))
		}
		for _, scope := range rule.Scopes {
			if scope == "" || strings.ContainsFunc(scope, notInScope) {
				errs = append(errs, fmt.Errorf("the scope rule for %q: %q is not a scope; give each apart, in ASCII with no space, quote or backslash", rule.Match, scope))
			}
		}
		typ, _, forFields := fieldGlobs(rule.Match)
		field := slices.IndexFunc(fields, func(name string) bool { return forFields && matchGlob(rule.Match, name) })
		op := slices.IndexFunc(a.layout.ops, func(op *placed) bool { return op.matches(rule.Match) })
		switch {
		case field >= 0 && op >= 0:
			a.Notes = append(a.Notes, fmt.Sprintf("the scope rule for %q guards both operations, such as %s, and fields, such as %s",
				rule.Match, a.layout.ops[op].address, fields[field]))
		case field >= 0:
			a.noteTwins(rule, policy.Scopes)
		case op >= 0 || matchesAny(rule.Match, nil, subjects):
		case a.absent.mayMatch(rule.Match) || forFields && (a.absent.mayDefine(typ) || len(a.absent) > 0 && strings.Contains(typ, "*")):
		default:
			errs = append(errs, fmt.Errorf("the scope rule for %q matches no operation or field; %s",
				rule.Match, globAdvice(rule.Match, a.layout.ops, slices.Concat(subjects, fields))))
		}
	}
	return errors.Join(errs...)
}

// noteTwins points out the likely other views of a rule's type, such as SimpleUser
// or UserInput beside User, that have the field and that no rule guards.
func (a ruleApplier) noteTwins(rule ScopeRule, all []ScopeRule) {
	typ, field, _ := fieldGlobs(rule.Match)
	var open []string
	for _, t := range a.Types {
		name := t.Name + "." + field
		if (t.Kind == graph.Object || t.Kind == graph.Input) && t.Domain == nil && a.prunable(t) && strings.Contains(strings.ToLower(t.Name), strings.ToLower(typ)) {
			f := named(t.Fields, field)
			if f != nil && len(f.Def.Subjects) == 0 && !slices.ContainsFunc(all, func(other ScopeRule) bool { return matchGlob(other.Match, name) }) {
				open = append(open, name)
			}
		}
	}
	if len(open) > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("the scope rule for %q does not guard %s; if that is the same data, write %q",
			rule.Match, suggest.List(open, 5), "*."+field))
	}
}

// fieldNames returns "Type.field" for each field of the sources, exposed or not.
func (a ruleApplier) fieldNames(policy *Policy) []string {
	var all []string
	add := func(typ string, fields ...string) {
		for _, field := range fields {
			all = append(all, typ+"."+field)
		}
	}
	for def := range a.names.of {
		name := a.names.name(def)
		if t := a.Type(name); t != nil {
			add(name, append(Names(t.AllFields()), t.hiddenRelations...)...)
			continue
		}
		for _, f := range def.Fields {
			add(name, names.Legal(f.Name))
		}
	}
	for _, g := range a.layout.graphs {
		for _, r := range g.Relations {
			if name := a.names.name(r.On); r.Name != "" && a.Type(name) == nil {
				add(name, names.Legal(r.Name))
			}
		}
	}
	for _, rule := range policy.Relations {
		if rule.Rename != "" {
			add(rule.Type, rule.Rename)
		} else if !rule.Drop {
			add(rule.Type, rule.Field)
		}
	}
	slices.Sort(all)
	return all
}

// deny withholds what the unmet rules match.
func (s *Schema) deny(graphs []*graph.Graph, policy *Policy, c *converter) {
	p := newPruner(s, c)
	for _, rule := range policy.Unmet {
		why := &Denial{Scopes: slices.Compact(slices.Sorted(slices.Values(rule.Scopes)))}
		for _, op := range s.Operations {
			if (&placed{def: op.Def, address: op.Address}).matches(rule.Match) {
				p.mark(op.Field, why)
			}
		}
		shown := p.denyFields(rule, why)
		p.denyRootFields(graphs, rule, why)
		if len(c.names.subjects) == 0 {
			continue
		}
		p.markAll(func(g *graph.Graph, _ *graph.Field, subjects []graph.Subject) *Denial {
			if slices.ContainsFunc(subjects, func(subject graph.Subject) bool {
				return shown[g][subject] && subject.Part != "" || coversSubject(rule.Match, policy.Mounts[g].subjectPrefix(), subject)
			}) {
				return why
			}
			return nil
		})
	}
	s.before = s.types
	p.prune()
}

// denyFields marks the fields that a rule names. It returns the columns that
// they show, which must then be denied as filters too.
func (p *pruner) denyFields(rule ScopeRule, why *Denial) catalog {
	shown := catalog{}
	typ, field, ok := fieldGlobs(rule.Match)
	for _, t := range p.Types {
		if !ok || t.Domain != nil || !p.prunable(t) || !matchGlob(typ, t.Name) {
			continue
		}
		for _, f := range t.AllFields() {
			if !matchGlob(field, f.Name) {
				continue
			}
			if p.mark(f, why); t.Kind != graph.Input && f.Def != nil && f.Def.Via == nil && f.Type.Named().IsLeaf() {
				shown.add(t.graph, f.Def.Subjects)
			}
		}
	}
	return shown
}

// denyRootFields marks the operations that a rule names as fields of their source's
// root type, which need not be exposed. Such a field has its operation's name, and
// narrows it by no key.
func (p *pruner) denyRootFields(graphs []*graph.Graph, rule ScopeRule, why *Denial) {
	typ, field, ok := fieldGlobs(rule.Match)
	if !ok {
		return
	}
	deny := func(on *graph.Type, name string, def *graph.Operation) {
		if op := p.exposed[def]; op != nil && name == def.Name && matchGlob(typ, p.converter.names.name(on)) && matchGlob(field, names.Legal(name)) {
			p.mark(op.Field, why)
		}
	}
	for t := range p.converter.names.of {
		for _, f := range t.Fields {
			if len(f.Subjects) == 0 {
				deny(t, f.Name, f.Via)
			}
		}
	}
	for _, g := range graphs {
		for _, r := range g.Relations {
			if len(r.Bound) == 0 {
				deny(r.On, r.Name, r.Operation)
			}
		}
	}
}
