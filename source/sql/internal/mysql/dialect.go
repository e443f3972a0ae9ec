package mysql

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// dialect implements [query.Dialect] and [query.Gatherer]. A cell is JSON that the statement
// writes as text, since the servers' own JSON has no order in an aggregate, and loses digits.
type dialect struct{ isMariaDB bool }

// A value that is too long becomes null, which an aggregate would pass over. So lost takes its
// place: it is a byte that JSON never has.
const lost, lostByte = "_utf8mb4 x'01'", 1

// asText returns a value as text that can be joined with any other.
func asText(value string) string { return "CONVERT(" + value + " USING utf8mb4) COLLATE utf8mb4_bin" }

func (d dialect) Cell(value string, t *catalog.Type) string {
	var cell string
	switch {
	case t.Kind == catalog.Float:
		// A FLOAT is written with only six digits.
		cell = allDigits(value + " + 0e0")
	case isComputedNumber(t):
		cell = allDigits(value + " + 0")
	case t.Numeric(), t.Kind == catalog.Bool:
		// This drops the padding of ZEROFILL, and makes a number of a BIT.
		cell = value + " + 0"
	case t.Kind == catalog.Blob:
		cell = `CONCAT('"', HEX(` + value + `), '"')`
	case isGeometry(t):
		cell = "JSON_QUOTE(" + asText("ST_AsText("+value+")") + ")"
	default:
		cell = "JSON_QUOTE(" + asText(value) + ")"
	}
	return "IF(" + value + " IS NULL, 'null', " + asText(cell) + ")"
}

// isComputedNumber reports whether a type is that of a sum or the like, which may be a DOUBLE.
func isComputedNumber(t *catalog.Type) bool { return t.Kind == catalog.Decimal && t.Name == "" }

// allDigits writes a number that may be a DOUBLE. The servers allow too few characters for its
// text, and round or cut it to fit.
func allDigits(number string) string {
	return "CAST(JSON_EXTRACT(JSON_ARRAY(" + number + "), '$[0]') AS CHAR(100))"
}

func (dialect) Row(cells []string) string {
	if len(cells) == 0 {
		return "'[]'"
	}
	return "CONCAT('[', " + strings.Join(cells, ", ',', ") + ", ']')"
}

func (dialect) One(row, from string) string {
	return "IFNULL((SELECT IFNULL(" + row + ", " + lost + ") FROM " + from + "), 'null')"
}

func (d dialect) List(row, from string) string { return d.Gather(row, from, "", "") }

func (dialect) Gather(row, from, order, limit string) string {
	return "(SELECT CONCAT('[', IFNULL(GROUP_CONCAT(IFNULL(" + row + ", " + lost + ")" + order + limit + "), ''), ']') FROM " + from + ")"
}

func (d dialect) Correlates() bool { return !d.isMariaDB }

func (dialect) Digest(row string) string { return "IFNULL(SHA2(" + row + ", 256), '')" }

func (d dialect) Aggregate(function, column string, t *catalog.Type) string {
	switch {
	case function == "avg" && t.Kind != catalog.Float:
		// An average has only four more decimals than its values.
		return "avg(" + column + " * 1.000000000000)"
	case t.Kind == catalog.Enum:
		// min and max would compare the labels as text.
		return rankedLabel + function + "(CONCAT(LPAD(" + column + " + 0, 5, '0'), " + asText(column) + "))" + afterRank
	}
	return function + "(" + d.SortKeys(column, t)[0].SQL + ")"
}

// These take the label from a text that starts with its rank.
const rankedLabel, afterRank = "SUBSTRING(", ", 6)"

func (dialect) NullsFirst() bool { return true }

func (dialect) Position() string { return "" }

// Returned is never asked of a [query.Gatherer].
func (dialect) Returned(t *catalog.Table, _ string) string { return t.SQL }

// Placeholder has a number, which [positional] takes away.
func (dialect) Placeholder(n int, _ bool) string { return "?" + strconv.Itoa(n) }

func (d dialect) Value(param string, t *catalog.Type) string {
	switch {
	case isGeometry(t):
		// MariaDB makes null of text that it cannot read. The column refuses what stands in for that.
		return "IFNULL(ST_GeomFromText(" + param + ", " + t.SQL + "), 'invalid')"
	case t.Kind == catalog.Blob:
		return d.Comparand(param, t)
	}
	return param
}

func (dialect) Comparand(param string, t *catalog.Type) string {
	switch {
	case t.Kind == catalog.Blob:
		return "UNHEX(" + param + ")"
	case isComputedNumber(t):
		// Text would be compared as a DOUBLE.
		return fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", param, mostDigits, mostDecimals)
	case t.SQL != "" && !isGeometry(t):
		return "CAST(" + param + " AS " + t.SQL + ")"
	}
	return param
}

// trimZeros drops those that end a number's fraction, and then any point.
func trimZeros(number []byte) []byte {
	if !bytes.Contains(number, []byte(".")) || bytes.ContainsAny(number, "eE") {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}
