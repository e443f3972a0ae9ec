package resolvers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// decodeAs returns a new Go value for arguments, which are JSON of type t.
func (m *model) decodeAs(goType reflect.Type, value []byte, t *graph.Type) (reflect.Value, error) {
	v := reflect.New(goType).Elem()
	return v, m.decode(v, value, t)
}

func (m *model) decode(v reflect.Value, value []byte, t *graph.Type) error {
	t = nullable(t)
	if jsonscan.IsNull(value) {
		return decodeNull(v)
	}
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case opaque(v.Type()), v.Kind() == reflect.Map, t.Kind == graph.Scalar, t.Kind == graph.Enum:
		return decodeLeaf(v, value, t)
	case t.Kind == graph.List:
		return m.decodeList(v, value, t.Of)
	}
	return m.decodeStruct(v, value, m.layout(v.Type(), t))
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
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	}
	i := 0
	for item := range jsonscan.Items(value) {
		if v.Kind() == reflect.Slice {
			v.Grow(1)
			v.SetLen(i + 1)
		}
		if err := m.decode(v.Index(i), item, of); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
		i++
	}
	return nil
}

func (m *model) decodeStruct(v reflect.Value, value []byte, l *layout) error {
	members := map[string][]byte{}
	for name, member := range jsonscan.Members(value) {
		members[string(name)] = member
	}
	for _, s := range l.slots {
		member := members[s.field.Name]
		if member == nil {
			continue
		}
		if err := fill(v, s.index, func(field reflect.Value) error { return m.decode(field, member, s.field.Type) }); err != nil {
			return fmt.Errorf("%s: %w", s.field.Name, err)
		}
	}
	return nil
}

// fill sets a field of a struct, making the embedded structs on the way to it.
func fill(v reflect.Value, index []int, set func(reflect.Value) error) error {
	for _, i := range index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return fmt.Errorf("the embedded %s is not exported; embed it without a pointer", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return set(v)
}

func decodeLeaf(v reflect.Value, value []byte, t *graph.Type) error {
	given := value
	if t == graph.ID && isInteger(v.Kind()) && !unmarshals(v.Type()) {
		value = jsonscan.Unquote(value)
	}
	err := unmarshal(value, v)
	_, unfit := errors.AsType[*json.UnmarshalTypeError](err)
	if unfit || !json.Valid(value) || jsonscan.IsNull(value) {
		return fmt.Errorf("%.80s is not a value of %s that this field accepts", given, sdlgraph.Notation(t))
	}
	return err
}

// unmarshal keeps the digits of a number that goes into a Go interface.
func unmarshal(value []byte, v reflect.Value) error {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	return decoder.Decode(v.Addr().Interface())
}
