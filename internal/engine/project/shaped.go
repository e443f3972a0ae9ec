package project

import (
	"net/http"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// SpendWork implements [shape.Follower].
func (p *projector) SpendWork(n int) bool {
	if p.err == nil && !p.fetcher.SpendWork(n) {
		p.abort(ErrTooMuchWork)
	}
	return p.err == nil
}

// HasWithheld implements [shape.Follower].
func (p *projector) HasWithheld() bool { return p.hasWithheld }

// Whole implements [shape.Follower].
func (p *projector) Whole(r *schema.Relation, want *schema.Want, parent shape.Value) (shape.Value, bool, *diag.Error) {
	f := p.fetcher.Follow(r, Use{Want: want, All: schema.DefaultAll}, parent.Parent())
	switch {
	case f == nil || !p.SpendWork(len(f.Data)):
		return shape.Value{}, false, nil
	case f.Err != nil:
		err := *f.Err
		err.Message = "Following " + r.On.Name + " to " + r.Operation.Address + " failed. " + err.Message
		if f.Data != nil || err.Status != http.StatusNotFound && err.Status != http.StatusGone {
			return shape.Value{}, true, &err
		}
		// A key to something that is gone is as good as a null one, but is told of.
		p.fail(p.shaping, err.Code, func() *diag.Error {
			err.Message = "One item's relation was taken for null. " + err.Message
			return err.WithHint("The rest of the list is as asked for.")
		})
		return shape.Value{}, true, nil
	case f.Faults != nil:
		first := f.Faults.First
		return shape.Value{}, true, diag.New(first.Code, nil, "Following %s to %s failed. %s", r.On.Name, r.Operation.Address, first.Message)
	case f.More != nil:
		return shape.Value{}, true, diag.New(code.TooLarge, nil, "%s has more items than could be fetched.", r.Operation.Address).
			WithHint("Select that relation with @all(max:) instead.")
	}
	return valueOf(f), true, nil
}

// shaped writes a list that has directives.
func (p *projector) shaped(n *plan.Node, t *schema.Type, at span) bool {
	if t != schema.JSON && p.data[at.start] != '[' {
		return p.wrongShape(n, t, at)
	}
	list := p.valueAt(at)
	if n.Sub == nil {
		list.Data = p.mask(n, list.Data)
	}
	if t == schema.JSON {
		return p.shapedJSON(n, list)
	}
	items, ok := p.apply(n, list)
	p.out = append(p.out, '[')
	depth := len(p.path)
	for i := 0; i < len(items) && ok && p.fits(); i++ {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.path = append(p.path[:depth], diag.PathPart{Index: i})
		ok = p.within(items[i], func() (int, bool) { return p.item(n, t.Of, 0) })
	}
	p.path, p.out = p.path[:depth], append(p.out, ']')
	return ok
}

// shapedJSON applies the directives to a JSON list or, in an object, to the one
// list that @pick leaves there.
func (p *projector) shapedJSON(n *plan.Node, whole shape.Value) bool {
	var names []string
	for name, member := range jsonscan.Members(whole.Data) {
		_, isPicked := n.Pick[string(name)]
		if member[0] == '[' && (isPicked || n.Pick == nil) {
			names = append(names, string(name))
		}
	}
	list := whole
	if len(names) == 1 {
		list = whole.Member(names[0])
	}
	if list.Data[0] != '[' {
		p.fail(n, code.BadArgument, func() *diag.Error {
			return diag.New("", nil, "List directives need a list, or an object that holds just one, and this is %s", clip.Excerpt([]byte(whole.Data))).
				WithHint("Choose one with @pick, or remove them.")
		})
		return false
	}
	items, ok := p.apply(n, list)
	kept := make([][]byte, len(items))
	for i, item := range items {
		kept[i] = item.Data
	}
	p.out = n.Pick.Append(p.out, jsonscan.Set(whole.Data, jsonscan.Array(kept), names...))
	return ok
}

// apply returns the items that the directives keep, and notes their count.
func (p *projector) apply(n *plan.Node, list shape.Value) (items []shape.Value, ok bool) {
	p.shaping = n
	outcome := shape.Outcome{Err: shape.Untestable("One of its items")}
	testsWholeItems := n.Sub == nil && n.List.NeedsAll()
	testsSecrets := testsWholeItems && !n.Place.IsShown() && secret.IsMasked(list.Data)
	if !testsSecrets {
		outcome = n.List.Apply(list, p)
	}
	p.masked = p.masked || outcome.Masked
	if err := outcome.Err; err != nil {
		p.fail(n, err.Code, func() *diag.Error {
			cause := *err
			cause.Message = "The list is null because its directives lack a value. " + err.Message
			return &cause
		})
		return nil, false
	}
	if outcome.Count != nil {
		note := Note{Path: diag.PathString(p.path), Count: outcome.Count}
		p.counts, p.limit = append(p.counts, note), p.limit-len(note.Path)-len(note.Count)
	}
	return outcome.Items, true
}
