package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/graph"
)

func (p *pruner) removeDenied() {
	p.markGuarded()
	for _, op := range p.Operations {
		if op.Batch != nil && !op.Batch.canAnswer(op) {
			op.Batch = nil
		}
	}
	types := p.prunableTypes()
	for _, t := range types {
		removeDeniedExpansion(t)
	}
	for _, t := range types {
		p.removeDeniedParts(t)
	}
	for _, t := range types {
		for _, f := range t.AllFields() {
			if t.Kind == graph.Input {
				dropStaleDefault(f)
			}
			removeDeniedArguments(f)
		}
	}
	for changed := true; changed; {
		changed = alignArguments(types)
	}
	if p.Root.Mutation.denial().ForScopes() {
		p.deniedMutation = p.Root.Mutation
	}
	p.removeDeniedOperations()
	if len(p.Root.Query.Fields) == 0 {
		p.mountOwn(noReadsGraph)
	}
	p.indexReachableTypes()
}

// canAnswer reports whether the batch needs nothing that is denied, and would show
// nothing that a call of op would not.
func (b *Batch) canAnswer(op *Operation) bool {
	with := b.With.Field
	why := cmp.Or(with.Denial, with.AllArgs()[b.ListArg].Denial, denialAlong(b.item, b.Key), denialAlong(with.Type.Named(), b.Items))
	return why == nil && !leaksAs(b.item, op.Field.Type.Named())
}

// leaksAs reports whether a value of one type, read as another, could show a denied field.
func leaksAs(sent, read *Type) bool { return sent.MayHoldWithheld && sent != read }

// markGuarded marks the types whose values may hold a denied field. Those of a
// selective source never do, since it sends only what it is asked for.
func (p *pruner) markGuarded() {
	holdsDenied := func(f *Field) bool { return f.isDenied() || f.Type.Named().MayHoldWithheld }
	isGuarded := func(t *Type) bool { return t.MayHoldWithheld }
	types := slices.DeleteFunc(p.sourceTypes(), func(t *Type) bool { return t.Selective || !t.IsComposite() })
	for changed := true; changed; {
		changed = false
		types = slices.DeleteFunc(types, isGuarded)
		for _, t := range types {
			if slices.ContainsFunc(t.Fields, holdsDenied) || slices.ContainsFunc(t.Members, isGuarded) {
				t.MayHoldWithheld, changed = true, true
			}
		}
	}
}

// removeDeniedExpansion stops a bare id from being fetched if the id is denied, or the
// read, or a part of what that gives under another type.
func removeDeniedExpansion(t *Type) {
	why := t.IDField.denial()
	if r := t.Expand; r != nil {
		why = cmp.Or(why, r.whyUnusable())
		if why != nil || leaksAs(r.Operation.Field.Type.Named(), t) {
			t.Expand = nil
		}
	}
	if why.ForScopes() && t.Kind != graph.Input {
		t.ExpandDenial = why
	} else if t.IDField.isDenied() {
		t.IDField = nil
	}
}

// removeDeniedParts keeps a record of each part, so that a caller can be told why it is gone.
func (p *pruner) removeDeniedParts(t *Type) {
	for _, f := range t.AllFields() {
		f.Denial = cmp.Or(f.Denial, t.Denial)
		if !f.isDenied() {
			continue
		}
		t.withheld = append(t.withheld, f)
		p.noteWithheld(t, f)
		if t.MayHoldWithheld && f.Relation == nil && !slices.Contains(p.concealed, f.Wire) {
			p.concealed = append(p.concealed, f.Wire)
		}
	}
	for _, v := range t.Values {
		if v.denial != nil {
			t.withheld = append(t.withheld, &Field{Name: v.Name, Denial: v.denial})
		}
	}
	for _, member := range t.Members {
		if member.isDenied() {
			t.lostMembers = append(t.lostMembers, member)
		}
	}
	t.Fields = slices.DeleteFunc(t.Fields, (*Field).isDenied)
	t.Relations = slices.DeleteFunc(t.Relations, (*Field).isDenied)
	t.Values = slices.DeleteFunc(t.Values, func(v EnumValue) bool { return v.denial != nil })
	t.Members = slices.DeleteFunc(t.Members, (*Type).isDenied)
	t.Interfaces = slices.DeleteFunc(t.Interfaces, (*Type).isDenied)
}

func removeDeniedArguments(f *Field) {
	if slices.ContainsFunc(f.Args, (*Field).isDenied) {
		f.allArgs = new(f.AllArgs())
		f.Args = slices.DeleteFunc(slices.Clone(f.Args), (*Field).isDenied)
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
				own := fieldNamed(t.AllFields(), f.Name)
				if own == nil {
					continue
				}
				for _, arg := range f.Args {
					ownArg := fieldNamed(own.Args, arg.Name)
					if ownArg != nil && (ownArg.Type.Kind == graph.NonNull) != (arg.Type.Kind == graph.NonNull) {
						ownArg.Type, arg.Type = ownArg.Type.Nullable(), arg.Type.Nullable()
						changed = true
					}
				}
			}
		}
	}
	return changed
}

func (p *pruner) removeDeniedOperations() {
	p.Operations = slices.DeleteFunc(p.Operations, (*Operation).isDenied)
	maps.DeleteFunc(p.operations, func(_ string, op *Operation) bool { return op.isDenied() })
	for _, op := range p.Operations {
		p.indexOperation(op) // A write may have shared its address with a read that is gone.
	}
	for _, d := range p.layout.domains {
		d.Operations = slices.DeleteFunc(d.Operations, (*Operation).isDenied)
		if d.Query.isDenied() {
			d.Query = nil
		}
		if d.Mutation.isDenied() {
			d.Mutation = nil
		}
	}
	p.countOperations(p.Root)
}

func (p *pruner) indexReachableTypes() {
	reached := []*Type{Int, JSON} // Our directives take these.
	seen := map[*Type]bool{}
	var visit func(t *Type)
	visit = func(t *Type) {
		if t == nil || seen[t] {
			return
		}
		seen[t] = true
		reached = append(reached, t)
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
