package engine

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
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
	room atomic.Int64

	// header is what sources get of the caller's headers.
	header http.Header

	// shared is nil unless some reply is needed for more than one projection.
	shared *shared
}

// A task is one planned call, and what came of it.
type task struct {
	plan.Call
	call graph.Call

	// value is the projected result. It is nil or empty for null.
	value  *[]byte
	header http.Header
	project.Result

	// failed reports that there is no result. A write that was applied and
	// whose result was then lost is not stopping, so later writes still run.
	failed, stopping bool

	follower
}

func (e *Engine) newRun(req Request, op *document.Operation, p *plan.Plan, values document.Values) (*run, diag.List) {
	r := &run{Engine: e, op: op, plan: p, values: values, tasks: make([]task, len(p.Calls))}
	room := int64(math.MaxInt)
	if e.Limits.ResultBytes > 0 {
		room = min(room, e.Limits.ResultBytes)
	}
	r.room.Store(room)

	r.header, room = forwarded(req.Header, e.Forward), document.ArgumentBytes
	for i, planned := range p.Calls {
		t, target := &r.tasks[i], planned.Field.Operation
		args, err := planned.Arguments(values, &room)
		if err != nil {
			return nil, diag.List{err}
		}
		t.Call = planned
		t.call = graph.Call{Operation: target.Def, Effect: target.Effect, Args: args, Header: r.header, WantHeader: planned.WantHeader}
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
		} else if r.call(ctx, t); t.stopping {
			stopped = t
		}
	}
}

func (t *task) fail(err *diag.Error) {
	err.At, err.Path = t.At(), t.Path
	t.value, t.Result = nil, project.Result{Errors: diag.List{err}}
	t.failed, t.stopping = true, true
}

// call makes a task's call, follows its pages and relations, and projects.
func (r *run) call(ctx context.Context, t *task) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fail(r.panicked(cause))
		}
	}()
	t.run, t.ctx = r, ctx
	op := t.Field.Operation
	var failure, lost *diag.Error
	if r.shared == nil {
		// Nothing else needs the reply, so it is projected where it lies.
		failure = r.send(ctx, op, &t.call, func(result *graph.Result) {
			if t.header = result.Header; result.Err == nil {
				lost = t.project(&project.Fetched{Data: result.Data, Call: &t.call, More: morePages(op, result.Page)})
			}
		})
	} else {
		failure, lost = t.compose()
	}
	switch {
	case failure != nil:
		t.fail(new(*failure))
	case lost != nil:
		if r.plan.Writes {
			lost.Message = "The write was applied. " + lost.Message
			lost.Hint = "Do not repeat the write; read its result with a query."
		}
		t.fail(lost)
		t.stopping = false
	}
}

// project projects a result. While that finds relations to fetch, it fetches
// them all at once and projects again, so each round goes one level deeper.
func (t *task) project(from *project.Fetched) *diag.Error {
	t.value = getBuffer()
	var err error
	for {
		*t.value, t.Result, err = project.Reply((*t.value)[:0], t.Call, from, t, int(t.run.room.Load()))
		if err != nil || len(t.wanted) == 0 {
			break
		}
		t.fetchWanted()
	}
	size := len(*t.value)
	for _, note := range t.Counts {
		size += len(note.Path) + len(note.Count)
	}
	switch {
	case err == nil && t.run.reserve(size):
		return nil
	case errors.Is(err, project.ErrSyntax):
		return notJSON(from.Data)
	case errors.Is(err, project.ErrTooMuchWork) && t.ctx.Err() != nil:
		return diag.New(code.Cancelled, nil, "The request was cancelled.").WithHint("Send it again if it is still wanted.")
	case errors.Is(err, project.ErrTooMuchWork):
		return diag.New(code.TooComplex, nil, "Relations and directives here would read the replies over too many times.").
			WithHint("Nest fewer of them or narrow the lists first, or have the operator raise --max-result-bytes.")
	}
	return t.run.tooLarge()
}

func notJSON(data []byte) *diag.Error {
	return diag.New(code.BadReply, nil, "The reply is not valid JSON: %s", strings.Join(strings.Fields(diag.Clip(data)), " ")).
		WithHint("Try again; if it lasts, the API is at fault.")
}

// reserve takes n bytes from the result's room, if they are there.
func (r *run) reserve(n int) bool {
	for {
		room := r.room.Load()
		if room < int64(n) {
			return false
		}
		if r.room.CompareAndSwap(room, room-int64(n)) {
			return true
		}
	}
}

func (r *run) tooLarge() *diag.Error {
	return diag.New(code.ResultTooLarge, nil, "This field would take the result past its limit of %s.", diag.Size(r.Limits.ResultBytes)).
		WithHint("Select fewer fields or ask for a smaller page, or have the operator raise --max-result-bytes.")
}
