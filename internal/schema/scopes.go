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

// notInScope reports whether OAuth forbids r in a scope (RFC 6749, section 3.3).
func notInScope(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }

// checkScopes refuses a rule that could guard nothing, whatever the filters.
func (c *compiler) checkScopes() error {
	if len(c.policy.Scopes) == 0 {
		return nil
	}
	var errs []error
	fields := c.fieldNames()
	for _, rule := range c.policy.Scopes {
		if len(rule.Scopes) == 0 {
			errs = append(errs, fmt.Errorf("the scope rule for %q names no scope; give one, or remove the rule", rule.Match))
		}
		for _, scope := range rule.Scopes {
			if scope == "" || strings.ContainsFunc(scope, notInScope) {
				errs = append(errs, fmt.Errorf("the scope rule for %q: %q is not a scope; give each apart, in ASCII with no space, quote or backslash", rule.Match, scope))
			}
		}
		errs = append(errs, c.checkScopeGlob(rule.Match, fields))
	}
	return errors.Join(errs...)
}

func (c *compiler) checkScopeGlob(glob string, fields []string) error {
	overall := c.layout.policies[0]
	operation, field := overall.firstOperation(glob), ""
	mayBeAbsent := c.absent.mayMatch(glob)
	if typ, _, ok := fieldGlobs(glob); ok {
		field = firstName(glob, fields)
		fitsManyTypes := strings.Contains(typ, "*")
		mayBeAbsent = mayBeAbsent || c.absent.mayDefine(typ) || len(c.absent) > 0 && fitsManyTypes
	}
	switch {
	case field != "" && operation != "":
		c.Notes = append(c.Notes, fmt.Sprintf("the scope rule for %q guards both operations, such as %s, and fields, such as %s", glob, operation, field))
	case field != "":
		c.noteUnguardedVariants(glob)
	case operation == "" && firstName(glob, overall.subjects) == "" && !mayBeAbsent:
		return fmt.Errorf("the scope rule for %q matches no operation or field; %s", glob, overall.globAdvice(glob, slices.Concat(overall.subjects, fields)))
	}
	return nil
}

// noteUnguardedVariants points out the likely other forms of a rule's type, such as
// SimpleUser or UserInput beside User, that have the field and that no rule guards.
func (c *compiler) noteUnguardedVariants(glob string) {
	typ, field, _ := fieldGlobs(glob)
	var unguarded []string
	for _, t := range c.sourceTypes() {
		isVariant := t.Kind != graph.Interface && strings.Contains(strings.ToLower(t.Name), strings.ToLower(typ))
		f := fieldNamed(t.Fields, field)
		if !isVariant || f == nil || len(f.subjects()) > 0 {
			continue
		}
		name := t.Name + "." + field
		if !slices.ContainsFunc(c.policy.Scopes, func(rule ScopeRule) bool {
			return matchGlob(rule.Match, name) || matchGlob(rule.Match, c.names.original(t)+"."+field)
		}) {
			unguarded = append(unguarded, name)
		}
	}
	if len(unguarded) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("the scope rule for %q does not guard %s; if that is the same data, write %q",
			glob, suggest.List(unguarded, 5), "*."+field))
	}
}

// fieldNames returns "Type.field" for each field of the sources, exposed or not.
func (c *compiler) fieldNames() []string {
	var all []string
	add := func(typ string, fields ...string) {
		for _, field := range fields {
			all = append(all, typ+"."+field)
		}
	}
	for def := range c.names.of {
		name := c.names.name(def)
		if t := c.Type(name); t != nil {
			add(name, append(Names(t.AllFields()), t.hiddenRelations...)...)
			continue
		}
		for _, f := range def.Fields {
			add(name, names.Legal(f.Name))
		}
	}
	for _, g := range c.layout.graphs {
		for _, r := range g.Relations {
			name := c.names.name(r.On)
			if r.Name != "" && c.Type(name) == nil {
				add(name, names.Legal(r.Name))
			}
		}
	}
	for _, rule := range c.policy.Relations {
		if rule.Rename != "" {
			add(rule.Type, rule.Rename)
		} else if !rule.Drop {
			add(rule.Type, rule.Field)
		}
	}
	slices.Sort(all)
	return all
}

// denyUnmetScopes withholds what the unmet rules match.
func (c *compiler) denyUnmetScopes() {
	if len(c.policy.Unmet) == 0 {
		return
	}
	p := newPruner(c)
	views := map[*graph.Operation]view{}
	for _, op := range c.layout.ops {
		views[op.def] = op.views[0]
	}
	for _, rule := range c.policy.Unmet {
		why := &Denial{Scopes: sortedSet(rule.Scopes)}
		for _, op := range c.Operations {
			if views[op.Def].isWithheldBy(rule.Match) {
				p.deny(op.Field, why)
			}
		}
		shown := p.denyFields(rule.Match, why)
		p.denyRootFields(rule.Match, why)
		p.denySubjects(rule.Match, why, shown)
	}
	c.typesBeforeScopes = c.types
	p.prune()
}

// denyFields denies the fields that a glob names. It returns the columns that
// they show, which must then be denied as filters too.
func (p *pruner) denyFields(glob string, why *Denial) subjectsByGraph {
	shown := subjectsByGraph{}
	typ, field, ok := fieldGlobs(glob)
	for _, t := range p.sourceTypes() {
		if !ok || !matchGlob(typ, t.Name) && !matchGlob(typ, p.names.original(t)) {
			continue
		}
		for _, f := range t.AllFields() {
			if !matchGlob(field, f.Name) {
				continue
			}
			p.deny(f, why)
			if t.Kind != graph.Input && f.via() == nil && f.Type.Named().IsLeaf() {
				shown.add(t.graph, f.subjects())
			}
		}
	}
	return shown
}

// denySubjects denies all that shows, tests or changes a subject which the glob covers,
// or one of the columns in shown.
func (p *pruner) denySubjects(glob string, why *Denial, shown subjectsByGraph) {
	if len(p.names.subjects) == 0 {
		return
	}
	p.denyEach(func(g *graph.Graph, _ *graph.Field, subjects []graph.Subject) *Denial {
		for _, s := range subjects {
			isShownColumn := shown[g][s] && s.Part != ""
			if isShownColumn || coversSubject(glob, p.mounts[g].legalPrefix(), s) {
				return why
			}
		}
		return nil
	})
}

// denyRootFields denies the operations that a glob names as fields of their source's
// root type, which need not be exposed. Such a field has its operation's name, and
// narrows it by no key.
func (p *pruner) denyRootFields(glob string, why *Denial) {
	deny := func(on *graph.Type, name string, def *graph.Operation) {
		op := p.exposed[def]
		if op != nil && name == def.Name && matchField(glob, p.names.name(on), names.Legal(name)) {
			p.deny(op.Field, why)
		}
	}
	for t := range p.names.of {
		for _, f := range t.Fields {
			if len(f.Subjects) == 0 {
				deny(t, f.Name, f.Via)
			}
		}
	}
	for _, g := range p.layout.graphs {
		for _, r := range g.Relations {
			if len(r.Bound) == 0 {
				deny(r.On, r.Name, r.Operation)
			}
		}
	}
}
