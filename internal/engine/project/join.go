package project

import (
	"slices"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// join writes a _read of an object. A null key gives null, as it does for a relation.
func (p *projector) join(n *plan.Node, object shape.Value) bool {
	mark := len(p.out)
	keys, ready, err := n.Join.Paths.Values(object, p)
	if err != nil {
		p.fail(n, err.Code, func() *diag.Error { return new(*err) })
	}
	p.pending = p.pending || !ready
	if err != nil || !ready || slices.ContainsFunc(keys, jsonscan.IsNull) {
		return p.undo(n.Field.Type, mark)
	}
	outer := p.values
	p.values = p.fetcher.Bind(n.Join, outer, keys)
	defer func() { p.values = outer }()
	return p.domain(n.Sub) || p.undo(n.Field.Type, mark)
}

// domain writes the root of queries, or a domain, within a join.
func (p *projector) domain(sel *plan.Selection) bool {
	return p.fields(sel, func(_ int, n *plan.Node) bool {
		if n.Field.Operation == nil {
			mark := len(p.out)
			return p.domain(n.Sub) || p.undo(n.Field.Type, mark)
		}
		f := p.received(n, p.fetcher.Joined(p.use(n)))
		return p.fetched(n, f, func() (int, bool) { return p.result(n, 0) })
	})
}

// Project implements [shape.Follower].
func (p *projector) Project(field shape.Selected, object shape.Value) (shown []byte, ready bool, errs diag.List) {
	selected, _ := field.(plan.Selected) // A plan's directives are given no other kind.
	aside := &projector{schema: p.schema, fetcher: p.fetcher, values: p.values, operands: p.operands, raws: p.raws, limit: p.limit}
	aside.reading = reading{data: object.Data, call: object.Call, depth: object.Depth, gaps: object.Gaps}
	aside.object(selected.Holder(), 0)
	p.operands, p.raws, p.masked = aside.operands, aside.raws, p.masked || aside.masked
	if aside.err != nil {
		p.abort(aside.err)
	}
	if !p.SpendWork(len(aside.out)) || aside.pending {
		return nil, false, nil
	}
	return jsonscan.Get(aside.out, selected.Key), true, aside.errs
}

// Operands implements [shape.Follower].
func (p *projector) Operands() shape.Operands {
	if p.operands == nil {
		p.operands = shape.CompiledTerms{}
	}
	return shape.Operands{Values: p.values, Compiled: p.operands}
}
