package shape

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// Bounds on one list's directives. Each level of a filter reads those below it
// again, so its depth is bounded too.
const (
	mostTerms     = 500
	deepestFilter = 24
	largestFilter = 256 << 10
)

// A List is what the directives on one list do. It is immutable.
type List struct {
	// Follows lists the relations that it uses.
	Follows []*schema.Relation

	wants  []*schema.Want
	filter *condition
	order  []sortKey
	first  int
	count  bool
	groups []path
}

type sortKey struct {
	path
	descending bool
}

// NewList compiles the list directives on a field of type t, a list or JSON, that lies
// at place. It returns nil if there are none.
func NewList(t *schema.Type, place secret.Place, uses schema.Uses) (*List, diag.List) {
	if !uses.Has(schema.Filter, schema.Sort, schema.Count, schema.First) {
		return nil, nil
	}
	c := newCompiler(t.Nullable(), place)
	if c.item.Kind == graph.List {
		c.item = c.item.Of.Nullable()
	}
	l := &List{count: uses.Has(schema.Count)}
	l.filter = c.filter(c.arg(uses, schema.Filter, "where"))
	for _, by := range texts(c.arg(uses, schema.Sort, "by")) {
		dotted, descending := strings.CutPrefix(by, "-")
		l.order = append(l.order, sortKey{c.scalarPath(dotted, true), descending})
	}
	for _, by := range texts(c.arg(uses, schema.Count, "by")) {
		l.groups = append(l.groups, c.scalarPath(by, false))
	}
	l.first = c.first(c.arg(uses, schema.First, "n"))
	if c.terms > mostTerms {
		c.directive = schema.Filter.Name
		c.fail("Simplify it; in takes any number of values.", "this list's directives have more than %d terms.", mostTerms)
	}
	if l.NeedsAll() && schema.Hides(t, place) {
		c.add(Untestable("Each item of this list"))
	}
	l.Follows, l.wants = c.follows, c.wants.Sub
	return l, c.errs
}

// arg returns an argument of d, and makes d the directive that mistakes are laid to.
func (c *compiler) arg(uses schema.Uses, d *schema.Directive, name string) json.RawMessage {
	c.directive = d.Name
	return uses.Arg(d, name)
}

func (c *compiler) filter(where json.RawMessage) *condition {
	if where == nil {
		return nil
	}
	// Some models write the filter in a string.
	unquoted := jsonscan.Get(jsonscan.Unquote(where))
	if jsonscan.Peek(unquoted, 0) == '{' && json.Valid(unquoted) {
		where = unquoted
	}
	if len(where) > largestFilter {
		c.fail("Split the request.", "the filter is larger than %s.", diag.Size(largestFilter))
		return nil
	}
	return new(c.condition(where, c.item))
}

func (c *compiler) first(arg json.RawMessage) int {
	if arg == nil {
		return math.MaxInt
	}
	n, err := strconv.Atoi(string(arg))
	if err != nil || n < 0 {
		c.fail("Give zero or more.", "n cannot be %s.", arg)
	}
	return n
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
			"%q is of type %s, not a scalar.", clip.Excerpt(dotted), p.typ)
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

// Enough returns how many of a list's items l needs at most.
func (l *List) Enough() int {
	if l.NeedsAll() {
		return math.MaxInt
	}
	return l.first
}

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
	out := Outcome{Items: items(list)}

	// Sorting first, where that takes no call, lets the filter stop at n.
	sortsFirst := !slices.ContainsFunc(l.order, func(k sortKey) bool { return k.remote })
	if sortsFirst {
		out.Items = l.sorted(e, out.Items)
	}
	enough := math.MaxInt
	if sortsFirst && !l.count {
		enough = l.first
	}
	out.Items = l.filtered(e, out.Items, enough)
	if !e.pending && e.err == nil {
		if l.count {
			out.Count = l.counted(e, out.Items)
			out.Masked = e.redacted
		}
		if !sortsFirst {
			out.Items = l.sorted(e, out.Items)
		}
	}
	if e.pending || e.err != nil {
		return Outcome{Pending: e.err == nil, Err: e.err}
	}
	out.Items = out.Items[:min(l.first, len(out.Items))]
	return out
}

// filtered returns the items that match. It stops at enough of them, and asks for
// only a few relations more than could be needed.
func (l *List) filtered(e *evaluator, all []Value, enough int) []Value {
	const leastAsked = 16
	if l.filter == nil {
		return all
	}
	kept, asked := all[:0], 0
	for _, e.item = range all {
		needed := enough - len(kept)
		if e.err != nil || needed == 0 || asked >= max(needed, leastAsked) {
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
