package query

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A list's directives become part of its statement where the database would answer just as the
// engine does. Whether it would is settled by the columns' types if possible, and else by a test of
// their values in the same statement. When that fails, the engine reads the rows and does the work.

// A Shaper compares values as they are shown, whatever their column's collation.
type Shaper interface {
	// Shown returns a column as directives compare it, with text in the order of its bytes. It
	// reports false for a type that the database cannot treat so.
	Shown(column string, t *catalog.Type) (SortKey, bool)

	// Astray is a test for the values that are not of their column's type, or empty if it can have none.
	Astray(column string, t *catalog.Type) string

	// ExactSum adds numbers as they are shown, with no rounding, or else fails the statement. The
	// sum may be text, and may be summed again as a value of its type. It reports false as Shown does.
	ExactSum(value string, t *catalog.Type) (SortKey, bool)
}

// CanShape implements [graph.Shaper].
func (c Compiler) CanShape(op *graph.Operation, field *graph.Field, args []json.RawMessage, shaping *graph.Shaping) bool {
	table, rows := c.Mapping.Links[field].Table, &shape{}
	if listed, isOperation := c.Mapping.Operations[op]; isOperation && listed.Verb == mapping.List {
		table = listed.Table
	}
	// Directives apply to what a limit or an offset leaves.
	if table == nil || !jsonscan.IsNull(args[mapping.Limit]) || !jsonscan.IsNull(args[mapping.Offset]) {
		return false
	}
	b := &builder{Compiler: c}
	l := listing{table: table, shaping: shaping, args: make([]json.RawMessage, len(args)), isNarrowed: op == nil || !jsonscan.IsNull(args[mapping.Where])}
	b.shapedList(l, rows, nil)
	return b.err == nil && !b.declines
}

// shapedList returns the cell for a list with a shaping: a row of its rows and then its summaries.
func (b *builder) shapedList(l listing, rows *shape, p *page) string {
	wanted := min(int64(l.shaping.Items), mostRows)
	rows.shaping, rows.enough = l.shaping, wanted-cmp.Or(p, &page{}).passed
	if p == nil || p.size == 0 {
		rows.limit = wanted
	}
	// A view's own order may be lost within another query.
	b.declineIf(l.table.Sorted && wanted > 0)
	parts := []string{b.Dialect.Row(nil)}
	if wanted > 0 {
		s, f := b.chosen(l)
		cells := b.cells(s, l.selections, rows)
		parts[0] = b.rows(s, choice{filter: f, ordering: b.shapedOrder(l, s)}, cells, rows, p)
	}
	if p == nil || p.passed == 0 {
		for _, summary := range l.shaping.Summaries {
			groups := &shape{many: true, limit: mostRows}
			parts, rows.summaries = append(parts, b.summary(l, summary, groups)), append(rows.summaries, groups)
		}
	}
	return b.Dialect.Row(parts)
}

// shapedOrder returns the order of @sort, with the list's own to break its ties.
func (b *builder) shapedOrder(l listing, s *scope) ordering {
	var terms []term
	for _, key := range l.shaping.Order {
		direction := ascending
		if key.Descending {
			direction = []byte(`"desc"`)
		}
		owner, last := b.along(s, key.Path)
		if b.Mapping.Links[last].Many {
			terms = b.withCount(terms, owner, last.Name, direction)
			continue
		}
		v := b.ordered(l, owner, b.Mapping.Columns[last])
		var own *catalog.Column
		if owner == s && !v.Unindexed {
			own = v.Column
		}
		terms = b.withValue(terms, v.SQL, v.Type, own, direction)
	}
	order := b.order(s, l.args[mapping.OrderBy])
	if terms == nil {
		return order
	}
	for _, t := range order.terms {
		terms = withTerm(terms, t)
	}
	order.terms, order.isByKey = terms, false
	return order
}

func (b *builder) declineIf(cannot bool) { b.declines = b.declines || cannot }

// along joins the rows that a path leads through, and returns its last field with the scope that has it.
func (b *builder) along(s *scope, path []*graph.Field) (*scope, *graph.Field) {
	for _, f := range path[:len(path)-1] {
		link, isLink := b.Mapping.Links[f]
		if b.declineIf(!isLink || link.Many); !b.declines {
			s = b.joined(s, f.Name)
		}
	}
	return s, path[len(path)-1]
}

// spelled returns a column as it is shown, which is enough to group by: the engine merges the
// groups that it takes for one.
func (b *builder) spelled(s *scope, c *catalog.Column, how test) value {
	if c == nil {
		b.declines = true
		return computed("", "NULL", wholeNumber)
	}
	b.noteTested(s, c, how)
	shown, canShow := b.Dialect.Shown(s.column(c), c.Type)
	if b.declineIf(!canShow); !canShow || shown.SQL == s.column(c) {
		return stored(s, c)
	}
	return computed(c.Name, shown.SQL, shown.Type)
}

// shown is spelled for a column whose values are compared.
func (b *builder) shown(s *scope, c *catalog.Column, how test) value {
	v := b.spelled(s, c, how)
	if !b.declines {
		b.doubt(s.Table, c, b.Dialect.Astray)
	}
	return v
}

// ordered is shown for a column whose values are compared with each other. Directives take text that
// reads as a time for one. Looking for such text reads the table, so a part of one is left to the engine.
func (b *builder) ordered(l listing, s *scope, c *catalog.Column) value {
	v := b.shown(s, c, byParts)
	if v.Type.Kind == catalog.Text && c.Type.Kind == catalog.Text {
		b.declineIf(l.isNarrowed || c.Type.Unnormalized)
		b.doubt(s.Table, c, func(column string, _ *catalog.Type) string {
			return "(" + column + " LIKE '____-__-__%' OR " + column + " LIKE '___, %')"
		})
	}
	return v
}

// unlessBlank returns a value that is null wherever a shown one reads as null, as a blank time does.
func (b *builder) unlessBlank(v value) string { return b.Dialect.SortKeys(v.SQL, v.Type)[0].SQL }

// doubt has the statement look for a value in a column that would make a shaping wrong.
func (b *builder) doubt(t *mapping.Table, c *catalog.Column, isOdd func(column string, t *catalog.Type) string) {
	const alias = "doubted"
	if test := isOdd(alias+"."+catalog.Quote(c.Name), c.Type); test != "" {
		if exists := "EXISTS (SELECT 1 FROM " + t.SQL + " AS " + alias + " WHERE " + test + ")"; !slices.Contains(b.doubts, exists) {
			b.doubts = append(b.doubts, exists)
		}
	}
}

// unlessDoubted returns a statement's cell, or an empty row if it has found what it doubts.
func (b *builder) unlessDoubted(cell string) string {
	return "CASE WHEN " + strings.Join(b.doubts, " OR ") + " THEN " + b.Dialect.Row(nil) + " ELSE " + b.Dialect.Row([]string{cell}) + " END"
}
