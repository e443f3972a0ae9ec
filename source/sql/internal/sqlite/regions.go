package sqlite

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// This file implements [query.TimeFinder].

// A region is a stretch of a column's index in which times are spelt one way, and so are
// nearly in order. It returns a value below, or with upper above, those near an instant.
type region func(at time.Time, upper bool) driver.Value

// regions hold every value that is a time. The commonest are first, and dates of mail last.
var regions = func() []region {
	all := []region{isoText}
	for _, scale := range moment.Scales {
		all = append(all, func(at time.Time, upper bool) driver.Value {
			// The second of slack is for fractions, and for the rounding of Julian days.
			seconds := float64(at.Unix() - 1)
			if upper {
				seconds += 3
			}
			return min(max(scale.Number(seconds), scale.Least), scale.Most)
		})
	}
	return append(all, mailText)
}()

func isoText(at time.Time, upper bool) driver.Value {
	const widestOffset = 25 * time.Hour
	if upper {
		return key(at.Add(widestOffset))[:len(time.DateOnly)] + "~"
	}
	return key(at.Add(-widestOffset))[:len(time.DateOnly)]
}

// mailText is for dates that start with a weekday, and so are in no order.
func mailText(_ time.Time, upper bool) driver.Value {
	if upper {
		return "~"
	}
	return "A"
}

// bound is skein_bound(region, instant, upper).
func bound(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	index, _ := args[0].(int64)
	text, _ := args[1].(string)
	at, isTime := moment.Instant(text)
	if !isTime || index < 0 || index >= int64(len(regions)) {
		return nil, errors.New("skein_bound takes a region and an instant")
	}
	return regions[index](at, args[2] == int64(1)), nil
}

// within returns the two tests for the values of a region that are near a range of instants.
//
// Here and below, bounds are expressions so that the planner does not look them up in its
// statistics. It takes an empty range beside the real values to be a large part of them.
func within(column string, region int, from, to string) (lower, upper string) {
	call := "skein_bound(" + strconv.Itoa(region) + ", "
	return column + " >= " + call + from + " || '', 0)", column + " < " + call + to + " || '', 1)"
}

// regionsOf returns the indexes of the regions that a type's times may lie in.
func regionsOf(t *catalog.Type) []int {
	indexes := []int{0}
	for i := 1; i <= len(moment.Scales) && isDeclaredTime(t); i++ {
		indexes = append(indexes, i)
	}
	return append(indexes, len(regions)-1)
}

func (dialect) Near(column string, t *catalog.Type, from, to string) string {
	var tests []string
	for _, region := range regionsOf(t) {
		lower, upper := within(column, region, from, to)
		if region > 0 {
			// A column seldom has two spellings, so the planner is to reckon with one range.
			lower = "likelihood(" + lower + ", 0.001)"
		}
		tests = append(tests, lower+" AND "+upper)
	}
	// A bare month sorts before its days, though it lasts through them.
	return "(" + strings.Join(tests, " OR ") + " OR " + column + " = substr(" + from + ", 1, 7))"
}

// Edge takes the rows from the first region that has enough.
func (dialect) Edge(column string, t *catalog.Type, from, to, rows, enough string, descending bool) string {
	last, direction := "max", ""
	if descending {
		last, direction = "min", " DESC"
	}
	indexes := regionsOf(t)
	edges := make([]string, len(indexes))
	for i, region := range indexes {
		lower, upper := within(column, region, from, to)
		first := "SELECT " + instantOf(column, t) + " AS at FROM " + rows + " AND " + lower + " AND " + upper + " ORDER BY " + column + direction + " LIMIT " + enough
		edges[i] = "(SELECT " + last + "(at) FROM (" + first + ") HAVING count(at) = " + enough + ")"
	}
	return "coalesce(" + strings.Join(edges, ", ") + ")"
}

// Timeless looks in what lies outside the regions. Other text may be anywhere among the times
// of a column that is not declared to hold them.
func (dialect) Timeless(column string, t *catalog.Type) string {
	if !isDeclaredTime(t) {
		return "1"
	}
	const outside = "(likelihood(%[1]s IS NULL, 0.001) OR likelihood(%[1]s < %[2]g + 0, 0.001) OR " +
		"likelihood(%[1]s >= %[3]g + 0, 0.001) AND %[1]s < '0000-01-01' || '' OR likelihood(%[1]s > '9999-12-31~' || '', 0.001))"
	return fmt.Sprintf(outside, column, moment.SmallestNumber, moment.LargestNumber)
}

// Readable reads one value. From an index that is the least, as a date is that starts with its day or its month.
func (dialect) Readable(table, column string, t *catalog.Type) string {
	if !isDeclaredTime(t) {
		return "1"
	}
	const first = "(SELECT %[1]s FROM %[2]s WHERE %[1]s > 0 AND %[1]s <> '' AND %[1]s NOT LIKE '" + zeroDate + "%%' LIMIT 1)"
	return instantOf(fmt.Sprintf(first, column, table), t) + " IS NOT 0"
}
