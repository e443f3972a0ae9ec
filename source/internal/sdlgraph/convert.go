package sdlgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
)

var kinds = map[ast.DefinitionKind]graph.Kind{
	ast.Scalar: graph.Scalar, ast.Enum: graph.Enum, ast.Object: graph.Object,
	ast.InputObject: graph.Input, ast.Interface: graph.Interface, ast.Union: graph.Union,
}

var sharedScalars = map[string]*graph.Type{
	"String": graph.String, "Int": graph.Int, "Float": graph.Float, "Boolean": graph.Boolean, "ID": graph.ID,
	"JSON": graph.JSON, "DateTime": graph.DateTime, "Date": graph.Date, "Time": graph.Time,
	"UUID": graph.UUID, "Decimal": graph.Decimal,
}

type converter struct {
	*Schema
	name  string
	types map[string]*graph.Type

	// taken holds the coordinates of the fields and enum values so far.
	taken map[[2]string]bool
}

func convert(name string, doc *ast.SchemaDocument) (*Schema, error) {
	c := &converter{
		Schema: &Schema{OneOf: map[*graph.Type]bool{}, defaults: map[*graph.Field]*ast.Value{}}, name: name,
		types: map[string]*graph.Type{}, taken: map[[2]string]bool{},
	}
	defs := slices.DeleteFunc(slices.Concat(doc.Definitions, doc.Extensions), func(def *ast.Definition) bool {
		return strings.HasPrefix(def.Name, "__")
	})
	for _, def := range defs {
		c.declare(def)
	}
	for _, def := range defs {
		c.define(c.types[def.Name], def)
	}
	for _, t := range c.Types {
		c.fillEmpty(t)
	}
	return c.Schema, c.findRoots(doc)
}

func (c *converter) warnf(at *ast.Position, format string, args ...any) {
	place := c.name
	if at != nil {
		place = fmt.Sprintf("%s:%d", place, at.Line)
	}
	c.Warnings = append(c.Warnings, place+": "+fmt.Sprintf(format, args...))
}

func (c *converter) declare(def *ast.Definition) {
	if c.types[def.Name] != nil {
		return
	}
	if shared := sharedScalars[def.Name]; shared != nil && def.Kind == ast.Scalar {
		c.types[def.Name] = shared
		return
	}
	t := &graph.Type{Kind: kinds[def.Kind], Name: def.Name, ID: def.Name, Description: strings.TrimSpace(def.Description)}
	c.types[def.Name] = t
	c.Types = append(c.Types, t)
}

// define adds to t what a definition or an extension says.
func (c *converter) define(t *graph.Type, def *ast.Definition) {
	if t.Kind != kinds[def.Kind] {
		c.warnf(def.Position, "%s is defined as two kinds of type, and the first is kept; remove one", def.Name)
		return
	}
	for _, f := range def.Fields {
		if !strings.HasPrefix(f.Name, "__") && c.isFirst(t, f.Name, f.Position) {
			t.Fields = append(t.Fields, c.field(f))
		}
	}
	for _, v := range def.EnumValues {
		if c.isFirst(t, v.Name, v.Position) {
			t.Values = append(t.Values, graph.EnumValue{Name: v.Name, Description: strings.TrimSpace(v.Description), Deprecation: deprecation(v.Directives)})
		}
	}
	c.linkAbstractTypes(t, def)
	if t.Kind == graph.Input && def.Directives.ForName("oneOf") != nil && !c.OneOf[t] {
		c.OneOf[t] = true
		t.Description = strings.TrimSpace(t.Description + " Give exactly one field.")
	}
}

// isFirst reports whether a type has no member of this name yet, and warns if it has.
func (c *converter) isFirst(t *graph.Type, name string, at *ast.Position) bool {
	key := [2]string{t.Name, name}
	if c.taken[key] {
		c.warnf(at, "%s.%s is defined twice, and the first is kept; remove one", t.Name, name)
		return false
	}
	c.taken[key] = true
	return true
}

func (c *converter) linkAbstractTypes(t *graph.Type, def *ast.Definition) {
	for _, name := range def.Interfaces {
		parent := c.types[name]
		switch {
		case parent == nil || parent.Kind != graph.Interface:
			c.warnf(def.Position, "%s implements %s, which is not an interface of the schema; define it", t.Name, name)
		case !slices.Contains(t.Interfaces, parent):
			t.Interfaces = append(t.Interfaces, parent)
			if t.Kind == graph.Object {
				parent.Members = append(parent.Members, t)
			}
		}
	}
	for _, name := range def.Types {
		member := c.types[name]
		switch {
		case member == nil || member.Kind != graph.Object:
			c.warnf(def.Position, "the union %s includes %s, which is not an object type of the schema; define it", t.Name, name)
		case !slices.Contains(t.Members, member):
			t.Members = append(t.Members, member)
		}
	}
}

func (c *converter) field(def *ast.FieldDefinition) *graph.Field {
	f := &graph.Field{
		Name: def.Name, Description: strings.TrimSpace(def.Description),
		Deprecation: deprecation(def.Directives), Type: c.reference(def.Type),
	}
	if def.DefaultValue != nil {
		f.Default, c.defaults[f] = def.DefaultValue.String(), def.DefaultValue
	}
	for _, arg := range def.Arguments {
		f.Args = append(f.Args, c.field(&ast.FieldDefinition{
			Name: arg.Name, Description: arg.Description, Type: arg.Type, DefaultValue: arg.DefaultValue, Directives: arg.Directives,
		}))
	}
	return f
}

func (c *converter) reference(ref *ast.Type) *graph.Type {
	var t *graph.Type
	if ref.Elem != nil {
		t = graph.ListOf(c.reference(ref.Elem))
	} else {
		t = c.named(ref)
	}
	if ref.NonNull {
		return graph.NonNullOf(t)
	}
	return t
}

// named takes an undefined type for a scalar, since hosted services leave
// their own scalars out of the SDL that they export.
func (c *converter) named(ref *ast.Type) *graph.Type {
	name := ref.NamedType
	if c.types[name] == nil {
		if sharedScalars[name] == nil {
			c.warnf(ref.Position, "the type %s is not defined, and is taken for a scalar; define it", name)
		}
		c.declare(&ast.Definition{Kind: ast.Scalar, Name: name})
	}
	return c.types[name]
}

// fillEmpty makes usable a type that has nothing in it, as when a server hides
// all of its fields from this caller.
func (c *converter) fillEmpty(t *graph.Type) {
	switch {
	case len(t.Fields) > 0, len(t.Values) > 0:
	case t.Kind == graph.Enum, t.Kind == graph.Input:
		t.Kind = graph.Scalar
	case t.Kind == graph.Object, t.Kind == graph.Interface:
		t.Fields = []*graph.Field{{Name: Typename, Type: graph.String}}
	}
}

func (c *converter) findRoots(doc *ast.SchemaDocument) error {
	roots := map[ast.Operation]**graph.Type{ast.Query: &c.Query, ast.Mutation: &c.Mutation, ast.Subscription: &c.Subscription}
	if len(doc.Schema) == 0 {
		c.Query, c.Mutation, c.Subscription = c.object("Query"), c.object("Mutation"), c.object("Subscription")
	} else {
		c.Description = strings.TrimSpace(doc.Schema[0].Description)
	}
	for _, def := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, entry := range def.OperationTypes {
			root := c.object(entry.Type)
			if root == nil {
				return fmt.Errorf("%s: the %s root %s is not an object type of the schema; define it", c.name, entry.Operation, entry.Type)
			}
			*roots[entry.Operation] = root
		}
	}
	if c.Query == nil && c.Mutation == nil {
		return fmt.Errorf("%s: the schema has no root type; define the type Query, or name another in schema { query: … }", c.name)
	}
	return nil
}

func (c *converter) object(name string) *graph.Type {
	if t := c.types[name]; t != nil && t.Kind == graph.Object {
		return t
	}
	return nil
}

func deprecation(directives ast.DirectiveList) string {
	d := directives.ForName("deprecated")
	if d == nil {
		return ""
	}
	reason := d.Arguments.ForName("reason")
	if reason != nil && reason.Value.Kind != ast.NullValue && reason.Value.Raw != "" {
		return reason.Value.Raw
	}
	return "No longer supported"
}
