package paging

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

const (
	// unseenPrefix starts the key of each field that only Skein asked for. The engine's keys
	// for a caller's aliases start with "_skein_", so none can be the same.
	unseenPrefix = "_skeinPage_"
	idKey        = unseenPrefix + "id"

	// usualSize is the most that many servers allow in a connection's page. Those that take
	// offsets mostly allow largeSize. modestSize is for one that needs a size and has refused
	// Skein's, and leastSize for a list that is nested deep.
	leastSize  = 5
	modestSize = 20
	usualSize  = 100
	largeSize  = 1000

	// maxNodes bounds the items that one request asks for, nested sizes multiplied. It is a
	// tenth of what GitHub allows, since lists that have no size count as one item.
	maxNodes = 50_000
)

// caution is what a server's refusals have taught. It lasts for all the pages of a call.
type caution struct {
	// SizeLimit is the largest size that Skein chooses.
	SizeLimit int

	// NoExtras leaves out the unseen fields that a list can be followed without.
	NoExtras bool `json:",omitempty"`

	// NoLookup reaches a nested list by its path, and not by its parent's id.
	NoLookup bool `json:",omitempty"`
}

// An asked field is a wanted one as it is sent.
type asked struct {
	*wanted
	sent graph.Selected
	at   progress

	// signs has the keys that lead to each sign which was asked for.
	signs map[sign][]string

	// inner has, by the name of their type, the fields of the value that hold pages.
	inner map[string][]*asked
}

// An asker turns what one call wants into what is sent.
type asker struct {
	*Pager
	caution
	call *graph.Call
	done map[askedSet]*asked

	// largest is the greatest size that Skein chose, and resized has the keys of the fields
	// for which it chose one.
	largest int
	resized map[string]bool
}

type askedSet struct {
	*wantedSet
	of      *graph.Type
	room    int
	needsID bool
}

// field returns how to ask for a field, from the start of its list unless at is set. room is
// by how many times the sizes from here down may be multiplied, taken together.
func (k *asker) field(w *wanted, at *progress, room int) *asked {
	a := &asked{wanted: w, sent: w.Selected}
	if w.style != nil {
		if a.at = w.style.begin(w.Args, w.Items); at != nil {
			a.at = *at
		}
		room = k.chooseSize(a, room)
		a.sent.Args = w.style.arguments(w.Args, w.style.placeToAsk(a.at))
	}
	set := k.set(w, room)
	a.sent.Sub, a.inner = set.sent.Sub, set.inner
	if w.style != nil {
		k.addSigns(a)
	}
	return a
}

// chooseSize returns the room that is left for the lists within.
func (k *asker) chooseSize(a *asked, room int) int {
	if a.Items == 0 || !a.style.canResize(a.Args, a.at) || a.sumsUpPage(a.at.place) {
		return max(1, room*leastSize/max(a.at.Size, leastSize))
	}
	w := a.style.ways[a.at.Way]
	own, _ := number(w.size.effective(a.style.arguments(a.Args, place{Way: a.at.Way})))
	least, limit := max(own, leastSize), min(k.SizeLimit, usualSize)
	if w.kind == offset && a.at.Pages > 0 && a.at.Read >= usualSize && !a.sub.holdsPages {
		limit = k.SizeLimit
	}
	// Two items are the least with which a page can overlap the next.
	size := min(limit, least*room, max(a.Items, 2))
	mayNeedSize := own == 0 && (w.kind.hasCursor() || isRequired(w.size.Field))
	if size <= own || k.SizeLimit == modestSize && !mayNeedSize {
		a.at.Size = 0
		return room
	}
	a.at.Size, k.largest, k.resized[a.Key] = size, max(k.largest, size), true
	return max(1, room*least/max(size, least))
}

// set returns, in the sent and inner of its result, how to ask for the value of w.
func (k *asker) set(w *wanted, room int) *asked {
	// An object is known again by its id when a list within it is followed.
	mayAskIDs := k.isSelective && !k.NoExtras && canRepeat(k.call)
	key := askedSet{w.sub, w.Field.Type.Named(), room, mayAskIDs && (w.needsID || w.sub.holdsPages)}
	if !w.sub.holdsPages {
		key.room = 0
	}
	if known := k.done[key]; known != nil {
		return known
	}
	set := &asked{inner: map[string][]*asked{}}
	members := w.sub.members
	if len(members) == 0 && key.needsID && key.of.Kind == graph.Object {
		members = []wantedMember{{on: key.of}}
	}
	for _, member := range members {
		selection := graph.Selection{On: member.on}
		for _, f := range member.fields {
			a := k.field(f, nil, room)
			selection.Fields = append(selection.Fields, a.sent)
			if f.holdsPages() {
				set.inner[member.on.Name] = append(set.inner[member.on.Name], a)
			}
		}
		hasID := slices.ContainsFunc(member.fields, func(f *wanted) bool { return f.Key == "id" })
		if id := k.id(member.on); key.needsID && id != nil && !hasID {
			selection.Fields = append(selection.Fields, *id)
		}
		set.sent.Sub = append(set.sent.Sub, selection)
	}
	k.done[key] = set
	return set
}

// id returns how to ask for the id of an object, or nil.
func (k *asker) id(on *graph.Type) *graph.Selected {
	f := idField(on)
	if f == nil || withholds(k.call, on, f) {
		return nil
	}
	id := bare(idKey, f)
	return &id
}

func withholds(call *graph.Call, on *graph.Type, f *graph.Field) bool {
	return call.Withholds != nil && call.Withholds(on, f.Name)
}

func (k *asker) addSigns(a *asked) {
	a.signs = map[sign][]string{}
	for _, s := range k.signsNeeded(a) {
		path := a.style.signs[s]
		if path == nil {
			continue
		}
		sub := k.withUnseen(a.sent.Sub, a.Field.Type, path)
		if sub == nil {
			continue
		}
		a.sent.Sub = sub
		for _, f := range path {
			a.signs[s] = append(a.signs[s], unseenKey(f))
		}
	}
}

func (k *asker) signsNeeded(a *asked) []sign {
	isFollowed, has := a.Items > 0, a.style.signs
	if k.NoExtras && !isFollowed {
		return nil
	}
	needed := []sign{hasNext, nextToken, nextKey}
	switch a.style.ways[a.at.Way].kind {
	case forward:
		needed = append(needed, endCursor)
		// An edge's cursor also leads back to that one item, for a list within it.
		leadsToLists := isFollowed && a.sub.holdsPages && !k.NoExtras
		if leadsToLists || has[nextToken] == nil && has[endCursor] == nil {
			needed = append(needed, edgeCursor)
		}
	case backward:
		needed = []sign{hasPrevious, startCursor}
		if has[startCursor] == nil {
			needed = append(needed, edgeCursor)
		}
	case numbered:
		needed = append(needed, nextPage, currentPage, pageCount)
	}
	// A total can cost the server more than the page does.
	if !k.NoExtras && (isFollowed || has[needed[0]] == nil) {
		for s := total; has[s] != nil; s++ {
			needed = append(needed, s)
		}
	}
	return needed
}

// withUnseen returns a copy of the selections on a type that also asks for a path, or nil if
// that is withheld.
func (k *asker) withUnseen(selections []graph.Selection, t *graph.Type, path fieldPath) []graph.Selection {
	possible := []*graph.Type{t.Named()}
	if sdlgraph.Abstract(t.Named()) {
		possible = t.Named().Members
	}
	selections, isAdded := slices.Clone(selections), false
	for _, on := range possible {
		f := sdlgraph.Find(on.Fields, path[0].Name)
		if on == t.Named() {
			f = path[0] // A field that has a resolver is no longer among its type's.
		}
		if f == nil || withholds(k.call, on, f) {
			continue
		}
		i := slices.IndexFunc(selections, func(s graph.Selection) bool { return s.On == on })
		if i < 0 {
			i, selections = len(selections), append(selections, graph.Selection{On: on})
		}
		fields := slices.Clone(selections[i].Fields)
		j := slices.IndexFunc(fields, func(s graph.Selected) bool { return s.Key == unseenKey(f) })
		if j < 0 {
			j, fields = len(fields), append(fields, bare(unseenKey(f), f))
		}
		if len(path) > 1 {
			if fields[j].Sub = k.withUnseen(fields[j].Sub, f.Type, path[1:]); fields[j].Sub == nil {
				continue
			}
		}
		selections[i].Fields, isAdded = fields, true
	}
	if !isAdded {
		return nil
	}
	return selections
}

func unseenKey(f *graph.Field) string { return unseenPrefix + f.Name }
