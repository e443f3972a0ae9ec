package graphql

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A set is a selection set. Equal sets of one document are one pointer.
type set struct {
	id    int
	on    *graph.Type
	items []item
}

// noSet stands for what follows a leaf. No other set has the id zero.
var noSet = &set{}

// An item is a field or an inline fragment: its head, and the set after it.
type item struct {
	head string
	sub  *set
}

// A builder turns the selections of one document into sets.
type builder struct {
	*document
	built    map[origin]*set
	distinct map[string]*set
}

// An origin identifies a list of selections that may be shared, in its context.
type origin struct {
	first         *graph.Selection
	length        int
	on            *graph.Type
	underAbstract bool
}

// set returns what to ask of a value of type t, or nil for a leaf. underAbstract says
// that the value is somewhere under an interface or a union.
func (b *builder) set(t *graph.Type, selections []graph.Selection, underAbstract bool) *set {
	t = t.Named()
	if t.Kind == graph.Scalar || t.Kind == graph.Enum {
		return nil
	}
	if len(selections) == 0 {
		return b.intern(t, nil)
	}
	from := origin{&selections[0], len(selections), t, underAbstract}
	if b.built[from] != nil {
		return b.built[from]
	}
	var items []item
	if sdlgraph.Abstract(t) {
		items = b.abstract(t, selections)
	} else {
		for _, selection := range selections {
			for _, f := range selection.Fields {
				items = append(items, b.field(f, underAbstract))
			}
		}
	}
	b.built[from] = b.intern(t, items)
	return b.built[from]
}

func (b *builder) field(f graph.Selected, underAbstract bool) item {
	args := b.variables.arguments(f.Field.Args, f.Args)
	key := f.Key
	if underAbstract {
		key = b.aliases.key(key, f.Field, args)
	}
	return item{aliased(key, f.Field.Name) + args, b.set(f.Field.Type, f.Sub, underAbstract)}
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
	content := []byte(on.Name)
	for _, it := range items {
		content = fmt.Appendf(content, "\n%s %d", it.head, cmp.Or(it.sub, noSet).id)
	}
	key := string(content)
	if b.distinct[key] == nil {
		b.distinct[key] = &set{len(b.distinct) + 1, on, items}
	}
	return b.distinct[key]
}

// A commonField is one field that is asked alike of some members of an abstract type.
type commonField struct {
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
	for _, f := range b.commonFields(selections) {
		for _, on := range f.typesToAsk(t, possible) {
			if asked[on] == nil {
				conditions = append(conditions, on)
			}
			asked[on] = append(asked[on], f.item)
		}
	}
	items := asked[t]
	for _, on := range conditions {
		items = append(items, item{"... on " + on.Name, b.intern(on, asked[on])})
	}
	return items
}

func (b *builder) commonFields(selections []graph.Selection) []*commonField {
	var list []*commonField
	byItem := map[item]*commonField{}
	for _, selection := range selections {
		for _, f := range selection.Fields {
			it := b.field(f, true)
			if byItem[it] == nil {
				byItem[it] = &commonField{item: it, selected: f}
				list = append(list, byItem[it])
			}
			byItem[it].members = append(byItem[it].members, selection.On)
		}
	}
	return list
}

// typesToAsk returns a few types to ask for the field, which between them stand for
// all the members that want it and for no other that is possible.
func (f *commonField) typesToAsk(parent *graph.Type, possible map[*graph.Type]bool) []*graph.Type {
	wanted := make(map[*graph.Type]bool, len(f.members))
	for _, member := range f.members {
		wanted[member] = true
	}
	if f.membersServed(parent, possible, wanted) > 0 {
		return []*graph.Type{parent}
	}
	var cover []*graph.Type
	covered, served := map[*graph.Type]bool{}, map[*graph.Type]int{}
	for _, member := range f.members {
		if covered[member] {
			continue
		}
		best, most := member, 1
		for _, shared := range member.Interfaces {
			if _, known := served[shared]; !known {
				served[shared] = f.membersServed(shared, possible, wanted)
			}
			if served[shared] > most {
				best, most = shared, served[shared]
			}
		}
		cover = append(cover, best)
		covered[member] = true
		for _, other := range best.Members {
			covered[other] = true
		}
	}
	return cover
}

// membersServed counts the members that asking an interface for the field would serve.
// It is zero if the interface cannot be asked.
func (f *commonField) membersServed(shared *graph.Type, possible, wanted map[*graph.Type]bool) int {
	if !f.fits(sdlgraph.Find(shared.Fields, f.selected.Field.Name)) {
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
func (f *commonField) fits(shared *graph.Field) bool {
	own := f.selected.Field
	if shared == nil || sdlgraph.Notation(shared.Type) != sdlgraph.Notation(own.Type) {
		return false
	}
	for i, value := range f.selected.Args {
		if value != nil && sdlgraph.Find(shared.Args, own.Args[i].Name) == nil {
			return false
		}
	}
	return true
}
