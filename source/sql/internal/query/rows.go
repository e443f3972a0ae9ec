package query

import (
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A choice is what decides the rows of a list.
type choice struct {
	filter
	ordering

	// groupBy is the clause of that name with any HAVING, or empty.
	groupBy string

	// after has a comparand for each term if the list starts from a place, and is
	// otherwise nil. That for a null is empty.
	after []string
}

// rows returns the cell for a list, given the cells of a row. p is nil for a list within a row.
func (b *builder) rows(s *scope, c choice, cells []string, rows *shape, p *page) string {
	offset := rows.offset
	if p != nil && c.placed {
		cells = b.withPlace(s, c.ordering, cells, rows)
		c.after = b.bindPlace(c.terms, p.after)
	}
	if c.after != nil {
		rows.resumed, offset = true, p.ties
	}
	if g, gathers := b.Dialect.(Gatherer); gathers {
		return b.gathered(g, s, c, b.Dialect.Row(cells), rows, offset, p == nil)
	}
	if p != nil && p.passed > largestPage && c.placed {
		// A range this long is better read once, in the list's order, than by its index for each page.
		c.windows = slices.DeleteFunc(c.windows, func(w window) bool { return w.column != c.terms[0].column })
	}
	row, runs := b.Dialect.Row(cells), b.runs(s, c)
	if p != nil && len(runs) == 1 && c.isByKey && slices.ContainsFunc(c.windows, window.isIndexed) {
		runs = b.byKeyOrByWindow(s, c, runs[0], offset+rows.limit+1)
	}
	if len(runs) == 1 && !runs[0].isOfTimes() {
		return b.Dialect.List(row, s.subquery(b.clauses(s, c, runs[0], "")+b.limitClause(rows.limit, offset)))
	}
	// Both databases start on a part of a UNION ALL only once those before it have run out.
	most, parts := b.bindBound(offset+rows.limit+1), make([]string, len(runs))
	for i, r := range runs {
		rows := s.subquery(b.clauses(s, c, r, most) + " LIMIT " + most)
		parts[i] = "SELECT * FROM " + rows
		if r.onlyIf != "" {
			// In WHERE, this would be tested for each row of a scan.
			parts[i] = "SELECT " + s.alias + ".* FROM (SELECT 1 WHERE " + r.onlyIf + ") AS gate CROSS JOIN " + rows
		}
	}
	return b.Dialect.List(row, "("+strings.Join(parts, " UNION ALL ")+b.limitClause(rows.limit, offset)+") AS "+s.alias)
}

// withPlace adds the cells that give a row's place in the order, if it lacks them.
func (b *builder) withPlace(s *scope, order ordering, cells []string, rows *shape) []string {
	for _, t := range order.terms {
		cell := b.Dialect.Cell(s.output(t.SQL), t.Type)
		at := slices.Index(cells, cell)
		if at < 0 {
			at, cells = len(cells), append(cells, cell)
		}
		rows.place = append(rows.place, at)
	}
	rows.mayTie = !order.unique
	return cells
}

// bindPlace returns comparands for a row of cells, or nil if they do not say exactly
// where that is.
func (b *builder) bindPlace(order []term, cells string) []string {
	types := make([]*catalog.Type, len(order))
	for i, t := range order {
		types[i] = t.Type
	}
	return b.bindCells(types, []byte(cells))
}

// bindCells binds the values of a row of cells, or none if any is inexact. The comparand
// for a null is empty.
func (b *builder) bindCells(types []*catalog.Type, row []byte) []string {
	if len(row) == 0 {
		return nil
	}
	r, params := reader{data: row}, make([]driver.Value, len(types))
	for i, t := range types {
		r.nextCell()
		if cell := r.cell(); !jsonscan.IsNull(cell) {
			param, exact := b.Dialect.CellParam(cell, t)
			if !exact {
				return nil
			}
			params[i] = param
		}
	}
	values := make([]string, len(types))
	for i, param := range params {
		if param != nil {
			values[i] = b.Dialect.Comparand(b.bind(param), types[i])
		}
	}
	return values
}

// A run is a part of a list that an index can give in order. An index has its nulls at one
// end and no way to seek past a tie, so a list may take several.
type run struct {
	test  string
	order []term

	// times is the unnormalized column that the rows are sorted by, if they are. from and
	// to are then what the list's place says of their instants, or empty.
	times    *catalog.Column
	from, to string

	// onlyIf, if set, is a test of no one row, without which the run is not read.
	// ignoresWindows reports that the rows are best found in their own order.
	onlyIf         string
	ignoresWindows bool
}

func (r run) isOfTimes() bool { return r.times != nil }

// runs returns the parts of a list, in order.
func (b *builder) runs(s *scope, c choice) []run {
	whole := run{order: c.terms}
	if c.after != nil {
		whole.test = c.following(0)
	}
	if len(c.terms) == 0 || c.terms[0].column == nil || c.terms[0].column.Unindexed {
		return []run{whole}
	}
	lead, rest := c.terms[0], c.terms[1:]
	values := run{test: lead.SQL + " IS NOT NULL", order: slices.Clone(c.terms)}
	values.order[0].notNull = true
	isNull := lead.SQL + " IS NULL"
	if isInstant := lead.SQL != b.operand(s, lead.column); isInstant {
		values.times, isNull = lead.column, b.timeFinder().Timeless(s.column(lead.column), lead.column.Type)+" AND "+isNull
	}
	var nulls []run
	if !lead.notNull && !c.hasWindow(lead.column) {
		nulls = []run{{test: isNull, order: rest}}
	}
	isInIndexOrder := !values.isOfTimes() && (lead.notNull || lead.nullsFirst == b.indexPutsNullsFirst(lead))
	switch {
	case c.after == nil && isInIndexOrder:
		return []run{whole}
	case c.after == nil && lead.nullsFirst:
		return append(nulls, values)
	case c.after == nil:
		return append([]run{values}, nulls...)
	case c.after[0] == "":
		ties := run{test: isNull + " AND " + c.following(1), order: rest}
		if lead.nullsFirst {
			return []run{ties, values}
		}
		return []run{ties}
	}
	var runs []run
	place := c.after[0]
	if later := c.following(1); later != never {
		runs = []run{{test: lead.SQL + " = " + place + " AND " + later, order: rest, times: values.times, from: place, to: place}}
		if values.isOfTimes() {
			// Sorted by the key alone, the ties would be sought by a scan in the key's order.
			runs[0].order = values.order
		}
	}
	values.test, values.from = lead.SQL+lead.beyond()+" "+place, place
	if lead.descending {
		values.from, values.to = "", place
	}
	if lead.nullsFirst {
		return append(runs, values)
	}
	return append(append(runs, values), nulls...)
}

func (t term) beyond() string {
	if t.descending {
		return " <"
	}
	return " >"
}

// following returns the condition for the rows that follow the list's place, among those
// that tie with it in the first terms. If rows can share a place, it lets those through too.
func (c choice) following(tied int) string {
	condition := always
	if c.unique {
		condition = never
	}
	for i := len(c.terms) - 1; i >= tied; i-- {
		t, value := c.terms[i], c.after[i]
		switch beyond := t.SQL + t.beyond(); {
		case value == "" && t.nullsFirst:
			condition = "(" + t.SQL + " IS NOT NULL OR " + condition + ")"
		case value == "":
			condition = "(" + t.SQL + " IS NULL AND " + condition + ")"
		case condition == never:
			condition = beyond + " " + value
		default:
			condition = "(" + beyond + "= " + value + " AND (" + beyond + " " + value + " OR " + condition + "))"
		}
		if nullsFollow := value != "" && !t.notNull && !t.nullsFirst; nullsFollow {
			condition = "(" + condition + " OR " + t.SQL + " IS NULL)"
		}
	}
	return condition
}

// clauses returns what follows FROM for a run, up to its limit, which is most.
func (b *builder) clauses(s *scope, c choice, r run, most string) string {
	if r.ignoresWindows {
		c.windows = nil
	}
	from, conditions := s.from(), b.conditions(s, c.without(r.times))
	if r.test != "" {
		conditions = append(conditions, r.test)
	}
	if r.isOfTimes() {
		from, conditions = b.narrowToRun(s, c, r, conditions, most)
	}
	return from + whereClause(conditions) + c.groupBy + b.orderClause(r.order)
}
