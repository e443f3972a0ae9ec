package schema

import (
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// The scalars that every schema shares.
var (
	String   = scalar(graph.String)
	Int      = scalar(graph.Int)
	Float    = scalar(graph.Float)
	Boolean  = scalar(graph.Boolean)
	ID       = scalar(graph.ID)
	JSON     = scalar(graph.JSON)
	DateTime = scalar(graph.DateTime)
	Date     = scalar(graph.Date)
	Time     = scalar(graph.Time)
	UUID     = scalar(graph.UUID)
	Decimal  = scalar(graph.Decimal)
)

var sharedScalars = map[*graph.Type]*Type{
	graph.String: String, graph.Int: Int, graph.Float: Float, graph.Boolean: Boolean, graph.ID: ID,
	graph.JSON: JSON, graph.DateTime: DateTime, graph.Date: Date, graph.Time: Time,
	graph.UUID: UUID, graph.Decimal: Decimal,
}

// SharedScalar returns the shared scalar with the given name, whether or not a
// schema uses it, or nil.
func SharedScalar(name string) *Type {
	for _, t := range sharedScalars {
		if t.Name == name {
			return t
		}
	}
	return nil
}

func scalar(t *graph.Type) *Type { return &Type{Name: t.Name, Description: t.Description} }

// Specified reports whether the GraphQL specification defines t, so that SDL
// leaves it out.
func (t *Type) Specified() bool {
	return t.Meta || t == String || t == Int || t == Float || t == Boolean || t == ID
}

// IsText reports whether t is a scalar that passes a string through as written.
func (t *Type) IsText() bool {
	return t == DateTime || t == Date || t == Time || t == UUID || t == Decimal
}

// metaTypes are the types of introspection, by name.
var metaTypes = newMetaTypes()

// The fields of introspection, which no type lists.
var (
	TypenameField = &Field{Name: "__typename", Type: NonNullOf(String)}
	SchemaField   = &Field{Name: "__schema", Type: NonNullOf(metaTypes["__Schema"])}
	TypeField     = &Field{Name: "__type", Type: metaTypes["__Type"], Args: []*Field{{Name: "name", Type: NonNullOf(String)}}}
)

// RawField is on every object of a source, and no type lists it.
var RawField = &Field{Name: "_raw", Type: JSON}

// metaObjects gives each field as name:type. A star after the name stands for
// the argument includeDeprecated.
var metaObjects = map[string]string{
	"__Schema": "description:String types:[__Type!]! queryType:__Type! mutationType:__Type subscriptionType:__Type " +
		"directives:[__Directive!]!",
	"__Type": "kind:__TypeKind! name:String description:String specifiedByURL:String fields*:[__Field!] " +
		"interfaces:[__Type!] possibleTypes:[__Type!] enumValues*:[__EnumValue!] inputFields*:[__InputValue!] " +
		"ofType:__Type isOneOf:Boolean",
	"__Field":      "name:String! description:String args*:[__InputValue!]! type:__Type! isDeprecated:Boolean! deprecationReason:String",
	"__InputValue": "name:String! description:String type:__Type! defaultValue:String isDeprecated:Boolean! deprecationReason:String",
	"__EnumValue":  "name:String! description:String isDeprecated:Boolean! deprecationReason:String",
	"__Directive":  "name:String! description:String isRepeatable:Boolean! locations:[__DirectiveLocation!]! args*:[__InputValue!]!",
}

var metaEnums = map[string]string{
	"__TypeKind": "SCALAR OBJECT INTERFACE UNION ENUM INPUT_OBJECT LIST NON_NULL",
	"__DirectiveLocation": "QUERY MUTATION SUBSCRIPTION FIELD FRAGMENT_DEFINITION FRAGMENT_SPREAD INLINE_FRAGMENT " +
		"VARIABLE_DEFINITION SCHEMA SCALAR OBJECT FIELD_DEFINITION ARGUMENT_DEFINITION INTERFACE UNION ENUM " +
		"ENUM_VALUE INPUT_OBJECT INPUT_FIELD_DEFINITION",
}

func newMetaTypes() map[string]*Type {
	types := map[string]*Type{String.Name: String, Boolean.Name: Boolean}
	for name, values := range metaEnums {
		t := &Type{Kind: graph.Enum, Name: name, Meta: true}
		for value := range strings.FieldsSeq(values) {
			t.Values = append(t.Values, EnumValue{Name: value, Wire: value})
		}
		types[name] = t
	}
	for name := range metaObjects {
		types[name] = &Type{Kind: graph.Object, Name: name, Meta: true}
	}
	includeDeprecated := []*Field{{Name: "includeDeprecated", Type: Boolean, Default: "false"}}
	for name, fields := range metaObjects {
		for spec := range strings.FieldsSeq(fields) {
			fieldName, ref, _ := strings.Cut(spec, ":")
			field := &Field{Name: strings.TrimSuffix(fieldName, "*"), Type: metaRef(types, ref)}
			if field.Name != fieldName {
				field.Args = includeDeprecated
			}
			types[name].Fields = append(types[name].Fields, field)
		}
	}
	return types
}

func metaRef(types map[string]*Type, ref string) *Type {
	switch ref[len(ref)-1] {
	case '!':
		return NonNullOf(metaRef(types, ref[:len(ref)-1]))
	case ']':
		return ListOf(metaRef(types, ref[1:len(ref)-1]))
	default:
		return types[ref]
	}
}
