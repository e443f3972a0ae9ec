package query

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// merged returns the wanted fields, each key once.
func merged(selections []graph.Selection) []graph.Selected {
	var fields []graph.Selected
	for _, selection := range selections {
		for _, f := range selection.Fields {
			if i := slices.IndexFunc(fields, func(other graph.Selected) bool { return other.Key == f.Key }); i >= 0 {
				fields[i].Sub, fields[i].Items = slices.Concat(fields[i].Sub, f.Sub), max(fields[i].Items, f.Items)
			} else {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// cells returns the cells of what is selected of a row, and adds their shapes to row.
func (b *builder) cells(s *scope, selections []graph.Selection, row *shape) []string {
	var cells []string
	for _, f := range merged(selections) {
		field := row.add(f.Key)
		if c := b.Mapping.Columns[f.Field]; c != nil {
			cells = append(cells, b.cell(s, c))
			field.leaf = c.Type
			continue
		}
		link := b.Mapping.Links[f.Field]
		far := b.scope(link.Table, link.Many)
		join := b.join(func(c *catalog.Column) string { return s.output(s.column(c)) }, link, far)
		if link.Many {
			// A list within a row has no later pages, so it gives all that will be read.
			b.setBounds(field, f.Args)
			field.limit = max(field.limit, min(int64(f.Items), mostRows))
			cells = append(cells, b.list(far, join, f.Args, f.Sub, field, nil))
		} else {
			cells = append(cells, b.one(far, join, f.Sub, field))
		}
	}
	return cells
}

func (b *builder) one(s *scope, conditions []string, selections []graph.Selection, row *shape) string {
	return b.Dialect.One(b.Dialect.Row(b.cells(s, selections, row)), s.from()+whereClause(conditions)+" LIMIT 1")
}

// list returns the cell for a list of rows, whose bounds are set. p is nil for one within a row.
func (b *builder) list(s *scope, join []string, args []json.RawMessage, selections []graph.Selection, rows *shape, p *page) string {
	cells := b.cells(s, selections, rows)
	return b.rows(s, choice{filter: b.where(join, s, args[mapping.Where]), ordering: b.order(s, args[mapping.OrderBy])}, cells, rows, p)
}

var (
	wholeNumber = &catalog.Type{Kind: catalog.Int}
	anyNumber   = &catalog.Type{Kind: catalog.Decimal}
)
