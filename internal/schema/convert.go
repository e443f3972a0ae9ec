package schema

import (
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A converter makes the schema's types from the graphs', as they are reached.
type converter struct {
	names    *typeNames
	done     map[*graph.Type]*Type
	wrappers map[wrapper]*Type
	named    []*Type

	// graph is the one being converted.
	graph *graph.Graph
}

func newConverter(names *typeNames) *converter {
	return &converter{names: names, done: map[*graph.Type]*Type{}, wrappers: map[wrapper]*Type{}}
}

type wrapper struct {
	kind graph.Kind
	of   *Type
}

func (c *converter) convert(from *graph.Type) *Type {
	if from.Of != nil {
		return c.wrap(from.Kind, c.convert(from.Of))
	}
	if t := c.done[from]; t != nil {
		return t
	}
	t, shared := sharedScalars[from]
	if !shared {
		t = &Type{Kind: from.Kind, Name: c.names.name(from), Wire: from.Name, Description: WithOriginal(from.Name, from.Description), Def: from, Selective: c.graph.Selective, graph: c.graph}
	}
	c.done[from] = t
	c.named = append(c.named, t)
	if !shared {
		c.fill(t, from)
	}
	return t
}

func (c *converter) wrap(kind graph.Kind, of *Type) *Type {
	key := wrapper{kind, of}
	t := c.wrappers[key]
	if t == nil {
		t = &Type{Kind: kind, Of: of}
		c.wrappers[key] = t
	}
	return t
}

func (c *converter) fill(t *Type, from *graph.Type) {
	t.Fields = c.fields(from.Fields, from.Kind == graph.Input)
	if from.IDField != "" {
		t.IDField = fieldByWire(t.Fields, from.IDField)
	}
	for _, def := range c.names.resolvers[from] {
		c.attachResolver(t, def)
	}
	t.Values = enumValues(from.Values)
	for _, related := range from.Interfaces {
		t.Interfaces = append(t.Interfaces, c.convert(related))
	}
	for _, related := range from.Members {
		t.Members = append(t.Members, c.convert(related))
	}
}

// fields converts the fields of a type or the arguments of an operation. Their
// names in the source are distinct, so only one made legal can clash.
func (c *converter) fields(from []*graph.Field, input bool) []*Field {
	if len(from) == 0 {
		return nil
	}
	block := make([]Field, len(from)) // A large description has too many to allocate one by one.
	fields := make([]*Field, len(from))
	allLegal := true
	for i, f := range from {
		block[i] = Field{Name: f.Name, Wire: f.Name, Rules: f.Rules, Deprecation: f.Deprecation, Bounds: f.Bounds, Def: f, Default: f.Default}
		block[i].Type, block[i].Args = c.convert(f.Type), c.fields(f.Args, true)
		fields[i] = &block[i]
		allLegal = allLegal && names.IsLegal(f.Name)
		if input && f.Deprecation != "" && block[i].Required() {
			// GraphQL forbids deprecating what must be given.
			block[i].Rules, block[i].Deprecation = sentences(f.Rules, "Deprecated: "+f.Deprecation), ""
		}
		block[i].Description = sentences(WithOriginal(f.Name, f.Description), block[i].Rules)
	}
	if !allLegal {
		claims := make([]claim, len(from))
		for i, f := range from {
			claims[i] = claimFor(f.Name, f.Name)
		}
		settleClaims(claims)
		for i := range block {
			block[i].Name = claims[i].name
		}
	}
	return fields
}

// sentences joins two texts, either of which may be empty.
func sentences(first, second string) string {
	switch {
	case first == "" || second == "":
		return first + second
	case strings.Contains(first, "\n"):
		return first + "\n" + second
	case strings.ContainsAny(first[len(first)-1:], ".!?:") || strings.HasSuffix(first, `."`):
		return first + " " + second
	default:
		return first + ". " + second
	}
}

func enumValues(from []graph.EnumValue) []EnumValue {
	if len(from) == 0 {
		return nil
	}
	values := make([]EnumValue, len(from))
	claims := make([]claim, len(from))
	for i, v := range from {
		claims[i] = claimFor(v.Name, v.Name)
		if !names.IsLegalEnumValue(claims[i].name) {
			claims[i].name, claims[i].rank = "_"+claims[i].name, rankAltered
		}
	}
	settleClaims(claims)
	for i, v := range from {
		values[i] = EnumValue{Name: claims[i].name, Wire: v.Name, Description: WithOriginal(v.Name, v.Description), Deprecation: v.Deprecation, subjects: v.Subjects}
	}
	return values
}

// breakInputCycles makes a field optional wherever required input fields form
// a cycle. No finite value has such a type, and GraphQL forbids it.
func breakInputCycles(types []*Type) {
	onPath := map[*Type]bool{} // false once finished
	var visit func(t *Type)
	visit = func(t *Type) {
		onPath[t] = true
		for _, f := range t.Fields {
			if f.Type.Kind != graph.NonNull || f.Type.Of.Kind != graph.Input {
				continue
			}
			if open, seen := onPath[f.Type.Of]; open {
				f.Type = f.Type.Of
			} else if !seen {
				visit(f.Type.Of)
			}
		}
		onPath[t] = false
	}
	for _, t := range types {
		if _, seen := onPath[t]; t.Kind == graph.Input && !seen {
			visit(t)
		}
	}
}
