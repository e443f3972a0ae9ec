package graphql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A set is a selection set. Equal sets of one document are one pointer.
type set struct {
	on    *graph.Type
	items []item
}

// An item is a field or an inline fragment: its head, and the set after it.
type item struct {
	head string
	sub  *set
}

// A builder turns the selections of one document into sets.
type builder struct {
	variables *variables
	aliases   *aliases
	built     map[origin]*set
	distinct  map[string]*set
}

// An origin identifies a list of selections that may be shared, in its context.
type origin struct {
	first   *graph.Selection
	length  int
	on      *graph.Type
	mingled bool
}

func newBuilder(vs *variables, as *aliases) *builder {
	return &builder{variables: vs, aliases: as, built: map[origin]*set{}, distinct: map[string]*set{}}
}

// set returns what to ask of a value of type t, or nil for a leaf. Mingled says
// that the value is somewhere under an abstract type.
func (b *builder) set(t *graph.Type, selections []graph.Selection, mingled bool) *set {
	t = sdlgraph.Named(t)
	if t.Kind == graph.Scalar || t.Kind == graph.Enum {
		return nil
	}
	if len(selections) == 0 {
		return b.intern(t, nil)
	}
	from := origin{&selections[0], len(selections), t, mingled}
	if b.built[from] != nil {
		return b.built[from]
	}
	var items []item
	if sdlgraph.Abstract(t) {
		items = b.abstract(t, selections)
	} else {
		for _, selection := range selections {
			for _, f := range selection.Fields {
				items = append(items, b.field(f, mingled))
			}
		}
	}
	b.built[from] = b.intern(t, items)
	return b.built[from]
}

func (b *builder) field(f graph.Selected, mingled bool) item {
	args := b.variables.arguments(f.Field.Args, f.Args)
	key := f.Key
	if mingled {
		key = b.aliases.key(key, f.Field, args)
	}
	return item{aliased(key, f.Field.Name) + args, b.set(f.Field.Type, f.Sub, mingled)}
}

func (b *builder) intern(on *graph.Type, items []item) *set {
	if len(items) == 0 {
		items = []item{{head: sdlgraph.Typename}}
	}
	seen := make(map[item]bool, len(items))
	items = slices.DeleteFunc(items, func(it item) bool {
		repeated := seen[it]
		seen[it] = true
		return repeated
	})
	var content strings.Builder
	content.WriteString(on.Name)
	for _, it := range items {
		fmt.Fprintf(&content, "\n%s %p", it.head, it.sub)
	}
	if b.distinct[content.String()] == nil {
		b.distinct[content.String()] = &set{on, items}
	}
	return b.distinct[content.String()]
}

// A want is one field that is asked alike of some members of an abstract type.
type want struct {
	item
	selected graph.Selected
	members  []*graph.Type
}

// abstract returns the items for an interface or a union. What many members have
// in common is asked once, of an interface that they share.
func (b *builder) abstract(t *graph.Type, selections []graph.Selection) []item {
	possible := make(map[*graph.Type]bool, len(t.Members))
	for _, member := range t.Members {
		possible[member] = true
	}
	var conditions []*graph.Type
	asked := map[*graph.Type][]item{t: {{head: sdlgraph.Typename}}}
	for _, w := range b.wants(selections) {
		for _, on := range w.cover(t, possible) {
			if asked[on] == nil {
				conditions = append(conditions, on)
			}
			asked[on] = append(asked[on], w.item)
		}
	}
	items := asked[t]
	for _, on := range conditions {
		items = append(items, item{"... on " + on.Name, b.intern(on, asked[on])})
	}
	return items
}

func (b *builder) wants(selections []graph.Selection) []*want {
	var list []*want
	byItem := map[item]*want{}
	for _, selection := range selections {
		for _, f := range selection.Fields {
			it := b.field(f, true)
			if byItem[it] == nil {
				byItem[it] = &want{item: it, selected: f}
				list = append(list, byItem[it])
			}
			byItem[it].members = append(byItem[it].members, selection.On)
		}
	}
	return list
}

// cover returns a few types to ask for the field, which between them stand for
// all the members that want it and for no other that is possible.
func (w *want) cover(parent *graph.Type, possible map[*graph.Type]bool) []*graph.Type {
	wanted := make(map[*graph.Type]bool, len(w.members))
	for _, member := range w.members {
		wanted[member] = true
	}
	if w.reach(parent, possible, wanted) > 0 {
		return []*graph.Type{parent}
	}
	var cover []*graph.Type
	covered, reaches := map[*graph.Type]bool{}, map[*graph.Type]int{}
	for _, member := range w.members {
		if covered[member] {
			continue
		}
		best, most := member, 1
		for _, shared := range member.Interfaces {
			if _, known := reaches[shared]; !known {
				reaches[shared] = w.reach(shared, possible, wanted)
			}
			if reaches[shared] > most {
				best, most = shared, reaches[shared]
			}
		}
		cover, covered[member] = append(cover, best), true
		for _, other := range best.Members {
			covered[other] = true
		}
	}
	return cover
}

// reach counts the members that asking an interface for the field would serve.
// It is zero if the interface cannot be asked.
func (w *want) reach(shared *graph.Type, possible, wanted map[*graph.Type]bool) int {
	if !w.fits(sdlgraph.Find(shared.Fields, w.selected.Field.Name)) {
		return 0
	}
	n := 0
	for _, member := range shared.Members {
		if wanted[member] {
			n++
		} else if possible[member] {
			return 0
		}
	}
	return n
}

// fits reports whether an interface's field can stand for the members' own,
// which may have a narrower type and more arguments.
func (w *want) fits(f *graph.Field) bool {
	own := w.selected.Field
	if f == nil || sdlgraph.Notation(f.Type) != sdlgraph.Notation(own.Type) {
		return false
	}
	for i, value := range w.selected.Args {
		if value != nil && sdlgraph.Find(f.Args, own.Args[i].Name) == nil {
			return false
		}
	}
	return true
}
