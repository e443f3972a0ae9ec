package resolvers

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A result reaches the engine as JSON, which cannot carry all of a Go value. So a value
// whose type has resolvers is held for the rest of its request, and its JSON has a handle.

// handleKey is where an object has its handle. No query can name it.
const handleKey = "__parent"

// A handle stands for a held value. None is used twice in a process, so that one from
// another request finds nothing rather than the wrong value.
type handle uint64

var handles atomic.Uint64

// hold keeps a struct as it is now, and returns its handle. Equal structs share one,
// so that a field of theirs is resolved once.
func hold(scratch *sync.Map, v reflect.Value) handle {
	kept := reflect.New(v.Type()).Elem()
	kept.Set(v)
	h := handle(handles.Add(1))
	scratch.Store(h, kept)
	if kept.Comparable() {
		first, _ := scratch.LoadOrStore(sameValue{kept.Interface()}, h)
		h, _ = first.(handle)
	}
	return h
}

// sameValue is the key of the handle that equal structs share.
type sameValue struct{ value any }

// held returns a shallow copy of the value that a handle stands for, as the type that a
// resolver takes: the struct, or a pointer to it.
func held(scratch *sync.Map, text []byte, as reflect.Type) (reflect.Value, error) {
	h, _ := strconv.ParseUint(string(text), 10, 64) // Zero is no handle.
	found, _ := scratch.Load(handle(h))
	kept, ok := found.(reflect.Value)
	if !ok || kept.Type() != indirect(as) {
		return kept, fmt.Errorf("it is not a %s that a resolver returned in this request", indirect(as))
	}
	parent := reflect.New(as).Elem()
	allocate(parent).Set(kept)
	return parent, nil
}

func bindParent(p graph.Parent) ([]json.RawMessage, *graph.Error) {
	if h := jsonscan.Get(p.Data, handleKey); len(h) > 0 {
		return []json.RawMessage{h}, nil
	}
	return []json.RawMessage{[]byte("0")}, nil
}
