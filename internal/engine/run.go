package engine

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/fetch"
	"github.com/skein-mcp/skein/internal/engine/plan"
)

// A run is one request being executed.
type run struct {
	*Engine
	op      *document.Operation
	plan    *plan.Plan
	values  document.Values
	session fetch.Session

	// ctx is set once the run makes calls.
	ctx context.Context

	// tasks has one for each of the plan's calls, by its ID.
	tasks []task

	// hasSent reports that a step has run, and stoppedBy is the write that failed.
	hasSent   bool
	stoppedBy *task

	// selections counts those that have been made for selective sources.
	selections atomic.Int32
}

// newRun rehearses a plan: it binds every call, so that a mistake in a late one
// refuses the request before an early one is sent.
func (e *Engine) newRun(req Request, op *document.Operation, p *plan.Plan, values document.Values) (*run, diag.List) {
	r := &run{Engine: e, op: op, plan: p, values: values, tasks: make([]task, len(p.Calls))}
	r.session.Open(e.client, fetch.Caller{Header: req.Header, AskAll: cmp.Or(req.AskAll, "add @all"), Progress: req.Progress}, len(p.Calls))
	b := r.newBinder()
	for i, call := range p.Calls {
		t := &r.tasks[i]
		t.Call, t.follower = call, follower{run: r, spent: &t.allWork}
		if err := t.bind(&b); err != nil {
			return nil, diag.List{err}
		}
	}
	if errs := r.checkRules(req); errs != nil {
		return nil, errs
	}
	return r, nil
}

// runStep returns when all the calls of a step have their results.
func (r *run) runStep(step *plan.Step) {
	switch step.Kind {
	case plan.InOrder:
		for _, inner := range step.Steps {
			r.runStep(inner)
		}
	case plan.AtOnce:
		r.runCalls(step.Calls)
	}
}

func (r *run) runCalls(calls []*plan.Call) {
	b := r.newBinder()
	requests := make([]*fetch.Request, 0, len(calls))
	for _, call := range calls {
		t := &r.tasks[call.ID]
		if err := r.ready(t, &b); err != nil {
			t.fail(err)
		} else {
			requests = append(requests, &t.request)
		}
	}
	if len(requests) > 0 {
		r.hasSent = true
		r.session.Fetch(r.ctx, requests)
	}
	for _, call := range calls {
		if t := &r.tasks[call.ID]; r.plan.Writes && t.failed {
			r.stoppedBy = cmp.Or(r.stoppedBy, t)
		}
	}
}

// ready prepares a task whose turn has come, or says why it is not to be sent.
func (r *run) ready(t *task, b *binder) *diag.Error {
	switch {
	case r.stoppedBy != nil:
		return diag.New(code.Skipped, nil, "This write was not sent, because %s failed before it.", diag.PathString(r.stoppedBy.Path)).
			WithHint("Once that is dealt with, send the skipped writes again.")
	case r.hasSent:
		// What is sent is bound to the variables as the earlier steps have left them.
		return t.bind(b)
	}
	return nil
}

// addresses returns those of the plan's own calls. r may be nil.
func (r *run) addresses() []string {
	if r == nil {
		return nil
	}
	addresses := make([]string, len(r.plan.Calls))
	for i, call := range r.plan.Calls {
		addresses[i] = call.Field.Operation.Address
	}
	return addresses
}
