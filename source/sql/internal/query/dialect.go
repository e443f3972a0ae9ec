// Package query turns a call into one SQL statement, and its reply into JSON.
//
// Start with [Compiler]. A statement returns one value, in which a row is an
// array of cells and a list an array of rows. So a statement's text holds only
// names from the catalog: the caller's keys are added when the reply is read, and
// the caller's values are parameters.
package query

import (
	"database/sql/driver"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A Statement is SQL with the values of its parameters.
type Statement struct {
	SQL    string
	Params []driver.Value

	// Stores is the table of an insert or an update, whose SQL starts with its verb.
	Stores *catalog.Table

	// Lists reports that the statement returns a value for each of many rows. Its one value is
	// then a list of those. It is set only for a table with [catalog.Table.ReturnsWritten].
	Lists bool

	// Finds, if positive, is how many rows an update or a delete with no RETURNING is to find,
	// counting those that it leaves as they were. It has a value, any at all, only if it finds
	// just that many. It is never set for a table with [catalog.Table.ReturnsWritten].
	Finds int

	// Streams and Lookup are only for a [Gatherer]. Streams reports that the statement gives the
	// rows of a list one by one, and that its value is the array of them. Lookup is set for a write.
	Streams bool
	Lookup  *Lookup
}

// A Dialect is how one database spells what this package asks. Unless a method
// says otherwise, its strings are SQL expressions.
type Dialect interface {
	Encoder
	Decoder
	Comparer
	Shaper

	// Cell makes a cell of a value, and Row a row of cells. A row is a cell too.
	Cell(value string, t *catalog.Type) string
	Row(cells []string) string

	// One is the cell for a query's only row, or for null, and List for all its rows.
	// from is what follows FROM.
	One(row, from string) string
	List(row, from string) string

	// Aggregate applies sum, avg, min or max.
	Aggregate(function, column string, t *catalog.Type) string

	// NullsFirst reports whether null sorts before every value.
	NullsFirst() bool

	// Position is what to sort by to keep a view's own order, with its ties falling
	// alike whatever the limit. It is empty if that takes no sort.
	Position() string

	// Returned is what RETURNING calls the table that a write has given an alias.
	Returned(t *catalog.Table, alias string) string
}

// A Comparer tests and sorts values as the engine's directives do.
type Comparer interface {
	// Operand is a column as its keys and its indexes compare it.
	Operand(column string, t *catalog.Type) string

	// Compare and In test a column against JSON values that are not null. Their errors
	// are as an [Encoder]'s.
	Compare(column string, operator Operator, value []byte, t *catalog.Type, bind Bind) (string, error)
	In(column string, values [][]byte, t *catalog.Type, bind Bind) (string, error)
	Like(column, pattern string, t *catalog.Type, anyCase bool, bind Bind) string

	// CompareValues tests one expression against another, and is null if either is. Both are
	// numbers, or both times, or they are of one kind, or one has no type. Times compare as
	// [moment.Span.Compare] does: in UTC, with a day equal to every instant within it.
	CompareValues(left SortKey, operator Operator, right SortKey) string

	// Period is the text that [moment.Periods] writes for a unit and a value's time in UTC, and
	// null for null. The value is dated, or a number for [moment.FromNumber]. The expression
	// is repeated in GROUP BY, so it has no parameter.
	Period(value, unit string, t *catalog.Type) SortKey

	// Span reads a caller's time. TakesAsIs reports whether a value that it cannot read may
	// still be compared, as PostgreSQL's infinity may.
	Span(text string, t *catalog.Type) (moment.Span, bool)
	TakesAsIs(text string, t *catalog.Type) bool

	// CompareTime tests as [moment.Span.Compare] does. InTimes returns tests of which one
	// holds if the column's time is equal to any of spans.
	CompareTime(column string, operator Operator, span moment.Span, t *catalog.Type, bind Bind) string
	InTimes(column string, spans []moment.Span, t *catalog.Type, bind Bind) []string

	// SortKeys are what a value is sorted and grouped by. For an unnormalized time the
	// first is its instant, which is text, or null if the value is not a time. Of several,
	// at most one is not null.
	SortKeys(value string, t *catalog.Type) []SortKey

	// Spelling tells apart values that are equal or have no order, if a type has such.
	Spelling(value string, t *catalog.Type) (SortKey, bool)
}

// A TimeFinder is what a [Dialect] must also be if it has unnormalized times. Its instants
// are text in RFC 3339.
type TimeFinder interface {
	// Near is a test that an index serves, and that holds at least for the times between two instants.
	Near(column string, t *catalog.Type, from, to string) string

	// Timeless is such a test for the values that have no instant.
	Timeless(column string, t *catalog.Type) string

	// Readable is a test that fails the statement if a table's column, named with no alias, has its
	// times in an unknown form. Near may pass over such values, and so hide them from an exact test.
	Readable(table, column string, t *catalog.Type) string

	// Edge is an instant that enough of some rows are not beyond, or null if none is found.
	// rows is what follows FROM, up to the end of WHERE. Their times lie between the two instants.
	Edge(column string, t *catalog.Type, from, to, rows, enough string, descending bool) string
}

// A Bind adds a parameter to a statement, and returns its placeholder.
type Bind func(driver.Value) string

// A SortKey is an expression to sort by, with the type of its values.
type SortKey struct {
	SQL  string
	Type *catalog.Type
}

// An Operator is a comparison, as SQL spells it.
type Operator string

// The operators.
const (
	Equal    Operator = "="
	NotEqual Operator = "<>"
	Less     Operator = "<"
	AtMost   Operator = "<="
	Greater  Operator = ">"
	AtLeast  Operator = ">="
)

// Accepts reports whether the operator holds between two values whose comparison has a sign.
func (o Operator) Accepts(sign int) bool { return strings.Contains(string(o), "<=>"[sign+1:sign+2]) }

// Between returns the test of one expression against another.
func (o Operator) Between(left, right string) string { return left + " " + string(o) + " " + right }

// An Encoder passes values to a database.
type Encoder interface {
	// Param returns the parameter for a JSON value that is not null. The error follows
	// the value's name.
	Param(value []byte, t *catalog.Type) (driver.Value, error)

	// Placeholder is the nth parameter, from 1. With next, it is known to be the
	// last so far in the text.
	Placeholder(n int, next bool) string

	// Value is a parameter as a value to store, and Comparand as one to compare with.
	Value(param string, t *catalog.Type) string
	Comparand(param string, t *catalog.Type) string
}

// A Decoder reads cells. Each is JSON, after a lower-case x if the dialect likes.
type Decoder interface {
	// AppendJSON appends the value of a cell that is not null.
	AppendJSON(out, cell []byte, t *catalog.Type) []byte

	// CellParam returns the parameter that equals a cell's value, if there is one.
	CellParam(cell []byte, t *catalog.Type) (driver.Value, bool)
}

// Blob is for an [Encoder]. It returns the bytes that a caller's value stands for.
func Blob(value []byte) ([]byte, error) {
	blob, err := base64.StdEncoding.AppendDecode([]byte{}, jsonscan.Unquote(value))
	if err != nil || value[0] != '"' {
		return nil, errors.New("is not base64")
	}
	return blob, nil
}

// AppendBlob is for a [Decoder]. It appends, as a caller sees them, the bytes that a
// database gave in hex.
func AppendBlob(out, digits []byte) []byte {
	blob, _ := hex.AppendDecode(nil, digits) // The database wrote the digits.
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), blob), '"')
}
