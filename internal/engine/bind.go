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

// A binder works out what calls send, from the variables as they are now.
type binder struct {
	run *run

	// room is how many more bytes variables may add to arguments.
	room int64
	err  *diag.Error

	// done keeps the work on selections that the plan shares.
	done map[selectionKey][]graph.Selection
}

// A binding is what one node sends.
type binding struct {
	args []json.RawMessage

	// selection tells a selective source what is needed of the value: what the
	// document selects, and what its directives and relations read unseen.
	selection   []graph.Selection
	selectionID int

	err *diag.Error
}

func (r *run) newBinder() binder { return binder{run: r, room: document.ArgumentBytes} }

// bind returns what n sends to op, which it selects or is related to.
func (b *binder) bind(n *plan.Node, op *schema.Operation) binding {
	args, err := n.Arguments(b.run.values, &b.room)
	if err != nil || !op.Graph.Selective {
		return binding{args: args, err: err}
	}
	return b.withSelection(args, b.node(n))
}

func (b *binder) withSelection(args []json.RawMessage, selection []graph.Selection) binding {
	bound := binding{args: args, selection: selection, err: b.err}
	if len(selection) > 0 {
		bound.selectionID = int(b.run.selections.Add(1))
	}
	return bound
}

type selectionKey struct {
	sel  *plan.Selection
	list *shape.List
}

// node returns what is needed of the value of n.
func (b *binder) node(n *plan.Node) []graph.Selection {
	if n.Sub == nil {
		return nil
	}
	key := selectionKey{n.Sub, n.List}
	if selections, ok := b.done[key]; ok {
		return selections
	}
	var selections []graph.Selection
	for _, t := range n.Sub.Type.Possible() {
		sel := n.Sub
		if sel.Members != nil {
			sel = sel.Members[t.Wire]
		}
		if fields := append(b.selected(sel), unseenFields(t, n.List.Wants())...); len(fields) > 0 {
			selections = append(selections, graph.Selection{On: t.Def, Fields: fields})
		}
	}
	if b.done == nil {
		b.done = map[selectionKey][]graph.Selection{}
	}
	b.done[key] = selections
	return selections
}

func (b *binder) selected(sel *plan.Selection) []graph.Selected {
	var fields []graph.Selected
	for _, n := range sel.Nodes {
		switch {
		case n.Field == schema.TypenameField || n.Denial != nil:
		case n.Field.Relation != nil:
			fields = append(fields, unseenFields(sel.Type, n.Field.Relation.Keys)...)
		default:
			args, err := n.Arguments(b.run.values, &b.room)
			if err != nil {
				b.err = err
			}
			fields = append(fields, graph.Selected{Key: n.Wire, Field: n.Field.Def, Args: args, Sub: b.node(n)})
			fields = appendLabels(fields, n.Labels)
		}
	}
	return fields
}

// unseen returns the selections that fetch wants from a value of type t.
func unseen(t *schema.Type, wants []*schema.Want) []graph.Selection {
	var selections []graph.Selection
	for _, member := range t.Named().Possible() {
		if fields := unseenFields(member, wants); len(fields) > 0 {
			selections = append(selections, graph.Selection{On: member.Def, Fields: fields})
		}
	}
	return selections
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
