package schema

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// A pruner takes parts out of a compiled schema, and with them whatever cannot
// do without them, so that the schema stays valid. Names were settled before, so
// none shifts. This file gives each such part its [Denial], and remove.go removes it.
// An operation goes with its field.
type pruner struct {
	*compiler

	// exposed has the operations that a field may amount to.
	exposed map[*graph.Operation]*Operation

	// byDef has the schema's fields by their definitions, once a derived field needs it.
	byDef map[*graph.Field]*Field

	// denied counts the parts that have been given a denial.
	denied int
}

func newPruner(c *compiler) *pruner {
	p := &pruner{compiler: c, exposed: map[*graph.Operation]*Operation{}}
	for _, op := range c.Operations {
		// No field stands for a read that the operator has marked as a write.
		if op.IsRead() || op.Def.Effect != graph.Read {
			p.exposed[op.Def] = op
		}
	}
	return p
}

// prunableTypes returns the sources' and the domains', which are this schema's alone.
func (s *Schema) prunableTypes() []*Type {
	return slices.DeleteFunc(slices.Clone(s.Types), func(t *Type) bool { return t.Meta || t.Kind == graph.Scalar || s.own[t] })
}

// sourceTypes returns the prunable types that are not a domain's.
func (s *Schema) sourceTypes() []*Type {
	return slices.DeleteFunc(s.prunableTypes(), func(t *Type) bool { return t.Domain != nil })
}

// denyEach asks of every field, argument and enum value why it is denied, if it is.
// def is nil for an operation and for an enum value.
func (p *pruner) denyEach(why func(g *graph.Graph, def *graph.Field, subjects []graph.Subject) *Denial) {
	var visit func(g *graph.Graph, fields []*Field)
	visit = func(g *graph.Graph, fields []*Field) {
		for _, f := range fields {
			if op := f.Operation; op != nil {
				p.deny(f, why(op.Graph, nil, op.Def.Subjects))
				visit(op.Graph, op.Field.Args)
			} else if f.Def != nil {
				p.deny(f, why(g, f.Def, f.Def.Subjects))
				visit(g, f.Args)
			}
		}
	}
	for _, t := range p.prunableTypes() {
		visit(t.graph, t.AllFields())
		for i, value := range t.Values {
			if denial := why(t.graph, nil, value.subjects); denial != nil {
				t.Values[i].denial = denial
				p.denied++
			}
		}
	}
}

// deny adds a reason, which may be nil, to those for which a field is denied.
func (p *pruner) deny(f *Field, why *Denial) {
	if why != nil {
		f.Denial = why.and(f.Denial)
		p.denied++
	}
}

// denyDependent denies a field for another's sake, unless it has a reason already.
func (p *pruner) denyDependent(f *Field, why *Denial) {
	if f != nil && !f.isDenied() {
		p.deny(f, why)
	}
}

// prune spreads the denials until nothing that stays needs what is denied, and removes that.
func (p *pruner) prune() {
	types := p.prunableTypes()
	// What an interface loses outright, its members lose, or a fragment would reach it.
	for _, t := range types {
		for _, face := range t.Interfaces {
			p.copyDenials(face, t)
		}
	}
	for before := -1; before != p.denied; {
		before = p.denied
		types = slices.DeleteFunc(types, (*Type).isDenied)
		for _, t := range types {
			p.spreadToType(t)
		}
		if before != p.denied {
			continue
		}
		// Only now is it known which members stay, and only those bind an interface.
		for _, t := range types {
			for _, face := range t.Interfaces {
				p.copyDenials(t, face)
			}
		}
	}
	if p.denied > 0 {
		p.removeDenied()
	}
}

// copyDenials takes from one type the fields and arguments that another loses.
func (p *pruner) copyDenials(from, to *Type) {
	for _, f := range from.AllFields() {
		if !f.isDenied() && !slices.ContainsFunc(f.Args, (*Field).isDenied) {
			continue
		}
		counterpart := fieldNamed(to.AllFields(), f.Name)
		if counterpart == nil {
			continue
		}
		p.denyDependent(counterpart, f.Denial)
		for _, arg := range f.Args {
			p.denyDependent(fieldNamed(counterpart.Args, arg.Name), arg.Denial)
		}
	}
}

// spreadToType denies the fields of t that cannot stay. It denies t too if that leaves
// it empty, or without a field that it requires.
func (p *pruner) spreadToType(t *Type) {
	fields := t.AllFields()
	var why *Denial
	for _, f := range fields {
		p.spreadToField(f)
		if t.Kind == graph.Input && f.Required() {
			why = cmp.Or(why, f.Denial)
		}
	}
	why = cmp.Or(why,
		whyAllDenied(fields, (*Field).denial),
		whyAllDenied(t.Members, (*Type).denial),
		whyAllDenied(t.Values, func(v EnumValue) *Denial { return v.denial }))
	if why != nil && t != p.Root.Query {
		t.Denial = why
		p.denied++
	}
}

// whyAllDenied returns the denial of the first part, if every part has one.
func whyAllDenied[Part any](parts []Part, denial func(Part) *Denial) *Denial {
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part Part) bool { return denial(part) == nil }) {
		return nil
	}
	return denial(parts[0])
}

var notExposed = &Denial{reason: "it needs an operation that is not exposed"}

// spreadToField denies a field if something that it needs is denied.
func (p *pruner) spreadToField(f *Field) {
	p.denyDependent(f, f.Type.Named().Denial)
	for _, arg := range f.Args {
		p.spreadToField(arg)
		if arg.Required() {
			p.denyDependent(f, arg.Denial)
		}
	}
	if op := p.exposed[f.via()]; op != nil {
		p.denyDependent(f, op.Field.Denial)
	} else if f.via() != nil {
		p.denyDependent(f, notExposed)
	}
	for _, def := range f.derivedFrom() {
		p.denyDependent(f, p.whyGone(def))
	}
	if f.Relation != nil {
		p.denyDependent(f, f.Relation.whyUnusable())
	}
}

// whyUnusable returns the denial of the relation's operation, or of an argument or
// a key that it needs, or nil.
func (r *Relation) whyUnusable() *Denial {
	why := r.Operation.Field.Denial
	for _, i := range r.Def.Bound {
		why = cmp.Or(why, r.Operation.Field.AllArgs()[i].Denial)
	}
	for _, f := range r.inputs {
		why = cmp.Or(why, f.Denial)
	}
	for _, path := range r.Def.Keys {
		why = cmp.Or(why, denialAlong(r.On, path))
	}
	return why
}

// denialAlong returns the first denial on a path in the source's names, or nil.
func denialAlong(t *Type, path []string) *Denial {
	for _, wire := range path {
		f := fieldByWire(t.Fields, wire)
		if f == nil || f.isDenied() {
			return f.denial()
		}
		t = f.Type.Named()
	}
	return nil
}
