package sqlite

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// dialect implements [query.Dialect]. A column may hold a value of any type, so a
// cell says what it is: a number, a string, or x and a string of hex for a blob.
type dialect struct{}

func (dialect) Cell(v string, t *catalog.Type) string {
	blob := `'x"' || hex(` + v + `) || '"'`
	if t.Kind == catalog.JSON {
		blob = "iif(json_valid(" + v + ", 8), json_quote(json(" + v + ") || ''), " + blob + ")"
	}
	// Joining with nothing makes plain text of what a view marks as JSON.
	return "CASE typeof(" + v + ") WHEN 'text' THEN json_quote(" + v + " || '') WHEN 'null' THEN 'null' WHEN 'blob' THEN " + blob + " ELSE quote(" + v + ") END"
}

func (dialect) Row(cells []string) string {
	const mostArguments = 100
	var parts []string
	for chunk := range slices.Chunk(cells, mostArguments) {
		parts = append(parts, "concat_ws(',', "+strings.Join(chunk, ", ")+")")
	}
	if parts == nil {
		return "'[]'"
	}
	return "concat('[', " + strings.Join(parts, ", ',', ") + ", ']')"
}

func (dialect) One(row, from string) string {
	return "coalesce((SELECT " + row + " FROM " + from + "), 'null')"
}

func (dialect) List(row, from string) string {
	return "(SELECT concat('[', group_concat(" + row + "), ']') FROM " + from + ")"
}

func (dialect) Aggregate(function, column string, t *catalog.Type) string {
	if t.Numeric() {
		// A blank from a spreadsheet would count as zero, and as the greatest.
		column = "nullif(" + column + ", '')"
	}
	if function == "sum" && t.Kind == catalog.Decimal {
		// Amounts are stored as reals, whose own sum has an error in its last digits.
		return "CAST(skein_sum(" + column + ") AS NUMERIC)"
	}
	plain := function + "(" + column + ")"
	if !t.Unnormalized || function == "sum" || function == "avg" {
		return plain
	}
	ofTimes := "skein_" + function + "_time(" + timeArguments(column, t) + ")"
	if isDeclaredTime(t) {
		return ofTimes
	}
	return "coalesce(" + ofTimes + ", " + plain + ")"
}

func (dialect) NullsFirst() bool { return true }

func (dialect) LoopsOverSubqueries() {}

func (dialect) Position() string { return "" }

func (dialect) Returned(t *catalog.Table, _ string) string { return catalog.Quote(t.Name) }

// Placeholder leaves out a number where it can: SQLite takes quadratic time over them.
func (dialect) Placeholder(n int, next bool) string {
	if next {
		return "?"
	}
	return "?" + strconv.Itoa(n)
}

func (dialect) Value(param string, _ *catalog.Type) string { return param }

// Comparand takes away the affinity that a table of values would give.
func (dialect) Comparand(param string, _ *catalog.Type) string {
	if param[0] == '?' {
		return param
	}
	return "+" + param
}

func (dialect) Param(value []byte, t *catalog.Type) (driver.Value, error) {
	switch first := value[0]; {
	case t.Kind == catalog.Blob:
		return query.Blob(value)
	case t.Kind == catalog.JSON, first == '{', first == '[':
		return string(value), nil
	case t.Numeric() && isNumber(value):
		value = jsonscan.Unquote(value)
	case first == '"':
		return string(jsonscan.Unquote(value)), nil
	case first == 't':
		return int64(1), nil
	case first == 'f':
		return int64(0), nil
	}
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return n, nil
	} else if t.Kind == catalog.Int {
		return nil, errors.New("is past the range of a signed 64-bit integer")
	}
	f, _ := strconv.ParseFloat(string(value), 64) // One out of range is an infinity, as in SQL.
	return f, nil
}

func isReal(cell []byte) bool { return bytes.ContainsAny(cell, ".e") }

func (dialect) AppendJSON(out, cell []byte, t *catalog.Type) []byte {
	switch {
	case cell[0] == 'x':
		return query.AppendBlob(out, cell[2:len(cell)-1])
	case cell[0] == '"':
		if t.Kind == catalog.JSON {
			if text := jsonscan.Unquote(cell); jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
				return jsonscan.AppendCompact(out, text)
			}
		}
	case t.Kind == catalog.Bool && (string(cell) == "0" || string(cell) == "1"):
		return strconv.AppendBool(out, cell[0] == '1')
	case isReal(cell):
		f, _ := strconv.ParseFloat(string(cell), 64) // SQLite writes an infinity as a number out of range.
		return appendFloat(out, f)
	}
	return append(out, cell...)
}

// appendFloat writes the fewest digits that tell f from every other.
func appendFloat(out []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e15):
		return strconv.AppendFloat(out, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, f, 'f', -1, 64)
}

func (dialect) CellParam(cell []byte, _ *catalog.Type) (driver.Value, bool) {
	switch {
	case cell[0] == 'x':
		blob, err := hex.AppendDecode([]byte{}, cell[2:len(cell)-1])
		return blob, err == nil
	case cell[0] == '"':
		return string(jsonscan.Unquote(cell)), utf8.Valid(cell)
	case isReal(cell):
		f, err := strconv.ParseFloat(string(cell), 64)
		return f, err == nil
	}
	n, err := strconv.ParseInt(string(cell), 10, 64)
	return n, err == nil
}

// typeOf returns the type for a declared one. Past the names that are customary for
// the types that SQLite lacks, it follows the rules of affinity.
func typeOf(declared string) *catalog.Type {
	name := strings.ToUpper(declared)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	t := &catalog.Type{Kind: catalog.Any, Name: declared}
	switch {
	case has("BOOL"):
		t.Kind = catalog.Bool
	case has("JSON"):
		t.Kind = catalog.JSON
	case has("DATETIME", "TIMESTAMP"):
		t.Kind, t.Unnormalized = catalog.DateTime, true
	case name == "DATE":
		t.Kind, t.Unnormalized = catalog.Date, true
	case name == "TIME":
		t.Kind = catalog.Time
	case has("INT") && !has("POINT", "INTERVAL"):
		t.Kind = catalog.Int
	case has("CHAR", "CLOB", "TEXT", "STRING", "UUID", "GUID"):
		t.Kind = catalog.Text
	case has("BLOB", "BINARY", "BYTEA"):
		t.Kind = catalog.Blob
	case has("REAL", "FLOA", "DOUBLE"):
		t.Kind = catalog.Float
	case has("NUM", "DEC", "MONEY"):
		t.Kind = catalog.Decimal
	}
	return t
}
