package mysql

import (
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var sumType = &catalog.Type{Kind: catalog.Decimal}

// Shown takes a collation that heeds trailing spaces. A FLOAT is compared as a DOUBLE that it is not shown as.
func (d dialect) Shown(column string, t *catalog.Type) (query.SortKey, bool) {
	if t.Kind == catalog.Text || t.Kind == catalog.Enum || t.Kind == catalog.UUID {
		exact := &catalog.Type{Kind: catalog.Text, Collation: "utf8mb4_0900_bin", Long: t.Long}
		if d.isMariaDB {
			exact.Collation = "utf8mb4_nopad_bin"
		}
		return query.SortKey{SQL: "(CONVERT(" + column + " USING utf8mb4) COLLATE " + exact.Collation + ")", Type: exact}, true
	}
	return query.SortKey{SQL: column, Type: t}, t.Name != "float" && (t.Numeric() || t.Dated() || t.Kind == catalog.Bool)
}

func (dialect) Astray(column string, t *catalog.Type) string {
	if t.Kind == catalog.Bool && t.Name != "bit" {
		return column + " NOT IN (0, 1)"
	}
	return ""
}

func (dialect) ExactSum(value string, t *catalog.Type) (query.SortKey, bool) {
	return query.SortKey{SQL: "sum(" + value + ")", Type: sumType}, t.Kind == catalog.Int || t.Kind == catalog.Decimal
}
