package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A Locker is what a [Dialect] must also be if it has tables that lack
// [catalog.Table.ReturnsWritten]. Many of their rows are changed by first reading which they are.
type Locker interface {
	// Lock ends a subquery in FROM that reads one table, in a transaction that writes. That
	// then sees the latest rows, and no other transaction can change them until this one ends.
	// It starts with a space, or is empty if the transaction has the database to itself.
	Lock() string
}

// A Bulk is a compiled write to many rows.
//
// Where a table returns what is written, its Statements make the change. Elsewhere Inserts add
// the rows one at a time, or [Bulk.Choose] locks the rows for [Bulk.Change].
type Bulk struct {
	mapping.Operation

	// SQL says what is done, for a person to read.
	SQL string

	// Max is the most rows that may be changed. For an insert it is their number.
	Max int64

	Screens    []*Screen
	Statements []Statement
	Inserts    []*Write

	compiler Compiler
	call     *graph.Call

	// results are the fields of the result, in order. A count has no shape.
	results []bulkField
}

// Bulk compiles a call that writes many rows.
func (c Compiler) Bulk(call *graph.Call) (*Bulk, *graph.Error) {
	c.Caller = call
	w := &Bulk{Operation: c.Mapping.Operations[call.Operation], compiler: c, call: call}
	b := &builder{Compiler: c}
	// A fault in the selection is found before anything is written.
	w.describeResult(b)
	if w.Verb == mapping.InsertMany {
		w.compileInserts(b)
	} else {
		w.compileChange(b)
	}
	w.Screens = b.screens(call)
	return w, b.err
}

// setMax refuses more rows than the operator allows a request to write.
func (w *Bulk) setMax(b *builder, rows int64, what string) {
	w.Max = rows
	if limit := int64(b.Mapping.Limits.Writes); limit > 0 && rows > limit {
		b.err = cmp.Or(b.err, &graph.Error{
			Code: code.TooManyWrites, Message: fmt.Sprintf("%s is %d; the limit is %d.", what, rows, limit), Unsent: true,
			Hint: "Do it in parts, or have the operator raise Options.Limits.Writes.",
		})
	}
}

func (w *Bulk) compileChange(outer *builder) {
	args := w.call.Args
	w.setMax(outer, outer.amount("max", args[len(args)-1], int64(outer.Mapping.Limits.DefaultMax())), "The argument max")
	b := &builder{Compiler: w.compiler}
	s := b.scope(w.Table, false)
	statement := w.change(b, s, func() string { return b.condition(s, args[mapping.Where]) })
	w.SQL = statement.SQL
	if w.Table.ReturnsWritten {
		w.Statements = []Statement{w.returning(b, s, statement.SQL)}
	}
	outer.err, outer.tested = cmp.Or(outer.err, b.err), append(outer.tested, b.tested...)
}

// change returns the update or the delete of the rows that meet a condition.
func (w *Bulk) change(b *builder, s *scope, condition func() string) Statement {
	if w.Verb == mapping.DeleteMany {
		from := s.from()
		if _, gathers := b.Dialect.(Gatherer); gathers {
			from, s.alias = s.SQL, s.SQL // A DELETE takes no alias in MariaDB.
		}
		sql := "DELETE FROM " + from + " WHERE " + condition()
		return Statement{SQL: sql, Params: b.params}
	}
	columns, values := b.assigned(s, w.AsOne().call)
	if columns == nil {
		b.refuse("The input is empty, so there is nothing to change.", "Give it the columns to change.")
	}
	for c := range w.given() {
		b.noteChanged(s, c)
	}
	for i := range columns {
		columns[i] += " = " + values[i]
	}
	sql := "UPDATE " + s.from() + " SET " + strings.Join(columns, ", ") + " WHERE " + condition()
	return Statement{SQL: sql, Params: b.params, Stores: w.Table.Table}
}

// AsOne returns an update or a delete as far as [Write.Suspects] needs it.
func (w *Bulk) AsOne() *Write {
	call, verb := *w.call, mapping.Delete
	call.Args = call.Args[:len(call.Args)-1]
	if w.Verb == mapping.UpdateMany {
		verb = mapping.Update
	}
	return &Write{Compiled: Compiled{compiler: w.compiler, call: &call}, Operation: mapping.Operation{Verb: verb, Table: w.Table}}
}

// given returns the values that an update sets.
func (w *Bulk) given() map[*catalog.Column][]byte {
	given := map[*catalog.Column][]byte{}
	if w.Verb == mapping.UpdateMany {
		for name, value := range jsonscan.Members(w.call.Args[1]) {
			given[w.Table.Named[string(name)]] = value
		}
	}
	return given
}

// written returns the conditions for the rows that a call updates or deletes.
func (b *builder) written(s *scope, call *graph.Call) []string {
	if call.Operation.Many {
		return []string{b.condition(s, call.Args[mapping.Where])}
	}
	return b.byKey(s, call.Args)
}

func (w *Bulk) compileInserts(b *builder) {
	single := w.call.Operation.Single
	// Each insert selects its key, so that its statement gives an identity in every dialect.
	key := graph.Selection{On: single.Result}
	for _, c := range w.Table.Key {
		f := single.Result.Fields[slices.Index(w.Table.Columns, c)]
		key.Fields = append(key.Fields, graph.Selected{Key: f.Name, Field: f})
	}
	var items []*graph.Call
	for item := range jsonscan.Items(w.call.Args[0]) {
		items = append(items, &graph.Call{Operation: single, Args: []json.RawMessage{item}, Selection: []graph.Selection{key}})
	}
	w.setMax(b, int64(len(items)), "The number of rows in input")
	w.SQL = fmt.Sprintf("INSERT INTO %s (rows: %d)", w.Table.SQL, len(items))
	switch {
	case b.err != nil:
	case w.Table.ReturnsWritten:
		// Half of a statement's parameters are left for the arguments in its selection.
		for part := range slices.Chunk(items, mostParams/2/len(w.Table.Columns)) {
			statement, err := w.insertTogether(part)
			w.Statements, b.err = append(w.Statements, statement), cmp.Or(b.err, err)
		}
	default:
		for i, item := range items {
			insert, err := w.compiler.Write(item)
			w.Inserts, b.err = append(w.Inserts, insert), cmp.Or(b.err, AtItem(i, err))
		}
	}
}

// AtItem makes an error, which may be nil, say which item of an insert's input it is about.
func AtItem(index int, err *graph.Error) *graph.Error {
	if err != nil {
		err.Message = fmt.Sprintf("At input[%d]: %s", index, err.Message)
	}
	return err
}

// insertTogether returns one statement for rows that need not give the same columns.
func (w *Bulk) insertTogether(items []*graph.Call) (Statement, *graph.Error) {
	b := &builder{Compiler: w.compiler}
	s := b.scope(w.Table, false)
	var columns []string
	given := make([]map[string]string, len(items))
	for i, item := range items {
		given[i] = map[string]string{}
		names, values := b.assigned(s, item)
		for j, name := range names {
			given[i][name] = values[j]
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	if columns == nil {
		// DEFAULT VALUES gives only one row.
		first := slices.IndexFunc(s.Columns, func(c *catalog.Column) bool { return c.Insertable })
		columns = []string{catalog.Quote(s.Columns[first].Name)}
	}
	rows, values := make([]string, len(items)), make([]string, len(columns))
	for i := range items {
		for j, name := range columns {
			values[j] = cmp.Or(given[i][name], "DEFAULT")
		}
		rows[i] = "(" + strings.Join(values, ", ") + ")"
	}
	statement := w.returning(b, s, "INSERT INTO "+s.from()+" ("+strings.Join(columns, ", ")+") VALUES "+strings.Join(rows, ", "))
	return statement, b.err
}

// ReadsBack reports whether Statements return the identities of rows that are yet to be read,
// as triggers have left them. Otherwise they return the records themselves.
func (w *Bulk) ReadsBack() bool { return w.Verb != mapping.DeleteMany && w.Table.Identity() != nil }

func (w *Bulk) returning(b *builder, s *scope, sql string) Statement {
	s.alias = b.Dialect.Returned(s.Table.Table, s.alias)
	if w.ReadsBack() {
		sql += " RETURNING " + b.identity(s)
	} else {
		sql += " RETURNING " + w.record(b, s)
	}
	return Statement{SQL: sql, Params: b.params, Lists: true}
}
