package query

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// merged returns the wanted fields, each key once.
func (b *builder) merged(selections []graph.Selection) []graph.Selected {
	var fields []graph.Selected
	for _, selection := range selections {
		for _, f := range selection.Fields {
			if i := slices.IndexFunc(fields, func(other graph.Selected) bool { return other.Key == f.Key }); i >= 0 {
				fields[i].Sub, fields[i].Items = slices.Concat(fields[i].Sub, f.Sub), max(fields[i].Items, f.Items)
				b.declineIf(fields[i].Shaping != f.Shaping)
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
	for _, f := range b.merged(selections) {
		field := row.add(f.Key)
		if c := b.Mapping.Columns[f.Field]; c != nil {
			cells = append(cells, b.cell(s, c))
			field.leaf = c.Type
			continue
		}
		link := b.Mapping.Links[f.Field]
		join := func(far *scope) []string {
			return b.join(func(c *catalog.Column) string { return s.output(s.column(c)) }, link, far)
		}
		if link.Many {
			// A list within a row has no later pages, so it gives all that will be read.
			b.setBounds(field, f.Args)
			field.limit = max(field.limit, min(int64(f.Items), mostRows))
			cells = append(cells, b.list(listing{link.Table, f.Args, f.Sub, f.Shaping, join, true}, field, nil))
		} else {
			far := b.scope(link.Table, false)
			cells = append(cells, b.one(far, join(far), f.Sub, field))
		}
	}
	return cells
}

func (b *builder) one(s *scope, conditions []string, selections []graph.Selection, row *shape) string {
	return b.Dialect.One(b.Dialect.Row(b.cells(s, selections, row)), s.from()+whereClause(conditions)+" LIMIT 1")
}

// A listing is what is asked of the rows of one table.
type listing struct {
	table      *mapping.Table
	args       []json.RawMessage
	selections []graph.Selection
	shaping    *graph.Shaping

	// join, if set, gives the conditions for the rows that a link leads to. isNarrowed reports that
	// the list may be a small part of its table.
	join       func(far *scope) []string
	isNarrowed bool
}

// chosen returns a new scope for a list's rows, and the filter that chooses them.
func (b *builder) chosen(l listing) (*scope, filter) {
	s := b.scope(l.table, true)
	var join []string
	if l.join != nil {
		join = l.join(s)
	}
	f := b.where(join, s, l.args[mapping.Where])
	if l.shaping != nil && l.shaping.Filter != nil {
		f.tests = append(f.tests, b.holds(*l.shaping.Filter, focus{listing: l, root: s, scope: s, required: &f}))
	}
	return s, f
}

// list returns the cell for a list of rows, whose bounds are set. p is nil for one within a row.
func (b *builder) list(l listing, rows *shape, p *page) string {
	if l.shaping != nil {
		b.isShaped = true
		return b.shapedList(l, rows, p)
	}
	s, f := b.chosen(l)
	cells := b.cells(s, l.selections, rows)
	return b.rows(s, choice{filter: f, ordering: b.order(s, l.args[mapping.OrderBy])}, cells, rows, p)
}

var (
	wholeNumber = &catalog.Type{Kind: catalog.Int}
	anyNumber   = &catalog.Type{Kind: catalog.Decimal}
)
