package project

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/fetch"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Use is why a relation is followed: Node selects it, or a directive reads Want
// of it. With neither, it expands a bare id. All is how many items to gather.
type Use struct {
	Node *plan.Node
	Want *schema.Want
	All  int
}

// A Fetcher gives what relations lead to.
type Fetcher interface {
	// Follow returns the result of a relation, or nil if that is still to be
	// fetched. The projection is then only good for finding what else is wanted,
	// and has to be made again.
	Follow(r *schema.Relation, use Use, parent graph.Parent) *fetch.Reply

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

	node  *plan.Node
	below string
}

func (p *projector) valueAt(at span) shape.Value {
	return shape.Value{Data: p.data[at.start:at.end], Call: p.call, Depth: p.depth, Faults: p.faults}
}

func valueOf(reply *fetch.Reply) shape.Value {
	return shape.Value{Data: jsonscan.Get(reply.Data), Call: reply.Call, Faults: reply.Faults}
}

// within runs write with v in place of the reply being read.
func (p *projector) within(v shape.Value, write func() (end int, ok bool)) bool {
	outer := p.reading
	p.reading = reading{v.Data, v.Call, v.Depth, v.Faults}
	_, ok := write()
	p.reading = outer
	return ok
}

// relation writes a field that makes a call.
func (p *projector) relation(n *plan.Node, parent graph.Parent) bool {
	f := p.follow(n.Field.Relation, n, parent, n.All)
	switch {
	case f == nil:
		// Even a non-null field must not end its object now: its siblings' calls
		// belong in the same round.
		p.out = append(p.out, "null"...)
		return true
	case f.IsNull() && f.HasErrors():
		return p.undo(n.Field.Type, len(p.out))
	case f.IsNull():
		return p.null(n, n.Field.Type)
	}
	return p.within(valueOf(f), func() (int, bool) { return p.value(n, n.Field.Type, 0) })
}

// follow returns a relation's result, or nil if it is pending, and notes its errors.
func (p *projector) follow(r *schema.Relation, n *plan.Node, parent graph.Parent, all int) *fetch.Reply {
	use := Use{All: all}
	if r.Field != nil {
		use.Node = n
	}
	f := p.fetcher.Follow(r, use, parent)
	if f == nil || !p.SpendWork(len(f.Data)) {
		return nil
	}
	p.report(n, f)
	return f
}

// report records a result's error, and that its list goes on.
func (p *projector) report(n *plan.Node, f *fetch.Reply) {
	if f.Err != nil {
		p.fail(n, f.Err.Code, func() *diag.Error { return new(*f.Err) })
	}
	if f.Faults != nil {
		p.reportFaults(n, f.Faults.Here)
	}
	p.reportCut(n, f.Cut)
	if f.More == nil {
		return
	}
	if i := slices.IndexFunc(p.more, func(note Note) bool { return note.node == n && note.below == "" }); i >= 0 {
		p.more[i].Lists++
	} else {
		p.more = append(p.more, Note{Path: diag.PathString(p.path), More: f.More, Lists: 1, node: n})
	}
}

var cutShort = &fetch.More{Hint: "Some of these lists have more: page with this field's own arguments."}

// reportCut notes, once for each field, the lists below n that their source cut short.
func (p *projector) reportCut(n *plan.Node, cut [][]string) {
	for _, keys := range cut {
		path := diag.PathString(p.path)
		for _, key := range keys {
			path += "." + strings.TrimPrefix(key, plan.AliasPrefix)
		}
		below := strings.Join(keys, ".")
		if !slices.ContainsFunc(p.more, func(note Note) bool { return note.node == n && note.below == below }) {
			p.more = append(p.more, Note{Path: path, More: cutShort, Lists: 1, node: n, below: below})
		}
	}
}

// fromID writes an object that came as a bare id, fetching it if more than the
// id is wanted and a relation can.
func (p *projector) fromID(n *plan.Node, at span) bool {
	sel := n.Sub
	if sel.Expands && !p.expanded(sel, at) {
		f := p.follow(sel.Type.Expand, n, p.valueAt(at).Parent(), 0)
		if f != nil && !f.IsNull() {
			return p.within(valueOf(f), func() (int, bool) { return p.object(n, 0) })
		}
	}
	return p.fields(sel, func(_ int, child *plan.Node) bool {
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
