package plan

import (
	"cmp"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
)

// makeAtomic finds the one source that can undo all the plan's writes.
func (b *builder) makeAtomic() {
	var first *schema.Operation
	for _, call := range b.plan.AllCalls {
		op := call.Field.Operation
		if call.Until != nil {
			b.fail(diag.New(code.Invalid, call.At(), "An @atomic mutation cannot wait, since it holds locks.").WithHint("Wait in a query of its own."))
		}
		if op.IsRead() {
			continue
		}
		first = cmp.Or(first, op)
		const hint = "Send it in a mutation of its own, or leave @atomic out."
		switch _, canUndo := op.Graph.Executor.(graph.Transactor); {
		case !canUndo:
			b.fail(diag.New(code.Invalid, call.At(), "@atomic needs writes that a database can undo, and %s is not one.", op.Address).WithHint(hint))
		case op.Graph != first.Graph:
			b.fail(diag.New(code.Invalid, call.At(), "@atomic needs one database, and %s writes to another than %s.", op.Address, first.Address).WithHint(hint))
		default:
			b.plan.Atomic = op.Graph
		}
	}
}
