package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/graph"
)

// cut removes what the pruner has found must go.
func (p *pruner) cut() {
	for f, why := range p.fields {
		f.Denial = why
	}
	p.guard()
	for _, op := range p.Operations {
		if b := op.Batch; b != nil && (cmp.Or(p.fields[b.With.Field], p.input(b.With, b.ListArg), p.along(b.item, b.Key)) != nil ||
			p.along(b.With.Field.Type.Named(), b.Items) != nil || b.item.Guarded && b.item != op.Field.Type.Named()) {
			op.Batch = nil
		}
	}
	types := slices.DeleteFunc(slices.Clone(p.Types), func(t *Type) bool { return !p.prunable(t) })
	for _, t := range types {
		p.cutExpansion(t)
	}
	for _, t := range types {
		p.cutType(t)
	}
	for _, t := range types {
		for _, f := range t.AllFields() {
			if t.Kind == graph.Input {
				dropStaleDefault(f)
			}
			p.cutArguments(f)
		}
	}
	for changed := true; changed; {
		changed = alignArguments(types)
	}
	if why := p.types[p.Root.Mutation]; why.ForScopes() {
		p.deniedMutation = p.Root.Mutation
	}
	p.cutOperations()
	if len(p.Root.Query.Fields) == 0 {
		p.mountOwn(noReadsGraph, p.converter)
	}
	p.reindex()
}

// guard marks the types whose values may hold a field that goes. Those of a
// selective source never do, since it sends only what it is asked for.
func (p *pruner) guard() {
	holds := func(f *Field) bool { return f.Denial != nil || f.Type.Named().Guarded }
	for changed := true; changed; {
		changed = false
		for _, t := range p.Types {
			if t.IsComposite() && t.Domain == nil && !t.Selective && !t.Guarded && p.prunable(t) &&
				(slices.ContainsFunc(t.Fields, holds) || slices.ContainsFunc(t.Members, func(member *Type) bool { return member.Guarded })) {
				t.Guarded, changed = true, true
			}
		}
	}
}

// cutExpansion stops a bare id from being fetched if the id, the read or a part
// of what that gives under another type goes.
func (p *pruner) cutExpansion(t *Type) {
	why := p.fields[t.IDField]
	if r := t.Expand; r != nil {
		why = cmp.Or(why, p.lacks(r))
		if gives := r.Operation.Field.Type.Named(); why != nil || gives != t && gives.Guarded {
			t.Expand = nil
		}
	}
	if why.ForScopes() && t.Kind != graph.Input {
		t.ExpandDenial = why
	} else if p.fields[t.IDField] != nil {
		t.IDField = nil
	}
}

func (p *pruner) cutType(t *Type) {
	t.Denial = p.types[t]
	goes := func(f *Field) bool {
		if f.Denial = cmp.Or(f.Denial, t.Denial); f.Denial != nil {
			t.withheld = append(t.withheld, f)
			if t.Guarded && f.Relation == nil && !slices.Contains(p.concealed, f.Wire) {
				p.concealed = append(p.concealed, f.Wire)
			}
		}
		return f.Denial != nil
	}
	t.Fields, t.Relations = slices.DeleteFunc(t.Fields, goes), slices.DeleteFunc(t.Relations, goes)
	var values []EnumValue
	for i, v := range t.Values {
		if why := p.values[&t.Values[i]]; why != nil {
			t.withheld = append(t.withheld, &Field{Name: v.Name, Denial: why})
		} else {
			values = append(values, v)
		}
	}
	t.Values = values
	t.Interfaces = slices.DeleteFunc(t.Interfaces, func(face *Type) bool { return p.types[face] != nil })
	t.Members = slices.DeleteFunc(t.Members, func(member *Type) bool {
		if p.types[member] != nil {
			t.lostMembers = append(t.lostMembers, member)
		}
		return p.types[member] != nil
	})
}

func (p *pruner) cutArguments(f *Field) {
	goes := func(arg *Field) bool { return arg.Denial != nil }
	if slices.ContainsFunc(f.Args, goes) {
		f.allArgs = new(f.AllArgs())
		f.Args = slices.DeleteFunc(slices.Clone(f.Args), goes)
	}
	for _, arg := range f.Args {
		dropStaleDefault(arg)
	}
}

// dropStaleDefault stops showing a default that spells something withheld. The
// input stays optional.
func dropStaleDefault(f *Field) {
	if f.Default == "" {
		return
	}
	words := strings.FieldsFunc(f.Default, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var spells func(t *Type, depth int) bool
	spells = func(t *Type, depth int) bool {
		return slices.ContainsFunc(t.withheld, func(gone *Field) bool { return slices.Contains(words, gone.Name) }) ||
			depth > 1 && slices.ContainsFunc(t.Fields, func(sub *Field) bool {
				return slices.Contains(words, sub.Name) && spells(sub.Type.Named(), depth-1)
			})
	}
	if spells(f.Type.Named(), strings.Count(f.Default, "{")+1) {
		f.Default, f.Type = "", f.Type.Nullable()
	}
}

// alignArguments makes an argument nullable if a stale default has made it so in an
// interface or a member, since the two must agree. It reports whether it changed any.
func alignArguments(types []*Type) (changed bool) {
	for _, t := range types {
		for _, face := range t.Interfaces {
			for _, f := range face.AllFields() {
				for _, arg := range f.Args {
					own := named(t.AllFields(), f.Name)
					if own == nil {
						continue
					}
					if twin := named(own.Args, arg.Name); twin != nil && (twin.Type.Kind == graph.NonNull) != (arg.Type.Kind == graph.NonNull) {
						twin.Type, arg.Type, changed = twin.Type.Nullable(), arg.Type.Nullable(), true
					}
				}
			}
		}
	}
	return changed
}

func (p *pruner) cutOperations() {
	for _, op := range p.Operations {
		if op.Field.Denial != nil && p.operations[op.Address] == op {
			delete(p.operations, op.Address)
		}
	}
	p.Operations = slices.DeleteFunc(p.Operations, (*Operation).withheld)
	for _, op := range p.Operations {
		// A write may have shared its address with a read that is gone.
		p.operations[op.Address] = cmp.Or(p.operations[op.Address], op)
	}
	p.cutDomain(p.Root)
}

func (o *Operation) withheld() bool { return o.Field.Denial != nil }

func (p *pruner) cutDomain(d *Domain) {
	d.Operations = slices.DeleteFunc(d.Operations, (*Operation).withheld)
	d.Reads, d.Writes = 0, 0
	for _, op := range d.Operations {
		if op.IsRead() {
			d.Reads++
		} else {
			d.Writes++
		}
	}
	d.Children = slices.DeleteFunc(d.Children, func(child *Domain) bool {
		p.cutDomain(child)
		d.Reads, d.Writes = d.Reads+child.Reads, d.Writes+child.Writes
		return child.Reads+child.Writes == 0
	})
	if p.types[d.Query] != nil {
		d.Query = nil
	}
	if p.types[d.Mutation] != nil {
		d.Mutation = nil
	}
	if d.Reads+d.Writes == 0 {
		delete(p.domains, d.Address)
	}
}

// reindex keeps the types that the roots still reach.
func (p *pruner) reindex() {
	reached := []*Type{Int, JSON}
	seen := map[*Type]bool{}
	var visit func(t *Type)
	visit = func(t *Type) {
		if t == nil || seen[t] {
			return
		}
		seen[t], reached = true, append(reached, t)
		for _, f := range t.AllFields() {
			visit(f.Type.Named())
			for _, arg := range f.Args {
				visit(arg.Type.Named())
			}
		}
		for _, related := range slices.Concat(t.Interfaces, t.Members) {
			visit(related)
		}
	}
	visit(p.Root.Query)
	visit(p.Root.Mutation)
	p.indexTypes(reached)
}
