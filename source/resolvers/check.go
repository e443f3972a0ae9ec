package resolvers

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A checker compares Go types with the schema's, and adds layouts to the model.
type checker struct {
	*model
	faults []string

	// objects lists the layouts that this checker made for object types.
	objects []*layout
}

func (c *checker) faultf(at, format string, args ...any) {
	fault := at + ": " + fmt.Sprintf(format, args...)
	if !slices.Contains(c.faults, fault) {
		c.faults = append(c.faults, fault)
	}
}

func (c *checker) mismatch(at string, goType reflect.Type, t *graph.Type) {
	c.faultf(at, "%s does not fit %s; use %s", goType, sdlgraph.Notation(t), fitting(t.Nullable()))
}

// output checks that values of a Go type can be given as t.
func (c *checker) output(at string, goType reflect.Type, t *graph.Type) {
	value, inner := indirect(goType), t.Nullable()
	switch kind := value.Kind(); {
	case kind == reflect.Interface: // What it holds is checked when it is first met.
	case inner.Kind == graph.List && (kind == reflect.Slice || kind == reflect.Array):
		c.output(at, value.Elem(), inner.Of)
	case inner.Kind == graph.Object && kind == reflect.Struct:
		c.produce(at, value, inner)
	case sdlgraph.Abstract(inner) && kind == reflect.Struct:
		if member, err := c.member(value, inner); err != nil {
			c.faultf(at, "%v", err)
		} else {
			c.produce(at, value, member)
		}
	case !fitsLeaf(value, inner, marshals):
		c.mismatch(at, goType, t)
	}
}

func (c *checker) produce(at string, goType reflect.Type, t *graph.Type) {
	l := c.object(goType, t)
	if l.producedAt == "" && slices.Contains(c.objects, l) {
		l.producedAt = at
	}
}

// object checks that a struct holds the fields of t that have no resolver.
func (c *checker) object(goType reflect.Type, t *graph.Type) *layout {
	if l := c.layout(goType, t); l != nil {
		return l
	}
	l := &layout{pair: pair{goType, t}}
	fields := exportedFields(goType)
	for _, f := range c.fields[t] {
		if c.resolvers[f] != nil || len(f.Args) > 0 || c.isRoot(t) {
			continue
		}
		at := t.Name + "." + f.Name
		if i := match(fields, f.Name); i < 0 {
			c.faultf(at, "%s has no such field; add one, or resolvers.Field(%q, …)", goType, at)
		} else {
			l.slots = append(l.slots, slot{f, fields[i].Index})
		}
	}
	c.layouts.Store(l.pair, l)
	c.objects = append(c.objects, l)
	for _, s := range l.slots {
		c.output(t.Name+"."+s.field.Name, goType.FieldByIndex(s.index).Type, s.field.Type)
	}
	return l
}

// arguments checks that a resolver's struct has its field's arguments, and no more.
func (c *checker) arguments(b *bound) {
	goType := indirect(b.args)
	if goType.Kind() != reflect.Struct {
		c.faultf(b.name, "its arguments are %s; take a struct with a field for each, or struct{}", b.args)
		return
	}
	// The arguments are decoded as one input object.
	b.input = &graph.Type{Kind: graph.Input, Name: b.name, Fields: b.field.Args}
	for _, f := range c.inputObject(goType, b.input, "%s(%s:)").extra {
		if tagName(f) != "-" {
			c.faultf(b.name, "it has no argument for the Go field %s; remove that, or add the argument to the schema", f.Name)
		}
	}
}

func (c *checker) inputObject(goType reflect.Type, t *graph.Type, coordinate string) *layout {
	if l := c.layout(goType, t); l != nil {
		return l
	}
	l := &layout{pair: pair{goType, t}, extra: exportedFields(goType)}
	for _, f := range t.Fields {
		if i := match(l.extra, f.Name); i < 0 {
			c.faultf(fmt.Sprintf(coordinate, t.Name, f.Name), "%s has no field for it; add an exported one", goType)
		} else {
			l.slots = append(l.slots, slot{f, l.extra[i].Index})
			l.extra = slices.Delete(l.extra, i, i+1)
		}
	}
	c.layouts.Store(l.pair, l)
	for _, s := range l.slots {
		c.input(fmt.Sprintf(coordinate, t.Name, s.field.Name), goType.FieldByIndex(s.index).Type, s.field.Type)
	}
	return l
}

// input checks that a Go type can hold values of t.
func (c *checker) input(at string, goType reflect.Type, t *graph.Type) {
	value, inner := indirect(goType), t.Nullable()
	switch kind := value.Kind(); {
	case opaque(value):
	case inner.Kind == graph.List && kind == reflect.Slice:
		c.input(at, value.Elem(), inner.Of)
	case inner.Kind == graph.Input && kind == reflect.Struct:
		c.inputObject(value, inner, "%s.%s")
	case inner.Kind == graph.Input && kind == reflect.Map && value.Key().Kind() == reflect.String && opaque(value.Elem()):
	case !fitsLeaf(value, inner, unmarshals) || inner == graph.Float && isInteger(kind):
		c.mismatch(at, goType, t)
	}
}

// defaults checks that the schema's default values fit their types.
func (c *checker) defaults(at string, inputs []*graph.Field) {
	for _, f := range inputs {
		if f.Default == "" {
			continue
		}
		if _, err := c.complete(nil, c.schema.Default(f), f.Type, 0); err != nil {
			c.faultf(at, "the default of %s is wrong: %v; correct the schema", f.Name, err)
		}
	}
}

var (
	jsonMarshaler   = reflect.TypeFor[json.Marshaler]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func implements(t, method reflect.Type) bool {
	return reflect.PointerTo(indirect(t)).Implements(method)
}

func marshals(t reflect.Type) bool {
	return implements(t, jsonMarshaler) || implements(t, textMarshaler)
}

func unmarshals(t reflect.Type) bool {
	return implements(t, jsonUnmarshaler) || implements(t, textUnmarshaler)
}

// opaque reports whether a Go type takes any JSON as it comes. One that decodes
// text too, as time.Time does, stands for a scalar.
func opaque(t reflect.Type) bool {
	return t.Kind() == reflect.Interface && t.NumMethod() == 0 || implements(t, jsonUnmarshaler) && !implements(t, textUnmarshaler)
}

// fitting names the Go types that can stand for t.
func fitting(t *graph.Type) string {
	switch {
	case isLeaf(t):
		return leafOf(t).advice
	case t.Kind == graph.List:
		return "a slice"
	case sdlgraph.Abstract(t):
		return "an interface, or a member's struct"
	}
	return "a struct"
}
