package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// call makes a task's call, follows its pages and relations, and projects.
func (r *run) call(ctx context.Context, t *task) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fail(r.panicked(cause))
		}
	}()
	t.run, t.ctx = r, ctx
	op := t.Field.Operation
	var err *diag.Error
	if r.shared != nil {
		err = t.compose()
	} else {
		// Nothing else needs the reply, so it is projected where it lies.
		var lost *diag.Error
		err = r.send(ctx, op, &t.call, func(result *graph.Result) {
			t.aside, t.answered = asideOf(result), result.Err == nil || result.Err.Applied
			if result.Err == nil {
				fetched := r.onePage(op, &t.call, result.Data, result.Page, t.Reshaped)
				fetched.Partial, fetched.Cut = result.Partial, result.Cut
				lost = t.project(fetched)
			}
		})
		err = cmp.Or(err, lost)
	}
	if err != nil {
		t.fail(new(*err))
	}
	t.settle()
}

// doNotRepeat is the hint for a write that was applied and whose result was lost.
const doNotRepeat = "Do not repeat the write; read its result with a query."

// settle decides whether a task failed. A write that was applied did not, and
// its errors say so, since a null invites a model to send it again.
func (t *task) settle() {
	own := slices.IndexFunc(t.Errors, func(e *diag.Error) bool { return len(e.Path) == len(t.Path) })
	switch {
	case !t.run.plan.Writes:
		t.failed = len(t.Errors) > 0 && (t.value == nil || jsonscan.IsNull(*t.value))
	case own < 0:
	case t.answered:
		if err := t.Errors[own]; !err.Applied {
			err.Message, err.Hint = "The write was applied. "+err.Message, doNotRepeat
		}
		t.failed = false
	}
}

// project projects a result. While that finds relations to fetch, it fetches
// them all at once and projects again, so each round goes one level deeper.
func (t *task) project(from *project.Fetched) *diag.Error {
	err := t.projectOnce(from)
	for err == nil && len(t.wanted) > 0 {
		t.fetchWanted()
		err = t.projectOnce(from)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, project.ErrSyntax):
		return t.run.notJSON(t.Field.Operation, from.Data)
	case errors.Is(err, project.ErrTooMuchWork) && t.ctx.Err() != nil:
		return diag.New(code.Cancelled, nil, "The request was cancelled.").WithHint("Send it again if it is still wanted.")
	case errors.Is(err, project.ErrTooMuchWork):
		return diag.New(code.TooComplex, nil, "Relations and directives here would read the replies over too many times.").
			WithHint("Nest fewer of them or narrow the lists first, or have the operator raise Options.Limits.ResultBytes.")
	}
	return t.run.tooLarge()
}

// projectOnce keeps the value, and takes its room, only if nothing is wanted.
func (t *task) projectOnce(from *project.Fetched) (err error) {
	r := t.run
	r.projecting.Lock()
	defer r.projecting.Unlock()
	value := getBuffer()
	*value, t.Result, err = project.Reply(*value, t.Call, from, t, int(r.room))
	if err != nil || len(t.wanted) > 0 {
		putBuffer(value)
		return err
	}
	t.value, r.room = value, r.room-int64(len(*value))
	for _, note := range t.Counts {
		r.room -= int64(len(note.Path) + len(note.Count))
	}
	return nil
}

func (e *Engine) notJSON(op *schema.Operation, data []byte) *diag.Error {
	return e.badReply(op, "The reply is not valid JSON", data).WithHint("Try again; if it lasts, the API is at fault.")
}

func (r *run) tooLarge() *diag.Error {
	return diag.New(code.ResultTooLarge, nil, "This field would take the result past its limit of %s.", diag.Size(r.Limits.ResultBytes)).
		WithHint("Select fewer fields or ask for a smaller page, or have the operator raise Options.Limits.ResultBytes.")
}
