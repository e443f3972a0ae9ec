package schema

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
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
		f := fieldNamed(fields, name)
		if f == nil {
			return errNoSuch(what, name, Names(fields))
		}
		at = slotOf(*slots, f)
		if at == nil {
			at = &slot{field: f}
			*slots = append(*slots, at)
			b.inputs = append(b.inputs, f)
		}
	}
	at.key = key
	return nil
}

func slotOf(slots []*slot, f *Field) *slot {
	return first(slots, func(s *slot) bool { return s.field == f })
}

// checkRequiredFields requires each input object to have the fields that it must.
func checkRequiredFields(slots []*slot) error {
	for _, s := range slots {
		for _, f := range s.field.Type.Nullable().Fields {
			if s.key == nil && f.Required() && slotOf(s.inside, f) == nil {
				return fmt.Errorf("%s needs its field %s too; add it to args", s.field.Name, f.Name)
			}
		}
		if err := checkRequiredFields(s.inside); err != nil {
			return err
		}
	}
	return nil
}

// bind implements [graph.Relation.Bind].
func (b *binding) bind(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
	values := make([]json.RawMessage, len(b.args))
	for i, s := range b.args {
		value, err := b.value(s, parent.Data)
		if value == nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}

// value returns a slot's value, or nil if a key is null or does not fit.
func (b *binding) value(s *slot, parent []byte) ([]byte, *graph.Error) {
	if s.key == nil {
		object := []byte{'{'}
		for _, inner := range s.inside {
			value, err := b.value(inner, parent)
			if value == nil {
				return nil, err
			}
			object = append(jsonscan.AppendKey(object, inner.field.Wire), value...)
		}
		return append(object, '}'), nil
	}
	value := jsonscan.Get(parent, s.key...)
	if jsonscan.IsNull(value) || string(value) == "[]" {
		return nil, nil
	}
	value = Fit(value, s.field.Type)
	if value == nil {
		return nil, &graph.Error{
			Code: code.Unbound, Message: "The value of " + strings.Join(s.key, ".") + " does not fit the argument " + s.field.Name + ".",
			Hint: "Call " + b.op.Address + " directly.",
		}
	}
	return value, nil
}
