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
}

// A task is one planned call, and what came of it.
type task struct {
	plan.Call
	call graph.Call

	// value is the projected result. It is nil or empty for null.
	value  *[]byte
	errs   diag.List
	header http.Header

	// failed reports that there is no result. A write that was applied and
	// whose result was then lost is not stopping, so later writes still run.
	failed, stopping bool
}

func (e *Engine) newRun(req Request, op *document.Operation, p *plan.Plan, values document.Values) (*run, diag.List) {
	r := &run{Engine: e, op: op, plan: p, values: values, tasks: make([]task, len(p.Calls))}
	room := int64(math.MaxInt)
	if e.Limits.ResultBytes > 0 {
		room = min(room, e.Limits.ResultBytes)
	}
	r.room.Store(room)

	room = max(room, leastArgumentBytes)
	header := forwarded(req.Header, e.Forward)
	for i, planned := range p.Calls {
		t, target := &r.tasks[i], planned.Field.Operation
		args, err := planned.Arguments(values, &room)
		if err != nil {
			return nil, diag.List{err}
		}
		t.Call = planned
		t.call = graph.Call{Operation: target.Def, Effect: target.Effect, Args: args, Header: header, WantHeader: planned.WantHeader}
	}
	return r, nil
}

// leastArgumentBytes is how much the arguments of a request may take with their
// variables filled in, unless the result may be larger still.
const leastArgumentBytes = 64 << 20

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
	t.errs, t.failed, t.stopping = diag.List{err}, true, true
}

func (r *run) call(ctx context.Context, t *task) {
	defer func() {
		if cause := recover(); cause != nil {
			t.value = nil
			t.fail(r.panicked(cause))
		}
	}()
	if r.Limits.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Limits.Timeout)
		defer cancel()
	}
	source := t.Field.Operation.Graph
	slots := r.slots[source]
	if !acquire(ctx, slots) {
		t.fail(r.neverSent(ctx))
		return
	}
	// The place is held while projecting too, which bounds the replies in memory.
	defer release(slots)

	result := source.Executor.Execute(ctx, &t.call)
	if result.Release != nil {
		defer result.Release()
	}
	t.header = result.Header
	if result.Err != nil {
		t.fail(r.callError(result.Err))
		return
	}
	if err := r.project(t, result.Data); err != nil {
		if r.plan.Writes {
			err.Message = "The write was applied. " + err.Message
			err.Hint = "Do not repeat the write; read its result with a query."
		}
		t.fail(err)
		t.stopping = false
	}
}

func acquire(ctx context.Context, slots chan struct{}) bool {
	if ctx.Err() != nil || slots == nil {
		return ctx.Err() == nil
	}
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func release(slots chan struct{}) {
	if slots != nil {
		<-slots
	}
}

func (r *run) neverSent(ctx context.Context) *diag.Error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return diag.New(code.Cancelled, nil, "The request was cancelled before this call was sent.").WithHint("Send it again if it is still wanted.")
	}
	return diag.New(code.Timeout, nil, "This call was not sent: its time ran out while it waited for one of %d places in flight.", r.Limits.InFlight).
		WithHint("Try again with fewer calls, or have the operator raise --timeout or --max-in-flight.")
}

// callError adds what only the engine knows to a source's error.
func (r *run) callError(from *graph.Error) *diag.Error {
	err := &diag.Error{Code: from.Code, Message: from.Message, Hint: from.Hint, Status: from.Status}
	if err.Code == code.Timeout && r.Limits.Timeout > 0 {
		err.Message += " (--timeout is " + r.Limits.Timeout.String() + ")"
	}
	if r.plan.Writes && !from.Applied && (err.Code == code.Timeout || err.Code == code.Cancelled) {
		err.Message += "; the write may have been applied"
		err.Hint = "Check with a read before repeating it."
	}
	return err
}

func (r *run) project(t *task, data []byte) *diag.Error {
	t.value = getBuffer()
	var err error
	*t.value, t.errs, err = project.Reply(*t.value, data, t.Call, int(r.room.Load()))
	if err == nil && r.reserve(len(*t.value)) {
		return nil
	}
	*t.value = (*t.value)[:0]
	if errors.Is(err, project.ErrSyntax) {
		return diag.New(code.BadReply, nil, "The reply is not valid JSON: %s", strings.Join(strings.Fields(diag.Clip(data)), " ")).
			WithHint("Try again; if it lasts, the API is at fault.")
	}
	return r.tooLarge()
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
