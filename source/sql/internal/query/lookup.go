package query

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A Lookup stands in for RETURNING. Its queries share the parameters of their statement, whose
// value is nil if it matches no row.
type Lookup struct {
	// After gives a digest and a row for each row that may be the one written. It is empty
	// for a delete, whose value is an empty row.
	After string

	// Before, if set, gives the digests of those that are there before the write. Both see one
	// snapshot, so the row that was written is the one that only After has.
	Before string
}

// An InsertID is a parameter that stands for the number that an insert gave its counter.
type InsertID struct{}

// A Computed is a parameter that stands for the value of an expression, run once before the statement.
type Computed struct{ SQL string }

// writeAndLookUp compiles a write for a Gatherer.
func (b *builder) writeAndLookUp(g Gatherer, s *scope, w *Write) {
	// An INSERT takes no alias, and neither does a DELETE in MariaDB.
	s.alias, w.Lookup = s.SQL, new(Lookup)
	if w.Verb == mapping.Delete {
		w.SQL = "DELETE FROM " + s.SQL + whereClause(b.byKey(s, w.call.Args))
		b.returning(s, w)
	} else {
		given := map[*catalog.Column][]byte{}
		for name, value := range jsonscan.Members(w.call.Args[len(w.call.Args)-1]) {
			given[s.Named[string(name)]] = value
		}
		found := b.scope(w.Table, false)
		var conditions []string
		isOne := true
		if w.Verb == mapping.Insert {
			conditions, isOne = b.insertToLookUp(g, s, found, w, given)
		} else {
			conditions = b.updateToLookUp(s, found, w, given)
		}
		from, digest := " FROM "+found.from()+whereClause(conditions), "''"
		if !isOne {
			digest = b.digest(g, found)
			w.Lookup.Before = "SELECT " + digest + from
		}
		w.Lookup.After = "SELECT " + digest + ", " + b.Dialect.Row(b.cells(found, w.call.Selection, &w.shape)) + from
	}
	w.Params, w.Screens = b.params, b.screens(w.call)
}

// updateToLookUp writes an update, and returns the conditions for its row in the scope found.
func (b *builder) updateToLookUp(s, found *scope, w *Write, given map[*catalog.Column][]byte) (conditions []string) {
	columns, values := b.assigned(s, w.call)
	if columns == nil {
		b.refuse("The input is empty, so there is nothing to change.", "Give it the columns to change.")
	}
	for _, c := range s.Columns {
		if given[c] != nil {
			b.noteChanged(s, c)
		}
	}
	for i := range columns {
		columns[i] += " = " + values[i]
	}
	w.SQL = "UPDATE " + s.SQL + " SET " + strings.Join(columns, ", ") + whereClause(b.byKey(s, w.call.Args))
	for i, c := range s.Key {
		value := given[c]
		if jsonscan.IsNull(value) {
			value = w.call.Args[i]
		}
		conditions = append(conditions, b.equalsParam(found, c, b.param(value, c)))
	}
	return conditions
}

// insertToLookUp writes an insert, and returns conditions that its row meets in the scope found.
// isOne reports that no other row does.
func (b *builder) insertToLookUp(g Gatherer, s, found *scope, w *Write, given map[*catalog.Column][]byte) (conditions []string, isOne bool) {
	columns, values := b.assigned(s, w.call)
	known := map[*catalog.Column]string{}
	for _, c := range s.Columns {
		switch value := given[c]; {
		case !jsonscan.IsNull(value) && g.Keeps(value, c.Type):
			known[c] = b.param(value, c)
		case value == nil && c.KeyDefault != "":
			known[c] = b.bind(Computed{c.KeyDefault})
			columns, values = append(columns, catalog.Quote(c.Name)), append(values, b.Dialect.Value(known[c], c.Type))
		}
	}
	w.SQL = "INSERT INTO " + s.SQL + " (" + strings.Join(columns, ", ") + ") VALUES (" + strings.Join(values, ", ") + ")"
	isCounted := func(c *catalog.Column) bool { return c.Counter && jsonscan.IsNull(given[c]) }
	if at := slices.IndexFunc(s.Columns, isCounted); at >= 0 {
		return []string{b.equalsParam(found, s.Columns[at], b.bind(InsertID{}))}, true
	}
	tested := s.Columns
	if s.Key != nil && !slices.ContainsFunc(s.Key, func(c *catalog.Column) bool { return known[c] == "" }) {
		tested = s.Key
	}
	for _, c := range tested {
		if known[c] != "" {
			conditions = append(conditions, b.equalsParam(found, c, known[c]))
		}
	}
	return conditions, false
}

// equalsParam returns the test that a column is equal to a parameter.
func (b *builder) equalsParam(s *scope, c *catalog.Column, param string) string {
	return Equal.Between(b.operand(s, c), b.Dialect.Comparand(param, c.Type))
}

// digest returns what tells a row from the others of its table, if anything does.
func (b *builder) digest(g Gatherer, s *scope) string {
	columns := s.Key
	if columns == nil {
		columns = s.Columns
	}
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = b.cell(s, c)
	}
	return g.Digest(b.Dialect.Row(cells))
}
