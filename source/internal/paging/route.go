package paging

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A step leads through one field, to an object on the way to a nested list.
type step struct {
	// Key is empty for the operation itself.
	Key string `json:",omitempty"`

	// Place asks for the part of the field's list that has the object, if the field pages.
	Place *place `json:",omitempty"`

	// Indexes lead through the field's value to the object, whose type is named Type.
	Indexes []int `json:",omitempty"`
	Type    string

	// The object is known again by its ID or, if it has none, by a mark of its Leaves.
	ID     json.RawMessage `json:",omitempty"`
	Leaves mark            `json:",omitempty"`
}

// A route is the way from a call to a nested list that it goes on with.
type route struct {
	steps []step

	// fields has the field of each step, and then that of the list.
	fields []*wanted

	// from is the step whose object is looked up by its id, if hasLookup is set.
	from      int
	hasLookup bool
}

// newRoute returns nil if the steps do not fit what is wanted.
func newRoute(root *wanted, steps []step, key string) *route {
	r := &route{steps: steps, fields: []*wanted{root}}
	for i, s := range steps {
		next := key
		if i+1 < len(steps) {
			next = steps[i+1].Key
		}
		fields := r.fields[i].sub.on(s.Type).fields
		j := slices.IndexFunc(fields, func(f *wanted) bool { return f.Key == next })
		if j < 0 {
			return nil
		}
		r.fields = append(r.fields, fields[j])
	}
	return r
}

func (r *route) list() *wanted { return r.fields[len(r.steps)] }

func (r *route) member(i int) wantedMember { return r.fields[i].sub.on(r.steps[i].Type) }

// findLookup returns the operation that gets any object by its id, as Relay's node does.
func findLookup(ops []*graph.Operation) *graph.Operation {
	for _, op := range ops {
		if op.Name == "node" && op.Effect == graph.Read && len(op.Args) == 1 && op.Result.Nullable().Kind == graph.Interface {
			return op
		}
	}
	return nil
}

// chooseStart has the route start at the nearest object that can be looked up, if one can.
func (k *asker) chooseStart(r *route) {
	for i, s := range r.steps {
		if s.ID != nil && k.canLookUp(r.member(i).on) {
			r.from, r.hasLookup = i, true
		}
	}
}

// copies is how many times the server will give the list, for the siblings that could not
// be narrowed away.
func (r *route) copies() float64 {
	n := 1.0
	for i, s := range r.steps {
		isLookedUp := r.hasLookup && i <= r.from
		if s.Place != nil && !isLookedUp {
			f := r.fields[i]
			size, _ := number(f.style.ways[s.Place.Way].size.effective(f.style.arguments(f.Args, *s.Place)))
			n *= float64(max(size, 1))
		}
	}
	return n
}

// narrow returns the call that asks for the list, and for no more on the way to it than shows
// that the way is the same.
func (k *asker) narrow(r *route, list *asked) *graph.Call {
	call, inner := *k.call, list.sent
	for i := len(r.steps) - 1; i >= 0; i-- {
		s, member, f := r.steps[i], r.member(i), r.fields[i]
		fields := []graph.Selected{inner}
		if s.ID != nil {
			fields = append(fields, k.idAsWanted(member))
		} else if s.Leaves != 0 {
			fields = append(fields, member.leaves()...)
		}
		inner = graph.Selected{Key: f.Key, Field: f.Field, Args: f.Args, Sub: []graph.Selection{{On: member.on, Fields: fields}}}
		if r.hasLookup && i == r.from {
			call.Operation, inner.Args = k.lookup, []json.RawMessage{s.ID}
			break
		}
		if s.Place != nil {
			inner.Args = f.style.arguments(f.Args, *s.Place)
		}
	}
	call.Args, call.Selection = inner.Args, inner.Sub
	return &call
}

// idAsWanted asks for an id that an earlier reply had.
func (k *asker) idAsWanted(member wantedMember) graph.Selected {
	for _, f := range member.fields {
		if f.Key == "id" {
			return f.Selected
		}
	}
	return *k.id(member.on)
}

func (k *asker) canLookUp(t *graph.Type) bool {
	if k.lookup == nil || k.NoLookup || k.call.Allows != nil && !k.call.Allows(k.lookup) {
		return false
	}
	id := idField(t)
	return id != nil && id.Name == k.lookup.Args[0].Name && slices.Contains(k.lookup.Result.Named().Members, t)
}

// follow finds the list in the reply to a narrowed call, and returns the path to it too. It
// reports false, with the path so far, if an object on the way is not the one that it was.
func (r *route) follow(data []byte) (value []byte, path []string, ok bool) {
	value = data
	for i := r.from; i < len(r.steps); i++ {
		s := r.steps[i]
		if r.hasLookup && i == r.from {
			s.Indexes = nil
		}
		for _, index := range s.Indexes {
			items := slices.Collect(jsonscan.Items(value))
			if path = append(path, strconv.Itoa(index)); index >= len(items) {
				return nil, path, false
			}
			value = items[index]
		}
		isSameType := cmp.Or(string(jsonscan.Unquote(jsonscan.Get(value, sdlgraph.Typename))), s.Type) == s.Type
		hasSameLeaves := s.Leaves == 0 || s.Leaves == r.member(i).markLeaves(value)
		hasSameID := s.ID == nil || sameValue(s.ID, idOf(value))
		if jsonscan.IsNull(value) || !isSameType || !hasSameID || !hasSameLeaves {
			return nil, path, false
		}
		key := r.fields[i+1].Key
		value, path = jsonscan.Get(value, key), append(path, key)
	}
	return value, path, true
}

// sameValue ignores how a string is escaped, which a cursor's own encoding changes.
func sameValue(a, b []byte) bool { return string(jsonscan.Unquote(a)) == string(jsonscan.Unquote(b)) }

func (m wantedMember) leaves() []graph.Selected {
	var leaves []graph.Selected
	for _, f := range m.fields {
		if !isComposite(f.Field.Type) && f.style == nil {
			leaves = append(leaves, f.Selected)
		}
	}
	return leaves
}

// markLeaves returns zero if no leaf is wanted.
func (m wantedMember) markLeaves(object []byte) mark {
	var text []byte
	for _, f := range m.leaves() {
		text = append(append(text, jsonscan.Get(object, f.Key)...), 0)
	}
	if text == nil {
		return 0
	}
	return markText(text)
}

// placeOf returns how to ask for as little as has the page's item at an index, and where in
// that the item is.
func (r *reading) placeOf(index int) (*place, int) {
	at, cursors := r.at.place, r.edgeCursors()
	start, _ := number(r.position.effective(r.sent.Args))
	mayCountFromOne := r.kind == offset && r.position.effective(r.sent.Args) == nil && !isOneOf(r.position.Name, "offset", "skip")
	switch {
	case r.size == nil, r.sizeAsked() == 0 && r.size.effective(r.sent.Args) != nil:
	case r.kind == offset && !mayCountFromOne:
		at.Position, at.Size, index = numeral(start+index), 1, 0
	case r.kind == forward && index > 0 && len(cursors) == len(r.marks) && !isBlank(cursors[index-1]):
		at.Position, at.Size, index = cursors[index-1], 1, 0
	case r.kind == forward, r.kind == offset, r.canGrow():
		at.Size = index + 1
	}
	return &at, index
}
