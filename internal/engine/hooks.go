package engine

import (
	"context"
	"net/http"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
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
// own, and the batch goes when all have either come out of it or been answered.
func (e *Engine) invokeBatch(ctx context.Context, source graph.BatchExecutor, jobs []job) []graph.Result {
	calls := make([]*graph.Call, len(jobs))
	if e.Around == nil {
		for i, j := range jobs {
			calls[i] = j.call
		}
		return source.ExecuteBatch(ctx, calls)
	}
	results, inner := make([]graph.Result, len(jobs)), make([]graph.Result, len(jobs))
	var arriving, finished sync.WaitGroup
	sent := make(chan struct{})
	arriving.Add(len(jobs))
	for i, j := range jobs {
		finished.Go(func() {
			var once sync.Once
			defer once.Do(arriving.Done)
			defer e.recoverInto(&results[i])
			results[i] = e.Around(ctx, j.op.Address, j.call, func(ctx context.Context, call *graph.Call) graph.Result {
				first := false
				once.Do(func() { calls[i], first = call, true; arriving.Done() })
				if !first {
					return source.Execute(ctx, call)
				}
				<-sent
				return inner[i]
			})
		})
	}
	arriving.Wait()
	e.sendArrived(ctx, source, calls, inner)
	close(sent)
	finished.Wait()
	return results
}

// sendArrived fills in the results of the calls that are not nil.
func (e *Engine) sendArrived(ctx context.Context, source graph.BatchExecutor, calls []*graph.Call, results []graph.Result) {
	var arrived []*graph.Call
	var places []int
	for i, call := range calls {
		if call != nil {
			arrived, places = append(arrived, call), append(places, i)
		}
	}
	var failure graph.Result
	func() {
		defer e.recoverInto(&failure)
		if len(arrived) == 1 {
			results[places[0]] = source.Execute(ctx, arrived[0])
		} else if len(arrived) > 1 {
			batch := source.ExecuteBatch(ctx, arrived)
			for k, i := range places {
				results[i] = batch[k]
			}
		}
	}()
	for _, i := range places {
		if failure.Err != nil {
			results[i] = failure
		}
	}
}

// recoverInto is deferred to turn a panic into a failed result.
func (e *Engine) recoverInto(result *graph.Result) {
	if cause := recover(); cause != nil {
		err := e.panicked(cause)
		*result = graph.Result{Err: &graph.Error{Code: err.Code, Message: err.Message, Hint: err.Hint}}
	}
}
