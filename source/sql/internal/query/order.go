package query

import (
	"bytes"
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A term is one part of an order.
type term struct {
	operand string

	// column is nil for an aggregate.
	column *catalog.Column

	descending bool
	nulls      string // " NULLS FIRST", " NULLS LAST", or empty
}

func newTerm(operand string, c *catalog.Column, direction []byte) term {
	t := term{operand: operand, column: c, descending: bytes.HasPrefix(direction, []byte(`"desc`))}
	if bytes.HasSuffix(direction, []byte(`first"`)) {
		t.nulls = " NULLS FIRST"
	} else if bytes.HasSuffix(direction, []byte(`last"`)) {
		t.nulls = " NULLS LAST"
	}
	return t
}

// withTerm adds a term, unless the order has its operand already.
func withTerm(order []term, t term) []term {
	if slices.ContainsFunc(order, func(other term) bool { return other.operand == t.operand }) {
		return order
	}
	return append(order, t)
}

func orderClause(order []term) string {
	if len(order) == 0 {
		return ""
	}
	parts := make([]string, len(order))
	for i, t := range order {
		parts[i] = t.operand
		if t.descending {
			parts[i] += " DESC"
		}
		parts[i] += t.nulls
	}
	return " ORDER BY " + strings.Join(parts, ", ")
}

// order returns the caller's order with its ties broken, and whether it tells every
// row from every other. With no key, ties are broken by the columns that are read:
// rows that still tie look the same, and no hidden column has a say.
func (b *builder) order(s *scope, orderBy []byte) (order []term, unique bool) {
	for item := range jsonscan.Items(orderBy) {
		for name, direction := range jsonscan.Members(item) {
			if c := s.Named[string(name)]; !jsonscan.IsNull(direction) {
				b.noteTested(s, c, byParts)
				order = withTerm(order, newTerm(b.operand(s, c), c, direction))
			}
		}
	}
	if s.Sorted && order == nil {
		if position := b.Dialect.Position(); position != "" {
			order = []term{{operand: position}}
		}
		return order, false
	}
	last := s.Key
	mayBeNull := func(c *catalog.Column) bool { return !c.NotNull }
	if s.RowID != nil && (last == nil || slices.ContainsFunc(last, mayBeNull)) {
		last = append(slices.Clip(last), s.RowID)
	}
	unique = last != nil && !s.Inherited
	if !unique {
		read := slices.DeleteFunc(slices.Clone(s.Columns), func(c *catalog.Column) bool { return !slices.Contains(s.outputs, s.column(c)) })
		last = slices.Concat(last, read)
	}
	for _, c := range last {
		order = withTerm(order, term{operand: b.operand(s, c), column: c})
	}
	return order, unique
}

// canResumeByComparing reports whether comparisons find the rows that follow one with no null.
func (b *builder) canResumeByComparing(order []term) bool {
	return !slices.ContainsFunc(order, func(t term) bool {
		nullsFirst := t.nulls == " NULLS FIRST" || t.nulls == "" && b.Dialect.NullsFirst() != t.descending
		nullsFollow := !t.column.NotNull && !nullsFirst
		return nullsFollow || !t.column.Type.Ordered()
	})
}

// after returns the condition for the rows that follow the one with the given
// cells, or "" if they do not say exactly where that is.
func (b *builder) after(order []term, cells []byte) string {
	columns, operands := make([]*catalog.Column, len(order)), make([]string, len(order))
	for i, t := range order {
		columns[i], operands[i] = t.column, t.operand
	}
	values := b.bindCells(columns, cells)
	if values == nil {
		return ""
	}
	beyond := map[bool]string{false: " >", true: " <"}
	if !slices.ContainsFunc(order, func(t term) bool { return t.descending != order[0].descending }) {
		return "(" + strings.Join(operands, ", ") + ")" + beyond[order[0].descending] + " (" + strings.Join(values, ", ") + ")"
	}
	condition := never
	for i, t := range slices.Backward(order) {
		lead := t.operand + beyond[t.descending]
		condition = "(" + lead + "= " + values[i] + " AND (" + lead + " " + values[i] + " OR " + condition + "))"
	}
	return condition
}

// bindCells binds the values of a row of cells, or none if any is null or inexact.
func (b *builder) bindCells(columns []*catalog.Column, row []byte) []string {
	r := reader{data: row}
	var params []driver.Value
	for _, c := range columns {
		r.nextCell()
		cell := r.cell()
		if jsonscan.IsNull(cell) {
			return nil
		}
		param, ok := b.Dialect.CellParam(cell, c.Type)
		if !ok {
			return nil
		}
		params = append(params, param)
	}
	values := make([]string, len(columns))
	for i, c := range columns {
		values[i] = b.Dialect.Comparand(b.bind(params[i]), c.Type)
	}
	return values
}
