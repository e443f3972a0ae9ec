package shape

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// Bounds on one list's directives. Each level of a filter reads those below it
// again, so its depth is bounded too.
const (
	mostTerms     = 500
	deepestFilter = 24
	largestFilter = 256 << 10
)

// ListArgs are the arguments of the directives on one list, as JSON.
type ListArgs struct {
	Filter, SortBy, First, CountBy json.RawMessage
	Count                          bool
}

// Set records the argument of d, if it is a directive for lists.
func (a *ListArgs) Set(d *schema.Directive, arg json.RawMessage) {
	if jsonscan.IsNull(arg) {
		arg = nil
	}
	switch d {
	case schema.Filter:
		a.Filter = arg
	case schema.Sort:
		a.SortBy = arg
	case schema.First:
		a.First = arg
	case schema.Count:
		a.Count, a.CountBy = true, arg
	}
}

// Any reports whether any directive has been set.
func (a *ListArgs) Any() bool { return a.Count || a.Filter != nil || a.SortBy != nil || a.First != nil }

// A List is what the directives on one list do. It is immutable.
type List struct {
	// Follows lists the relations that it uses.
	Follows []*schema.Relation

	wants  []*schema.Want
	filter *condition
	order  []sortKey
	first  int // negative for all
	count  bool
	groups []path
}

type sortKey struct {
	path
	descending bool
}

// CheckList returns the mistakes that [NewList] would find wherever the list lies.
func CheckList(t *schema.Type, args ListArgs) diag.List {
	_, errs := NewList(t, secret.Shown, args)
	return errs
}

// NewList compiles the directives on a field of type t, a list or JSON, that lies at place.
func NewList(t *schema.Type, place secret.Place, args ListArgs) (*List, diag.List) {
	c := newCompiler(t.Nullable(), place)
	if c.item.Kind == graph.List {
		c.item = c.item.Of.Nullable()
	}
	l := &List{first: -1, count: args.Count}
	if c.directive = schema.Filter.Name; args.Filter != nil {
		// Some models write the filter in a string.
		if inner := jsonscan.Get(jsonscan.Unquote(args.Filter)); jsonscan.Peek(inner, 0) == '{' && json.Valid(inner) {
			args.Filter = inner
		}
		if len(args.Filter) > largestFilter {
			c.fail("Split the request.", "the filter is larger than %s.", diag.Size(largestFilter))
			return l, c.errs
		}
		l.filter = new(c.condition(args.Filter, c.item))
	}
	c.directive = schema.Sort.Name
	for _, by := range texts(args.SortBy) {
		dotted, descending := strings.CutPrefix(by, "-")
		l.order = append(l.order, sortKey{c.scalarPath(dotted, true), descending})
	}
	c.directive = schema.Count.Name
	for _, by := range texts(args.CountBy) {
		l.groups = append(l.groups, c.scalarPath(by, false))
	}
	if c.directive = schema.First.Name; args.First != nil {
		var err error
		if l.first, err = strconv.Atoi(string(args.First)); err != nil || l.first < 0 {
			c.fail("Give zero or more.", "n cannot be %s.", args.First)
		}
	}
	if c.directive = schema.Filter.Name; c.terms > mostTerms {
		c.fail("Simplify it; in takes any number of values.", "this list's directives have more than %d terms.", mostTerms)
	}
	if l.NeedsAll() && schema.Hides(t, place) {
		c.add(Untestable("Each item of this list"))
	}
	l.Follows, l.wants = c.follows, c.wants.Sub
	return l, c.errs
}

// texts returns the strings of a JSON list.
func texts(list json.RawMessage) []string {
	var all []string
	for item := range jsonscan.Items(list) {
		all = append(all, string(jsonscan.Unquote(item)))
	}
	return all
}

// scalarPath compiles a path that ends in scalars or, if allowed, in any list.
func (c *compiler) scalarPath(dotted string, anyList bool) path {
	c.terms++
	p := c.path(dotted)
	if named := p.typ.Named(); c.terms <= mostTerms && !named.IsLeaf() && (!anyList || p.typ.Kind != graph.List) {
		c.fail("Go on to one of its fields, as in "+strings.TrimPrefix(dotted+".", ".")+append(schema.Names(named.Fields), "id")[0]+".",
			"%q is of type %s, not a scalar.", diag.Clip(dotted), p.typ)
	}
	return p
}

// Wants returns what l reads of each item. l may be nil.
func (l *List) Wants() []*schema.Want {
	if l == nil {
		return nil
	}
	return l.wants
}

// NeedsAll reports whether l gives a wrong answer, not just a short one, from a
// part of a list. l may be nil.
func (l *List) NeedsAll() bool { return l != nil && (l.filter != nil || l.count || len(l.order) > 0) }

// An Outcome is what became of a list.
type Outcome struct {
	Items []Value

	// Count is JSON, or nil if none was asked for.
	Count []byte

	// Pending reports that a relation is still to be fetched, and Err that one
	// failed. Either way there are no items: a short list would be a wrong one.
	Pending bool
	Err     *diag.Error

	// Masked reports that a part of a value in Count may have been masked.
	Masked bool
}

// Apply filters, counts, sorts and cuts a list. If its items are scalars or JSON, they
// must have been masked.
func (l *List) Apply(list Value, follower Follower) Outcome {
	e := &evaluator{Follower: follower}
	var out Outcome
	// Sorting first, where that takes no call, lets the filter stop at n.
	remoteOrder := slices.ContainsFunc(l.order, func(k sortKey) bool { return k.remote })
	enough := l.first
	if out.Items = items(list); !remoteOrder {
		out.Items = l.sorted(e, out.Items)
	}
	if remoteOrder || l.count {
		enough = -1
	}
	if out.Items = l.filtered(e, out.Items, enough); !e.pending && e.err == nil {
		if l.count {
			out.Count = l.counted(e, out.Items)
			out.Masked = e.redacted
		}
		if remoteOrder {
			out.Items = l.sorted(e, out.Items)
		}
	}
	if e.pending || e.err != nil {
		return Outcome{Pending: e.err == nil, Err: e.err}
	}
	if l.first >= 0 && l.first < len(out.Items) {
		out.Items = out.Items[:l.first]
	}
	return out
}

// filtered returns the items that match. If enough is not negative it stops at
// that many, and asks for only a few relations more than could be needed.
func (l *List) filtered(e *evaluator, all []Value, enough int) []Value {
	const leastAsked = 16
	if l.filter == nil {
		return all
	}
	kept, asked := all[:0], 0
	for _, e.item = range all {
		if e.err != nil || enough >= 0 && (len(kept) == enough || asked >= max(enough-len(kept), leastAsked)) {
			break
		}
		switch l.filter.test(e, e.item) {
		case yes:
			kept = append(kept, e.item)
		case unknown:
			asked++
		}
	}
	// A condition can be decided while a part of it is pending or has failed.
	if asked == 0 {
		e.pending, e.err = false, nil
	}
	return kept
}

func (l *List) sorted(e *evaluator, all []Value) []Value {
	if len(l.order) == 0 {
		return all
	}
	keys := make([]scalar, 0, len(all)*len(l.order))
	positions := make([]int, len(all))
	for i, item := range all {
		positions[i] = i
		for _, key := range l.order {
			keys = append(keys, e.sortValue(item, key.path))
		}
	}
	slices.SortStableFunc(positions, func(i, j int) int {
		for k, key := range l.order {
			a, b := keys[i*len(l.order)+k], keys[j*len(l.order)+k]
			order := compare(a, b)
			if key.descending && a.class != null && b.class != null { // Nulls go last either way.
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	})
	result := make([]Value, len(all))
	for i, from := range positions {
		result[i] = all[from]
	}
	return result
}

// sortValue returns the first value at the path, or a list's length.
func (e *evaluator) sortValue(item Value, p path) scalar {
	found, _ := e.reach(nil, item, p.steps)
	value := append(found, nil)[0]
	if v := (Value{Data: value}); isList(v) {
		value = strconv.AppendInt(nil, int64(len(items(v))), 10)
	}
	return scalarOf(value, p.typ)
}
