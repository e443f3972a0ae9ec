package engine

import (
	"slices"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/schema"
)

// firstWrite returns the operation of the plan's first write.
func (r *run) firstWrite() *schema.Operation {
	return r.plan.AllCalls[slices.IndexFunc(r.plan.AllCalls, func(call *plan.Call) bool { return !call.Field.Operation.IsRead() })].Field.Operation
}

// endTransaction keeps the writes of an @atomic mutation if nothing has stopped it, and else
// takes back all that its calls gave.
func (r *run) endTransaction() {
	var cause *diag.Error
	isUndone := true
	if s := r.stop.Load(); s != nil {
		r.session.Rollback()
		cause = &diag.Error{Message: s.cause}
	} else if cause, isUndone = r.session.Commit(r.ctx, r.firstWrite()); cause == nil {
		return
	}
	r.stop.Store(&stop{cause: "the transaction was not kept"})
	err := diag.New(code.Undone, nil, "None of this mutation's writes was kept. %s", diag.Sentence(cause.Message)).
		WithHint("Deal with that, and send the whole mutation again.")
	if !isUndone {
		err = diag.New(cause.Code, nil, "Either all of this mutation's writes were kept or none, and it is not known which. %s", diag.Sentence(cause.Message)).
			WithHint("Check with a read before repeating it.")
	}
	r.unkept = err
	r.root.takeBack(isUndone)
	r.client.Audit.Refusal(r.ctx, err.Code, r.addresses())
}

// takeBack drops the results of the calls that were made in a transaction which was not kept.
func (f *frame) takeBack(isUndone bool) {
	for i := range f.tasks {
		t := &f.tasks[i]
		if !t.isInTransaction {
			continue
		}
		if t.isDone && !t.Field.Operation.IsRead() {
			// Its errors say that it was applied.
			t.Errors = nil
		}
		t.value, t.Result, t.failed = nil, project.Result{Errors: t.Errors}, true
		t.isDone, t.isInDoubt = false, !isUndone
	}
	for _, l := range f.loops {
		for _, round := range l.rounds {
			round.takeBack(isUndone)
		}
	}
}
