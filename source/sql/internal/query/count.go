package query

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

const countRows = "count(*)"

// count returns the cell for a list of groups, or of one total.
func (b *builder) count(s *scope, call *graph.Call, rows *shape, p *page) string {
	var groups []*catalog.Column
	if len(call.Args) > mapping.GroupBy {
		for name := range jsonscan.Items(call.Args[mapping.GroupBy]) {
			c := s.Named[string(jsonscan.Unquote(name))]
			b.noteTested(s, c, byEquality)
			groups = append(groups, c)
		}
	}
	// The count makes the query an aggregate, whatever else is selected.
	total := s.output(countRows)
	var cells []string
	for _, f := range merged(call.Selection) {
		field := rows.add(f.Key)
		if f.Field.Name == mapping.Rows {
			cells = append(cells, b.Dialect.Cell(total, wholeNumber))
			field.leaf = wholeNumber
			continue
		}
		if f.Field.Name == mapping.Group && groups == nil {
			cells = append(cells, b.Dialect.One(b.Dialect.Row(nil), "(SELECT 1) AS no_row WHERE "+never))
			continue
		}
		var inner []string
		for _, column := range merged(f.Sub) {
			value, t := b.aggregate(s, f.Field.Name, b.Mapping.Columns[column.Field], groups)
			inner = append(inner, b.Dialect.Cell(s.output(value), t))
			field.add(column.Key).leaf = t
		}
		cells = append(cells, b.Dialect.Row(inner))
	}
	c := choice{filter: b.where(nil, s, call.Args[mapping.Where]), ordering: b.groupOrder(s, call.Args[mapping.OrderBy], groups)}
	var keys []string
	for _, column := range groups {
		for _, key := range b.Dialect.SortKeys(s.column(column), column.Type) {
			keys = append(keys, key.SQL)
		}
	}
	if keys != nil {
		c.groupBy = " GROUP BY " + strings.Join(keys, ", ")
	}
	return b.rows(s, c, cells, rows, p)
}

// aggregate returns what one of a count's fields makes of a column, and its type.
func (b *builder) aggregate(s *scope, function string, c *catalog.Column, groups []*catalog.Column) (string, *catalog.Type) {
	b.noteTested(s, c, byParts)
	t := c.Type
	switch function {
	case mapping.Group:
		if !slices.Contains(groups, c) {
			b.refuse("The field group has "+clip.Excerpt(c.Name)+", which is not in group_by.", "Add it to group_by, or take its min or max.")
		}
		if t.Unnormalized {
			// The rows of a group may spell its time in several ways.
			return b.Dialect.Aggregate(mapping.Min, s.column(c), t), t
		}
		return b.operand(s, c), t
	case mapping.Sum, mapping.Avg:
		if !t.Numeric() && t.Kind != catalog.Any {
			b.refuse("The column "+clip.Excerpt(c.Name)+" is not a number, so it has no "+function+".", "Use min or max.")
		}
		t = anyNumber
	}
	return b.Dialect.Aggregate(function, s.column(c), c.Type), t
}

// groupOrder returns the caller's order with its ties broken by the groups' columns. Only
// an order of those alone gives places, since the rest is not known until rows are grouped.
func (b *builder) groupOrder(s *scope, orderBy []byte, groups []*catalog.Column) ordering {
	order := ordering{placed: groups != nil, unique: true}
	for item := range jsonscan.Items(orderBy) {
		for function, value := range jsonscan.Members(item) {
			if string(function) == mapping.Rows && !jsonscan.IsNull(value) {
				order.terms, order.placed = b.withValue(order.terms, countRows, wholeNumber, nil, value), false
			}
			for name, direction := range jsonscan.Members(value) {
				if jsonscan.IsNull(direction) {
					continue
				}
				c := s.Named[string(name)]
				if value, t := b.aggregate(s, string(function), c, groups); string(function) == mapping.Group {
					order.terms = b.withValue(order.terms, s.column(c), t, c, direction)
				} else {
					order.terms, order.placed = b.withValue(order.terms, value, t, nil, direction), false
				}
			}
		}
	}
	for _, c := range groups {
		order.terms = b.withValue(order.terms, s.column(c), c.Type, c, ascending)
	}
	return order
}
