package project

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/fetch"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Use is why a value is fetched: Node selects it, or a directive reads Want of it. With
// neither, a bare id is expanded.
type Use struct {
	Node *plan.Node
	Want *schema.Want

	// Values are the variables that Node's arguments take.
	Values *vars.Values
}

func (p *projector) use(n *plan.Node) Use { return Use{Node: n, Values: p.values} }

// A Fetcher gives what a reply leads to. Its methods return nil for what is still to be
// fetched. The projection is then only good for finding what else is wanted, and has to be
// made again.
type Fetcher interface {
	// Follow returns the result of a relation.
	Follow(r *schema.Relation, use Use, parent graph.Parent) *fetch.Reply

	// Continue returns the value of a field with as much of its list as the use needs, given
	// the first part.
	Continue(f *schema.Field, use Use, part shape.Value) *fetch.Reply

	// Joined returns the result of an operation within a join.
	Joined(use Use) *fetch.Reply

	// Bind returns the variables within a join that has these keys. It is the same pointer for the same.
	Bind(join *plan.Join, outer *vars.Values, keys [][]byte) *vars.Values

	// SpendWork accounts for reading n bytes again, and reports whether to go on.
	SpendWork(n int) bool
}

// A Note is something to say of one list beside the data.
type Note struct {
	Path string

	// Count is the answer to @count. Otherwise More is set, and stands for that
	// many Lists selected by one field.
	Count json.RawMessage
	More  *fetch.More
	Lists int

	node *plan.Node
}

func (p *projector) valueAt(at span) shape.Value {
	return shape.Value{Data: p.data[at.start:at.end], Call: p.call, Depth: p.depth, Gaps: p.gaps}
}

func valueOf(reply *fetch.Reply) shape.Value {
	return shape.Value{Data: jsonscan.Get(reply.Data), Call: reply.Call, Gaps: reply.Gaps}
}

func readingOf(reply *fetch.Reply) reading {
	r := reading{data: jsonscan.Get(reply.Data), call: reply.Call, gaps: reply.Gaps, doubt: reply.Doubt()}
	if folder, ok := reply.Folder.(interface{ folding() *Folding }); ok {
		r.folding = folder.folding()
	}
	return r
}

// within runs write on v, which is a part of the reply being read or made from one.
func (p *projector) within(v shape.Value, write func() (end int, ok bool)) bool {
	return p.inReading(reading{v.Data, v.Call, v.Depth, v.Gaps, p.doubt, p.folding}, write)
}

func (p *projector) inReading(inner reading, write func() (end int, ok bool)) bool {
	outer := p.reading
	p.reading = inner
	_, ok := write()
	p.reading = outer
	return ok
}

// relation writes a field that makes a call.
func (p *projector) relation(n *plan.Node, parent graph.Parent) bool {
	return p.fetched(n, p.follow(n.Field.Relation, n, parent), func() (int, bool) { return p.result(n, 0) })
}

// continued writes a field whose value is the first part of a list.
func (p *projector) continued(n *plan.Node, at span) bool {
	f := p.fetcher.Continue(n.Field, p.use(n), p.valueAt(at))
	if f != nil {
		p.reportErrors(n, f)
		note := cutShort
		if p.gaps.Rest().Cursor == "" {
			note = cutForGood
		}
		if f.More != nil {
			p.reportNested(n, note)
		}
	}
	return p.fetched(n, f, func() (int, bool) { return p.value(n, n.Field.Type, 0) })
}

// fetched runs write on a reply, if it has come and has a value.
func (p *projector) fetched(n *plan.Node, f *fetch.Reply, write func() (end int, ok bool)) bool {
	switch {
	case f == nil:
		// Even a non-null field must not end its object now: its siblings' calls
		// belong in the same round.
		p.out, p.pending = append(p.out, "null"...), true
		return true
	case f.IsNull() && f.HasErrors():
		return p.undo(n.Field.Type, len(p.out))
	case f.IsNull():
		return p.null(n, n.Field.Type)
	}
	return p.inReading(readingOf(f), write)
}

// follow returns a relation's result, or nil if it is pending, and notes its errors.
func (p *projector) follow(r *schema.Relation, n *plan.Node, parent graph.Parent) *fetch.Reply {
	var use Use
	if r.Field != nil {
		use = p.use(n)
	}
	return p.received(n, p.fetcher.Follow(r, use, parent))
}

func (p *projector) received(n *plan.Node, f *fetch.Reply) *fetch.Reply {
	if f == nil || !p.SpendWork(len(f.Data)) {
		p.pending = true
		return nil
	}
	p.report(n, f)
	return f
}

// report records a result's errors, and that its list goes on.
func (p *projector) report(n *plan.Node, f *fetch.Reply) {
	p.reportErrors(n, f)
	p.reportMore(n, f.More)
}

func (p *projector) reportErrors(n *plan.Node, f *fetch.Reply) {
	if f.Err != nil {
		p.fail(n, f.Err.Code, func() *diag.Error { return new(*f.Err) })
	}
	p.reportFaults(n, f.Gaps.Loose())
}

// reportMore notes that the list at the current path goes on, if it does.
func (p *projector) reportMore(n *plan.Node, more *fetch.More) {
	if more == nil {
		return
	}
	if i := slices.IndexFunc(p.more, func(note Note) bool { return note.node == n }); i >= 0 {
		p.more[i].Lists++
	} else {
		p.more = append(p.more, Note{Path: diag.PathString(p.path), More: more, Lists: 1, node: n})
	}
}

var (
	cutShort   = &fetch.More{Hint: "Some of these lists have more: add @all to this field, or page with its own arguments."}
	cutForGood = &fetch.More{Hint: "Some of these lists have more: use an operation that lists their items."}
)

// reportNested is reportMore for the lists that come within a reply. One note stands for
// them all, so its path has no indexes.
func (p *projector) reportNested(n *plan.Node, more *fetch.More) {
	if !slices.ContainsFunc(p.more, func(note Note) bool { return note.node == n }) {
		path := slices.DeleteFunc(slices.Clone(p.path), func(part diag.PathPart) bool { return part.Key == "" })
		p.more = append(p.more, Note{Path: diag.PathString(path), More: more, Lists: 1, node: n})
	}
}

// fromID writes an object that came as a bare id, fetching it if more than the
// id is wanted and a relation can.
func (p *projector) fromID(n *plan.Node, at span) bool {
	sel := n.Sub
	if sel.Expands && !p.expanded(sel, at) {
		f := p.follow(sel.Type.Expand, n, p.valueAt(at).Parent())
		if f != nil && !f.IsNull() {
			return p.inReading(readingOf(f), func() (int, bool) { return p.object(n, 0) })
		}
	}
	return p.fields(sel, func(_ int, child *plan.Node) bool {
		if child.Field == schema.RawField {
			return p.raw(child, sel.Type, p.data[at.start:at.end])
		}
		if child.Join != nil {
			return p.join(child, p.valueAt(at))
		}
		if child.Field == sel.Type.IDField {
			_, ok := p.value(child, child.Field.Type, at.start)
			return ok
		}
		if sel.Type.ExpandDenial != nil {
			p.fail(child, code.Forbidden, func() *diag.Error { return shape.NotExpanded(sel.Type, child.Field, nil) })
		} else if !sel.Expands || p.expanded(sel, at) {
			p.fail(child, code.NotExpanded, func() *diag.Error { return shape.NotExpanded(sel.Type, child.Field, p.data[at.start:at.end]) })
		}
		return p.undo(child.Field.Type, len(p.out))
	})
}

// expanded reports whether the id is itself what expanding an id gave.
func (p *projector) expanded(sel *plan.Selection, at span) bool {
	return p.depth == 0 && p.call.Operation == sel.Type.Expand.Operation.Def && at.start == jsonscan.Space(p.data, 0)
}
