package paging

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// maxSignDepth reaches meta { pagination { total } }.
const maxSignDepth = 3

// A fieldPath leads from a value through fields of its type.
type fieldPath []*graph.Field

// An envelope says where a page's value keeps its items and its signs.
type envelope struct {
	// holder is the type that has the lists and the signs, unless the value is the list.
	result, holder *graph.Type

	// lists holds one empty path if the value is the list.
	lists []fieldPath

	// areParallel reports that the lists have an entry each for every item, as nodes and
	// edges do. isNamedAsItems reports that they are plainly what the value is for.
	areParallel, isNamedAsItems bool

	// besides has the other lists next to the items, of which each page may have a part.
	besides []fieldPath

	// leaves has every field that could be a sign.
	leaves []fieldPath
	signs  map[sign]fieldPath
}

func findEnvelope(result *graph.Type) *envelope {
	e := &envelope{result: result}
	if isList(result) {
		e.lists, e.areParallel, e.isNamedAsItems = []fieldPath{nil}, true, true
		return e
	}
	// A union such as IssuePage | Refusal pages as its one member with items does.
	for _, t := range append([]*graph.Type{result.Named()}, result.Named().Members...) {
		e.findLists(t)
		if len(e.lists) > 0 {
			e.holder = t
			e.findSigns(t)
			break
		}
	}
	return e
}

func (e *envelope) findLists(t *graph.Type) {
	lists := listsOf(t, nil)
	if len(lists) == 0 {
		for _, wrapper := range t.Fields {
			if len(wrapper.Args) == 0 && wrapper.Via == nil && !isOneOf(wrapper.Name, signHolderNames...) {
				lists = append(lists, listsOf(wrapper.Type.Nullable(), fieldPath{wrapper})...)
			}
		}
	}
	for _, name := range itemListNames {
		i := slices.IndexFunc(lists, func(path fieldPath) bool { return names.Fold(path.last().Name) == name })
		if i < 0 {
			continue
		}
		main := lists[i]
		e.lists, e.areParallel, e.isNamedAsItems = []fieldPath{main}, true, true
		for _, path := range slices.Delete(lists, i, i+1) {
			if areParallel(main.last(), path.last()) {
				e.lists = append(e.lists, path)
			} else {
				e.besides = append(e.besides, path)
			}
		}
		return
	}
	isOfLeaves := func(path fieldPath) bool { return !isComposite(path.last().Type) }
	if ofRecords := slices.DeleteFunc(slices.Clone(lists), isOfLeaves); len(ofRecords) > 0 {
		lists, e.besides = ofRecords, slices.DeleteFunc(lists, func(path fieldPath) bool { return !isOfLeaves(path) })
	}
	e.lists, e.areParallel = lists, len(lists) == 1
}

func listsOf(t *graph.Type, under fieldPath) []fieldPath {
	var lists []fieldPath
	for _, f := range t.Fields {
		if isList(f.Type) && f.Via == nil && !isOneOf(f.Name, sideListNames...) {
			lists = append(lists, under.then(f))
		}
	}
	return lists
}

// areParallel reports whether one of two lists is a connection's edges, and the other its nodes.
func areParallel(a, b *graph.Field) bool {
	if a.Name == "edges" {
		a, b = b, a
	}
	return b.Name == "edges" && (a.Name == "nodes" || a.Type.Named() == nodeType(b.Type.Named()))
}

// nodeType returns the type of an edge's node, or t if it is no edge.
func nodeType(t *graph.Type) *graph.Type {
	if node := sdlgraph.Find(t.Fields, "node"); node != nil {
		return node.Type.Named()
	}
	return t
}

func (e *envelope) itemType() *graph.Type {
	if len(e.lists[0]) == 0 {
		return e.result.Named()
	}
	return nodeType(e.lists[0].last().Type.Named())
}

func (e *envelope) findSigns(t *graph.Type) {
	e.signs, e.leaves = map[sign]fieldPath{}, e.signCandidates(t, nil)
	byName := map[string][]fieldPath{}
	for _, path := range e.leaves {
		name := names.Fold(path.last().Name)
		byName[name] = append(byName[name], path)
	}
	for sign, want := range signFields {
		for _, name := range want.names {
			if i := slices.IndexFunc(byName[name], func(path fieldPath) bool { return want.fits(path.last().Type) }); i >= 0 {
				e.signs[sign] = byName[name][i]
				break
			}
		}
	}
	if e.signs[total] == nil && e.signs[hasNext] != nil {
		e.findTotalsByType()
	}
	for _, f := range t.Fields {
		if isOneOf(f.Name, nextKeyNames...) && canAskUnseen(f) && !isList(f.Type) && len(plainLeaves(f.Type.Named())) > 0 {
			e.signs[nextKey] = fieldPath{f, plainLeaves(f.Type.Named())[0]}
		}
	}
	if edges := sdlgraph.Find(t.Fields, "edges"); edges != nil && isList(edges.Type) && canAskUnseen(edges) {
		if cursor := sdlgraph.Find(edges.Type.Named().Fields, "cursor"); cursor != nil && canAskUnseen(cursor) {
			e.signs[edgeCursor] = fieldPath{edges, cursor}
		}
	}
}

// findTotalsByType finds the likes of issueCount and userCount beside the results of a search.
// They alone show that a search has more matches than it will give.
func (e *envelope) findTotalsByType() {
	next, item := total, e.itemType()
	for _, path := range e.leaves {
		isCountOf := func(t *graph.Type) bool { return isOneOf(path.last().Name, names.Fold(t.Name)+"count") }
		if isInt(path.last().Type) && (isCountOf(item) || slices.ContainsFunc(item.Members, isCountOf)) {
			e.signs[next] = path
			next++
		}
	}
}

func (e *envelope) signCandidates(t *graph.Type, under fieldPath) []fieldPath {
	var leaves []fieldPath
	for _, f := range t.Fields {
		holdsSigns := isOneOf(f.Name, signHolderNames...) || f == e.lists[0][0] || strings.Contains(f.Type.Named().Name, "PageInfo")
		switch {
		case !canAskUnseen(f), isList(f.Type):
		case !isComposite(f.Type):
			leaves = append(leaves, under.then(f))
		case holdsSigns && len(under)+1 < maxSignDepth:
			leaves = append(leaves, e.signCandidates(f.Type.Named(), under.then(f))...)
		}
	}
	return leaves
}

// plainLeaves returns the scalar fields of t that can be asked for as they are.
func plainLeaves(t *graph.Type) []*graph.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *graph.Field) bool { return isComposite(f.Type) || isList(f.Type) || !canAskUnseen(f) })
}

// isRecord reports whether the value is a thing in itself, and not just there for its list.
func (e *envelope) isRecord() bool { return e.holder != nil && idField(e.holder) != nil }

func isComposite(t *graph.Type) bool {
	return t.Named().Kind == graph.Object || sdlgraph.Abstract(t.Named())
}

func (p fieldPath) last() *graph.Field            { return p[len(p)-1] }
func (p fieldPath) then(f *graph.Field) fieldPath { return append(slices.Clip(p), f) }
