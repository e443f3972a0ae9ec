package resolvers

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// maxNesting is far beyond what a query may select, and ends a value that refers
// to itself in a way that its pointers do not show.
const maxNesting = 500

// An encoder writes one result as JSON.
type encoder struct {
	*model
	out     []byte
	path    []string
	partial []*graph.Error

	// cyclic is set, and nothing more is written, once a value is inside itself.
	cyclic *graph.Error
	inside []ancestor

	scratch *sync.Map
}

// An ancestor is a struct that is being written. It has no address if it is a copy,
// and then nothing can point back to it.
type ancestor struct {
	address uintptr
	layout  *layout
}

// encode returns a Go value as a result of type t. A part that does not fit is
// null, with an error.
func (m *model) encode(v reflect.Value, t *graph.Type, scratch *sync.Map) graph.Result {
	e := &encoder{model: m, scratch: scratch}
	e.writeOrNull(v, t)
	switch {
	case e.cyclic != nil:
		return graph.Result{Err: e.cyclic}
	case len(e.partial) == 1 && len(e.partial[0].Path) == 0:
		return graph.Result{Err: e.partial[0]}
	}
	return graph.Result{Data: e.out, Partial: e.partial}
}

func misfit(err error) *graph.Error {
	return &graph.Error{Code: code.BadReply, Message: "The resolver's result does not fit the schema: " + err.Error(), Hint: "This is a bug in the server, which its operator must fix."}
}

func (e *encoder) writeOrNull(v reflect.Value, t *graph.Type) {
	if e.cyclic != nil {
		return
	}
	start := len(e.out)
	if err := e.write(v, t); err != nil {
		failure := misfit(err)
		failure.Path = slices.Clone(e.path)
		e.out = append(e.out[:start], "null"...)
		e.partial = append(e.partial, failure)
	}
}

func (e *encoder) write(v reflect.Value, t *graph.Type) error {
	inner := t.Nullable()
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		if v.Kind() == reflect.Interface && !v.IsNil() {
			if err := e.checkOnce(v.Elem().Type(), t); err != nil {
				return err
			}
		}
		v = v.Elem()
	}
	switch {
	case !v.IsValid(), t.Kind == graph.List && v.Kind() == reflect.Slice && v.IsNil():
		e.out = append(e.out, "null"...)
	case inner.Kind == graph.List:
		e.list(v, inner.Of)
	case inner.Kind == graph.Object:
		e.object(v, inner, false)
	case sdlgraph.Abstract(inner):
		member, err := e.member(v.Type(), inner)
		if err != nil {
			return err
		}
		e.object(v, member, true)
	default:
		return e.leaf(v, inner)
	}
	return nil
}

func (e *encoder) list(v reflect.Value, of *graph.Type) {
	e.out = append(e.out, '[')
	for i := 0; i < v.Len() && e.cyclic == nil; i++ {
		e.out = jsonscan.Separate(e.out)
		e.at(strconv.Itoa(i), v.Index(i), of)
	}
	e.out = append(e.out, ']')
}

func (e *encoder) at(key string, v reflect.Value, t *graph.Type) {
	e.path = append(e.path, key)
	e.writeOrNull(v, t)
	e.path = e.path[:len(e.path)-1]
}

func (e *encoder) object(v reflect.Value, t *graph.Type, named bool) {
	l := e.layout(v.Type(), t)
	if !e.enter(v, l) {
		return
	}
	e.out = append(e.out, '{')
	if named {
		e.out = diag.AppendString(jsonscan.AppendKey(e.out, sdlgraph.Typename), t.Name)
	}
	if e.parentOf[t] != nil {
		e.out = strconv.AppendUint(jsonscan.AppendKey(e.out, handleKey), uint64(hold(e.scratch, v)), 10)
	}
	for _, s := range l.slots {
		field, _ := v.FieldByIndexErr(s.index) // Under a nil pointer it is not valid, and so null.
		e.out = jsonscan.AppendKey(e.out, s.field.Name)
		e.at(s.field.Name, field, s.field.Type)
	}
	e.out = append(e.out, '}')
	e.inside = e.inside[:len(e.inside)-1]
}

func (e *encoder) enter(v reflect.Value, l *layout) bool {
	here := ancestor{layout: l}
	if v.CanAddr() {
		here.address = v.Addr().Pointer()
	}
	if here.address != 0 && slices.Contains(e.inside, here) || len(e.inside) > maxNesting {
		e.cyclic = misfit(fmt.Errorf("a %s holds itself; give a resolver to a field on the way back to it", l.on.Name))
		return false
	}
	e.inside = append(e.inside, here)
	return true
}

func (e *encoder) leaf(v reflect.Value, t *graph.Type) error {
	value, err := marshal(v)
	switch {
	case err != nil:
	case string(value) == "null", t.Kind == graph.Enum && string(value) == `""`:
		e.out = append(e.out, "null"...)
	default:
		e.out, err = appendLeaf(e.out, value, t)
	}
	return err
}

// marshal encodes through a pointer, so that methods of either receiver count.
func marshal(v reflect.Value) ([]byte, error) {
	if v.Type() == reflect.TypeFor[string]() {
		return diag.AppendString(nil, v.String()), nil
	}
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	return json.Marshal(v.Addr().Interface())
}
