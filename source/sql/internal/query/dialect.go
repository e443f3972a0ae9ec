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

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A Statement is SQL with the values of its parameters.
type Statement struct {
	SQL    string
	Params []driver.Value

	// Stores is the table of an insert or an update, whose SQL starts with its verb.
	Stores *catalog.Table
}

// A Dialect is how one database spells what this package asks. Unless a method
// says otherwise, its strings are SQL expressions.
type Dialect interface {
	Encoder
	Decoder

	// Cell makes a cell of a value, and Row a row of cells. A row is a cell too.
	Cell(value string, t *catalog.Type) string
	Row(cells []string) string

	// One is the cell for a query's only row, or for null, and List for all its rows.
	// from is what follows FROM.
	One(row, from string) string
	List(row, from string) string

	// Operand is a column as it is compared, sorted and grouped.
	Operand(column string, t *catalog.Type) string
	In(operand, list string, t *catalog.Type) string
	Like(column, pattern string, t *catalog.Type, anyCase bool) string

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

// An Encoder passes values to a database.
type Encoder interface {
	// Param returns the parameter for a JSON value that is not null, and ListParam
	// the one that [Dialect.In] takes for several. The error follows the value's name.
	Param(value []byte, t *catalog.Type) (driver.Value, error)
	ListParam(values [][]byte, t *catalog.Type) (driver.Value, error)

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
