package paging

import (
	"fmt"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// A wanted field is all that a call wants under one key. The engine may name a key several
// times, and GraphQL needs the arguments that Skein changes to agree.
type wanted struct {
	graph.Selected
	sub *wantedSet

	// style is set if the field pages and its items are wanted, which lists then leads to.
	style *style
	lists []itemList

	// needsID is set on the items of a list that will be followed.
	needsID bool
}

// An itemList is a place where a page has its items.
type itemList struct {
	keys []string

	// field is the name of the list, which a caller may select under several keys.
	field string
}

// A wantedSet is what is wanted of a value, for each type that it may have.
type wantedSet struct {
	members []wantedMember

	// holdsPages reports that a field pages, here or further down. nodes is about how many
	// items such fields ask for, if those whose size Skein chooses get the least.
	holdsPages bool
	nodes      float64
}

type wantedMember struct {
	on     *graph.Type
	fields []*wanted
}

// A merger makes sets of selections. Those that are shared stay so, since a document of
// nested fragments would otherwise grow exponentially.
type merger struct {
	*Pager
	call *graph.Call
	sets map[string]*wantedSet
}

func (m *merger) field(f graph.Selected, subs [][]graph.Selection) *wanted {
	w, s := m.withLists(f, subs), m.styles[f.Field.Paging]
	if s == nil || f.Items == 0 || !m.isSelective {
		return w
	}
	if more := m.forBesides(w, s); len(more) > 0 {
		return m.withLists(f, append(subs, more))
	}
	return w
}

func (m *merger) withLists(f graph.Selected, subs [][]graph.Selection) *wanted {
	w := &wanted{Selected: f, sub: m.set(subs)}
	s := m.styles[f.Field.Paging]
	if s == nil {
		return w
	}
	for _, path := range s.lists {
		w.findLists(w, path, nil)
	}
	if len(w.lists) > 0 {
		w.style = s
	}
	return w
}

// findLists notes each key under which the rest of a path is wanted of a field.
func (w *wanted) findLists(at *wanted, rest fieldPath, keys []string) {
	if len(rest) == 0 {
		if !slices.ContainsFunc(w.lists, func(l itemList) bool { return slices.Equal(l.keys, keys) }) {
			w.lists = append(w.lists, itemList{keys, at.Field.Name})
		}
		at.needsID = at.needsID || w.Items > 0
		for _, node := range at.sub.named("node") {
			node.needsID = node.needsID || w.Items > 0
		}
		return
	}
	for _, inner := range at.sub.named(rest[0].Name) {
		w.findLists(inner, rest[1:], append(slices.Clip(keys), inner.Key))
	}
}

func (m *merger) set(subs [][]graph.Selection) *wantedSet {
	var identity []byte
	for _, sub := range subs {
		if len(sub) > 0 {
			identity = fmt.Appendf(identity, "%p %d ", sub, len(sub))
		}
	}
	if known := m.sets[string(identity)]; known != nil {
		return known
	}
	s := &wantedSet{}
	types, byType := groupBy(slices.Concat(subs...), func(sel graph.Selection) *graph.Type { return sel.On })
	for _, on := range types {
		var all []graph.Selected
		for _, selection := range byType[on] {
			all = append(all, selection.Fields...)
		}
		member, nodes := wantedMember{on: on}, 0.0
		keys, byKey := groupBy(all, func(f graph.Selected) string { return f.Key })
		for _, key := range keys {
			f := m.merge(byKey[key])
			member.fields, nodes = append(member.fields, f), nodes+f.nodes()
			s.holdsPages = s.holdsPages || f.holdsPages()
		}
		s.members, s.nodes = append(s.members, member), max(s.nodes, nodes)
	}
	m.sets[string(identity)] = s
	return s
}

func (m *merger) merge(uses []graph.Selected) *wanted {
	f := uses[0]
	var subs [][]graph.Selection
	for _, use := range uses {
		f.Items, subs = max(f.Items, use.Items), append(subs, use.Sub)
	}
	return m.field(f, subs)
}

func (w *wanted) holdsPages() bool { return w.style != nil || w.sub.holdsPages }

// sumsUpPage reports that an aggregate is wanted beside the items. Where limit and offset
// are a database's, it covers just the rows that they let through.
func (w *wanted) sumsUpPage(at place) bool {
	return w.style.ways[at.Way].kind == offset && len(w.lists[0].keys) > 0 && len(w.sub.named("aggregate")) > 0
}

func (w *wanted) nodes() float64 {
	if w.style == nil {
		return w.sub.nodes
	}
	size, _ := number(w.style.ways[w.style.chooseWay(w.Args, w.Items)].size.effective(w.Args))
	return float64(max(size, leastSize)) * (1 + w.sub.nodes)
}

// named returns the uses of a field, on any type.
func (s *wantedSet) named(name string) []*wanted {
	var found []*wanted
	for _, member := range s.members {
		for _, f := range member.fields {
			if f.Field.Name == name {
				found = append(found, f)
			}
		}
	}
	return found
}

// on returns the fields wanted of a type, by its name.
func (s *wantedSet) on(typeName string) wantedMember {
	for _, member := range s.members {
		if member.on.Name == typeName {
			return member
		}
	}
	return wantedMember{}
}

// groupBy returns the keys in the order of their first use, and the items of each.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) ([]K, map[K][]T) {
	var keys []K
	groups := map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], item)
	}
	return keys, groups
}
