package engine

import (
	"bytes"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/schema"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func getBuffer() *[]byte { return buffers.Get().(*[]byte) } //nolint:errcheck // The pool holds nothing else.

func putBuffer(b *[]byte) {
	const largestKept = 1 << 20
	if b != nil && cap(*b) <= largestKept {
		*b = (*b)[:0]
		buffers.Put(b)
	}
}

// refusal is the response to a request of which nothing was executed.
func (e *Engine) refusal(errs diag.List) Response {
	return Response{JSON: e.Names.InErrors(errs).Response(), Refusal: errs[0].Code, HasErrors: true, Code: errs[0].Code, Failed: true}
}

// An assembler writes a run's results into the tree of domains around them.
type assembler struct {
	*run
	out  []byte
	errs diag.List

	// written counts the tasks whose results are in out, which come in the order of their IDs.
	written int

	// asked counts the calls and the introspections, and lost those that failed.
	asked, lost int
}

func (r *run) respond() Response {
	buffer := getBuffer()
	defer putBuffer(buffer)
	a := assembler{run: r, out: append(*buffer, `{"data":`...)}
	a.domain(r.plan.Root)
	if len(a.errs) > 0 {
		a.out = r.Names.InErrors(a.errs).AppendJSON(append(a.out, `,"errors":`...))
	}
	a.out = r.appendExtensions(a.out)
	a.out = append(a.out, '}')
	*buffer = a.out
	resp := Response{JSON: bytes.Clone(*buffer), Failed: a.lost > 0 && a.lost == a.asked}
	if len(a.errs) > 0 {
		resp.HasErrors, resp.Code = true, a.errs[0].Code
	}
	return resp
}

// domain writes a root or a domain, which is null if a non-null field of it is.
func (a *assembler) domain(sel *plan.Selection) {
	mark, first, ok := len(a.out), a.written, true
	a.out = append(a.out, '{')
	for i, n := range sel.Nodes {
		if i > 0 {
			a.out = append(a.out, ',')
		}
		a.out = append(a.out, n.Label...)
		before := len(a.out)
		switch {
		case n.Denial != nil:
			a.forbid(n.Call)
		case n.Call != nil:
			a.result(&a.tasks[n.Call.ID])
		case n.Field == schema.TypenameField:
			a.out = diag.AppendString(a.out, sel.Type.Name)
		case n.Sub.Type.Meta:
			a.introspect(n)
		default:
			a.domain(n.Sub)
		}
		if len(a.out) == before {
			a.out, ok = append(a.out, "null"...), ok && n.Field.Type.Kind != graph.NonNull
		}
	}
	a.out = append(a.out, '}')
	if !ok {
		a.out = append(a.out[:mark], "null"...)
		a.noteErased(a.tasks[first:a.written])
	}
}

// noteErased says which writes were applied among tasks whose results a null has
// just replaced, since a model would otherwise send them again.
func (a *assembler) noteErased(tasks []task) {
	for i := range tasks {
		if t := &tasks[i]; a.plan.Writes && !t.failed {
			err := diag.New(code.BadReply, t.At(), "This write was applied, but its result is lost, because a non-null field beside it failed.")
			err.Path = t.Path
			a.errs = append(a.errs, err.WithHint(doNotRepeat))
		}
	}
}

func (a *assembler) result(t *task) {
	a.written++
	a.asked++
	if t.failed {
		a.lost++
	}
	a.errs = append(a.errs, t.Errors...)
	if t.value != nil {
		a.out = append(a.out, *t.value...)
		putBuffer(t.value)
	}
}

// forbid writes a denied operation. Its null never climbs, whatever its type.
func (a *assembler) forbid(call *plan.Call) {
	a.errs, a.out = append(a.errs, forbidden(call)), append(a.out, "null"...)
	a.asked++
	a.lost++
}

func (a *assembler) introspect(n *plan.Node) {
	a.asked++
	a.session.Write(func(room int) int {
		mark := len(a.out)
		var err error
		a.out, err = project.Introspection(a.out, a.schema, n, a.values, room)
		if err == nil {
			return len(a.out) - mark
		}
		tooLarge := a.session.NoRoom()
		tooLarge.At, tooLarge.Path = n.At(), []diag.PathPart{{Key: n.Key}}
		a.errs = append(a.errs, tooLarge)
		a.lost++
		// What was written and thrown away counts too, or aliases could repeat it.
		return room
	})
}
