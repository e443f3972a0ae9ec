package query

import (
	"bytes"
	"database/sql/driver"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// Compiled is a statement together with what it takes to read its reply.
type Compiled struct {
	Statement

	// Screens are to be run first, and may refuse the call.
	Screens []*Screen

	compiler Compiler
	call     *graph.Call
	shape    shape
	page     page
	bounds   []int

	// isShaped and declines are as in a [builder], and isDoubted reports that the reply is
	// as [builder.unlessDoubted] has it.
	isShaped, declines, isDoubted bool
}

// MayDecline reports whether the read has a shaping, without which it might succeed.
func (r *Compiled) MayDecline() bool { return r.isShaped && r.call.Cursor == "" }

// Read compiles a call that reads.
func (c Compiler) Read(call *graph.Call) (*Compiled, *graph.Error) {
	return c.readPage(call, pageOf(call))
}

func (c Compiler) readPage(call *graph.Call, p page) (*Compiled, *graph.Error) {
	c.Caller = call
	r, b := &Compiled{compiler: c, call: call, page: p}, &builder{Compiler: c, mayStream: call.Shaping == nil}
	r.SQL = "SELECT " + b.read(r)
	if b.streams && r.isDoubted {
		// The rows must be one value, to stand in the row that says whether they are doubted.
		r, b = &Compiled{compiler: c, call: call, page: p}, &builder{Compiler: c}
		b.declineIf(c.Mapping.Operations[call.Operation].Table.Sorted)
		r.SQL = "SELECT " + b.read(r)
	}
	r.Streams, r.isShaped, r.declines = b.streams, b.isShaped, b.declines
	r.Params, r.bounds, r.Screens = b.params, b.bounds, b.screens(call)
	return r, b.err
}

func (b *builder) read(r *Compiled) string {
	cell := b.root(r)
	if r.isDoubted = b.doubts != nil && r.call.Cursor == ""; r.isDoubted {
		return b.unlessDoubted(cell)
	}
	return cell
}

func (b *builder) root(r *Compiled) string {
	switch op := b.Mapping.Operations[r.call.Operation]; op.Verb {
	case mapping.List:
		b.setPage(&r.shape, r.call.Args, &r.page)
		return b.list(listing{table: op.Table, args: r.call.Args, selections: r.call.Selection, shaping: r.call.Shaping}, &r.shape, &r.page)
	case mapping.Count:
		b.setPage(&r.shape, r.call.Args, &r.page)
		return b.count(b.scope(op.Table, true), r.call, &r.shape, &r.page)
	default:
		s := b.scope(op.Table, false)
		return b.one(s, b.byKey(s, r.call.Args), r.call.Selection, &r.shape)
	}
}

// Result reads the reply to the statement.
func (r *Compiled) Result(reply []byte) graph.Result {
	return r.result(&reader{Decoder: r.compiler.Dialect, data: reply, out: make([]byte, 0, 2*len(reply))})
}

func (r *Compiled) result(in *reader) graph.Result {
	if r.isDoubted && !in.nextCell() {
		return graph.Result{DeclinesShaping: true}
	}
	result := in.result(&r.shape)
	if r.isDoubted {
		in.nextCell()
	}
	if r.declines {
		return graph.Result{DeclinesShaping: true}
	}
	if r.shape.many && result.Err == nil {
		result.Page = r.pageAfter(in.end, len(result.Data))
	}
	return result
}

// A Batch is reads that one statement answers, since they differ only in values.
type Batch []*Compiled

// Batches sorts reads into as few batches as it can.
func Batches(reads []*Compiled) []Batch {
	var batches []Batch
	open := map[string]int{}
	for _, r := range reads {
		// A limit cannot come from a table of values.
		key := strconv.AppendInt([]byte(r.SQL), int64(len(r.Screens)), 10)
		for _, i := range r.bounds {
			n, _ := r.Params[i].(int64)
			key = strconv.AppendInt(append(key, ' '), n, 10)
		}
		i, ok := open[string(key)]
		perRead := len(r.Params) - len(r.bounds)
		if !ok || (len(batches[i])+1)*perRead+len(r.bounds) > mostParams || !batches[i].hasRoom() {
			i, batches = len(batches), append(batches, nil)
			open[string(key)] = i
		}
		batches[i] = append(batches[i], r)
	}
	return batches
}

// Statement returns the statement that answers every read: the first read's, made
// once for each row of a table of the values in which they differ.
func (batch Batch) Statement() Statement {
	first := batch[0]
	if len(batch) == 1 {
		return first.Statement
	}
	if _, gathers := first.compiler.Dialect.(Gatherer); gathers {
		return batch.sideBySide()
	}
	b := &builder{Compiler: first.compiler, standIns: map[int]string{}}
	var varying []int
	for i, param := range first.Params {
		if slices.ContainsFunc(batch, func(r *Compiled) bool { return !same(r.Params[i], param) }) {
			varying = append(varying, i)
			b.standIns[i] = "k.column" + strconv.Itoa(len(varying)+1)
		}
	}
	cell := b.read(&Compiled{call: first.call, page: first.page})
	rows := make([]string, len(batch))
	for n, r := range batch {
		rows[n] = "(0"
		for _, i := range varying {
			b.params = append(b.params, r.Params[i])
			rows[n] += ", " + b.Dialect.Placeholder(len(b.params), true)
		}
		rows[n] += ")"
	}
	return Statement{SQL: "SELECT " + b.Dialect.List(cell, "(VALUES "+strings.Join(rows, ", ")+") AS k"), Params: b.params}
}

func same(a, b driver.Value) bool {
	if blob, ok := a.([]byte); ok {
		other, ok := b.([]byte)
		return ok && bytes.Equal(blob, other)
	}
	return a == b
}

// Results reads the reply to the batch's statement.
func (batch Batch) Results(reply []byte) []graph.Result {
	if len(batch) == 1 {
		return []graph.Result{batch[0].Result(reply)}
	}
	results := make([]graph.Result, len(batch))
	in := &reader{data: reply}
	for i, r := range batch {
		in.nextCell()
		in = &reader{Decoder: r.compiler.Dialect, data: reply, at: in.at, bad: in.bad}
		results[i] = r.result(in)
	}
	return results
}
