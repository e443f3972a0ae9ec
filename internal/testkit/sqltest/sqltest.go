// Package sqltest holds every database to the engine's way of comparing.
//
// Start with [Agree], on a table that [Rows] has filled.
package sqltest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// IDs returns the ids in a response's list named rows, or the response if it has errors.
func IDs(response string) string {
	var got struct {
		Data   struct{ Rows []struct{ ID json.Number } }
		Errors []json.RawMessage
	}
	if err := json.Unmarshal([]byte(response), &got); err != nil || got.Errors != nil {
		return response
	}
	ids := make([]string, len(got.Data.Rows))
	for i, row := range got.Data.Rows {
		ids[i] = row.ID.String()
	}
	return strings.Join(ids, " ")
}

type generator struct{ *rand.Rand }

func (g generator) oneOf(options ...string) string { return options[g.IntN(len(options))] }

// instant is near a new year, on a grid that is coarse enough for ties.
func (g generator) instant() time.Time {
	return time.Date(2029, time.December, 28, 4*g.IntN(50), 0, 0, g.IntN(4)/3*250_000_000, time.UTC)
}

// spell writes an instant with an offset, or if bare perhaps with none.
func (g generator) spell(at time.Time, bare bool) string {
	layout := "2006-01-02" + g.oneOf("T", " ") + "15:04:05.999"
	if bare && g.IntN(3) == 0 {
		return at.Format(layout)
	}
	return at.In(time.FixedZone("", (g.IntN(27)-12)*3600)).Format(layout + g.oneOf("Z07:00", "-0700", "-07"))
}

func (g generator) integer() string {
	return g.oneOf("-3", "0", "9", "10", "100", "9007199254740992", "9007199254740993")
}
func (g generator) decimal() string {
	return g.oneOf("-1.5", "0.1", "9.90", "9.9", "10", "10.00", "100.25")
}
func (g generator) name() string {
	return g.oneOf("Émile", "émile", "Edith", "ÖZLEM", "Жанна", "жан", "a_b", "axb")
}

// Rows returns SQL's values for the columns id, at, day, logged, n, price and name. at and logged
// are instants. If loose, as in SQLite, they may lack an offset, and at may be a number or a day.
func Rows(loose bool) string {
	g := generator{rand.New(rand.NewPCG(1, 1))} //nolint:gosec // A test must be repeatable.
	rows := make([]string, 120)
	for i := range rows {
		at := g.instant()
		stored := "'" + g.spell(at, loose) + "'"
		if milliseconds := float64(at.UnixMilli()); loose {
			numbers := []any{milliseconds / 1000, at.UnixMilli(), milliseconds/86_400_000 + 2440587.5}
			stored = g.oneOf(stored, stored, stored, fmt.Sprint(numbers[g.IntN(len(numbers))]), at.Format("'2006-01-02'"))
		}
		cells := []string{stored, g.instant().Format("'2006-01-02'"), "'" + g.spell(g.instant(), loose) + "'", g.integer(), g.decimal(), "'" + g.name() + "'"}
		for j := range cells {
			if g.IntN(8) == 0 {
				cells[j] = "NULL"
			}
		}
		rows[i] = "(" + strconv.Itoa(i) + ", " + strings.Join(cells, ", ") + ")"
	}
	return strings.Join(rows, ", ")
}

// Indexes returns the statements that index each of those columns.
func Indexes(table string) (script string) {
	for _, column := range []string{"at", "day", "logged", "n", "price", "name"} {
		script += fmt.Sprintf("CREATE INDEX %[1]s_%[2]s ON %[1]s (%[2]s);", table, column)
	}
	return script
}

func (g generator) operand(column string) string {
	switch column {
	case "n":
		return g.integer()
	case "price":
		return fmt.Sprintf(g.oneOf("%s", `"%s"`), g.decimal())
	}
	at := g.instant()
	day := at.Format(time.DateOnly)
	return strconv.Quote(g.oneOf(g.spell(at, true), g.spell(at, true), day, day, at.Format("2006-01"), at.Format("2006")))
}

// condition returns one as where and as @filter spell it. A null fails every test in SQL, even
// under not, so each test says what becomes of one.
func (g generator) condition(columns []string, depth int) (where, filter string) {
	if depth > 0 && g.IntN(2) == 0 {
		where, filter = g.condition(columns, depth-1)
		junction := g.oneOf("and", "or", "not")
		if junction == "not" {
			return "{not: " + where + "}", "{not: " + filter + "}"
		}
		otherWhere, otherFilter := g.condition(columns, depth-1)
		return "{" + junction + ": [" + where + ", " + otherWhere + "]}", "{" + junction + ": [" + filter + ", " + otherFilter + "]}"
	}
	if g.IntN(8) == 0 {
		pattern := g.oneOf(`"É%"`, `"%АН%"`, `"öz_em"`, `"A\\_b"`, `"%e"`)
		return "{name: {is_null: false, ilike: " + pattern + "}}", "{name: {like: " + pattern + "}}"
	}
	column, operator := g.oneOf(columns...), g.oneOf("eq", "ne", "gt", "gte", "lt", "lte", "in")
	value := g.operand(column)
	if operator == "in" {
		value = "[" + value + ", " + g.operand(column) + "]"
	}
	where = "{" + column + ": {is_null: false, " + operator + ": " + value + "}}"
	return where, where
}

// Agree requires that where and order_by give the rows that @filter and @sort do, for seeded
// conditions and orders of a list. ask returns a query's response.
func Agree(t *testing.T, ask func(query string) string, list string) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(2, 2))} //nolint:gosec // A test must be repeatable.
	columns := []string{"at", "at", "day", "logged", "n", "price"}
	for range 150 {
		where, filter := g.condition(columns, 2)
		var orderBy, sortBy []string
		for _, column := range slices.Compact([]string{g.oneOf(append(columns, "id")...), g.oneOf(columns...)}) {
			direction := g.oneOf("asc", "desc")
			orderBy = append(orderBy, "{"+column+": "+direction+"}")
			sortBy = append(sortBy, strconv.Quote(map[string]string{"desc": "-"}[direction]+column))
		}
		most := g.oneOf("1", "7", "200")
		inSQL := fmt.Sprintf(`{ rows: %s(where: %s, order_by: [%s], limit: %s) { id } }`, list, where, strings.Join(orderBy, ", "), most)
		inEngine := fmt.Sprintf(`{ rows: %s(offset: 0) @filter(where: %s) @sort(by: [%s, "id"]) @first(n: %s) { id } }`, list, filter, strings.Join(sortBy, ", "), most)
		if got, want := IDs(ask(inSQL)), IDs(ask(inEngine)); got != want || strings.Contains(got, "errors") {
			t.Fatalf("%s\n%s\ngot  %s\nwant %s", inSQL, inEngine, got, want)
		}
	}
}
