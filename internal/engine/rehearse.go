package engine

import (
	"sync/atomic"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// A rehearsal goes through steps without making their calls, as far as the variables that are
// set allow. It finds what would fail, and what the writes would be.
type rehearsal struct {
	*run

	// checksReads has it check the loops of reads too, and lists has it fill writes.
	checksReads, lists bool

	// count is that of the writes, and reads the fewest calls that the reads between them take.
	writes       []plannedWrite
	count, reads int

	// at is the step of the outermost block that it has got to, or nil once it is through.
	at *plan.Step

	depth     int
	made      atomic.Int64
	usedBytes int64
}

// A plannedWrite is a write as a person or a preview is shown it. With no op, it stands for
// the writes of a loop whose list is not yet known.
type plannedWrite struct {
	path    []diag.PathPart
	op      *schema.Operation
	request string
	args    []byte

	// unread names a variable that it takes from a read which is still to be made.
	unread string

	// foreseen is what its source says that it matches now, or why it would fail, as JSON.
	foreseen []byte
}

// frame rehearses a step in a frame, and returns the first failure.
func (h *rehearsal) frame(f *frame, step *plan.Step) *diag.Error {
	for _, inner := range step.Steps {
		if h.depth == 0 {
			h.at = inner
		}
		if err := h.frame(f, inner); err != nil {
			return err
		}
	}
	if step.Kind == plan.InOrder && h.depth == 0 {
		h.at = nil
	}
	if step.Kind != plan.Write && !h.checksReads {
		return h.laterReads(f, step)
	}
	for _, call := range step.Calls {
		if err := h.call(f, call); err != nil {
			return err
		}
	}
	for _, each := range step.Loops {
		if err := h.loop(f, each); err != nil {
			return err
		}
	}
	return nil
}

// laterReads finds a read between writes that is sure to stop them, since it lacks a value.
func (h *rehearsal) laterReads(f *frame, step *plan.Step) *diag.Error {
	if len(step.Calls) > 0 && f.path != nil {
		h.reads++
	}
	for _, call := range step.Calls {
		for _, exported := range call.Exported {
			if _, err := f.values.Rehearsal().Late(exported.Name, false); err != nil {
				err.At, err.Path = call.At(), f.pathTo(call.Path)
				return err
			}
		}
	}
	return nil
}

// checkCounts refuses what has been rehearsed if it would pass a limit beside so many other writes.
func (h *rehearsal) checkCounts(otherWrites int) *diag.Error {
	if left := h.session.CallsLeft(); h.reads > left {
		return diag.New(code.TooManyCalls, nil, "The reads within @each need %d calls, and %d are left, so it would stop part way.", h.reads, left).
			WithHint("Read what the writes need before them, or do it in parts with @first.")
	}
	return h.Limits.checkWrites(otherWrites + h.count)
}

func (h *rehearsal) call(f *frame, call *plan.Call) *diag.Error {
	t := &task{Call: call, frame: f, follower: follower{run: h.run}}
	b := h.newBinder(f.values.Rehearsal())
	b.room -= h.usedBytes
	err := t.bind(&b)
	h.usedBytes = b.spent()
	op := call.Field.Operation
	if err == nil && !op.IsRead() {
		h.count++
		err = h.write(t)
	}
	if err != nil && len(f.path) > 0 {
		err.Message = "At " + diag.PathString(t.path()) + ": " + err.Message
	}
	return err
}

// write asks the source what it would send, where all the arguments are known.
func (h *rehearsal) write(t *task) *diag.Error {
	op := t.Field.Operation
	planned := plannedWrite{path: t.path(), op: op, request: op.Def.Origin}
	if t.frame.knows(t.Uses) && !h.checksReads {
		var refusal *graph.Error
		if planned.request, refusal = op.Graph.Executor.Preview(&t.request.Call); refusal != nil {
			err := h.client.Describe(op, refusal)
			err.At, err.Path = t.At(), t.path()
			return err
		}
	}
	if h.lists {
		// The request may give only the size of a body.
		var args jsonscan.Object
		for i, value := range t.request.Call.Args {
			if value != nil {
				args.Add(op.Def.Args[i].Name, value)
			}
		}
		planned.args = args.JSON()
		for _, exported := range t.Exported {
			if exported.IsRead && !t.frame.values.IsSet(exported.Name) {
				planned.unread = exported.Name
			}
		}
		if t.frame.knows(t.Uses) {
			planned.foreseen = h.foresee(t)
		}
		h.writes = append(h.writes, planned)
	}
	return nil
}

// foresee returns [plannedWrite.foreseen]. A confirmation has no records in it, since it must
// read the same when its answer comes.
func (h *rehearsal) foresee(t *task) []byte {
	const mostForeseen = 100
	_, foresees := t.Field.Operation.Graph.Executor.(graph.Foreseer)
	if !foresees || len(h.writes) >= mostForeseen {
		return nil
	}
	call := plan.Foresight(h.schema, t.Call, h.req.Preview)
	if call == nil {
		return nil
	}
	b, request := h.newBinder(nil), t.request
	b.isUnshaped = true
	request.Call.Selection = b.node(call.Node, nil)
	reply := h.session.Foresee(h.ctx, &request)
	if reply == nil {
		return nil
	}
	const room = 64 << 10
	foreseen, result, err := project.Reply(nil, project.Job{Call: call}, reply, &follower{run: h.run, spent: new(atomic.Int64)}, room)
	var failure jsonscan.Object
	switch {
	case err != nil:
		failure.AddText("error", "The records are too large to show.")
	case len(result.Errors) > 0:
		failure.AddText("error", h.Names.In(result.Errors[0].Message))
	default:
		return foreseen
	}
	return failure.JSON()
}

func (h *rehearsal) loop(f *frame, each *plan.Each) *diag.Error {
	h.depth++
	defer func() { h.depth-- }()
	if !f.knows(each.Uses) || !each.HasWrites {
		return h.anyRound(f, each)
	}
	rounds, err := h.rounds(f, each, &h.made)
	for i := 0; i < len(rounds) && err == nil; i++ {
		err = h.frame(rounds[i], each.Steps)
	}
	if err != nil && err.At == nil {
		err.At = each.Node.At()
	}
	return err
}

// anyRound rehearses a loop once, for no item in particular.
func (h *rehearsal) anyRound(f *frame, each *plan.Each) *diag.Error {
	if f.knows(each.Uses) {
		if _, err := f.items(each); err != nil {
			err.At = each.Node.At()
			return err
		}
	}
	if h.lists {
		h.writes = append(h.writes, plannedWrite{path: f.pathTo(each.Path)})
	}
	inner := &rehearsal{run: h.run, checksReads: h.checksReads}
	return inner.frame(h.fill(&frame{}, &each.Block, nil, f.values), each.Steps)
}
