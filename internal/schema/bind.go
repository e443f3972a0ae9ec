package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A slot is an argument that a declared relation fills, or a field within one.
type slot struct {
	field *Field

	// key is the path in the parent of the slot's value, in the source's names. A
	// slot with none is an input object, made of the slots inside it.
	key    []string
	inside []*slot
}

// A binding is how a declared relation fills the arguments of its operation.
type binding struct {
	op   *Operation
	args []*slot

	// inputs are the fields of all the slots.
	inputs []*Field
}

// add fills the argument at a dotted path, such as where.id.eq, from a key.
func (b *binding) add(dotted string, key []string) error {
	slots, fields, what := &b.args, b.op.Field.Args, "argument of "+b.op.Address+" named"
	var at *slot
	for name := range strings.SplitSeq(dotted, ".") {
		if at != nil {
			t := at.field.Type.Nullable()
			switch {
			case at.key != nil:
				return fmt.Errorf("%s lies within %s, which is given whole; give one or the other", dotted, at.field.Name)
			case t.Kind != graph.Input:
				return fmt.Errorf("%s is of type %s, not an input object, so %s leads nowhere; end the path there", at.field.Name, t, dotted)
			}
			slots, fields, what = &at.inside, t.Fields, "field of "+t.Name+" named"
		}
		f := named(fields, name)
		if f == nil {
			return unknown(what, name, Names(fields))
		}
		i := slices.IndexFunc(*slots, func(s *slot) bool { return s.field == f })
		if i < 0 {
			i, *slots, b.inputs = len(*slots), append(*slots, &slot{field: f}), append(b.inputs, f)
		}
		at = (*slots)[i]
	}
	at.key = key
	return nil
}

// complete requires each input object to have the fields that it must.
func complete(slots []*slot) error {
	for _, s := range slots {
		for _, f := range s.field.Type.Nullable().Fields {
			if s.key == nil && f.Required() && !slices.ContainsFunc(s.inside, func(inner *slot) bool { return inner.field == f }) {
				return fmt.Errorf("%s needs its field %s too; add it to args", s.field.Name, f.Name)
			}
		}
		if err := complete(s.inside); err != nil {
			return err
		}
	}
	return nil
}

// bind implements [graph.Relation.Bind].
func (b *binding) bind(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
	values := make([]json.RawMessage, len(b.args))
	for i, s := range b.args {
		var err *graph.Error
		if values[i], err = b.value(s, parent.Data); values[i] == nil {
			return nil, err
		}
	}
	return values, nil
}

// value returns a slot's value, or nil if a key is null or does not fit.
func (b *binding) value(s *slot, parent []byte) ([]byte, *graph.Error) {
	if s.key == nil {
		var object []byte
		for _, inner := range s.inside {
			value, err := b.value(inner, parent)
			if value == nil {
				return nil, err
			}
			object = append(append(diag.AppendString(append(object, ','), inner.field.Wire), ':'), value...)
		}
		object[0] = '{'
		return append(object, '}'), nil
	}
	value := jsonscan.Get(parent, s.key...)
	if jsonscan.IsNull(value) || string(value) == "[]" {
		return nil, nil
	}
	if value = Fit(value, s.field.Type); value == nil {
		return nil, &graph.Error{
			Code: code.Unbound, Message: "The value of " + strings.Join(s.key, ".") + " does not fit the argument " + s.field.Name + ".",
			Hint: "Call " + b.op.Address + " directly.",
		}
	}
	return value, nil
}
