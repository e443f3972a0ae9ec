// Package shape compiles and applies the directives that reshape a value:
// filtering, sorting, cutting and counting lists, picking from JSON, and base64.
//
// Start with [List]. Everything is checked against the schema when it is
// compiled, and then works on a source's JSON bytes. A directive may follow
// relations; one that has not been fetched yet makes its answer pending.
package shape

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A Value is a piece of a reply.
type Value struct {
	Data json.RawMessage

	// Call and Depth are as in [graph.Parent].
	Call  *graph.Call
	Depth int

	// Faults are the failures of the fields at and below it.
	Faults *partial.Tree
}

// Parent returns what a relation needs to know of v.
func (v Value) Parent() graph.Parent { return graph.Parent{Data: v.Data, Call: v.Call, Depth: v.Depth} }

// Member returns the member of an object.
func (v Value) Member(key string) Value {
	return Value{jsonscan.Get(v.Data, key), v.Call, v.Depth + 1, v.Faults.Member(key)}
}

// eachItem yields the elements of v, or none if it is not a list.
func (v Value) eachItem(yield func(Value) bool) {
	index := 0
	for item := range jsonscan.Items(v.Data) {
		if !yield(Value{item, v.Call, v.Depth, v.Faults.Item(index)}) {
			return
		}
		index++
	}
}

// A Follower gives what relations lead to.
type Follower interface {
	// Whole returns the value of a relation with all its pages. If ready is
	// false it has been asked for, and the caller will be run again.
	Whole(r *schema.Relation, want *schema.Want, parent Value) (v Value, ready bool, err *diag.Error)

	// HasWithheld reports that replies may hold withheld fields.
	HasWithheld() bool

	// SpendWork accounts for reading n bytes, and reports whether to go on.
	SpendWork(n int) bool
}

// A step is one field on the way down from an item.
type step struct {
	// owner and field are nil inside a JSON value.
	owner *schema.Type
	field *schema.Field
	wire  string

	// want is what is read of the field's value.
	want *schema.Want

	// place and labels are as in a plan's node.
	place  secret.Place
	labels []*graph.Field
}

func (s step) typ() *schema.Type {
	if s.field == nil {
		return schema.JSON
	}
	return s.field.Type.Nullable()
}

// remote reports whether the step may need a call.
func (s step) remote() bool {
	return s.field != nil && (s.field.Relation != nil || s.owner.Expand != nil && s.field != s.owner.IDField)
}

// A compiler checks the arguments of one directive.
type compiler struct {
	directive string
	item      *schema.Type
	errs      diag.List

	// terms counts what has been compiled, and depth the filters that are open.
	terms, depth int

	// wants is what is read of an item, and at the part of it being compiled.
	wants, at *schema.Want

	// itemPlace is where an item lies, and place where the part being compiled does.
	itemPlace, place secret.Place

	// renamedRelation is the relation named after the last field compiled, if any.
	renamedRelation string

	// follows gathers the relations used.
	follows []*schema.Relation
}

func newCompiler(item *schema.Type, place secret.Place) *compiler {
	wants := &schema.Want{}
	return &compiler{item: item, wants: wants, at: wants, itemPlace: place, place: place}
}

func (c *compiler) fail(hint, format string, args ...any) {
	c.add(diag.New(code.BadArgument, nil, "@"+c.directive+": "+format, args...).WithHint(hint))
}

func (c *compiler) add(err *diag.Error) {
	const most = 10
	if len(c.errs) < most {
		c.errs = append(c.errs, err)
	}
}

// step returns the field of t with the given name. After a mistake it is a
// member of a JSON value, so that compiling can go on.
func (c *compiler) step(t *schema.Type, name string) step {
	c.terms++
	if t == schema.JSON || t.IsAbstract() && name == schema.TypenameField.Name {
		return step{wire: name, place: c.place}
	}
	f := t.Field(name)
	switch {
	case f == nil && t.Kind != graph.Enum && t.Denied(name) != nil:
		c.add(t.Denied(name).Denial.Forbid(t.Name + "." + name + ", in @" + c.directive + " or otherwise"))
	case f == nil && t.IsLeaf() && c.renamedRelation != "":
		c.fail("The relation is "+c.renamedRelation+".", "%s has no fields, so no %s.", t, clip.Excerpt(name))
	case f == nil && t.IsLeaf():
		c.fail("Use an operator: "+operatorNames+".", "%s has no fields, so no %s.", t, clip.Excerpt(name))
	case f == nil && t.Kind == graph.Union:
		c.fail("Use __typename.", "%s is a union, so has no field %s.", t.Name, clip.Excerpt(name))
	case f == nil:
		names := schema.Names(t.AllFields())
		hint := suggest.Question(suggest.Near(name, names))
		if hint == "" {
			hint = "Choose from: " + suggest.List(names, 40) + "."
		}
		c.fail(hint, "%s has no field %s.", t.Name, clip.Excerpt(name))
	case slices.ContainsFunc(t.Members, func(member *schema.Type) bool { return member.Field(name) != nil && member.Field(name).Relation != nil }):
		c.fail("Select it, and use another field here.", "%s.%s is resolved in a different way for each type.", t.Name, name)
	case len(f.RequiredArgs()) > 0:
		c.fail("A directive cannot pass arguments; use another field.", "%s.%s needs arguments.", t.Name, name)
	default:
		c.renamedRelation = t.RenamedRelation(f)
		if t.Expand != nil && f != t.IDField {
			c.follows = append(c.follows, t.Expand)
		}
		if f.Relation != nil {
			c.follows = append(c.follows, f.Relation)
		}
		c.at = c.at.Add(f.Name)
		s := c.locate(step{owner: t, field: f, wire: f.Wire, want: c.at})
		s.want.Labels = s.labels
		return s
	}
	return step{wire: name}
}

// A path leads from an item to values. It passes through lists.
type path struct {
	steps []step

	// typ is the type at its end.
	typ    *schema.Type
	remote bool
}

// path compiles dotted names. An empty text, or a dot, is the item itself.
func (c *compiler) path(dotted string) path {
	p := path{typ: c.item}
	defer func(at *schema.Want, place secret.Place) { c.at, c.place = at, place }(c.at, c.place)
	c.at, c.place = c.wants, c.itemPlace
	for name := range strings.SplitSeq(dotted, ".") {
		if name == "" || c.terms > mostTerms {
			continue
		}
		s := c.step(p.typ.Named(), name)
		p.steps, p.typ, p.remote = append(p.steps, s), s.typ(), p.remote || s.remote()
	}
	return p
}

// An evaluator applies compiled directives to the items of one list.
type evaluator struct {
	Follower
	pending bool
	err     *diag.Error

	// redacted reports that a part of some value was masked.
	redacted bool

	// item is the one being filtered.
	item Value
}

// follow takes one step from v. ok is false if the value is not known yet, or
// cannot be.
func (e *evaluator) follow(v Value, s step) (next Value, ok bool) {
	if !e.SpendWork(len(v.Data) + 1) {
		e.pending = true
		return Value{}, false
	}
	if jsonscan.IsNull(v.Data) {
		return Value{}, e.isData(v)
	}
	if s.field != nil && s.owner.IDField != nil && v.Data[0] != '{' {
		if s.field == s.owner.IDField {
			return v, true
		}
		if s.owner.Expand == nil {
			e.err = NotExpanded(s.owner, s.field, v.Data)
			return Value{}, false
		}
		v, ok = e.whole(s.owner.Expand, nil, v)
		if !ok || jsonscan.IsNull(v.Data) {
			return Value{}, ok
		}
	}
	if s.field != nil && s.field.Relation != nil {
		next, ok = e.whole(s.field.Relation, s.want, v)
		if !ok {
			return next, false
		}
		return e.masked(s, v, next)
	}
	next = v.Member(s.wire)
	if s.field != nil && e.withheld(s, v, next) {
		return Value{}, true
	}
	if !e.isData(next) {
		return next, false
	}
	return e.masked(s, v, next)
}

// isData reports whether v is a value, and not the null of a failure.
func (e *evaluator) isData(v Value) bool {
	failed := v.Faults != nil && jsonscan.IsNull(v.Data)
	if failed {
		e.err = cmp.Or(e.err, v.Faults.First)
	}
	return !failed
}

// NotExpanded is the error for a field of an object that came as a bare id.
func NotExpanded(t *schema.Type, f *schema.Field, id []byte) *diag.Error {
	if t.ExpandDenial != nil {
		return t.ExpandDenial.Forbid("what fetches this " + t.Name + ", of which the API sent only the id")
	}
	return diag.New(code.NotExpanded, nil, "The API sent only the id %s of this %s, so its %s is unknown.", clip.Excerpt(id), t.Name, f.Name).
		WithHint("Fetch it by that id, or pass the argument that makes the API expand it.")
}

func (e *evaluator) whole(r *schema.Relation, want *schema.Want, parent Value) (Value, bool) {
	v, ready, err := e.Whole(r, want, parent)
	if err != nil && e.err == nil {
		e.err = err
	}
	e.pending = e.pending || !ready
	return v, ready && err == nil
}

func isList(v Value) bool { return jsonscan.Peek(v.Data, 0) == '[' }

func items(v Value) []Value { return slices.Collect(v.eachItem) }

// reach appends the values at the end of steps. A list on the way gives one for
// each of its items; a list at the end stays whole.
func (e *evaluator) reach(found []json.RawMessage, v Value, steps []step) (_ []json.RawMessage, ok bool) {
	switch {
	case len(steps) == 0:
		return append(found, v.Data), true
	case isList(v):
		ok = true
		for _, item := range items(v) {
			var known bool
			found, known = e.reach(found, item, steps)
			ok = ok && known
		}
		return found, ok
	}
	v, ok = e.follow(v, steps[0])
	if !ok {
		return found, false
	}
	return e.reach(found, v, steps[1:])
}
