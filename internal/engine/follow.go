package engine

import (
	"encoding/json"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine/fetch"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/schema"
)

// A follower is the part of a task that fetches relations. One goroutine
// uses it: that which receives the task's reply.
type follower struct {
	run *run

	// known has every relation's call that was asked for, and wanted those not yet made.
	known  map[relatedKey]*related
	wanted []*fetch.Request

	// bindings keep what the calls for one use of a relation have in common.
	bindings map[project.Use]binding

	// work counts the bytes read, and checked how many it was when last found within bounds.
	work, checked int64
}

type relatedKey struct {
	call       string
	most       int
	needsWhole bool
}

// A related is a relation's call. Its reply is nil until that has been made.
type related struct {
	request fetch.Request
	reply   *fetch.Reply
}

// Receive implements [fetch.Receiver].
func (r *related) Receive(reply *fetch.Reply) { r.reply = reply }

// SpendWork implements [project.Fetcher].
func (f *follower) SpendWork(n int) bool {
	const checkEvery = 1 << 20
	f.work += int64(n)
	if f.work-f.checked < checkEvery {
		return true
	}
	if f.run.ctx.Err() != nil || !f.run.session.CoversWork(f.work) {
		return false
	}
	f.checked = f.work
	return true
}

// noKey is what a relation leads to from a null key.
var noKey = &fetch.Reply{}

// Follow implements [project.Fetcher].
func (f *follower) Follow(r *schema.Relation, use project.Use, parent graph.Parent) *fetch.Reply {
	if r.On.MayHoldWithheld && !r.IsResolver() {
		// A relation may find its key in more places than it declares.
		f.work += int64(len(parent.Data))
		parent.Data = schema.Strip(parent.Data, r.On)
	}
	keys, err := r.Def.Bind(parent)
	if err != nil {
		return &fetch.Reply{Err: f.run.client.Describe(r.Operation, err)}
	}
	if keys == nil {
		return noKey
	}
	bound := f.binding(r, use)
	if bound.err != nil {
		return &fetch.Reply{Err: bound.err}
	}
	args := make([]json.RawMessage, len(r.Operation.Def.Args))
	for i, value := range bound.args {
		args[r.Free[i]] = value
	}
	for i, value := range keys {
		args[r.Def.Bound[i]] = value
	}
	request := fetch.Request{
		Op: r.Operation, Call: f.run.session.NewCall(r.Operation, args), SelectionID: bound.selectionID,
		Most: use.All,
	}
	// One record by its key has no pages, so all its uses share a place in a batch.
	request.NeedsWhole = use.Node != nil && use.Node.NeedsWhole() && r.Operation.Batch == nil
	request.Call.Selection = bound.selection
	key := relatedKey{request.Key(), request.Most, request.NeedsWhole}
	// Coming this far costs about as much as reading a kilobyte.
	f.work += int64(len(parent.Data)+len(key.call)) + 1<<10
	if asked := f.known[key]; asked != nil {
		return asked.reply
	}
	f.want(key, &related{request: request})
	return nil
}

func (f *follower) want(key relatedKey, r *related) {
	if f.known == nil {
		f.known = map[relatedKey]*related{}
	}
	r.request.Receiver = r
	f.known[key], f.wanted = r, append(f.wanted, &r.request)
}

func (f *follower) binding(r *schema.Relation, use project.Use) binding {
	bound, ok := f.bindings[use]
	if ok {
		return bound
	}
	b := f.run.newBinder()
	switch {
	case use.Node != nil:
		bound = b.bind(use.Node, r.Operation)
	case use.Want != nil && r.Operation.Graph.Selective:
		bound = b.withSelection(nil, unseen(r.Field.Type, use.Want.Sub))
	}
	if f.bindings == nil {
		f.bindings = map[project.Use]binding{}
	}
	f.bindings[use] = bound
	return bound
}

// fetchWanted makes the calls that the last projection asked for.
func (f *follower) fetchWanted() {
	wanted := f.wanted
	f.wanted = nil
	f.run.session.Fetch(f.run.ctx, wanted)
}
