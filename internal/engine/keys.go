package engine

import (
	"encoding/json"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/conform"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// keys returns what a relation takes from its parent, or nil if that is null.
func (f *follower) keys(r *schema.Relation, parent graph.Parent) ([]json.RawMessage, *diag.Error) {
	bind := func(data []byte) ([]json.RawMessage, *graph.Error) {
		if r.On.MayHoldWithheld && !r.IsResolver() {
			// A relation may find its key in more places than it declares.
			f.work += int64(len(data))
			data = schema.Strip(data, r.On)
		}
		return r.Def.Bind(graph.Parent{Data: data, Call: parent.Call, Depth: parent.Depth})
	}
	keys, err := bind(parent.Data)
	if keys == nil {
		record, unreadable := conform.Record(r.On, parent.Data)
		if unreadable != nil {
			return nil, unreadable
		}
		if record != nil {
			keys, err = bind(record)
		}
	}
	if err != nil {
		return nil, f.run.client.Describe(r.Operation, err)
	}
	return keys, nil
}

// A check holds a relation's replies to the keys that asked for them. The zero check has none.
type check struct {
	by   *schema.Relation
	keys []json.RawMessage
}

func checkOf(r *schema.Relation, keys []json.RawMessage) check {
	if r.Def.Verify == nil {
		return check{}
	}
	return check{r, keys}
}

// verifier returns [fetch.Request.Verify], or nil. It reads
// a reply as a projection will, through an envelope that was not declared.
func (c check) verifier() func([]byte) *graph.Error {
	r := c.by
	if r == nil {
		return nil
	}
	return func(data []byte) *graph.Error {
		data = jsonscan.Get(data)
		var read []byte
		if result := r.Operation.Field.Type.Nullable(); result.Of == nil {
			read, _ = conform.Record(result, data) // The projection reports a reply that cannot be read.
		} else if jsonscan.Peek(data, 0) == '{' {
			read = conform.List(r.Operation, data)
		}
		if read == nil {
			read = data
		}
		return r.Def.Verify(c.keys, read)
	}
}
