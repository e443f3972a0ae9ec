package engine

import (
	"encoding/json"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
)

// A pusher tells a selective source what a request needs of a value: what the
// document selects, and what its directives and relations read unseen.
type pusher struct {
	values document.Values
	room   *int64
	err    *diag.Error

	// done keeps the work on selections that the plan shares.
	done map[pushKey][]graph.Selection
}

type pushKey struct {
	sel  *plan.Selection
	list *shape.List
}

// node returns what is needed of the value of n.
func (p *pusher) node(n *plan.Node) []graph.Selection {
	if n.Sub == nil {
		return nil
	}
	key := pushKey{n.Sub, n.List}
	if pushed, ok := p.done[key]; ok {
		return pushed
	}
	var pushed []graph.Selection
	for _, t := range n.Sub.Type.Possible() {
		sel := n.Sub
		if sel.Members != nil {
			sel = sel.Members[t.Wire]
		}
		if fields := append(p.selected(sel), unseenFields(t, n.List.Wants())...); len(fields) > 0 {
			pushed = append(pushed, graph.Selection{On: t.Def, Fields: fields})
		}
	}
	if p.done == nil {
		p.done = map[pushKey][]graph.Selection{}
	}
	p.done[key] = pushed
	return pushed
}

func (p *pusher) selected(sel *plan.Selection) []graph.Selected {
	var fields []graph.Selected
	for _, n := range sel.Nodes {
		switch {
		case n.Field == schema.TypenameField || n.Denial != nil:
		case n.Field.Relation != nil:
			fields = append(fields, unseenFields(sel.Type, n.Field.Relation.Keys)...)
		default:
			args, err := n.Arguments(p.values, p.room)
			if err != nil {
				p.err = err
			}
			fields = append(fields, graph.Selected{Key: n.Wire, Field: n.Field.Def, Args: args, Sub: p.node(n)})
			fields = appendLabels(fields, n.Labels)
		}
	}
	return fields
}

// unseen returns the selections that fetch wants from a value of type t.
func unseen(t *schema.Type, wants []*schema.Want) []graph.Selection {
	var pushed []graph.Selection
	for _, member := range t.Named().Possible() {
		if fields := unseenFields(member, wants); len(fields) > 0 {
			pushed = append(pushed, graph.Selection{On: member.Def, Fields: fields})
		}
	}
	return pushed
}

func unseenFields(t *schema.Type, wants []*schema.Want) []graph.Selected {
	var fields []graph.Selected
	for _, want := range wants {
		switch f := t.Field(want.Name); {
		case f == nil:
		case f.Relation != nil:
			fields = append(fields, unseenFields(t, f.Relation.Keys)...)
		default:
			fields = append(fields, graph.Selected{Key: f.Wire, Field: f.Def, Args: make([]json.RawMessage, len(f.AllArgs())), Sub: unseen(f.Type, want.Sub)})
			fields = appendLabels(fields, want.Labels)
		}
	}
	return fields
}

// appendLabels asks for the fields that say whether another is a secret.
func appendLabels(fields []graph.Selected, labels []*graph.Field) []graph.Selected {
	for _, label := range labels {
		fields = append(fields, graph.Selected{Key: label.Name, Field: label})
	}
	return fields
}
