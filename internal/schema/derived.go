package schema

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

func (f *Field) derivedFrom() []*graph.Field { return cmp.Or(f.Def, &noDef).DerivedFrom }

// IsDerived reports whether the field is only another way to what other fields give.
func (f *Field) IsDerived() bool { return len(f.derivedFrom()) > 0 }

// dropDerived frees a name for a relation that the operator has declared.
func (t *Type) dropDerived(name string) {
	t.Fields = slices.DeleteFunc(t.Fields, func(f *Field) bool { return f.Name == name && f.IsDerived() })
}

var originGone = &Denial{reason: "it needs a field that is not exposed"}

// whyGone returns why the field with a definition is not in the schema, or nil if it is.
func (p *pruner) whyGone(def *graph.Field) *Denial {
	if p.byDef == nil {
		p.byDef = map[*graph.Field]*Field{}
		for _, t := range p.sourceTypes() {
			for _, f := range t.Fields {
				p.byDef[f.Def] = f
			}
		}
	}
	if f := p.byDef[def]; f != nil {
		return f.Denial
	}
	return originGone
}
