package engine

import (
	"context"
	"slices"
	"time"

	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/schema"
)

// Denies reports whether scopes deny any part of a document, whatever its
// variables are. It must be one that is valid for a caller with every scope.
func (e *Engine) Denies(req Request) bool {
	ready, errs := e.prepare(req)
	return errs != nil || ready.op.HasDenied()
}

// deny deals with what scopes keep from a request, and reports whether that is all
// of it. One denied write stops them all, so that none is sent twice when the
// caller comes back with more scopes.
func (r *run) deny(ctx context.Context) (all bool) {
	r.auditDenied(ctx)
	denied := r.plan.Denied
	if len(denied) == 0 || !r.plan.Writes && len(r.plan.AllCalls) > 0 {
		return false
	}
	if r.plan.Writes {
		r.stop.Store(&stop{diag.PathString(denied[0].Path) + " is forbidden", "Send the mutation again without that."})
	}
	r.runStep(r.plan.Steps, []*frame{&r.root})
	var scopes []string
	for _, call := range denied {
		scopes = append(scopes, call.Denial.Scopes...)
	}
	access.NeedScopes(ctx, slices.Compact(slices.Sorted(slices.Values(scopes))))
	return true
}

// auditDenied records each operation that was asked for and denied, once.
func (r *run) auditDenied(ctx context.Context) {
	if r.Audit == nil {
		return
	}
	var seen []*schema.Operation
	record := func(n *plan.Node) {
		if op := n.Field.Operation; op != nil && !slices.Contains(seen, op) {
			seen = append(seen, op)
			r.client.Audit.Call(ctx, op, time.Now(), n.Forbidden())
		}
	}
	for _, call := range r.plan.Denied {
		record(call.Node)
	}
	for _, n := range r.plan.DeniedFields {
		record(n)
	}
}

func forbidden(call *plan.Call, path []diag.PathPart) *diag.Error {
	err := call.Forbidden()
	err.Path = path
	return err
}

// denials returns an error for each place in the document that is denied.
func denials(p *plan.Plan) diag.List {
	const most = 20
	var errs diag.List
	for _, call := range p.Denied {
		errs = append(errs, forbidden(call, call.Path))
	}
	for _, n := range p.DeniedFields {
		if len(errs) < most && !slices.ContainsFunc(errs, func(err *diag.Error) bool { return err.At == n.At() }) {
			errs = append(errs, n.Forbidden())
		}
	}
	return errs
}
