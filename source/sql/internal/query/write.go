package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A Write is a compiled insert, update or delete. Its statement returns nothing if
// it finds no row.
type Write struct {
	Compiled
	mapping.Operation

	// Before, if set, gives the result, and is to be run first.
	Before *Compiled

	// identity is the columns that the statement returns, to read the row by
	// afterwards. If there are none, it returns the result itself.
	identity []*catalog.Column
}

// Write compiles a call that writes. A row is read apart from its write where that
// shows more of the truth: what triggers made of it, or itself among its relatives.
func (c Compiler) Write(call *graph.Call) (*Write, *graph.Error) {
	c.Caller = call
	w := &Write{Compiled: Compiled{compiler: c, call: call}, Operation: c.Mapping.Operations[call.Operation]}
	b := &builder{Compiler: c}
	s := b.scope(w.Table, false)
	if g, gathers := c.Dialect.(Gatherer); gathers {
		b.writeAndLookUp(g, s, w)
		return w, b.err
	}
	switch w.Verb {
	case mapping.Insert:
		w.SQL = "INSERT INTO " + s.from() + " DEFAULT VALUES"
		if columns, values := b.assigned(s, call); columns != nil {
			w.SQL = "INSERT INTO " + s.from() + " (" + strings.Join(columns, ", ") + ") VALUES (" + strings.Join(values, ", ") + ")"
		}
	case mapping.Update:
		columns, values := b.assigned(s, call)
		if columns == nil {
			b.refuse("The input is empty, so there is nothing to change.", "Give it the columns to change.")
		}
		for name := range jsonscan.Members(call.Args[len(call.Args)-1]) {
			b.noteChanged(s, s.Named[string(name)])
		}
		for i := range columns {
			columns[i] += " = " + values[i]
		}
		w.SQL = "UPDATE " + s.from() + " SET " + strings.Join(columns, ", ") + whereClause(b.byKey(s, call.Args))
	default:
		w.SQL = "DELETE FROM " + s.from() + whereClause(b.byKey(s, call.Args))
	}
	if w.Verb != mapping.Delete {
		w.Stores = w.Table.Table
	}
	s.alias = c.Dialect.Returned(s.Table.Table, s.alias)
	cells := b.returning(s, w)
	w.SQL, w.Params = w.SQL+" RETURNING "+c.Dialect.Row(cells), b.params
	w.Screens = b.screens(call)
	return w, b.err
}

// returning settles how a write gets its result, and returns the cells that it needs.
func (b *builder) returning(s *scope, w *Write) (cells []string) {
	// A fault in the selection is found before anything is written.
	trial := &builder{Compiler: b.Compiler}
	trial.cells(trial.scope(w.Table, false), w.call.Selection, new(shape))
	b.err = cmp.Or(b.err, trial.err)
	b.tested = append(b.tested, trial.tested...)
	switch {
	case w.Verb == mapping.Delete:
		w.Before, _ = b.Read(w.call) // Its faults are known.
		return nil
	case s.RowID != nil:
		w.identity = []*catalog.Column{s.RowID}
	case s.Key != nil && !slices.ContainsFunc(s.Key, func(c *catalog.Column) bool { return !c.Type.Ordered() }):
		w.identity = s.Key
	default:
		return b.cells(s, w.call.Selection, &w.shape)
	}
	for _, c := range w.identity {
		cells = append(cells, b.cell(s, c))
	}
	return cells
}

// assigned returns the columns in a call's input, and their values.
func (b *builder) assigned(s *scope, call *graph.Call) (columns, values []string) {
	for name, value := range jsonscan.Members(call.Args[len(call.Args)-1]) {
		c, param := s.Named[string(name)], "NULL"
		if !jsonscan.IsNull(value) {
			param = b.Dialect.Value(b.param(value, c), c.Type)
		}
		columns, values = append(columns, catalog.Quote(c.Name)), append(values, param)
	}
	return columns, values
}

// After returns the read that gives the result, given the statement's reply. If
// it is nil, [Compiled.Result] does.
func (w *Write) After(reply []byte) *Compiled {
	b := &builder{Compiler: w.compiler}
	types := make([]*catalog.Type, len(w.identity))
	for i, c := range w.identity {
		types[i] = c.Type
	}
	conditions := b.bindCells(types, reply)
	if len(conditions) == 0 || slices.Contains(conditions, "") {
		return nil
	}
	r, s := &Compiled{compiler: w.compiler}, b.scope(w.Table, false)
	for i, c := range w.identity {
		conditions[i] = b.operand(s, c) + " = " + conditions[i]
	}
	r.SQL = "SELECT " + b.one(s, conditions, w.call.Selection, &r.shape)
	r.Params = b.params
	return r
}

// A Suspect is a foreign key that a write may have broken. Its statement returns a
// value if it did.
type Suspect struct {
	Statement
	Key *catalog.ForeignKey
}

// Suspects returns what to ask of a database that does not say which foreign key
// stopped the write.
func (w *Write) Suspects() []Suspect {
	given := map[*catalog.Column][]byte{}
	if w.Verb != mapping.Delete {
		for name, value := range jsonscan.Members(w.call.Args[len(w.call.Args)-1]) {
			given[w.Table.Named[string(name)]] = value
		}
	}
	isGiven := func(c *catalog.Column) bool { return given[c] != nil }
	var suspects []Suspect
	for _, k := range w.Table.Keys {
		if !k.Inferred && slices.ContainsFunc(k.Columns, isGiven) {
			suspects = append(suspects, w.suspect(k, k.To, given))
		}
	}
	for _, k := range w.Table.Referrers {
		if k.Inferred {
			continue
		}
		if w.Verb == mapping.Delete && !k.AllowsDelete || w.Verb == mapping.Update && slices.ContainsFunc(k.Targets, isGiven) {
			suspects = append(suspects, w.suspect(k, k.From, nil))
		}
	}
	return suspects
}

// suspect asks whether other lacks the row that the given values refer to or, with
// none given, whether it has a row that refers to the one being written.
func (w *Write) suspect(k *catalog.ForeignKey, other *catalog.Table, given map[*catalog.Column][]byte) Suspect {
	b := &builder{Compiler: w.compiler}
	s, far := b.scope(w.Table, false), b.scope(&mapping.Table{Table: other}, false)
	var conditions, join []string
	from := ""
	if w.Verb != mapping.Insert {
		from, conditions = " FROM "+s.from(), b.written(s, w.call)
	}
	for i, c := range k.Columns {
		if given == nil {
			join = append(join, s.column(k.Targets[i])+" = "+far.column(c))
			continue
		}
		value := "NULL"
		if !jsonscan.IsNull(given[c]) {
			value = b.Dialect.Value(b.param(given[c], c), c.Type)
		} else if given[c] == nil && from != "" {
			value = s.column(c)
		}
		join = append(join, far.column(k.Targets[i])+" = "+value)
		conditions = append(conditions, value+" IS NOT NULL")
	}
	test := "EXISTS (SELECT 1 FROM " + far.from() + whereClause(join) + ")"
	if given != nil {
		test = "NOT " + test
	}
	return Suspect{Statement{SQL: "SELECT '1'" + from + whereClause(append(conditions, test)) + " LIMIT 1", Params: b.params}, k}
}
