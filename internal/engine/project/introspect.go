package project

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/schema"
)

// Introspection appends the value of a __schema or __type node to out. It gives
// up with [ErrTooLarge] if that takes more than limit bytes.
func Introspection(out []byte, s *schema.Schema, n *plan.Node, values *vars.Values, limit int) ([]byte, error) {
	in := &introspector{schema: s, values: values, out: out, start: len(out), limit: limit}
	if n.Field == schema.SchemaField {
		in.object(n, in.schemaField)
	} else {
		var name string
		_ = json.Unmarshal(in.argument(n), &name) // A null names no type.
		in.typ(n, s.Type(name))
	}
	if in.full() {
		return in.out[:len(out)], ErrTooLarge
	}
	return in.out, nil
}

type introspector struct {
	schema *schema.Schema
	values *vars.Values
	out    []byte

	start, limit int
}

func (in *introspector) full() bool { return len(in.out)-in.start > in.limit }

// argument returns the node's only argument, or nil.
func (in *introspector) argument(n *plan.Node) json.RawMessage {
	args, err := n.Arguments(in.values, nil)
	if err != nil {
		return nil
	}
	return args[0]
}

// object writes the selection of n, with field writing each value.
func (in *introspector) object(n *plan.Node, field func(*plan.Node)) {
	in.out = append(in.out, '{')
	for i, child := range n.Sub.Nodes {
		if in.full() {
			return
		}
		if i > 0 {
			in.out = append(in.out, ',')
		}
		in.out = append(in.out, child.Label...)
		if child.Field == schema.TypenameField {
			in.text(n.Sub.Type.Name)
		} else {
			field(child)
		}
	}
	in.out = append(in.out, '}')
}

// each writes a list with item writing each element.
func each[T any](in *introspector, n *plan.Node, items []T, item func(*plan.Node, T)) {
	in.out = append(in.out, '[')
	for i, value := range items {
		if in.full() {
			return
		}
		if i > 0 {
			in.out = append(in.out, ',')
		}
		item(n, value)
	}
	in.out = append(in.out, ']')
}

// current drops the deprecated items unless the node asks for them.
func current[T any](in *introspector, n *plan.Node, items []T, deprecated func(T) bool) []T {
	if !slices.ContainsFunc(items, deprecated) || string(in.argument(n)) == "true" {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), deprecated)
}

func (in *introspector) null() { in.out = append(in.out, "null"...) }

// text writes a string, or null for an empty one.
func (in *introspector) text(s string) {
	if s == "" {
		in.null()
		return
	}
	in.out = diag.AppendString(in.out, s)
}

func (in *introspector) schemaField(n *plan.Node) {
	switch s := in.schema; n.Field.Name {
	case "description":
		in.text(s.Description)
	case "types":
		each(in, n, s.Types, in.typ)
	case "queryType":
		in.typ(n, s.Root.Query)
	case "mutationType":
		in.typ(n, s.Root.Mutation)
	case "directives":
		each(in, n, schema.Directives, in.directive)
	default:
		in.null()
	}
}

var kindNames = [...]string{
	graph.Scalar: "SCALAR", graph.Enum: "ENUM", graph.Object: "OBJECT", graph.Input: "INPUT_OBJECT",
	graph.Interface: "INTERFACE", graph.Union: "UNION", graph.List: "LIST", graph.NonNull: "NON_NULL",
}

func (in *introspector) typ(n *plan.Node, t *schema.Type) {
	if t == nil {
		in.null()
		return
	}
	hasFields := t.Kind == graph.Object || t.Kind == graph.Interface
	in.object(n, func(n *plan.Node) {
		switch name := n.Field.Name; {
		case name == "kind":
			in.text(kindNames[t.Kind])
		case name == "name":
			in.text(t.Name)
		case name == "description":
			in.text(t.Description)
		case name == "ofType":
			in.typ(n, t.Of)
		case name == "fields" && hasFields, name == "inputFields" && t.Kind == graph.Input:
			in.fields(n, t.AllFields())
		case name == "interfaces" && hasFields:
			each(in, n, t.Interfaces, in.typ)
		case name == "possibleTypes" && t.IsAbstract():
			each(in, n, t.Members, in.typ)
		case name == "enumValues" && t.Kind == graph.Enum:
			each(in, n, current(in, n, t.Values, func(v schema.EnumValue) bool { return v.Deprecation != "" }), in.enumValue)
		case name == "isOneOf" && t.Kind == graph.Input:
			in.out = append(in.out, "false"...)
		default:
			in.null()
		}
	})
}

// fields writes a list of __Field or of __InputValue.
func (in *introspector) fields(n *plan.Node, fields []*schema.Field) {
	each(in, n, current(in, n, fields, func(f *schema.Field) bool { return f.Deprecation != "" }), in.field)
}

func (in *introspector) field(n *plan.Node, f *schema.Field) {
	in.object(n, func(n *plan.Node) {
		switch n.Field.Name {
		case "args":
			in.fields(n, f.Args)
		case "type":
			in.typ(n, f.Type)
		case "defaultValue":
			in.text(f.Default)
		default:
			in.common(n, f.Name, f.Description, f.Deprecation)
		}
	})
}

func (in *introspector) enumValue(n *plan.Node, v schema.EnumValue) {
	in.object(n, func(n *plan.Node) { in.common(n, v.Name, v.Description, v.Deprecation) })
}

func (in *introspector) directive(n *plan.Node, d *schema.Directive) {
	in.object(n, func(n *plan.Node) {
		switch n.Field.Name {
		case "args":
			in.fields(n, d.Args)
		case "locations":
			each(in, n, d.Locations, func(_ *plan.Node, location string) { in.text(location) })
		case "isRepeatable":
			in.out = append(in.out, "false"...)
		default:
			in.common(n, d.Name, d.Description, "")
		}
	})
}

// common writes one of the fields that several types of introspection share.
func (in *introspector) common(n *plan.Node, name, description, deprecation string) {
	switch n.Field.Name {
	case "name":
		in.text(name)
	case "description":
		in.text(description)
	case "isDeprecated":
		in.out = strconv.AppendBool(in.out, deprecation != "")
	default:
		in.text(deprecation)
	}
}
