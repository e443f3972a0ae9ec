package paging

import (
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A finder walks a result to the nested lists that may go on.
type finder struct {
	*attempt
	failures []*graph.Error

	// path leads to the value in hand, and frames has each field on the way.
	path   []string
	frames []frame

	found []foundList

	// alike counts the lists, ended or not, whose ways have the same marks.
	alike map[mark]int
}

type frame struct {
	step

	// page is set if the field pages.
	page *reading
}

type foundList struct {
	graph.NestedPage

	// way is set if only leaves tell the list's parent from its siblings.
	way mark
}

// findNested returns the lists within the value that a call is for. page is its reading, or nil.
func (t *attempt) findNested(value []byte, page *reading, failures []*graph.Error) []graph.NestedPage {
	f := &finder{attempt: t, failures: failures, alike: map[mark]int{}}
	for _, s := range t.Steps {
		f.frames = append(f.frames, frame{step: s})
	}
	f.enter(t.target, value, page)
	var nested []graph.NestedPage
	for _, list := range f.found {
		if list.Cursor != "" && list.way != 0 && f.alike[list.way] > 1 {
			list.Cursor, list.Obstacle = "", unknownParent
		}
		nested = append(nested, list.NestedPage)
	}
	return nested
}

const unknownParent = "The record that holds this list has no id, and its selected fields do not tell it from the others, so select some that do."

func (f *finder) enter(a *asked, value []byte, page *reading) {
	if len(a.inner) == 0 {
		return
	}
	f.frames = append(f.frames, frame{step{Key: a.Key}, page})
	f.value(a, value, nil)
	f.frames = f.frames[:len(f.frames)-1]
}

func (f *finder) value(a *asked, value []byte, indexes []int) {
	if jsonscan.Peek(value, 0) == '{' {
		f.object(a, value, indexes)
		return
	}
	for i, item := range slices.Collect(jsonscan.Items(value)) {
		f.path = append(f.path, strconv.Itoa(i))
		f.value(a, item, append(slices.Clip(indexes), i))
		f.path = f.path[:len(f.path)-1]
	}
}

func (f *finder) object(a *asked, object []byte, indexes []int) {
	here := &f.frames[len(f.frames)-1].step
	*here = step{Key: a.Key, Indexes: indexes, Type: a.Field.Type.Named().Name, ID: idOf(object)}
	if sdlgraph.Abstract(a.Field.Type.Named()) {
		here.Type = string(jsonscan.Unquote(jsonscan.Get(object, sdlgraph.Typename)))
	}
	// An envelope's leaves, such as its total, change with the page that is asked for.
	isEnvelope := a.style != nil && len(indexes) == 0
	if isEnvelope {
		here.ID = nil
	} else if here.ID == nil && f.lastList() >= 0 {
		here.Leaves = a.sub.on(here.Type).markLeaves(object)
	}
	for _, inner := range a.inner[here.Type] {
		value := jsonscan.Get(object, inner.Key)
		f.path = append(f.path, inner.Key)
		var page *reading
		if inner.style != nil {
			page = newReading(inner, value, below(f.failures, f.path))
			f.note(page)
		}
		f.enter(inner, value, page)
		f.path = f.path[:len(f.path)-1]
	}
}

// lastList returns the index of the innermost frame that is in a list, or -1.
func (f *finder) lastList() int {
	for i, fr := range slices.Backward(f.frames) {
		if len(fr.Indexes) > 0 {
			return i
		}
	}
	return -1
}

func (f *finder) note(r *reading) {
	way, canBeKnown := f.way(r.Key)
	f.alike[way]++
	if r.isMissing {
		return
	}
	v := r.judge()
	if v.more == graph.NoMore {
		return
	}
	if v.next != nil && !canBeKnown && canRepeat(f.call) {
		v.next, v.obstacle = nil, unknownParent
	}
	f.found = append(f.found, foundList{graph.NestedPage{Path: slices.Clone(f.path), Page: *f.page(r, v, f.steps())}, way})
}

// way returns a mark of the objects on the way to a list, or zero if its parent is surely
// known again: by an id, or because no list is on the way.
func (f *finder) way(key string) (_ mark, canBeKnown bool) {
	last := f.lastList()
	if last < 0 || slices.ContainsFunc(f.frames[last:], func(fr frame) bool { return fr.ID != nil }) {
		return 0, true
	}
	marks := []mark{markText([]byte(key))}
	for _, fr := range f.frames {
		marks = append(marks, markText([]byte(fr.Key)), markText(fr.ID), fr.Leaves)
	}
	return markAll(marks), slices.ContainsFunc(f.frames[last:], func(fr frame) bool { return fr.Leaves != 0 })
}

// steps returns the way to the object in hand, with each list on it narrowed to the one item.
func (f *finder) steps() []step {
	steps := make([]step, len(f.frames))
	for i, fr := range f.frames {
		steps[i] = fr.step
	}
	for i, fr := range f.frames {
		if fr.page == nil {
			continue
		}
		steps[i].Place = &fr.page.at.place
		for _, list := range fr.page.lists {
			j := i + len(list.keys)
			isOnTheWay := j < len(steps) && slices.EqualFunc(steps[i+1:j+1], list.keys, func(s step, key string) bool { return s.Key == key })
			if isOnTheWay && len(steps[j].Indexes) > 0 {
				steps[j].Indexes = slices.Clone(steps[j].Indexes)
				steps[i].Place, steps[j].Indexes[0] = fr.page.placeOf(steps[j].Indexes[0] + fr.page.at.Overlap)
			}
		}
	}
	return steps
}
