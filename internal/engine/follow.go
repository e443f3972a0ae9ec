package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/schema"
)

// workPerResultByte is how many bytes of replies a task may read over, for each
// byte that the result may have. Relations that lead back to where they came
// from cost few calls, so nothing else bounds them inside a filter.
const workPerResultByte = 32

// A follower is the part of a task that fetches relations. Only the task's own
// goroutine uses it.
type follower struct {
	run *run
	ctx context.Context

	// known has every relation asked for, and nil for those still wanted.
	known  map[string]*project.Fetched
	wanted []*want

	templates map[project.Use]template

	work, checked int64
}

// A want is a relation's call that a projection is waiting for.
type want struct {
	key  string
	op   *schema.Operation
	call *graph.Call
	most int

	// alone keeps the call out of a batch.
	alone bool

	// result stays nil if a batch did not have it.
	result *project.Fetched
}

// A job is one call with its pages, and what to do with the result.
type job struct {
	op   *schema.Operation
	call *graph.Call
	most int
	done func(*project.Fetched)
}

// compose runs a task whose replies are shared.
func (t *task) compose() *diag.Error {
	s, op := t.run.shared, t.Field.Operation
	if t.run.plan.Writes {
		s.forget()
	}
	first := s.fetch(t.ctx, op, &t.call, true)
	if t.aside, t.answered = first.aside, first.answered; first.err != nil {
		return first.err
	}
	return t.project(s.pages(t.ctx, op, &t.call, first, t.All))
}

// Spend implements [project.Fetcher].
func (f *follower) Spend(n int) bool {
	const checkEvery = 1 << 20
	if f.work += int64(n); f.work-f.checked < checkEvery {
		return true
	}
	limit := max(f.run.Limits.ResultBytes, 16<<20)
	if f.ctx.Err() != nil || f.run.Limits.ResultBytes > 0 && f.work/workPerResultByte > limit {
		return false
	}
	f.checked = f.work
	return true
}

var nullKey = &project.Fetched{}

// Follow implements [project.Fetcher].
func (f *follower) Follow(r *schema.Relation, use project.Use, parent graph.Parent) *project.Fetched {
	if r.On.Guarded && !r.IsResolver() {
		// A relation may find its key in more places than it declares.
		f.work += int64(len(parent.Data))
		parent.Data = schema.Strip(parent.Data, r.On)
	}
	bound, bindErr := r.Def.Bind(parent)
	if bindErr != nil {
		return &project.Fetched{Err: f.run.callError(bindErr, false)}
	}
	if bound == nil {
		return nullKey
	}
	common, most := f.template(r, use), use.All
	if common.err != nil {
		return &project.Fetched{Err: common.err}
	}
	op := r.Operation
	call := new(f.run.newCall(op, make([]json.RawMessage, len(op.Def.Args))))
	call.Selection = common.selection
	for i, value := range common.free {
		call.Args[r.Free[i]] = value
	}
	for i, value := range bound {
		call.Args[r.Def.Bound[i]] = value
	}
	key := strconv.Itoa(most) + callKey(op, call)
	// Each of these costs about as much as reading a kilobyte.
	f.work += int64(len(parent.Data)+len(key)) + 1<<10
	fetched, asked := f.known[key]
	if !asked {
		if f.known == nil {
			f.known = map[string]*project.Fetched{}
		}
		f.known[key], f.wanted = nil, append(f.wanted, &want{key: key, op: op, call: call, most: most})
	}
	return fetched
}

// A template is what the calls for one use of a relation have in common.
type template struct {
	free      []json.RawMessage
	selection []graph.Selection
	err       *diag.Error
}

func (f *follower) template(r *schema.Relation, use project.Use) template {
	t, ok := f.templates[use]
	if ok {
		return t
	}
	push := pusher{values: f.run.values, room: new(int64(document.ArgumentBytes))}
	switch selective := r.Operation.Graph.Selective; {
	case use.Node != nil:
		if t.free, t.err = use.Node.Arguments(push.values, push.room); selective {
			t.selection = push.node(use.Node)
		}
		t.err = cmp.Or(t.err, push.err)
	case use.Want != nil && selective:
		t.selection = unseen(r.Field.Type, use.Want.Sub)
	}
	if f.templates == nil {
		f.templates = map[project.Use]template{}
	}
	f.templates[use] = t
	return t
}

// fetchWanted makes the calls that the last projection asked for.
func (f *follower) fetchWanted() {
	for len(f.wanted) > 0 {
		f.runJobs(f.run.jobsFor(f.wanted))
		missed := f.wanted[:0]
		for _, w := range f.wanted {
			if f.known[w.key] = w.result; w.result == nil {
				w.alone, missed = true, append(missed, w)
			}
		}
		f.wanted = missed
	}
}

func (f *follower) runJobs(jobs []job) {
	s := f.run.shared
	if err := s.afford(jobs); err != nil {
		for _, j := range jobs {
			j.done(&project.Fetched{Err: err})
		}
		return
	}
	s.sendTogether(f.ctx, jobs, false)
	var wg sync.WaitGroup
	for _, j := range jobs {
		wg.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					j.done(&project.Fetched{Err: f.run.panicked(cause)})
				}
			}()
			j.done(s.pages(f.ctx, j.op, j.call, s.fetch(f.ctx, j.op, j.call, false), j.most))
		})
	}
	wg.Wait()
}
