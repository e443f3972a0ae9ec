package postgres

import (
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var (
	doubleType  = &catalog.Type{Kind: catalog.Float, Name: "float8", SQL: "float8"}
	numericType = &catalog.Type{Kind: catalog.Decimal, Name: "numeric", SQL: "numeric"}
)

func (dialect) Shown(column string, t *catalog.Type) (query.SortKey, bool) {
	switch {
	case t.Name == "bpchar":
		// A cast would drop the padding.
		return query.SortKey{SQL: "(textin(bpcharout(" + column + `)) COLLATE "C")`, Type: textType}, true
	case t.Kind == catalog.Text, t.Kind == catalog.Enum, t.Kind == catalog.UUID:
		return query.SortKey{SQL: "(" + column + `::text COLLATE "C")`, Type: textType}, true
	case t.Name == "float4":
		return query.SortKey{SQL: column + "::text::float8", Type: doubleType}, true
	}
	return query.SortKey{SQL: column, Type: t}, t.Numeric() || t.Dated() || t.Kind == catalog.Bool
}

func (dialect) Astray(string, *catalog.Type) string { return "" }

func (dialect) ExactSum(value string, t *catalog.Type) (query.SortKey, bool) {
	if t.Kind == catalog.Float {
		// A direct cast keeps only 15 digits.
		value += "::text::numeric"
	}
	return query.SortKey{SQL: "sum(" + value + ")", Type: numericType}, t.Numeric()
}
