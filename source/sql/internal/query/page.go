package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

const (
	// mostRows is past the size of any table, and far from overflow.
	mostRows = 1 << 53

	// The pages of a list that is followed start at firstPage rows, and grow in steps
	// until they have largestPage rows or pageBytes of JSON.
	firstPage, growth, largestPage = 1 << 10, 4, 1 << 17
	pageBytes                      = 4 << 20
)

// A page is a part of the list at the root of a call. Its text is a cursor.
type page struct {
	// passed counts the rows of the call's earlier pages.
	passed int64

	// size is how many rows to ask for. It is zero if the list is not followed.
	size int64

	// after is the place of the last row that was passed, as a row of cells, if that is
	// known. Where rows can share a place, ties counts those that were passed at this one.
	after string
	ties  int64
}

func pageOf(call *graph.Call) page {
	var p page
	if numbers, after, ok := strings.Cut(call.Cursor, ";"); ok {
		_, _ = fmt.Sscan(numbers, &p.passed, &p.size, &p.ties) // Cursors come from String alone.
		p.after = after
	} else if call.Items > 0 {
		p.size = firstPage
	}
	if wanted := int64(call.Items) - p.passed; wanted > 0 {
		p.size = min(p.size, wanted)
	}
	return p
}

func (p page) String() string { return fmt.Sprint(p.passed, p.size, p.ties) + ";" + p.after }

// Smaller returns the read with a shorter page, for when its reply is too large. It
// returns nil if the caller chose the length, or it cannot be less.
func (r *Compiled) Smaller() *Compiled {
	if !r.shape.many || r.page.size <= 1 {
		return nil
	}
	shorter := r.page
	shorter.size = max(shorter.size/(growth*growth), 1)
	smaller, _ := r.compiler.readPage(r.call, shorter) // Its faults are known.
	return smaller
}

// pageAfter describes the root list, of which end says how much was given in size bytes.
func (r *Compiled) pageAfter(end listEnd, size int) *graph.Page {
	if !end.more {
		return new(graph.Page)
	}
	described := r.shape.goesOn(end.rows)
	if end.rows == 0 {
		return &described
	}
	// Sizes are powers of two, so that the next pages of many lists can share a statement.
	fitting := max(end.rows*r.compiler.pageBytes()/int64(size), 1)
	next := page{passed: r.page.passed + end.rows, after: string(end.place), ties: end.ties}
	next.size = min(1<<(bits.Len64(uint64(fitting))-1), growth*r.shape.limit, largestPage)
	switch startsInTie := end.ties == end.rows; {
	case !startsInTie:
	case !r.shape.resumed && r.shape.offset > 0:
		// The offset may have passed over any number of rows at this place.
		next.after, next.ties = "", 0
	case next.after == r.page.after:
		next.ties += r.page.ties
	}
	described.Cursor = next.String()
	return &described
}

func (c Compiler) pageBytes() int64 {
	return min(cmp.Or(max(c.MaxReplyBytes, 0), pageBytes), pageBytes)
}

// goesOn describes a list that has more than the rows that were given.
func (s *shape) goesOn(given int64) graph.Page {
	described := graph.Page{More: graph.SurelyMore}
	if given > 0 {
		described.Next = map[string]json.RawMessage{"offset": strconv.AppendInt(nil, s.offset+given, 10)}
	}
	return described
}

// setBounds marks rows as a list, with the limit and the offset that its arguments give.
func (b *builder) setBounds(rows *shape, args []json.RawMessage) {
	limits := b.Mapping.Limits
	rows.many = true
	rows.limit = b.amount("limit", args[mapping.Limit], cmp.Or(int64(limits.Default), mostRows))
	rows.limit = min(rows.limit, cmp.Or(int64(limits.Max), mostRows))
	rows.offset = b.amount("offset", args[mapping.Offset], 0)
}

// setPage is setBounds for the list at the root of a call.
func (b *builder) setPage(rows *shape, args []json.RawMessage, p *page) {
	b.setBounds(rows, args)
	if p.size > 0 {
		rows.limit, rows.offset, rows.mostBytes = p.size, rows.offset+p.passed, b.pageBytes()
	}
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
	clause := " LIMIT " + b.bindBound(limit+1)
	if offset > 0 {
		clause += " OFFSET " + b.bindBound(offset)
	}
	return clause
}

func (b *builder) bindBound(n int64) string {
	b.bounds = append(b.bounds, b.bound)
	return b.bind(n)
}
