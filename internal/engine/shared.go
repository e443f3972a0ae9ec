package engine

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// heldPerResultByte is how many bytes of replies a request may hold for each
// byte that its result may have.
const heldPerResultByte = 4

// shared is what the tasks of one request have in common: the replies so far,
// so that identical reads are made once, and the budget of calls.
type shared struct {
	run *run

	mu      sync.Mutex
	replies map[string]*reply

	// calls is how many are left beyond the plan's own, and held how many more
	// bytes of replies may be kept.
	calls int
	held  int64

	reporting sync.Mutex
	progress  func(items int)
	gathered  int
}

// A reply is the outcome of one call. Its fields are set once done is closed.
type reply struct {
	done chan struct{}

	data    []byte
	partial []*graph.Error
	cut     [][]string
	page    *graph.Page
	err     *diag.Error
	aside

	// answered reports that the backend carried out the call.
	answered bool
}

// needsSharing reports whether any reply will be read more than once.
func (r *run) needsSharing() bool {
	if len(r.plan.Relations) > 0 || slices.ContainsFunc(r.plan.Calls, func(c plan.Call) bool { return c.All > 0 }) {
		return true
	}
	if r.plan.Writes || len(r.tasks) < 2 {
		return false
	}
	seen := make(map[string]bool, len(r.tasks))
	for i := range r.tasks {
		key := callKey(r.tasks[i].Field.Operation, &r.tasks[i].call)
		if seen[key] || batchSource(r.tasks[i].Field.Operation.Graph) != nil {
			return true
		}
		seen[key] = true
	}
	return false
}

func newShared(r *run, progress func(int)) *shared {
	s := &shared{run: r, replies: map[string]*reply{}, calls: math.MaxInt, held: math.MaxInt64, progress: progress}
	if r.Limits.Calls > 0 {
		s.calls = r.Limits.Calls - len(r.tasks)
	}
	if r.Limits.ResultBytes > 0 {
		s.held = heldPerResultByte * min(max(r.Limits.ResultBytes, 16<<20), math.MaxInt64/heldPerResultByte)
	}
	return s
}

// callKey is equal for identical calls. JSON has no NUL to confuse it.
func callKey(op *schema.Operation, call *graph.Call) string {
	key := strconv.AppendBool([]byte(op.Kind()+op.Address+"\x00"), call.WantHeader)
	if len(call.Selection) > 0 {
		// A selection is made once for each place in the document.
		key = fmt.Appendf(key, "%p", call.Selection)
	}
	for _, arg := range call.Args {
		key = append(append(key, 0), arg...)
	}
	return string(append(key, 0)) + call.Cursor
}

// forget drops the replies so far, which a write may have made stale.
func (s *shared) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.replies)
}

// fetch makes a call, or waits for the identical one. A call that is not one of
// the plan's own comes out of the budget.
func (s *shared) fetch(ctx context.Context, op *schema.Operation, call *graph.Call, planned bool) *reply {
	key := callKey(op, call)
	s.mu.Lock()
	rep := s.replies[key]
	if rep != nil {
		s.mu.Unlock()
		<-rep.done
		return rep
	}
	if !planned {
		if s.calls == 0 {
			s.mu.Unlock()
			return &reply{err: s.overBudget(op, 1, 0)}
		}
		s.calls--
	}
	rep = &reply{done: make(chan struct{})}
	s.replies[key] = rep
	s.mu.Unlock()

	defer close(rep.done)
	if !planned {
		if rep.err = s.run.spend(ctx, 1); rep.err != nil {
			s.run.auditCall(ctx, op, time.Now(), rep.err)
			return rep
		}
	}
	if err := s.run.send(ctx, op, call, func(result *graph.Result) { s.keep(op, rep, result) }); err != nil {
		rep.err = err
	}
	return rep
}

// keep copies a result into rep.
func (s *shared) keep(op *schema.Operation, rep *reply, result *graph.Result) {
	rep.aside, rep.answered = asideOf(result), result.Err == nil || result.Err.Applied
	if result.Err == nil {
		rep.err = s.keepData(op, rep, result)
	}
}

// keepData checks the syntax first, so that it cannot spoil the value around it.
func (s *shared) keepData(op *schema.Operation, rep *reply, result *graph.Result) *diag.Error {
	data := bytes.Trim(result.Data, " \t\r\n")
	if len(data) > 0 && jsonscan.Value(data, 0) != len(data) {
		return s.run.notJSON(op, data)
	}
	s.mu.Lock()
	s.held -= int64(len(data))
	full := s.held < 0
	s.mu.Unlock()
	if full {
		return diag.New(code.ResultTooLarge, nil, "The replies that this request has to hold are too large together.").
			WithHint("Fetch fewer pages or relations, or have the operator raise Options.Limits.ResultBytes.")
	}
	rep.data, rep.page, rep.partial, rep.cut = bytes.Clone(data), result.Page, result.Partial, result.Cut
	return nil
}

// afford returns an error unless the budget covers those of the calls that have
// not been made. Refusing them together spares the API a useless part of them.
func (s *shared) afford(jobs []job) *diag.Error {
	s.mu.Lock()
	defer s.mu.Unlock()
	needed, together := map[string]bool{}, map[*graph.Graph]bool{}
	for _, j := range jobs {
		switch key := callKey(j.op, j.call); {
		case s.replies[key] != nil:
		case batchSource(j.op.Graph) != nil:
			together[j.op.Graph] = true
		default:
			needed[key] = true
		}
	}
	if n := len(needed) + len(together); n > s.calls {
		return s.overBudget(jobs[0].op, n, s.calls)
	}
	return nil
}

func (s *shared) overBudget(op *schema.Operation, needed, left int) *diag.Error {
	return diag.New(code.TooManyCalls, nil, "Going on to %s needs %d more calls, and %d of the request's %d are left.", op.Address, needed, left, s.run.Limits.Calls).
		WithHint("Narrow the list first with its arguments, @filter or @first, ask for larger pages, or have the operator raise Options.Limits.Calls.")
}

// gather reports that a page has added items.
func (s *shared) gather(items int) {
	if s.progress == nil || items == 0 {
		return
	}
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.gathered += items
	s.progress(s.gathered)
}
