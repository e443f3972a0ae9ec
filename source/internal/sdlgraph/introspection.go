package sdlgraph

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// An element is any part of an introspection result: a type, a reference to
// one, a field, an input or an enum value.
type element struct {
	Kind, Name, Description         string
	DefaultValue, DeprecationReason string
	IsDeprecated, IsOneOf           bool

	Type, OfType *element

	Fields, InputFields, Args, EnumValues, Interfaces, PossibleTypes []element
}

type introspected struct {
	Description                               string
	QueryType, MutationType, SubscriptionType *element
	Types                                     []element
}

// FromIntrospection reads the value of __schema in an introspection result. The name
// is for messages.
func FromIntrospection(name string, value []byte) (*Schema, error) {
	doc, err := readIntrospection(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; use a file of the endpoint's SDL as graphql.Options.Schema", name, err)
	}
	return convert(name, doc)
}

func readIntrospection(value []byte) (*ast.SchemaDocument, error) {
	var schema introspected
	if err := json.Unmarshal(value, &schema); err != nil {
		return nil, fmt.Errorf("the introspection result is malformed: %w", err)
	}
	if len(schema.Types) == 0 {
		return nil, errors.New("the introspection result lists no types")
	}
	var r reader
	doc := &ast.SchemaDocument{Schema: ast.SchemaDefinitionList{{Description: schema.Description}}}
	for op, root := range map[ast.Operation]*element{ast.Query: schema.QueryType, ast.Mutation: schema.MutationType, ast.Subscription: schema.SubscriptionType} {
		if root != nil {
			doc.Schema[0].OperationTypes = append(doc.Schema[0].OperationTypes, &ast.OperationTypeDefinition{Operation: op, Type: r.name(root)})
		}
	}
	for i := range schema.Types {
		doc.Definitions = append(doc.Definitions, r.definition(&schema.Types[i]))
	}
	return doc, r.err
}

// A reader keeps the first fault that it meets.
type reader struct{ err error }

var legalName = lazy.Regexp(`^[_A-Za-z][_0-9A-Za-z]*$`)

// name checks a name, since it will be written into documents.
func (r *reader) name(e *element) string {
	if !legalName().MatchString(e.Name) {
		r.err = cmp.Or(r.err, fmt.Errorf("the introspection result has the illegal name %.60q", e.Name))
	}
	return e.Name
}

func (r *reader) definition(e *element) *ast.Definition {
	def := &ast.Definition{Kind: ast.DefinitionKind(e.Kind), Name: r.name(e), Description: e.Description}
	if _, known := kinds[def.Kind]; !known {
		r.err = cmp.Or(r.err, fmt.Errorf("the introspection result gives %.60s the unknown kind %.60q", e.Name, e.Kind))
	}
	for _, f := range append(e.Fields, e.InputFields...) {
		def.Fields = append(def.Fields, r.field(&f))
	}
	for _, v := range e.EnumValues {
		def.EnumValues = append(def.EnumValues, &ast.EnumValueDefinition{Name: v.Name, Description: v.Description, Directives: v.directives()})
	}
	for _, parent := range e.Interfaces {
		def.Interfaces = append(def.Interfaces, parent.Name)
	}
	if def.Kind == ast.Union {
		for _, member := range e.PossibleTypes {
			def.Types = append(def.Types, member.Name)
		}
	}
	def.Directives = e.directives()
	return def
}

func (r *reader) field(e *element) *ast.FieldDefinition {
	f := &ast.FieldDefinition{Name: r.name(e), Description: e.Description, Type: r.reference(e.Type, e.Name), Directives: e.directives()}
	if e.DefaultValue != "" {
		// It is a literal already, and an enum value is printed as it is.
		f.DefaultValue = &ast.Value{Kind: ast.EnumValue, Raw: e.DefaultValue}
	}
	for _, arg := range e.Args {
		a := r.field(&arg)
		f.Arguments = append(f.Arguments, &ast.ArgumentDefinition{
			Name: a.Name, Description: a.Description, Type: a.Type, DefaultValue: a.DefaultValue, Directives: a.Directives,
		})
	}
	return f
}

func (r *reader) reference(e *element, field string) *ast.Type {
	switch {
	case e == nil:
		r.err = cmp.Or(r.err, fmt.Errorf("the introspection result lacks the type of %.60s", field))
		return &ast.Type{}
	case e.Kind == "NON_NULL":
		t := r.reference(e.OfType, field)
		t.NonNull = true
		return t
	case e.Kind == "LIST":
		return &ast.Type{Elem: r.reference(e.OfType, field)}
	}
	return &ast.Type{NamedType: r.name(e)}
}

func (e *element) directives() ast.DirectiveList {
	switch {
	case e.IsOneOf:
		return ast.DirectiveList{{Name: "oneOf"}}
	case e.IsDeprecated:
		reason := &ast.Argument{Name: "reason", Value: &ast.Value{Kind: ast.StringValue, Raw: e.DeprecationReason}}
		return ast.DirectiveList{{Name: "deprecated", Arguments: ast.ArgumentList{reason}}}
	}
	return nil
}
