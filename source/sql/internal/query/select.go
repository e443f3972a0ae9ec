package query

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// merged returns the wanted fields, each key once.
func merged(selections []graph.Selection) []graph.Selected {
	var fields []graph.Selected
	for _, selection := range selections {
		for _, f := range selection.Fields {
			if i := slices.IndexFunc(fields, func(other graph.Selected) bool { return other.Key == f.Key }); i >= 0 {
				fields[i].Sub = slices.Concat(fields[i].Sub, f.Sub)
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
		join := make([]string, len(link.Far))
		for i, c := range link.Far {
			// The column referred to is on the left, since its collation is the key's.
			left, right := b.operand(far, c), b.Dialect.Operand(s.output(s.column(link.Near[i])), link.Near[i].Type)
			if link.Many {
				left, right = right, left
			}
			join[i] = left + " = " + right
		}
		if link.Many {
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

// list returns the cell for a list of rows. page is nil for one within a row.
func (b *builder) list(s *scope, conditions []string, args []json.RawMessage, selections []graph.Selection, rows *shape, page *page) string {
	offset := b.setLimit(args, rows, page)
	cells := b.cells(s, selections, rows)
	conditions = b.where(conditions, s, args[mapping.Where])
	order, unique := b.order(s, args[mapping.OrderBy])
	if page != nil && unique && b.canResumeByComparing(order) {
		// Each row ends with its place in the order, from which the next page starts.
		for _, t := range order {
			cells = append(cells, b.cell(s, t.column))
		}
		if after := b.after(order, page.after); after != "" {
			conditions, offset = append(conditions, after), 0
		}
	}
	return b.Dialect.List(b.Dialect.Row(cells), s.subquery(whereClause(conditions)+orderClause(order)+b.limitClause(rows.limit, offset)))
}

const (
	// mostRows is past the size of any table, and far from overflow.
	mostRows = 1 << 53

	// grownPage is how large the pages of a list that is wanted whole become.
	grownPage = 1000
)

// setLimit marks rows as a list and sets its limit, and returns its offset.
func (b *builder) setLimit(args []json.RawMessage, rows *shape, page *page) int64 {
	limits := b.Mapping.Limits
	limit := b.amount("limit", args[mapping.Limit], cmp.Or(int64(limits.Default), mostRows))
	offset := b.amount("offset", args[mapping.Offset], 0)
	if page != nil {
		limit, offset = max(limit, min(page.passed, grownPage)), offset+page.passed
		page.offset = offset
	}
	if limits.Max > 0 {
		limit = min(limit, int64(limits.Max))
	}
	rows.many, rows.limit = true, limit
	return offset
}

func (b *builder) amount(name string, value []byte, otherwise int64) int64 {
	if jsonscan.IsNull(value) {
		return otherwise
	}
	n, _ := strconv.ParseInt(string(value), 10, 64) // One out of range becomes the nearest in it.
	if n < 0 {
		b.refuse("The "+name+" cannot be negative.", "Give 0 or more, or leave it out.")
	}
	return min(n, mostRows)
}

// limitClause asks for one row too many, to learn whether there is more.
func (b *builder) limitClause(limit, offset int64) string {
	b.bounds = append(b.bounds, b.bound)
	clause := " LIMIT " + b.bind(limit+1)
	if offset > 0 {
		b.bounds = append(b.bounds, b.bound)
		clause += " OFFSET " + b.bind(offset)
	}
	return clause
}

var (
	wholeNumber = &catalog.Type{Kind: catalog.Int}
	anyNumber   = &catalog.Type{Kind: catalog.Decimal}
)
