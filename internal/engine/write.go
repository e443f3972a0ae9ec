package engine

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/caller/drain"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
)

// writing is the part of a run that sends writes. One goroutine uses it.
type writing struct {
	// writesPlanned counts the writes of the plan and of the loops that have been settled.
	// writesPaid counts those that have been taken from the caller's rate.
	writesPlanned, writesPaid int

	// hasBegun reports that the first write has had its turn, and endWrites tells the server
	// that the last has.
	hasBegun  bool
	endWrites func()

	// refused replaces the response, if the writes may not begin.
	refused diag.List

	// awaitsAnswer reports that the person has been asked, and the request will come again.
	awaitsAnswer bool

	// unkept says what became of a transaction that is not known to have been kept.
	unkept *diag.Error

	// previewed are the writes that a preview lists.
	previewed []plannedWrite
}

func (r *run) runWrite(step *plan.Step, f *frame) {
	if !r.hasBegun && r.stop.Load() == nil {
		r.hasBegun = true
		r.beginWrites()
	}
	for _, each := range step.Loops {
		for _, round := range r.startLoop(each, f) {
			r.runStep(each.Steps, []*frame{round})
		}
	}
	if len(step.Calls) > 0 {
		r.runCalls(step.Calls, []*frame{f})
		if r.stop.Load() == nil {
			r.session.ReportProgress(1)
		}
	}
}

// beginWrites stops a mutation before its first write unless all that is known of its writes
// is in order, the person agrees, the server is not stopping and the caller's rate covers
// them. So none of these leaves it half done.
func (r *run) beginWrites() {
	needsConfirming := r.Confirm && !r.req.Preview && slices.ContainsFunc(r.plan.AllCalls, isDestructive)
	h := &rehearsal{run: r, lists: needsConfirming || r.req.Preview}
	if r.plan.HasSteps || h.lists {
		failure := cmp.Or(h.frame(&r.root, r.plan.Steps), h.checkCounts(0))
		if failure != nil {
			r.failRehearsal(h, failure)
			return
		}
	}
	var err *diag.Error
	if r.req.Preview {
		r.previewed = h.writes
		r.stop.Store(&stop{})
		return
	}
	if needsConfirming {
		err = r.confirm(h.writes)
	}
	if err == nil {
		err = r.admitWrites(max(h.count, r.writesPlanned))
	}
	if err != nil {
		r.refuseWrites(err)
	}
}

func isDestructive(call *plan.Call) bool { return call.Field.Operation.Effect == graph.Destructive }

func (r *run) refuseWrites(err *diag.Error) {
	r.refused = diag.List{err}
	r.stop.Store(&stop{})
}

// failRehearsal lays a failure to the write or the loop of the request's own block where it
// was found. What has been read is still shown, since it says what to repair.
func (r *run) failRehearsal(h *rehearsal, failure *diag.Error) {
	switch {
	case h.at == nil || h.at.Kind != plan.Write || !r.plan.HasSteps:
		r.refuseWrites(failure)
		return
	case h.at.Calls != nil:
		r.root.tasks[h.at.Calls[0].ID].fail(failure)
	default:
		r.root.refuse(h.at.Loops[0], failure)
	}
	r.stop.Store(&stop{diag.PathString(failure.Path) + " cannot be", "Nothing was written. Repair that, and send the mutation again."})
}

// confirm has the person decide. Their answer holds for just the writes that they were shown.
func (r *run) confirm(writes []plannedWrite) *diag.Error {
	if i := slices.IndexFunc(writes, func(w plannedWrite) bool { return w.op == nil }); i >= 0 {
		return diag.New(code.Unconfirmed, nil, "The person must confirm these writes, and the list of the @each at %s is not known before the first; nothing was sent.",
			diag.PathString(writes[i].path)).WithHint("Read that list in a _read at the start, or send the earlier writes as a mutation of their own.")
	}
	if i := slices.IndexFunc(writes, func(w plannedWrite) bool { return w.unread != "" && w.op.Effect == graph.Destructive }); i >= 0 {
		return diag.New(code.Unconfirmed, nil, "The person must confirm %s, and its $%s is not read before the first write; nothing was sent.",
			diag.PathString(writes[i].path), writes[i].unread).WithHint("Read it in a _read at the start.")
	}
	if !slices.ContainsFunc(writes, func(w plannedWrite) bool { return w.op.Effect == graph.Destructive }) {
		return nil
	}
	answer := Refused
	if r.req.Ask != nil {
		shown := make([]string, len(writes))
		for i, w := range writes {
			shown[i] = w.op.Address + ": " + w.request + " " + string(w.args)
			if w.foreseen != nil {
				shown[i] += " matches, before any of these writes, " + string(w.foreseen)
			}
		}
		answer = r.req.Ask(shown)
	}
	if r.awaitsAnswer = answer == Awaited; answer == Agreed {
		return nil
	}
	return diag.New(code.Unconfirmed, nil, "This server has the person confirm a destructive write, and they were not asked; nothing was sent.").
		WithHint("Send it from an MCP client that supports elicitation.")
}

func (r *run) admitWrites(known int) *diag.Error {
	if r.endWrites = drain.Begin(r.ctx); r.endWrites == nil {
		return diag.New(code.Unavailable, nil, "The server is stopping, so no write was sent.").WithHint("Send it again shortly.")
	}
	if err := r.payFor(known); err != nil || r.plan.Atomic == nil {
		return err
	}
	return r.session.Begin(r.ctx, r.firstWrite())
}

// payFor takes from the caller's rate what it has not yet of so many writes in all.
func (r *run) payFor(writes int) *diag.Error {
	if writes <= r.writesPaid {
		return nil
	}
	unpaid := writes - r.writesPaid
	r.writesPaid = writes
	return r.Spend(r.ctx, unpaid)
}

// settleWrites says why none of a loop's writes is to be sent, or else pays for those that
// are known. Its list may have come from an earlier write, so it is rehearsed now.
func (r *run) settleWrites(each *plan.Each, f *frame, rounds int) *diag.Error {
	h := &rehearsal{run: r}
	if failure := cmp.Or(h.loop(f, each), h.checkCounts(r.writesPlanned)); failure != nil {
		return failure
	}
	known := r.writesPlanned + h.count
	r.writesPlanned += rounds * each.Writes()
	return r.payFor(known)
}
