package schema

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// Compile joins graphs and applies the policy.
func Compile(graphs []*graph.Graph, policy Policy) (*Schema, error) {
	l := newLayout(graphs, policy.Mounts)
	resolvers := findResolvers(graphs)
	typeNames := nameTypes(l, resolvers)
	l.focus(&policy, typeNames.subjects)
	if err := errors.Join(append(l.clashes, policy.checkGlobs(graphs, l))...); err != nil {
		return nil, err
	}
	s := &Schema{
		Root:       l.root,
		domains:    map[string]*Domain{},
		operations: make(map[string]*Operation, len(l.ops)),
		gated:      map[string]bool{},
		absent:     l.absent,
		mounts:     policy.Mounts,
	}
	for _, g := range graphs {
		s.absorb(g, policy.Mounts[g], len(graphs) == 1)
	}
	s.Warnings = append(s.Warnings, l.warnings...)
	if !policy.AllowWrite && len(policy.WriteInclude) > 0 {
		s.Notes = append(s.Notes, "Options.WriteInclude has no effect without Options.AllowWrite")
	}

	c := &converter{names: typeNames, resolvers: resolvers, done: map[*graph.Type]*Type{}, wrappers: map[wrapper]*Type{}}
	for _, op := range l.ops {
		s.admit(op, &policy, c)
	}
	s.notePresumed()
	if len(graphs) > 1 {
		// One source's null must not climb to the root, and erase the others' data.
		for _, op := range l.root.Operations {
			op.Field.Type = op.Field.Type.Nullable()
		}
	}
	s.buildDomain(l.root, c)
	s.relate(graphs, c)
	s.mountOwn(policy.Own, c)
	s.indexTypes(c.named)
	breakInputCycles(s.Types)
	rules := ruleApplier{s, l, c.names}
	if err := errors.Join(rules.apply(&policy), rules.checkScopes(&policy), rules.checkReveal(&policy)); err != nil {
		return nil, err
	}
	s.reveal(l, &policy)
	if len(l.lenses) > 0 {
		s.hideSubjects(l, &policy, c)
	}
	if len(s.Operations) == 0 && len(l.ops) > 0 {
		s.Warnings = append(s.Warnings, "no operation is exposed; check the filters, and Options.AllowWrite if they match only writes")
	}
	if len(policy.Unmet) > 0 {
		s.deny(graphs, &policy, c)
	}
	return s, nil
}

// absorb takes what a graph says of itself.
func (s *Schema) absorb(g *graph.Graph, m *Mount, alone bool) {
	if alone {
		s.Description = g.Description
	}
	if s.Title != "" && g.Title != "" {
		s.Title += ", "
	}
	s.Title += g.Title
	for _, skip := range g.Skips {
		s.Skips = append(s.Skips, graph.Skip{Operation: skip.Operation, Reason: m.about(skip.Reason)})
	}
	for _, warning := range g.Warnings {
		s.Warnings = append(s.Warnings, m.about(warning))
	}
	for _, note := range g.Notes {
		s.Notes = append(s.Notes, m.about(note))
	}
}

// admit exposes the operation or records why not.
func (s *Schema) admit(p *placed, policy *Policy, c *converter) {
	v := policy.judge(p)
	effect, reason := v.effect, v.filtered
	if reason == "" && effect != graph.Read {
		if reason = s.presume(p, v.gated); reason != "" {
			s.gated[p.address] = true
			for d := p.domain; d.Parent != nil; d = d.Parent {
				s.gated[d.Address] = true
			}
		}
	}
	if reason != "" {
		s.Skips = append(s.Skips, graph.Skip{Operation: p.def.Origin, Reason: p.mount.about(reason)})
		return
	}
	op := c.operation(p, effect)
	s.Operations = append(s.Operations, op)
	if s.operations[op.Address] == nil || op.IsRead() {
		s.operations[op.Address] = op
	}
	p.domain.Operations = append(p.domain.Operations, op)
}

func (c *converter) operation(p *placed, effect graph.Effect) *Operation {
	c.graph = p.graph
	op := &Operation{Address: p.address, Domain: p.domain, Effect: effect, Def: p.def, Graph: p.graph}
	op.Field = &Field{
		Name:        p.name,
		Description: joinParagraphs(p.def.Summary, p.def.Description),
		Deprecation: p.def.Deprecation,
		Args:        c.fields(p.def.Args, true),
		Type:        c.convert(p.def.Result),
		Operation:   op,
	}
	return op
}

func joinParagraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}

// buildDomain counts the operations of d and below, drops the subdomains that
// have none, and makes the types of the rest.
func (s *Schema) buildDomain(d *Domain, c *converter) {
	var reads, writes []*Field
	for _, child := range d.Children {
		s.buildDomain(child, c)
		if child.Query != nil {
			reads = append(reads, &Field{Name: child.Name, Description: child.Description, Type: child.Query})
		}
		if child.Mutation != nil {
			writes = append(writes, &Field{Name: child.Name, Description: child.Description, Type: child.Mutation})
		}
		d.Reads, d.Writes = d.Reads+child.Reads, d.Writes+child.Writes
	}
	d.Children = slices.DeleteFunc(d.Children, func(child *Domain) bool { return child.Reads+child.Writes == 0 })
	for _, op := range d.Operations {
		if op.IsRead() {
			reads, d.Reads = append(reads, op.Field), d.Reads+1
		} else {
			writes, d.Writes = append(writes, op.Field), d.Writes+1
		}
	}
	query, mutation := c.names.domain(d)
	d.Query, d.Mutation = c.domainType(d, query, reads), c.domainType(d, mutation, writes)
	if d.Parent != nil && d.Reads+d.Writes > 0 {
		s.domains[d.Address] = d
	}
}

func (c *converter) domainType(d *Domain, name string, fields []*Field) *Type {
	if len(fields) == 0 {
		return nil
	}
	t := &Type{Kind: graph.Object, Name: name, Fields: fields, Domain: d}
	c.named = append(c.named, t)
	return t
}

func (s *Schema) indexTypes(named []*Type) {
	s.types = make(map[string]*Type, len(named)+len(metaTypes))
	maps.Copy(s.types, metaTypes)
	for _, t := range named {
		s.types[t.Name] = t
	}
	s.Types = slices.SortedFunc(maps.Values(s.types), func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
}
