package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A Gatherer is what a [Dialect] must also be if, like MySQL, its database forgets the order of a
// subquery, and has no NULLS LAST, no table of values and no RETURNING. Its nulls sort first.
type Gatherer interface {
	// Gather is [Dialect.List], given the clauses ORDER BY and LIMIT of the list itself. Either
	// may be empty, and the limit has no offset.
	Gather(row, from, order, limit string) string

	// Correlates reports whether a subquery in FROM may name a column of an outer query.
	Correlates() bool

	// Rank is a value in a form that sorts as it does, even once it has passed through a UNION.
	Rank(value string, t *catalog.Type) string

	// WholeSort, unless it is empty, is a term for ORDER BY that changes no order, but fails the
	// statement if the value is longer than the part of it that is sorted by.
	WholeSort(value string, t *catalog.Type) string

	// Keeps reports whether a column that is given a JSON value is then equal to it, and not rounded.
	Keeps(value []byte, t *catalog.Type) bool

	// Digest is a short text that tells a row from any that differs.
	Digest(row string) string
}

// ZeroDate is what a column whose type has ZeroIsNull may hold for null. It is before every date.
const ZeroDate = "'0000-00-00'"

// isNull returns the test that a value reads as null. It is never null itself.
func (v value) isNull() string { return joined(v.nullTests(), " OR ", never) }

// nullTests returns a test for each stored value that reads as null.
func (v value) nullTests() []string {
	if v.Type.ZeroIsNull {
		// IS NULL would match a zero date too, but only in a column that is NOT NULL.
		return []string{v.SQL + " <=> NULL", v.SQL + " <=> " + ZeroDate}
	}
	return []string{v.SQL + " IS NULL"}
}

// sortClause is orderClause for a Gatherer. inAggregate says that it is for [Gatherer.Gather], where
// MariaDB sorts a null as if it were zero.
func sortClause(g Gatherer, order []term, inAggregate bool) string {
	if len(order) == 0 {
		return ""
	}
	var parts, checks []string
	for _, t := range order {
		direction := ""
		if t.descending {
			direction = " DESC"
		}
		switch movesNulls := t.nullsFirst == t.descending; {
		case t.notNull, !movesNulls && !inAggregate:
		case inAggregate:
			// Where IS NULL cannot hold, MySQL drops it, and gives each later term the direction of the one before.
			parts = append(parts, "IFNULL(LENGTH("+t.SQL+") * 0, "+map[bool]string{true: "-1", false: "1"}[t.nullsFirst]+")")
		case t.nullsFirst:
			parts = append(parts, "("+t.SQL+") IS NOT NULL")
		default:
			parts = append(parts, "("+t.SQL+") IS NULL")
		}
		parts = append(parts, t.SQL+direction)
		if check := g.WholeSort(t.SQL, t.Type); check != "" {
			checks = append(checks, check)
		}
	}
	return " ORDER BY " + strings.Join(append(parts, checks...), ", ")
}

// gathered is the rest of rows, for a Gatherer.
func (b *builder) gathered(g Gatherer, s *scope, c choice, row string, rows *shape, offset int64, nested bool) string {
	// The subquery gives what it is sorted by, so that its rows can be sorted again.
	outer := slices.Clone(c.terms)
	for i, t := range outer {
		outer[i].SQL = s.output(g.Rank(t.SQL, t.Type))
	}
	order, orderInAggregate := sortClause(g, outer, false), sortClause(g, outer, true)
	if nested && !g.Correlates() {
		// The rows that an aggregate's offset passes over could fill its buffer, and cut the rest unseen.
		rows.unwanted = offset
		from := s.from() + whereClause(b.conditions(s, c.filter))
		return g.Gather(s.inlined(row), from, s.inlined(orderInAggregate), b.limitClause(offset+rows.limit, 0))
	}
	streams := b.mayStream && !nested
	// An aggregate is not sure to keep a view's own order.
	b.declineIf(b.isShaped && !streams && s.Sorted && c.terms == nil)
	b.streams = b.streams || streams
	if streams && s.Sorted && c.terms == nil && !slices.Contains(s.outputs, countRows) {
		// Only the statement's own SELECT is sure to keep a view's order.
		return s.inlined(row) + " FROM " + b.clauses(s, c, run{}, "") + b.limitClause(rows.limit, offset)
	}
	from := b.limited(s, c, order, rows.limit, offset, nested)
	if streams {
		return row + " FROM " + from + order
	}
	return g.Gather(row, from, orderInAggregate, "")
}

// outputName matches the name of an output, or else quoted text, which may look like one.
var outputName = lazy.Regexp(`"[^"]*"|'[^']*'|\bt\d+\.c\d+\b`)

// inlined returns an expression over a scope's outputs as one over its table.
func (s *scope) inlined(expression string) string {
	return outputName().ReplaceAllStringFunc(expression, func(name string) string {
		number, isOwn := strings.CutPrefix(name, s.alias+".c")
		if i, err := strconv.Atoi(number); isOwn && err == nil {
			return s.outputs[i]
		}
		return name
	})
}

// limited returns the subquery for the rows of a list. order is the clause that sorts its outputs.
func (b *builder) limited(s *scope, c choice, order string, limit, offset int64, nested bool) string {
	whole := run{order: c.terms}
	if c.after != nil {
		whole.test = c.following(0)
	}
	// A nested list is found by its parent's key, and not by an index on its order.
	if nested || !b.isLedByIndex(s, c) {
		return s.subquery(b.clauses(s, c, whole, "") + b.limitClause(limit, offset))
	}
	runs := b.indexRuns(s, c, offset+limit+1)
	if len(runs) == 1 {
		return s.subquery(b.clauses(s, c, runs[0], "") + b.limitClause(limit, offset))
	}
	most, parts := b.bindBound(offset+limit+1), make([]string, len(runs))
	for i, r := range runs {
		parts[i] = "SELECT * FROM " + s.subquery(b.clauses(s, c, r, "")+" LIMIT "+most)
	}
	union := "(" + strings.Join(parts, " UNION ALL ") + ") AS " + s.alias
	return "(SELECT * FROM " + union + order + b.limitClause(limit, offset) + ") AS " + s.alias
}

// isLedByIndex reports whether an index may give the order of a list's first term.
func (b *builder) isLedByIndex(s *scope, c choice) bool {
	if len(c.terms) == 0 || c.terms[0].column == nil || c.terms[0].column.Unindexed {
		return false
	}
	lead := c.terms[0]
	return lead.SQL == b.Dialect.SortKeys(s.column(lead.column), lead.Type)[0].SQL
}

// indexRuns returns the parts of a list that an index can give, in no order: its values, and its
// nulls. Only the first most rows of each are needed.
func (b *builder) indexRuns(s *scope, c choice, most int64) []run {
	lead := c.terms[0]
	startsInNulls := c.after != nil && c.after[0] == ""
	startsInValues := c.after != nil && !startsInNulls
	var runs []run
	if !startsInNulls || lead.nullsFirst {
		runs = append(runs, b.valuesRun(s, c, startsInValues, most))
	}
	if lead.notNull || startsInValues && lead.nullsFirst {
		return runs
	}
	tests := stored(s, lead.column).nullTests()
	if c.groupBy != "" {
		tests = []string{stored(s, lead.column).isNull()} // They are one group.
	}
	for _, test := range tests {
		if startsInNulls {
			test += " AND " + c.following(1)
		}
		runs = append(runs, run{test: test, order: c.terms[1:]})
	}
	return runs
}

// valuesRun returns the rows whose first term is not null, from the list's place if resumes is set.
func (b *builder) valuesRun(s *scope, c choice, resumes bool, most int64) run {
	c.terms = slices.Clone(c.terms)
	lead := &c.terms[0]
	lead.SQL, lead.notNull = s.column(lead.column), true
	values := run{test: lead.SQL + " IS NOT NULL", order: c.terms}
	if lead.Type.ZeroIsNull {
		values.test = lead.SQL + " > " + ZeroDate
	}
	if resumes {
		values.test += " AND " + c.following(0)
	}
	// An index ends with the table's key, so it breaks ties only by that, and in its own direction.
	needsSort := func(t term) bool { return t.descending != lead.descending || !slices.Contains(s.Key, t.column) }
	if c.groupBy == "" && slices.ContainsFunc(c.terms[1:], needsSort) {
		// The index finds the last value that is wanted, or with too few rows the last of all, and only
		// the rows up to that are sorted.
		wanted := func(order term, bounds string) string {
			return "(SELECT " + lead.SQL + " FROM " + b.clauses(s, c, run{test: values.test, order: []term{order}}, "") + bounds + ")"
		}
		reversed, upTo := *lead, " <= "
		if reversed.descending = !lead.descending; lead.descending {
			upTo = " >= "
		}
		values.test += " AND " + lead.SQL + upTo + "coalesce(" + wanted(*lead, b.limitClause(0, most-1)) + ", " + wanted(reversed, " LIMIT 1") + ")"
	}
	return values
}

// A batch with no table of values repeats its statement for each read, and is bounded by these.
const mostSideBySide, mostSideBySideBytes = 256, 256 << 10

// hasRoom reports whether one more read can share the batch's statement.
func (batch Batch) hasRoom() bool {
	first, n := batch[0], len(batch)+1
	if _, gathers := first.compiler.Dialect.(Gatherer); !gathers {
		return true
	}
	op := first.compiler.Mapping.Operations[first.call.Operation]
	mustStream := op.Verb == mapping.List && op.Table.Sorted
	return !mustStream && n <= mostSideBySide && n*len(first.SQL) <= mostSideBySideBytes && n*len(first.Params) <= mostParams
}

// sideBySide returns the statement that has each read as a cell of one row.
func (batch Batch) sideBySide() Statement {
	b, cells := &builder{Compiler: batch[0].compiler}, make([]string, len(batch))
	for i, r := range batch {
		cells[i] = b.read(&Compiled{call: r.call, page: r.page})
	}
	return Statement{SQL: "SELECT " + b.Dialect.Row(cells), Params: b.params}
}
