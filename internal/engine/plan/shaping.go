package plan

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/engine/vars"
)

// shaper returns the source of the node's list, if it can apply directives.
func (n *Node) shaper() graph.Shaper {
	source := n.Field.Type.Named().Source()
	if source == nil || n.Field.Paging() == nil {
		return nil
	}
	shaper, _ := source.Executor.(graph.Shaper)
	return shaper
}

// Shaping returns what the node's source is to do to its list and what is then demanded of it,
// or nil if the engine is to do everything.
func (n *Node) Shaping(args []json.RawMessage, values *vars.Values) (*graph.Shaping, partial.Demand) {
	shaper := n.shaper()
	// @page and max speak of the list as it comes.
	if shaper == nil || n.onePage || n.most > 0 {
		return nil, partial.Demand{}
	}
	var op *graph.Operation
	if n.Field.Operation != nil {
		op = n.Field.Operation.Def
	}
	if r := n.Field.Relation; r != nil {
		args = r.Arguments(args, slices.Repeat([]json.RawMessage{[]byte("{}")}, len(r.Def.Bound)))
	}
	use := shape.Use{Items: n.Kept(values), TellsTotal: n.Showing(values).IsLimit, IsOneTable: !n.IsInList && !n.isRepeated}
	for _, shaping := range n.List.Shapings(values, use) {
		if shaper.CanShape(op, n.Field.Def, args, shaping) {
			return shaping, partial.Demand{Enough: shaping.Items, Whole: !n.List.IsDoneBy(shaping), Quiet: true}
		}
	}
	return nil, partial.Demand{}
}

// Kept returns how many of the items that its directives leave the node needs at most. Where a
// source's default limit caps what is shown, that is one more, to tell whether there is more.
func (n *Node) Kept(values *vars.Values) int {
	first, _ := n.List.First()
	switch showing := n.Showing(values); {
	case n.VisitsAll || n.Until != nil:
		return first
	case showing.IsLimit:
		return min(first, showing.Most+1)
	default:
		return min(first, showing.Most)
	}
}
