package paging

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// keptPrefix starts the key of a field that only Skein asked for, and that stays in the result.
const keptPrefix = "_skeinKept_"

// forBesides returns what else must be selected to join the wanted lists beside a page's items.
// The items say where the pages end. The engine drops an entry that a later page repeats, so
// entries need what tells them apart.
func (m *merger) forBesides(w *wanted, s *style) []graph.Selection {
	var more []graph.Selection
	for _, path := range s.besides {
		found := &wanted{}
		found.findLists(w, path, nil)
		for _, list := range found.lists {
			more = append(more, m.selectIdentities(s.holder, path, list.keys)...)
		}
	}
	if len(more) > 0 && len(w.lists) == 0 {
		keys := s.lists[0].names()
		keys[len(keys)-1] = keptPrefix + keys[len(keys)-1]
		more = append(more, m.selectIdentities(s.holder, s.lists[0], keys)...)
	}
	return more
}

// selectIdentities selects the list at a path, with the id of each entry or else all its leaves.
func (m *merger) selectIdentities(on *graph.Type, path fieldPath, keys []string) []graph.Selection {
	if len(path) == 0 {
		return m.selectIdentity(on)
	}
	if withholds(m.call, on, path[0]) || !canAskUnseen(path[0]) {
		return nil
	}
	list := bare(keys[0], path[0])
	list.Sub = m.selectIdentities(path[0].Type.Named(), path[1:], keys[1:])
	return []graph.Selection{{On: on, Fields: []graph.Selected{list}}}
}

func (m *merger) selectIdentity(t *graph.Type) []graph.Selection {
	possible := []*graph.Type{t}
	if sdlgraph.Abstract(t) {
		possible = t.Members
	}
	var selections []graph.Selection
	for _, on := range possible {
		leaves := slices.DeleteFunc(plainLeaves(on), func(f *graph.Field) bool { return withholds(m.call, on, f) })
		if id := idField(on); slices.Contains(leaves, id) {
			leaves = []*graph.Field{id}
		}
		var fields []graph.Selected
		for _, f := range leaves {
			// Members of a union may not share a key for fields of different types.
			fields = append(fields, bare(keptPrefix+on.Name+"_"+f.Name, f))
		}
		if len(fields) > 0 {
			selections = append(selections, graph.Selection{On: on, Fields: fields})
		}
	}
	return selections
}

// bare selects a field with none of its arguments.
func bare(key string, f *graph.Field) graph.Selected {
	return graph.Selected{Key: key, Field: f, Args: make([]json.RawMessage, len(f.Args))}
}
