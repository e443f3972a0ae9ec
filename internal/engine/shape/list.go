package shape

import (
	"encoding/json"
	"math"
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

	keyPaths [][]step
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
	l.Follows, l.wants, l.keyPaths = c.follows, c.top.want.Sub, c.keyPaths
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

// First returns how many items l keeps at most, and whether @first said so. l may be nil.
func (l *List) First() (n int, isGiven bool) {
	if l == nil {
		return math.MaxInt, false
	}
	return l.first, l.first != math.MaxInt
}
