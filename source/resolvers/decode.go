package resolvers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// decode sets v from an input that [model.complete] has checked.
func (m *model) decode(v reflect.Value, value []byte, t *graph.Type) error {
	t = t.Nullable()
	if jsonscan.IsNull(value) {
		return decodeNull(v)
	}
	v = allocate(v)
	switch {
	case opaque(v.Type()), v.Kind() == reflect.Map, isLeaf(t):
		return decodeLeaf(v, value, t)
	case t.Kind == graph.List:
		return m.decodeList(v, value, t.Of)
	}
	return m.decodeStruct(v, value, m.layout(v.Type(), t))
}

// allocate makes what v points to, through any number of pointers, and returns that.
func allocate(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	return v
}

// decodeNull leaves v zero, unless its type can tell null from an omission.
func decodeNull(v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Pointer && v.Type().Elem().Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() != reflect.Pointer && opaque(v.Type()):
		return json.Unmarshal([]byte("null"), v.Addr().Interface())
	}
	return nil
}

func (m *model) decodeList(v reflect.Value, value []byte, of *graph.Type) error {
	items := slices.Collect(jsonscan.Items(value))
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := m.decode(v.Index(i), item, of); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	return nil
}

func (m *model) decodeStruct(v reflect.Value, value []byte, l *layout) error {
	for name, member := range jsonscan.Members(value) {
		s := l.slots[slices.IndexFunc(l.slots, func(s slot) bool { return s.field.Name == string(name) })]
		if err := m.decodeField(v, member, s); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// decodeField sets a field of a struct, making the embedded structs on the way to it.
func (m *model) decodeField(v reflect.Value, value []byte, s slot) error {
	for _, i := range s.index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return fmt.Errorf("the embedded %s is not exported; embed it without a pointer", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return m.decode(v, value, s.field.Type)
}

func decodeLeaf(v reflect.Value, value []byte, t *graph.Type) error {
	given := value
	if t == graph.ID && isInteger(v.Kind()) && !unmarshals(v.Type()) {
		value = jsonscan.Unquote(value)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber() // A number that goes into a Go interface keeps its digits.
	err := decoder.Decode(v.Addr().Interface())
	_, unfit := errors.AsType[*json.UnmarshalTypeError](err)
	if unfit || !json.Valid(value) || jsonscan.IsNull(value) {
		return fmt.Errorf("%.80s is not a value of %s that this field accepts", given, sdlgraph.Notation(t))
	}
	return err
}
