package mysql

import (
	"encoding/hex"
	"strings"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var periodFormats = map[string]string{"year": "%Y", "month": "%Y-%m", "week": "%x-W%v", "day": "%Y-%m-%d", "hour": "%Y-%m-%dT%H"}

// Period relies on the session's zone being UTC.
func (d dialect) Period(value, unit string, t *catalog.Type) query.SortKey {
	at := d.SortKeys(value, t)[0].SQL
	if t.Numeric() {
		at = "(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL " + query.UnixTime(value, "CAST("+value+" AS DECIMAL(40, 12))") + " SECOND)"
	}
	period := "DATE_FORMAT(" + at + ", '" + periodFormats[unit] + "')"
	if unit == "quarter" {
		period = "CONCAT(DATE_FORMAT(" + at + ", '%Y-Q'), QUARTER(" + at + "))"
	}
	if t.Numeric() {
		period = "IFNULL(" + period + ", " + value + ")"
	}
	return query.SortKey{SQL: "(" + asText(period) + ")", Type: textType}
}

func (d dialect) CompareValues(left query.SortKey, operator query.Operator, right query.SortKey) string {
	compared := func(v query.SortKey) string {
		switch value := d.SortKeys(v.SQL, v.Type)[0].SQL; {
		case v.Type.Kind == catalog.Enum:
			return rankOfLabel(v.SQL, v.Type.Enum.Values)
		case left.Type.Kind == catalog.Date, right.Type.Kind == catalog.Date:
			return "DATE(" + value + ")"
		default:
			return value
		}
	}
	return operator.Between(compared(left), compared(right))
}

// rankOfLabel is [dialect.Rank] for a value that a subquery may have made text of.
func rankOfLabel(value string, labels []string) string {
	literals := make([]string, len(labels))
	for i, label := range labels {
		literals[i] = "_utf8mb4 x'" + hex.EncodeToString([]byte(label)) + "'"
	}
	return "IF(" + value + " IS NULL, NULL, FIELD(" + asText(value) + ", " + strings.Join(literals, ", ") + "))"
}
