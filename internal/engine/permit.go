package engine

import (
	"context"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/caller/drain"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// execute runs a planned request, if it is confirmed, the server is not stopping
// and the caller's rate covers all of the plan's own calls. So none of these
// leaves a mutation half done.
func (r *run) execute(ctx context.Context, req Request) Response {
	if r.deny(ctx) {
		return r.respond()
	}
	if !req.Confirmed && r.needsConfirming() {
		return r.unconfirmed()
	}
	if r.plan.Writes {
		end := drain.Begin(ctx)
		if end == nil {
			return r.refusal(diag.List{diag.New(code.Unavailable, nil, "The server is stopping, so no write was sent.").WithHint("Send it again shortly.")})
		}
		defer end()
	}
	if err := r.Spend(ctx, len(r.tasks)); err != nil {
		return r.refusal(diag.List{err})
	}
	r.ctx = ctx
	r.runStep(r.plan.Steps)
	return r.respond()
}

func (r *run) needsConfirming() bool {
	return r.Confirm && slices.ContainsFunc(r.plan.Calls, func(call *plan.Call) bool { return call.Field.Operation.Effect == graph.Destructive })
}

// Pending returns the calls of a request that would be refused as unconfirmed, each
// as its address, its preview and its arguments. It is nil for any other request.
// Nothing is sent, audited or counted.
func (e *Engine) Pending(req Request) []string {
	r, errs := e.start(req)
	if errs != nil || len(r.plan.Denied) > 0 || !r.needsConfirming() {
		return nil
	}
	pending, _ := r.pending() // Execute reports the errors.
	return pending
}

func (r *run) pending() ([]string, diag.List) {
	pending := make([]string, len(r.tasks))
	for i := range r.tasks {
		t := &r.tasks[i]
		op := t.Field.Operation
		request, errs := r.preview(t)
		if errs != nil {
			return nil, errs
		}
		// A preview may give only the size of a body.
		var args jsonscan.Object
		for at, value := range t.request.Call.Args {
			if value != nil {
				args.Add(op.Def.Args[at].Name, value)
			}
		}
		pending[i] = op.Address + ": " + request + " " + string(args.JSON())
	}
	return pending, nil
}

func (r *run) unconfirmed() Response {
	if _, errs := r.pending(); errs != nil {
		return r.refusal(errs)
	}
	return r.refusal(diag.List{diag.New(code.Unconfirmed, nil, "This server has the person confirm a destructive write, and they were not asked; nothing was sent.").
		WithHint("Send it from an MCP client that supports elicitation.")})
}

// listed refuses a document that the allow-list does not have.
func (e *Engine) listed(req Request) diag.List {
	if e.Listed == nil || e.Listed(req.Query, req.OperationName) {
		return nil
	}
	return diag.List{diag.New(code.NotListed, nil, "This server runs only the operations that its operator has named, and this is not one.").
		WithHint("Call one of its tools, or have the operator add the document to Options.Named.Files.")}
}
