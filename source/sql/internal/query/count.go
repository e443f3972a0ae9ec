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
func (b *builder) count(s *scope, call *graph.Call, rows *shape, page *page) string {
	offset := b.setLimit(call.Args, rows, page)
	var groups []string
	if len(call.Args) > mapping.GroupBy {
		for name := range jsonscan.Items(call.Args[mapping.GroupBy]) {
			c := s.Named[string(jsonscan.Unquote(name))]
			b.noteTested(s, c, byEquality)
			groups = append(groups, b.operand(s, c))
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
	clauses := whereClause(b.where(nil, s, call.Args[mapping.Where]))
	if groups != nil {
		clauses += " GROUP BY " + strings.Join(groups, ", ")
	}
	clauses += orderClause(b.groupOrder(s, call.Args[mapping.OrderBy], groups))
	return b.Dialect.List(b.Dialect.Row(cells), s.subquery(clauses+b.limitClause(rows.limit, offset)))
}

// aggregate returns what one of a count's fields makes of a column, and its type.
func (b *builder) aggregate(s *scope, function string, c *catalog.Column, groups []string) (string, *catalog.Type) {
	b.noteTested(s, c, byParts)
	t := c.Type
	switch function {
	case mapping.Group:
		if !slices.Contains(groups, b.operand(s, c)) {
			b.refuse("The field group has "+clip.Excerpt(c.Name)+", which is not in group_by.", "Add it to group_by, or take its min or max.")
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

func (b *builder) groupOrder(s *scope, orderBy []byte, groups []string) []term {
	var order []term
	for item := range jsonscan.Items(orderBy) {
		for function, value := range jsonscan.Members(item) {
			if string(function) == mapping.Rows && !jsonscan.IsNull(value) {
				order = withTerm(order, newTerm(countRows, nil, value))
			}
			for name, direction := range jsonscan.Members(value) {
				if !jsonscan.IsNull(direction) {
					operand, _ := b.aggregate(s, string(function), s.Named[string(name)], groups)
					order = withTerm(order, newTerm(operand, nil, direction))
				}
			}
		}
	}
	for _, group := range groups {
		order = withTerm(order, term{operand: group})
	}
	return order
}
