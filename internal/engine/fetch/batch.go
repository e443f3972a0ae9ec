package fetch

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// A batch stands for several requests that each ask for one record by its key. The
// operator declares which operation takes a list of such keys.
type batch struct {
	*schema.Batch
	members []*Request

	// missed are the members whose records the reply did not have.
	missed []*Request
}

// intoBatches replaces requests by batches wherever one stands for two or more.
func (s *Session) intoBatches(requests []*Request) ([]*Request, []*batch) {
	if !slices.ContainsFunc(requests, isBatchable) {
		return requests, nil
	}
	var fewer []*Request
	var ops []*schema.Operation
	byOp := map[*schema.Operation][]*Request{}
	for _, r := range requests {
		if !isBatchable(r) {
			fewer = append(fewer, r)
			continue
		}
		if byOp[r.Op] == nil {
			ops = append(ops, r.Op)
		}
		byOp[r.Op] = append(byOp[r.Op], r)
	}
	var batches []*batch
	for _, op := range ops {
		for members := range slices.Chunk(byOp[op], op.Batch.Size) {
			if len(members) == 1 {
				fewer = append(fewer, members[0])
				continue
			}
			b := &batch{Batch: op.Batch, members: members}
			batches, fewer = append(batches, b), append(fewer, b.request(s))
		}
	}
	return fewer, batches
}

// isBatchable reports whether a request has a key that can be listed, and no other argument.
func isBatchable(r *Request) bool {
	b := r.Op.Batch
	if b == nil || r.Prepaid || r.nested != nil {
		return false
	}
	for i, arg := range r.Call.Args {
		if isGiven, isKey := arg != nil, i == b.KeyArg; isGiven != isKey {
			return false
		}
	}
	key, list := r.Call.Args[b.KeyArg], listType(b)
	if list.Kind != graph.List {
		return !bytes.ContainsRune(key, ',')
	}
	return schema.Fit(key, list.Of) != nil
}

// listType is the type of the argument that takes the keys: a list, or text with commas.
func listType(b *schema.Batch) *schema.Type { return b.With.Field.AllArgs()[b.ListArg].Type.Nullable() }

func (b *batch) request(s *Session) *Request {
	args := make([]json.RawMessage, len(b.With.Def.Args))
	args[b.ListArg] = b.keys()
	r := &Request{Op: b.With, Call: s.NewCall(b.With, args), Receiver: b}
	r.Ask(partial.Demand{Enough: len(b.members)})
	return r
}

func (b *batch) keys() json.RawMessage {
	list, keys := listType(b.Batch), make([][]byte, len(b.members))
	if list.Kind == graph.List {
		for i, r := range b.members {
			keys[i] = schema.Fit(r.Call.Args[b.KeyArg], list.Of)
		}
		return jsonscan.Array(keys)
	}
	for i, r := range b.members {
		keys[i] = jsonscan.Unquote(r.Call.Args[b.KeyArg])
	}
	return diag.AppendString(nil, string(bytes.Join(keys, []byte(","))))
}

// Receive gives each member its record. Records are matched by key, never by position.
func (b *batch) Receive(reply *Reply) {
	gaps := reply.Gaps.At(b.Items)
	records := map[string]Reply{}
	for i, record := range slices.Collect(jsonscan.Items(jsonscan.Get(reply.Data, b.Items...))) {
		key := jsonscan.Unquote(jsonscan.Get(record, b.Key...))
		records[string(key)] = Reply{Data: record, Gaps: gaps.Item(i)}
	}
	for _, r := range b.members {
		record, found := records[string(jsonscan.Unquote(r.Call.Args[b.KeyArg]))]
		switch {
		case found:
			record.Call = &r.Call
			r.Receiver.Receive(&record)
		case reply.Err != nil && reply.Err.Code != code.Incomplete:
			r.Receiver.Receive(&Reply{Err: reply.Err})
		default:
			b.missed = append(b.missed, r)
		}
	}
}
