package engine

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/project"
)

// A run is one request being executed.
type run struct {
	*Engine
	op     *document.Operation
	plan   *plan.Plan
	values document.Values
	tasks  []task

	// room is how many more bytes the result may take.
	room int64

	// header is what sources get of the caller's headers.
	header http.Header

	// shared is nil unless some reply is needed for more than one projection.
	shared *shared

	// projecting guards room. Each projection may take all that is left, so if
	// they overlapped, memory would pass the limit many times over.
	projecting sync.Mutex

	scratch sync.Map

	// askAll tells a caller how to get every page.
	askAll string
}

// A task is one planned call, and what came of it.
type task struct {
	plan.Call
	call graph.Call

	// value is the projected result. It is nil or empty for null.
	value *[]byte
	aside
	project.Result

	// failed reports that a read gave nothing, or that a write is not known to
	// have been applied. One whose result was lost has not failed.
	failed bool

	// answered reports that the backend carried out the task's own call.
	answered bool

	follower
}

func (e *Engine) newRun(req Request, op *document.Operation, p *plan.Plan, values document.Values) (*run, diag.List) {
	r := &run{Engine: e, op: op, plan: p, values: values, tasks: make([]task, len(p.Calls))}
	room := int64(math.MaxInt)
	if e.Limits.ResultBytes > 0 {
		room = min(room, e.Limits.ResultBytes)
	}
	r.room = room
	r.askAll = cmp.Or(req.AskAll, "add @all")

	r.header, room = forwarded(req.Header, e.Forward), document.ArgumentBytes
	push := pusher{values: values, room: &room}
	for i, planned := range p.Calls {
		t, target := &r.tasks[i], planned.Field.Operation
		args, err := planned.Arguments(values, &room)
		if err != nil {
			return nil, diag.List{err}
		}
		t.Call = planned
		t.call = r.newCall(target, args)
		t.call.WantHeader = planned.WantHeader
		if target.Graph.Selective {
			t.call.Selection = push.node(planned.Node)
		}
	}
	if push.err != nil {
		return nil, diag.List{push.err}
	}
	if errs := r.checkRules(req); errs != nil {
		return nil, errs
	}
	if r.needsSharing() {
		r.shared = newShared(r, req.Progress)
	}
	return r, nil
}

// forwarded returns the named headers, less any that the caller marked as meant
// for one hop only.
func forwarded(from http.Header, names []string) http.Header {
	var to http.Header
	for _, name := range names {
		if values := from[name]; len(values) > 0 && !httpguts.HeaderValuesContainsToken(from["Connection"], name) {
			if to == nil {
				to = make(http.Header, len(names))
			}
			to[name] = values
		}
	}
	return to
}

// callAll makes reads at once, and writes one by one until one fails.
func (r *run) callAll(ctx context.Context) {
	if !r.plan.Writes && len(r.tasks) > 1 {
		if r.shared != nil {
			jobs := make([]job, len(r.tasks))
			for i := range r.tasks {
				jobs[i] = job{op: r.tasks[i].Field.Operation, call: &r.tasks[i].call}
			}
			r.shared.sendTogether(ctx, jobs, true)
		}
		var wg sync.WaitGroup
		for i := range r.tasks {
			wg.Go(func() { r.call(ctx, &r.tasks[i]) })
		}
		wg.Wait()
		return
	}
	var stopped *task
	for i := range r.tasks {
		t := &r.tasks[i]
		if stopped != nil {
			t.fail(diag.New(code.Skipped, nil, "This write was not sent, because %s failed before it.", diag.PathString(stopped.Path)).
				WithHint("Once that is dealt with, send the skipped writes again."))
		} else if r.call(ctx, t); t.failed {
			stopped = t
		}
	}
}

func (t *task) fail(err *diag.Error) {
	err.At, err.Path = t.At(), t.Path
	t.value, t.Result = nil, project.Result{Errors: diag.List{err}}
	t.failed = true
}
