package schema

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// A pruner takes parts out of a compiled schema, and with them whatever cannot
// do without them, so that the schema stays valid. Names were settled before, so
// none shifts. This file finds what goes, and cut.go removes it.
type pruner struct {
	*Schema
	converter *converter

	// Each of these says why a thing goes. An operation goes with its field.
	fields map[*Field]*Denial
	values map[*EnumValue]*Denial
	types  map[*Type]*Denial

	// exposed has the operations that a field may amount to.
	exposed map[*graph.Operation]*Operation
	changed bool
}

func newPruner(s *Schema, c *converter) *pruner {
	p := &pruner{
		Schema: s, converter: c, exposed: map[*graph.Operation]*Operation{},
		fields: map[*Field]*Denial{}, values: map[*EnumValue]*Denial{}, types: map[*Type]*Denial{},
	}
	for _, op := range s.Operations {
		// No field stands for a read that the operator has marked as a write.
		if op.IsRead() || op.Def.Effect != graph.Read {
			p.exposed[op.Def] = op
		}
	}
	return p
}

// prunable reports whether t is a source's or a domain's, and so this schema's alone.
func (s *Schema) prunable(t *Type) bool { return !t.Meta && t.Kind != graph.Scalar && !s.own[t] }

// markAll asks of every field, argument and enum value whether it goes. def is
// nil for an operation and for an enum value.
func (p *pruner) markAll(judge func(g *graph.Graph, def *graph.Field, subjects []graph.Subject) *Denial) {
	var visit func(g *graph.Graph, fields []*Field)
	visit = func(g *graph.Graph, fields []*Field) {
		for _, f := range fields {
			if op := f.Operation; op != nil {
				p.mark(f, judge(op.Graph, nil, op.Def.Subjects))
				visit(op.Graph, op.Field.Args)
			} else if f.Def != nil {
				p.mark(f, judge(g, f.Def, f.Def.Subjects))
				visit(g, f.Args)
			}
		}
	}
	for _, t := range p.Types {
		if !p.prunable(t) {
			continue
		}
		visit(t.graph, t.AllFields())
		for i := range t.Values {
			if why := judge(t.graph, nil, t.Values[i].def.Subjects); why != nil {
				p.values[&t.Values[i]] = why
			}
		}
	}
}

// mark adds a reason, which may be nil, for a field to go.
func (p *pruner) mark(f *Field, why *Denial) {
	if why != nil {
		p.fields[f] = why.and(p.fields[f])
	}
}

// follow makes a field go for another's sake, unless it has a reason already.
func (p *pruner) follow(f *Field, why *Denial) {
	if why != nil && f != nil && p.fields[f] == nil {
		p.fields[f], p.changed = why, true
	}
}

func (p *pruner) prune() {
	// What an interface loses outright, its members lose, or a fragment would reach it.
	for _, t := range p.Types {
		for _, face := range t.Interfaces {
			p.mirror(face, t)
		}
	}
	for p.changed = true; p.changed; {
		p.changed = false
		for _, t := range p.Types {
			if p.prunable(t) && p.types[t] == nil {
				p.settle(t)
			}
		}
		if p.changed {
			continue
		}
		// Only now is it known which members stay, and only those bind an interface.
		for _, t := range p.Types {
			for _, face := range t.Interfaces {
				if p.types[t] == nil {
					p.mirror(t, face)
				}
			}
		}
	}
	if len(p.fields)+len(p.values) > 0 {
		p.cut()
	}
}

// mirror takes from one type the fields and arguments that another loses.
func (p *pruner) mirror(from, to *Type) {
	for _, f := range from.AllFields() {
		if p.fields[f] != nil {
			p.follow(named(to.AllFields(), f.Name), p.fields[f])
		}
		for _, arg := range f.Args {
			if p.fields[arg] == nil {
				continue
			}
			if twin := named(to.AllFields(), f.Name); twin != nil {
				p.follow(named(twin.Args, arg.Name), p.fields[arg])
			}
		}
	}
}

// named is [Type.Field] without its index, which must not be built before a cut.
func named(fields []*Field, name string) *Field {
	if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// settle finds the fields of t that cannot stay, and whether t can.
func (p *pruner) settle(t *Type) {
	fields := t.AllFields()
	var why *Denial
	for _, f := range fields {
		if p.check(f); t.Kind == graph.Input && f.Required() {
			why = cmp.Or(why, p.fields[f])
		}
	}
	why = cmp.Or(why,
		ifAll(len(fields), func(i int) *Denial { return p.fields[fields[i]] }),
		ifAll(len(t.Values), func(i int) *Denial { return p.values[&t.Values[i]] }),
		ifAll(len(t.Members), func(i int) *Denial { return p.types[t.Members[i]] }))
	if why != nil && t != p.Root.Query {
		p.types[t], p.changed = why, true
	}
}

// ifAll returns the first of n reasons, if none is nil.
func ifAll(n int, reason func(int) *Denial) *Denial {
	for i := n - 1; i >= 0; i-- {
		if why := reason(i); why == nil || i == 0 {
			return why
		}
	}
	return nil
}

var notExposed = &Denial{reason: "it needs an operation that is not exposed"}

// check makes a field go if something that it needs does.
func (p *pruner) check(f *Field) {
	if len(p.types) > 0 {
		p.follow(f, p.types[f.Type.Named()])
	}
	for _, arg := range f.Args {
		if p.check(arg); arg.Required() {
			p.follow(f, p.fields[arg])
		}
	}
	if f.Def != nil && f.Def.Via != nil {
		if op := p.exposed[f.Def.Via]; op != nil {
			p.follow(f, p.fields[op.Field])
		} else {
			p.follow(f, notExposed)
		}
	}
	if f.Relation != nil {
		p.follow(f, p.lacks(f.Relation))
	}
}

// lacks returns why a relation cannot be followed, or nil.
func (p *pruner) lacks(r *Relation) *Denial {
	why := p.fields[r.Operation.Field]
	for _, i := range r.Def.Bound {
		why = cmp.Or(why, p.input(r.Operation, i))
	}
	for _, f := range r.inputs {
		why = cmp.Or(why, p.fields[f], f.Denial)
	}
	for _, path := range r.Def.Keys {
		why = cmp.Or(why, p.along(r.On, path))
	}
	return why
}

// input returns why an operation's argument goes or has gone, or nil.
func (p *pruner) input(op *Operation, i int) *Denial {
	arg := op.Field.AllArgs()[i]
	return cmp.Or(p.fields[arg], arg.Denial)
}

// along returns why a field on a path, in the source's names, goes, or nil.
func (p *pruner) along(t *Type, path []string) *Denial {
	for _, wire := range path {
		i := slices.IndexFunc(t.Fields, func(f *Field) bool { return f.Wire == wire })
		if i < 0 {
			return nil
		}
		if why := p.fields[t.Fields[i]]; why != nil {
			return why
		}
		t = t.Fields[i].Type.Named()
	}
	return nil
}
