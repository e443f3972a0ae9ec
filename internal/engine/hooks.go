package engine

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Summary is what a rule sees of a request. The root package's Plan documents it.
type Summary struct {
	Query, OperationName string
	Header               http.Header
	Mutation             bool
	Depth, Fields        int
	Addresses            []string
}

// checkRules runs on every request, since a rule may depend on the caller.
func (r *run) checkRules(req Request) diag.List {
	if len(r.Rules) == 0 {
		return nil
	}
	s := Summary{Query: req.Query, OperationName: r.op.Def.Name, Header: req.Header, Mutation: r.plan.Writes, Depth: r.op.Depth, Fields: r.op.Fields}
	for _, call := range r.plan.Calls {
		s.Addresses = append(s.Addresses, call.Field.Operation.Address)
	}
	for _, related := range r.plan.Relations {
		s.Addresses = append(s.Addresses, related.Operation.Address)
		if batch := related.Operation.Batch; batch != nil {
			s.Addresses = append(s.Addresses, batch.With.Address)
		}
	}
	var errs diag.List
	for _, rule := range r.Rules {
		if err := rule(s); err != nil {
			errs = append(errs, diag.New(code.Invalid, r.op.Def.Position, "%v", err).WithHint("This is a rule of this server; change the request to meet it."))
		}
	}
	return errs
}

// Next hands a call to its source.
type Next func(context.Context, *graph.Call) graph.Result

// invoke makes one call through the middleware.
func (e *Engine) invoke(ctx context.Context, op *schema.Operation, call *graph.Call) graph.Result {
	if e.Around == nil {
		return op.Graph.Executor.Execute(ctx, call)
	}
	return e.Around(ctx, op.Address, call, op.Graph.Executor.Execute)
}

// invokeBatch makes calls together. Each passes through the middleware on its
// own, and those that come out with their context and headers unchanged go on
// as a batch.
func (e *Engine) invokeBatch(ctx context.Context, source graph.BatchExecutor, jobs []job) []graph.Result {
	if e.Around == nil {
		calls := make([]*graph.Call, len(jobs))
		for i, j := range jobs {
			calls[i] = j.call
		}
		return source.ExecuteBatch(ctx, calls)
	}
	results := make([]graph.Result, len(jobs))
	arrivals, finished := make(chan arrival), make(chan struct{})
	alone := make(chan struct{}, cmp.Or(e.Limits.InFlight, len(jobs)))
	for i, j := range jobs {
		go func() {
			defer func() { finished <- struct{}{} }()
			defer e.recoverInto(&results[i])
			results[i] = e.Around(ctx, j.op.Address, j.call, func(own context.Context, call *graph.Call) graph.Result {
				if own == ctx && maps.EqualFunc(call.Header, j.call.Header, slices.Equal) {
					return joinBatch(ctx, arrivals, call)
				}
				alone <- struct{}{}
				defer release(alone)
				return source.Execute(own, call)
			})
		}()
	}
	e.collect(ctx, source, len(jobs), arrivals, finished)
	return results
}

// An arrival is a call that has come out of the middleware.
type arrival struct {
	call   *graph.Call
	answer chan graph.Result
}

func joinBatch(ctx context.Context, arrivals chan<- arrival, call *graph.Call) graph.Result {
	a := arrival{call, make(chan graph.Result, 1)}
	select {
	case arrivals <- a:
		return <-a.answer
	case <-ctx.Done():
		return graph.Result{Err: &graph.Error{Code: code.Unreachable, Message: "the call's time ran out before it was sent", Hint: "Try again."}}
	}
}

// stragglerWait is how long a batch waits for a call that is still in the
// middleware. It may be held there by a lock that a call in the batch has.
const stragglerWait = 10 * time.Millisecond

// collect sends the calls that arrive until all of those running have finished.
func (e *Engine) collect(ctx context.Context, source graph.BatchExecutor, running int, arrivals <-chan arrival, finished <-chan struct{}) {
	var waiting []arrival
	for running > 0 {
		var patience <-chan time.Time
		if len(waiting) > 0 {
			patience = time.After(stragglerWait)
		}
		late := false
		select {
		case a := <-arrivals:
			waiting = append(waiting, a)
		case <-finished:
			running--
		case <-patience:
			late = true
		}
		if len(waiting) > 0 && (late || len(waiting) >= running) {
			e.sendArrived(ctx, source, waiting)
			waiting = nil
		}
	}
}

func (e *Engine) sendArrived(ctx context.Context, source graph.BatchExecutor, arrived []arrival) {
	var failure graph.Result
	answered := 0
	defer func() {
		for _, a := range arrived[answered:] {
			a.answer <- failure
		}
	}()
	defer e.recoverInto(&failure)
	calls := make([]*graph.Call, len(arrived))
	for i, a := range arrived {
		calls[i] = a.call
	}
	var results []graph.Result
	if len(calls) == 1 {
		results = []graph.Result{source.Execute(ctx, calls[0])}
	} else {
		results = source.ExecuteBatch(ctx, calls)
	}
	for ; answered < len(arrived); answered++ {
		arrived[answered].answer <- results[answered]
	}
}

// recoverInto is deferred to turn a panic into a failed result.
func (e *Engine) recoverInto(result *graph.Result) {
	if cause := recover(); cause != nil {
		err := e.panicked(cause)
		*result = graph.Result{Err: &graph.Error{Code: err.Code, Message: err.Message, Hint: err.Hint}}
	}
}
