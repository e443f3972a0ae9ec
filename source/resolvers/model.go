package resolvers

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A model says how Go types stand for a schema's.
type model struct {
	schema *sdlgraph.Schema
	types  map[string]*graph.Type

	// fields holds each type's fields as written. Those that are resolved leave
	// the type itself, to come back as relations.
	fields    map[*graph.Type][]*graph.Field
	resolvers map[*graph.Field]*bound

	// parentOf holds the struct that the resolvers of an object type take.
	parentOf map[*graph.Type]reflect.Type

	// layouts maps a pair to its *layout. It grows after loading, as Go interfaces
	// turn out to hold types that no signature names.
	layouts sync.Map

	// late guards the checking of those types, and verdicts maps a pair to its error or nil.
	late     sync.Mutex
	verdicts sync.Map
}

type pair struct {
	goType reflect.Type
	on     *graph.Type
}

// A layout says where a struct keeps the fields of an object or input type.
type layout struct {
	pair
	slots []slot

	// extra holds the other exported fields of an input's struct.
	extra []reflect.StructField

	// producedAt names a result that has this struct, if one does.
	producedAt string
}

type slot struct {
	field *graph.Field
	index []int
}

func newModel(schema *sdlgraph.Schema) *model {
	m := &model{
		schema: schema, types: map[string]*graph.Type{}, fields: map[*graph.Type][]*graph.Field{},
		resolvers: map[*graph.Field]*bound{}, parentOf: map[*graph.Type]reflect.Type{},
	}
	for _, t := range schema.Types {
		m.types[t.Name] = t
		m.fields[t] = slices.DeleteFunc(slices.Clone(t.Fields), func(f *graph.Field) bool { return f.Name == sdlgraph.Typename })
	}
	return m
}

func (m *model) isRoot(t *graph.Type) bool { return t == m.schema.Query || t == m.schema.Mutation }

// returns reports whether any field's value can be a t.
func (m *model) returns(t *graph.Type) bool {
	for _, fields := range m.fields {
		for _, f := range fields {
			named := f.Type.Named()
			if named == t || slices.Contains(named.Members, t) {
				return true
			}
		}
	}
	return false
}

// layout returns nil unless the pair has been checked.
func (m *model) layout(goType reflect.Type, on *graph.Type) *layout {
	found, _ := m.layouts.Load(pair{goType, on})
	l, _ := found.(*layout)
	return l
}

// member returns the object of an abstract type that a struct stands for: the
// one that the resolvers say it does, or else the one of its name.
func (m *model) member(goType reflect.Type, abstract *graph.Type) (*graph.Type, error) {
	var stated []*graph.Type
	var named *graph.Type
	for _, member := range abstract.Members {
		if m.layout(goType, member) != nil {
			stated = append(stated, member)
		}
		if member.Name == goType.Name() || named == nil && sameName(member.Name, goType.Name()) {
			named = member
		}
	}
	switch {
	case len(stated) == 1:
		return stated[0], nil
	case len(stated) > 1:
		return nil, fmt.Errorf("%s stands for both %s and %s of %s; give each a Go type of its own", goType, stated[0].Name, stated[1].Name, abstract.Name)
	case named == nil:
		return nil, fmt.Errorf("%s stands for no member of %s; name it after one, or add resolvers.Type[%s](\"…\")", goType, abstract.Name, goType.Name())
	}
	return named, nil
}

// checkOnce checks a type that was found inside a Go interface.
func (m *model) checkOnce(goType reflect.Type, t *graph.Type) error {
	key := pair{goType, t}
	if verdict, known := m.verdicts.Load(key); known {
		err, _ := verdict.(error)
		return err
	}
	m.late.Lock()
	defer m.late.Unlock()
	err := m.checkLate(goType, t)
	m.verdicts.Store(key, err)
	return err
}

// checkLate keeps the layouts that it makes only if all is well.
func (m *model) checkLate(goType reflect.Type, t *graph.Type) error {
	c := &checker{model: m}
	c.output("the value", goType, t)
	for _, o := range c.objects {
		parent := m.parentOf[o.on]
		if parent != nil && parent != o.goType {
			c.faultf(o.on.Name, "it is %s here, but its resolvers take %s; use one Go type for it", o.goType, parent)
		}
	}
	if len(c.faults) == 0 {
		return nil
	}
	for _, o := range c.objects {
		m.layouts.Delete(o.pair)
	}
	return errors.New(strings.Join(c.faults, "; "))
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// exportedFields returns the fields of a struct, with those of embedded structs
// in their place.
func exportedFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for _, f := range reflect.VisibleFields(t) {
		inside := len(fields) > 0 && hasPrefix(f.Index, fields[len(fields)-1].Index)
		if f.IsExported() && !inside && !flattened(f) {
			fields = append(fields, f)
		}
	}
	return fields
}

func flattened(f reflect.StructField) bool {
	return f.Anonymous && indirect(f.Type).Kind() == reflect.Struct && tagName(f) == "" && !marshals(f.Type)
}

func hasPrefix(index, prefix []int) bool {
	return len(index) > len(prefix) && slices.Equal(index[:len(prefix)], prefix)
}

func tagName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// match returns the index of the struct field that has a GraphQL name, or -1.
func match(fields []reflect.StructField, name string) int {
	if i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return tagName(f) == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f reflect.StructField) bool { return tagName(f) != "-" && sameName(f.Name, name) })
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}
