package sqlite

import (
	"encoding/hex"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var (
	anyType  = &catalog.Type{Kind: catalog.Any}
	textType = &catalog.Type{Kind: catalog.Text}

	number = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
)

// isNumber reports whether a JSON value is a number, or a string that spells one.
func isNumber(value []byte) bool { return number().Match(jsonscan.Unquote(value)) }

// Operand takes away the affinity of a mixed column. SQLite would test each part of a UNION
// with that part's own, and so disagree with the order in which it sorts the whole.
func (dialect) Operand(column string, t *catalog.Type) string {
	if t.Mixed {
		return "+" + column
	}
	return column
}

func (d dialect) Compare(column string, operator query.Operator, value []byte, t *catalog.Type, bind query.Bind) (string, error) {
	if t.Kind == catalog.Any && isNumber(value) {
		return d.compareUntyped(column, operator, value, bind), nil
	}
	param, err := d.Param(value, t)
	test := operator.Between(column, d.Comparand(bind(param), t))
	if t.Numeric() && (operator == query.Greater || operator == query.AtLeast) {
		// SQLite takes any text, such as a blank from a spreadsheet, to be greater than a number.
		return "(" + test + " AND +" + column + " < '')", err
	}
	return test, err
}

// compareUntyped compares a number with a column that has no affinity to convert either
// side. Two strings are still compared as text.
func (d dialect) compareUntyped(column string, operator query.Operator, value []byte, bind query.Bind) string {
	digits := jsonscan.Unquote(value)
	param, _ := d.Param(digits, anyType) // Only a typed column refuses a number.
	asNumber := d.Comparand(bind(param), anyType)
	asText := func() string { return d.Comparand(bind(string(digits)), anyType) }
	if operator == query.Equal {
		return column + " IN (" + asNumber + ", " + asText() + ")"
	}
	if operator == query.NotEqual {
		return column + " NOT IN (" + asNumber + ", " + asText() + ")"
	}
	cast := "CAST(" + column + " AS NUMERIC)"
	ofText := cast + " = " + column + " AND " + operator.Between(cast, asNumber)
	if value[0] == '"' {
		ofText = operator.Between(column, asText())
	}
	return "(" + operator.Between(column, asNumber) + " AND +" + column + " < '' OR likelihood(" + column + " >= '', 0.001) AND " + ofText + ")"
}

func (dialect) In(column string, values [][]byte, t *catalog.Type, bind query.Bind) (string, error) {
	item := "+value"
	var items [][]byte
	for _, value := range values {
		switch digits := jsonscan.Unquote(value); {
		case t.Kind == catalog.Blob:
			blob, err := query.Blob(value)
			if err != nil {
				return "", err
			}
			item, items = "unhex(value)", append(items, diag.AppendString(nil, hex.EncodeToString(blob)))
		case t.Numeric() && isNumber(value):
			items = append(items, digits)
		case t.Kind == catalog.Any && isNumber(value):
			items = append(items, digits, diag.AppendString(nil, string(digits)))
		default:
			items = append(items, value)
		}
	}
	return column + " IN (SELECT " + item + " FROM json_each(" + bind(string(jsonscan.Array(items))) + "))", nil
}

// Like turns to GLOB for what LIKE cannot do, which is to ignore case beyond ASCII.
func (dialect) Like(column, pattern string, _ *catalog.Type, anyCase bool, bind query.Bind) string {
	if !anyCase || query.IsASCII(pattern) {
		return column + " LIKE " + bind(pattern) + ` ESCAPE '\'`
	}
	return column + " GLOB " + bind(query.Caseless(pattern, "*", "?", func(cases []rune) string {
		if len(cases) == 1 && !strings.ContainsRune("*?[", cases[0]) {
			return string(cases)
		}
		return "[" + string(cases) + "]"
	}))
}

func (d dialect) SortKeys(value string, t *catalog.Type) []query.SortKey {
	if !t.Unnormalized {
		return []query.SortKey{{SQL: d.Operand(value, t), Type: t}}
	}
	keys := []query.SortKey{{SQL: instantOf(value, t), Type: textType}}
	if isDeclaredTime(t) {
		return keys
	}
	return append(keys, query.SortKey{SQL: "iif(" + keys[0].SQL + " IS NULL, " + value + ", NULL)", Type: anyType})
}

// Spelling is needed for every type, since any column may have a collation, or hold both 1 and 1.0.
func (dialect) Spelling(value string, _ *catalog.Type) (query.SortKey, bool) {
	return query.SortKey{SQL: "quote(" + value + ")", Type: textType}, true
}
