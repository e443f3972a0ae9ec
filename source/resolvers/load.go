package resolvers

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/suggest"
	"github.com/skein-mcp/skein/source/internal/paging"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// sdlName stands for the SDL in messages.
const sdlName = "schema"

// A bound resolver is one with its field.
type bound struct {
	Resolver
	on    *graph.Type
	field *graph.Field

	// input has the field's arguments for its fields.
	input *graph.Type
}

func load(sdl string, resolvers []Resolver, env graph.Env) (*graph.Graph, error) {
	if err := sdlgraph.Validate(sdlName, sdl); err != nil {
		return nil, err
	}
	schema, err := sdlgraph.FromSDL(sdlName, sdl)
	if err != nil {
		return nil, err
	}
	m := newModel(schema)
	c := &checker{model: m}
	var all []*bound
	for _, r := range resolvers {
		if b := c.bind(r); b != nil {
			all = append(all, b)
		}
	}
	c.requireResolvers()
	for _, r := range resolvers {
		c.declaredType(r)
	}
	for _, b := range all {
		c.parentType(b)
	}
	for _, b := range all {
		c.arguments(b)
		c.defaults(b.name, b.field.Args)
		c.output(b.name+"'s result", b.result, b.field.Type)
	}
	for _, t := range schema.Types {
		c.defaults(t.Name, t.Fields)
	}
	c.parentsAgree(all)
	if len(c.faults) > 0 {
		return nil, fmt.Errorf("the resolvers do not fit the schema:\n  %s", strings.Join(c.faults, "\n  "))
	}
	return assemble(m, env), nil
}

// bind finds a resolver's field. It returns nil for a [Type], and on a fault.
func (c *checker) bind(r Resolver) *bound {
	if r.args == nil {
		return nil
	}
	typeName, fieldName, _ := strings.Cut(r.name, ".")
	b := &bound{Resolver: r, on: c.types[typeName]}
	if b.on != nil {
		b.field = sdlgraph.Find(c.fields[b.on], fieldName)
	}
	switch {
	case b.field == nil:
		c.faultf(r.name, "the schema has no such field; %s", c.adviceFor(r.name))
		return nil
	case b.on.Kind != graph.Object:
		c.faultf(r.name, "%s is not an object type; resolve the field on each object type that has it", typeName)
		return nil
	case b.on == c.schema.Subscription:
		c.faultf(r.name, "subscriptions are not supported; remove the resolver")
		return nil
	case c.resolvers[b.field] != nil:
		c.faultf(r.name, "it has two resolvers; remove one")
		return nil
	}
	c.resolvers[b.field] = b
	switch {
	case r.call == nil:
		c.faultf(r.name, "its function is nil; give one")
	case c.isRoot(b.on) && r.parent != nil:
		c.faultf(r.name, "a root field has no parent; use resolvers.Root")
	case !c.isRoot(b.on) && r.parent == nil:
		c.faultf(r.name, "it is not a root field; use resolvers.Field or resolvers.Batch")
	}
	return b
}

func (c *checker) adviceFor(name string) string {
	var known []string
	for _, t := range c.schema.Types {
		for _, f := range c.fields[t] {
			known = append(known, t.Name+"."+f.Name)
		}
	}
	if near := suggest.Near(name, known); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return `name one as in "Query.post", or remove the resolver`
}

// requireResolvers reports the fields that no Go value could supply.
func (c *checker) requireResolvers() {
	for _, t := range c.schema.Types {
		if t.Kind != graph.Object || t == c.schema.Subscription {
			continue
		}
		for _, f := range c.fields[t] {
			at := t.Name + "." + f.Name
			switch {
			case f.Type.Named() == c.schema.Mutation:
				c.faultf(at, "its type is the mutation root, whose fields are writes; give it another type")
			case c.resolvers[f] != nil:
			case c.isRoot(t):
				c.faultf(at, "it has no resolver; add resolvers.Root(%q, …)", at)
			case len(f.Args) > 0:
				c.faultf(at, "it takes arguments and has no resolver; add resolvers.Field(%q, …)", at)
			}
		}
	}
}

// declaredType checks a [Type].
func (c *checker) declaredType(r Resolver) {
	t := c.types[r.name]
	switch {
	case r.args != nil:
	case r.result == nil:
		c.faultf("a Resolver", "it is the zero value; make it with Root, Field, Batch or Type")
	case t == nil || t.Kind != graph.Object:
		c.faultf(r.name, "the schema has no such object type; correct the name in resolvers.Type")
	case indirect(r.result).Kind() != reflect.Struct:
		c.faultf(r.name, "%s is not a struct; give resolvers.Type one", r.result)
	default:
		c.produce("resolvers.Type", indirect(r.result), t)
	}
}

// assemble makes a relation of each resolver that has a parent, but for those that give
// the items of a page.
func assemble(m *model, env graph.Env) *graph.Graph {
	g, x := m.schema.Graph(), newExecutor(m, env)
	g.Owned, g.Executor, x.pager = true, x, paging.New(m.schema, g)
	roots := map[string]*graph.Operation{}
	for _, op := range g.Operations {
		roots[op.Origin] = op
	}
	for _, t := range m.schema.Types {
		for _, f := range m.fields[t] {
			b := m.resolvers[f]
			if b == nil {
				continue
			}
			op := roots[b.name]
			if op == nil {
				op = sdlgraph.Operation(t, f, graph.Read)
				op.Args = slices.Concat([]*graph.Field{{Name: handleKey, Type: graph.JSON}}, f.Args)
				g.Relations = append(g.Relations, &graph.Relation{On: t, Name: f.Name, Operation: op, Bound: []int{0}, Bind: bindParent})
				x.operations[f] = op
				x.pager.Add(op)
			} else if t == m.schema.Query && m.returns(t) {
				g.Relations = append(g.Relations, &graph.Relation{On: t, Name: f.Name, Operation: op, Bind: bindNothing})
			}
			x.byOperation[op] = b
		}
	}
	withPage := x.itemsResolvedWithPage()
	g.Relations = slices.DeleteFunc(g.Relations, func(r *graph.Relation) bool { return withPage[x.byOperation[r.Operation].field] })
	for _, t := range m.schema.Types {
		t.Fields = slices.DeleteFunc(slices.Clone(t.Fields), func(f *graph.Field) bool { return m.resolvers[f] != nil && !withPage[f] })
		x.holdsPages = x.holdsPages || slices.ContainsFunc(t.Fields, func(f *graph.Field) bool { return f.Paging != nil })
	}
	return g
}

func bindNothing(graph.Parent) ([]json.RawMessage, *graph.Error) { return []json.RawMessage{}, nil }
