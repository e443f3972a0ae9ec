// Package schema compiles graphs into one GraphQL schema: it gives everything
// a legal and unique name, arranges operations in a tree of domains, and
// applies the operator's filters and write gate.
//
// Start with [Compile]. An operation that the policy withholds is not in the
// schema at all, so no face can list it or run it.
package schema

import (
	"slices"
	"sync"

	"github.com/skein-mcp/skein/graph"
)

// A Schema is an immutable snapshot, safe for concurrent use.
type Schema struct {
	Title, Description string

	// Root is the unnamed domain at the top of the tree. Its Query is never
	// nil; its Mutation is nil if no write is exposed.
	Root *Domain

	// Operations are those exposed, in their sources' order.
	Operations []*Operation

	// Types are all the named types, sorted by name.
	Types []*Type

	Skips           []graph.Skip
	Warnings, Notes []string

	types      map[string]*Type
	domains    map[string]*Domain
	operations map[string]*Operation
	gated      map[string]bool
	own        map[*Type]bool
}

// Type returns the type with the given name, or nil.
func (s *Schema) Type(name string) *Type { return s.types[name] }

// Domain returns the domain at the given address, or nil.
func (s *Schema) Domain(address string) *Domain { return s.domains[address] }

// Operation returns the exposed operation at the given address, or nil.
func (s *Schema) Operation(address string) *Operation { return s.operations[address] }

// Gated reports whether the address is that of a write which the write gate
// withholds, or of a domain which holds one.
func (s *Schema) Gated(address string) bool { return s.gated[address] }

// GatesWrites reports whether the write gate withholds anything.
func (s *Schema) GatesWrites() bool { return len(s.gated) > 0 }

// Field returns the field that name selects on t, or nil. Unlike [Type.Field]
// it knows the fields of introspection.
func (s *Schema) Field(t *Type, name string) *Field {
	switch {
	case name == TypenameField.Name:
		return TypenameField
	case t == s.Root.Query && name == SchemaField.Name:
		return SchemaField
	case t == s.Root.Query && name == TypeField.Name:
		return TypeField
	}
	return t.Field(name)
}

// A Domain is a node in the tree of exposed operations.
type Domain struct {
	// Address is the names from the root down, joined by dots.
	Name, Address, Description string

	Parent     *Domain
	Children   []*Domain
	Operations []*Operation

	// Reads and Writes count the operations here and in every subdomain.
	Reads, Writes int

	// Query and Mutation hold the domain's reads and its writes. Each is nil
	// if there are none.
	Query, Mutation *Type
}

// AddressOf returns the address of the domain's member with the given name.
func (d *Domain) AddressOf(name string) string {
	if d.Address == "" {
		return name
	}
	return d.Address + "." + name
}

// An Operation is an exposed operation.
type Operation struct {
	Address string
	Domain  *Domain
	Field   *Field

	// Effect is the source's effect after the operator's overrides.
	Effect graph.Effect

	// Def is the operation as Graph defines it.
	Def   *graph.Operation
	Graph *graph.Graph

	// Batch, if set, can do many calls of this operation in one.
	Batch *Batch
}

// IsRead reports whether the operation is a query rather than a mutation.
func (o *Operation) IsRead() bool { return o.Effect == graph.Read }

// Kind returns "query" or "mutation".
func (o *Operation) Kind() string {
	if o.IsRead() {
		return "query"
	}
	return "mutation"
}

// Parent returns the type that has the operation's field.
func (o *Operation) Parent() *Type {
	if o.IsRead() {
		return o.Domain.Query
	}
	return o.Domain.Mutation
}

// Selection returns a document that has field, the text of a selection of the
// operation, inside the operation's domains.
func (o *Operation) Selection(field string) string {
	for d := o.Domain; d.Parent != nil; d = d.Parent {
		field = d.Name + " { " + field + " }"
	}
	if o.IsRead() {
		return "{ " + field + " }"
	}
	return "mutation { " + field + " }"
}

// A Type is a [graph.Type] under its GraphQL name.
type Type struct {
	Kind graph.Kind

	// Name is the name in GraphQL, and Wire the name in the source.
	Name, Wire, Description string

	Of                  *Type
	Fields              []*Field
	IDField             *Field
	Values              []EnumValue
	Interfaces, Members []*Type

	// Relations are the fields of an object that make a call; Fields has those
	// that come with it. Expand, if set, fetches what a bare id stands for.
	Relations []*Field
	Expand    *Relation

	hiddenRelations []string

	// Domain is set on the root types and those of domains.
	Domain *Domain

	// Def is the type as its source defines it, and Selective reports that the
	// source returns only what it is asked for.
	Def       *graph.Type
	Selective bool

	// Meta reports that the type belongs to introspection.
	Meta bool

	indexOnce sync.Once
	index     map[string]int
}

// A Field is a field of a type, or an argument.
type Field struct {
	// Name is the name in GraphQL, and Wire the name in the source.
	Name, Wire string

	// Description ends with Rules, which is [graph.Field.Rules].
	Description, Rules, Deprecation string

	Bounds *graph.Bounds

	// Def is the field as its source defines it, if one does.
	Def *graph.Field

	Type *Type
	Args []*Field

	// Default is a GraphQL literal, or empty.
	Default string

	// Operation is set if selecting the field makes a call, and Relation too if
	// the field belongs to an object rather than to a domain.
	Operation *Operation
	Relation  *Relation
}

// Required reports whether an argument or input field must be given.
func (f *Field) Required() bool { return f.Type.Kind == graph.NonNull && f.Default == "" }

// RequiredArgs returns the names of the arguments that must be given.
func (f *Field) RequiredArgs() []string {
	required := []string{}
	for _, arg := range f.Args {
		if arg.Required() {
			required = append(required, arg.Name)
		}
	}
	return required
}

// An EnumValue is a [graph.EnumValue] under its GraphQL name.
type EnumValue struct {
	Name, Wire, Description, Deprecation string
}

// Field returns the field or relation of t with the given name, or nil.
func (t *Type) Field(name string) *Field {
	at := func(i int) *Field {
		if i < len(t.Fields) {
			return t.Fields[i]
		}
		return t.Relations[i-len(t.Fields)]
	}
	if i := t.find(name, len(t.Fields)+len(t.Relations), func(i int) string { return at(i).Name }); i >= 0 {
		return at(i)
	}
	return nil
}

// Namesake returns the name of the relation that would have had f's, or "".
func (t *Type) Namesake(f *Field) string {
	for _, r := range t.Relations {
		if r.Name == f.Name+"_list" || r.Name == f.Name+"_ref" {
			return r.Name
		}
	}
	return ""
}

// AllFields returns the fields of t and then its relations.
func (t *Type) AllFields() []*Field {
	if len(t.Relations) == 0 {
		return t.Fields
	}
	return slices.Concat(t.Fields, t.Relations)
}

// Names returns the names of fields.
func Names(fields []*Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// Value returns the value of an enum with the given name, or nil.
func (t *Type) Value(name string) *EnumValue {
	i := t.find(name, len(t.Values), func(i int) string { return t.Values[i].Name })
	if i < 0 {
		return nil
	}
	return &t.Values[i]
}

// find looks among n members. Only a large type that is used gets an index.
func (t *Type) find(name string, n int, nameAt func(int) string) int {
	const worthIndexing = 32
	if n < worthIndexing {
		for i := range n {
			if nameAt(i) == name {
				return i
			}
		}
		return -1
	}
	t.indexOnce.Do(func() {
		t.index = make(map[string]int, n)
		for i := range n {
			t.index[nameAt(i)] = i
		}
	})
	if i, ok := t.index[name]; ok {
		return i
	}
	return -1
}

// Named returns t without its List and NonNull wrappers.
func (t *Type) Named() *Type {
	for t.Of != nil {
		t = t.Of
	}
	return t
}

// Nullable returns t without an outer NonNull.
func (t *Type) Nullable() *Type {
	if t.Kind == graph.NonNull {
		return t.Of
	}
	return t
}

// IsLeaf reports whether t is a scalar or an enum.
func (t *Type) IsLeaf() bool { return t.Kind == graph.Scalar || t.Kind == graph.Enum }

// IsAbstract reports whether t is an interface or a union.
func (t *Type) IsAbstract() bool { return t.Kind == graph.Interface || t.Kind == graph.Union }

// IsComposite reports whether fields can be selected on t.
func (t *Type) IsComposite() bool { return t.Kind == graph.Object || t.IsAbstract() }

// Possible returns the object types that a value of t can have.
func (t *Type) Possible() []*Type {
	if t.IsAbstract() {
		return t.Members
	}
	return []*Type{t}
}

// String returns t as a reference in GraphQL, such as "[Note!]".
func (t *Type) String() string {
	switch t.Kind {
	case graph.List:
		return "[" + t.Of.String() + "]"
	case graph.NonNull:
		return t.Of.String() + "!"
	default:
		return t.Name
	}
}

// ListOf returns the type of a list of t.
func ListOf(t *Type) *Type { return &Type{Kind: graph.List, Of: t} }

// NonNullOf returns t without null. t must be nullable.
func NonNullOf(t *Type) *Type { return &Type{Kind: graph.NonNull, Of: t} }
