package postgres

import (
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var periodFormats = map[string]string{
	"year": "YYYY", "quarter": `YYYY-"Q"Q`, "month": "YYYY-MM", "week": `IYYY-"W"IW`, "day": "YYYY-MM-DD", "hour": `YYYY-MM-DD"T"HH24`,
}

// Period leaves as it is a value that four digits of year cannot spell, such as infinity or
// a day before Christ, so that it joins no other's group.
func (dialect) Period(value, unit string, t *catalog.Type) query.SortKey {
	at := inUTC(value, t)
	period := "CASE WHEN " + at + " <@ tsrange('0001-01-01', '10000-01-01') THEN to_char(" + at + ", '" + periodFormats[unit] + "') ELSE " + value + "::text END"
	return query.SortKey{SQL: "(" + period + ` COLLATE "C")`, Type: textType}
}

// inUTC returns a time as a timestamp with no zone, so that the session's has no say.
func inUTC(value string, t *catalog.Type) string {
	switch {
	case t.Numeric():
		return "(to_timestamp(" + query.UnixTime(value, value+"::numeric") + ") AT TIME ZONE 'UTC')"
	case t.Name == "timestamptz":
		return "(" + value + " AT TIME ZONE 'UTC')"
	}
	return value + "::timestamp"
}

func (d dialect) CompareValues(left query.SortKey, operator query.Operator, right query.SortKey) string {
	switch {
	case !left.Type.Dated() || left.Type.Name == right.Type.Name:
		return operator.Between(d.Operand(left.SQL, left.Type), d.Operand(right.SQL, right.Type))
	case left.Type.Kind == catalog.Date || right.Type.Kind == catalog.Date:
		return operator.Between(inUTC(left.SQL, left.Type)+"::date", inUTC(right.SQL, right.Type)+"::date")
	}
	return operator.Between(inUTC(left.SQL, left.Type), inUTC(right.SQL, right.Type))
}
