package paging

import (
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// HeldLists returns the pages that say there is more, within a value of type t that has all
// its fields under their own names. No argument leads on from them, so none has a cursor.
func (p *Pager) HeldLists(t *graph.Type, value []byte) []graph.NestedPage {
	return p.appendHeld(nil, t.Named(), value, nil)
}

func (p *Pager) appendHeld(found []graph.NestedPage, t *graph.Type, value []byte, path []string) []graph.NestedPage {
	if !isComposite(t) {
		return found
	}
	for i, item := range slices.Collect(jsonscan.Items(value)) {
		found = p.appendHeld(found, t, item, append(path, strconv.Itoa(i)))
	}
	name := string(jsonscan.Unquote(jsonscan.Get(value, sdlgraph.Typename)))
	if i := slices.IndexFunc(t.Members, func(member *graph.Type) bool { return member.Name == name }); i >= 0 {
		t = t.Members[i]
	}
	for key, member := range jsonscan.Members(value) {
		f := sdlgraph.Find(t.Fields, string(key))
		if f == nil {
			continue
		}
		if page := p.heldPage(f, member); page != nil {
			found = append(found, graph.NestedPage{Path: slices.Concat(path, []string{f.Name}), Page: *page})
		}
		found = p.appendHeld(found, f.Type.Named(), member, append(path, f.Name))
	}
	return found
}

// heldPage returns nil unless the value of a field is a page with more after it.
func (p *Pager) heldPage(f *graph.Field, value []byte) *graph.Page {
	s := p.styles[f.Paging]
	if s == nil || len(f.Args) > 0 {
		return nil
	}
	a := &asked{wanted: &wanted{style: s}, signs: map[sign][]string{}}
	for _, path := range s.lists {
		a.lists = append(a.lists, itemList{path.names(), path.last().Name})
	}
	for sign, path := range s.signs {
		a.signs[sign] = path.names()
	}
	r := newReading(a, value, nil)
	v := r.judge()
	if r.isMissing || v.more == graph.NoMore {
		return nil
	}
	// The total is left out, since the caller may not be allowed to read it.
	v.obstacle = "There may be more, and the field has no argument that leads to it."
	page := r.page(v)
	page.Total = 0
	return page
}

func (p fieldPath) names() []string {
	names := make([]string, len(p))
	for i, f := range p {
		names[i] = f.Name
	}
	return names
}
