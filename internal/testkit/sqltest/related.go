package sqltest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Related returns a script that makes and fills the tables for [AgreeThroughKeys] and
// [AgreeOnGroups]. instant is the type of their times, and loose is as for [Rows].
func Related(instant string, loose bool) string {
	g := generator{rand.New(rand.NewPCG(3, 3))} //nolint:gosec // A test must be repeatable.
	script := `CREATE TABLE owners (id integer PRIMARY KEY, boss_id integer, n bigint, since ` + instant + `, FOREIGN KEY (boss_id) REFERENCES owners (id));
		CREATE TABLE tags (id integer PRIMARY KEY, n bigint);
		CREATE TABLE things (id integer PRIMARY KEY, at ` + instant + `, day date, logged ` + instant + `, n bigint, price decimal(10, 2), name text,
			owner_id integer, FOREIGN KEY (owner_id) REFERENCES owners (id));
		CREATE TABLE thing_tags (thing_id integer, tag_id integer, PRIMARY KEY (thing_id, tag_id),
			FOREIGN KEY (thing_id) REFERENCES things (id), FOREIGN KEY (tag_id) REFERENCES tags (id));
		CREATE INDEX things_n ON things (n); CREATE INDEX things_at ON things (at); CREATE INDEX owners_n ON owners (n);
		INSERT INTO things (id, at, day, logged, n, price, name) VALUES ` + Rows(loose) + `;`
	orNull := func(value string) string { return g.oneOf(value, value, value, "NULL") }
	for id := range 40 {
		boss, since := orNull(strconv.Itoa(g.IntN(id+1))), orNull("'"+g.spell(g.instant(), loose)+"'")
		script += fmt.Sprintf("INSERT INTO owners VALUES (%d, %s, %s, %s);", id, boss, orNull(g.integer()), since)
	}
	for id := range 8 {
		script += fmt.Sprintf("INSERT INTO tags VALUES (%d, %s);", id, orNull(g.integer()))
	}
	for id := range 120 {
		script += fmt.Sprintf("UPDATE things SET owner_id = %s WHERE id = %d;", orNull(strconv.Itoa(g.IntN(35))), id)
		for _, tag := range g.Perm(7)[:g.IntN(4)] {
			script += fmt.Sprintf("INSERT INTO thing_tags VALUES (%d, %d);", id, tag)
		}
	}
	return script
}

// KeyIndexes gives the foreign keys of [Related] the indexes that they lack, which changes
// the statements that follow them.
const KeyIndexes = `CREATE INDEX things_owner ON things (owner_id); CREATE INDEX owners_boss ON owners (boss_id);`

// A table is one of those in [Related], with the tables that its links lead to.
type table struct {
	numbers, times []string
	one, many      map[string]string
}

var tables = map[string]table{
	"things": {[]string{"n", "price"}, []string{"at", "day", "logged"}, map[string]string{"owner": "owners"}, map[string]string{"tags": "tags"}},
	"owners": {[]string{"n"}, []string{"since"}, map[string]string{"boss": "owners"}, map[string]string{"things": "things", "owners_by_boss": "owners"}},
	"tags":   {[]string{"n"}, nil, nil, map[string]string{"things": "things"}},
}

func (g generator) link(links map[string]string) (name string, far table) {
	name = g.oneOf(slices.Sorted(maps.Keys(links))...)
	return name, tables[links[name]]
}

// along returns a way through foreign keys that lead to one row, which may be empty.
func (g generator) along(t table) (path []string, far table) {
	for t.one != nil && g.IntN(2) == 0 {
		var name string
		name, t = g.link(t.one)
		path = append(path, name)
	}
	return path, t
}

// filter returns one that where and @filter both take. A test of a null is neither true nor false in
// SQL, so one that isNegated says what becomes of a null. A link makes its tests true or false again.
func (g generator) filter(root, t table, depth int, isNegated bool) string {
	switch choice := g.IntN(8); {
	case depth == 0 || choice == 0:
		return g.test(root, t, isNegated)
	case choice == 1:
		return "{not: " + g.filter(root, t, depth-1, true) + "}"
	case choice == 2:
		return "{" + g.oneOf("and", "or") + ": [" + g.filter(root, t, depth-1, isNegated) + ", " + g.filter(root, t, depth-1, isNegated) + "]}"
	case choice < 5 && t.one != nil:
		name, far := g.link(t.one)
		inner := g.filter(root, far, depth-1, false)
		return "{" + name + ": " + g.oneOf(inner, inner, inner, inner, inner, "null", "{is_null: false}", "{}") + "}"
	}
	name, far := g.link(t.many)
	return "{" + name + ": " + g.listFilter(root, far, depth-1) + "}"
}

func (g generator) listFilter(root, t table, depth int) string {
	switch g.IntN(8) {
	case 0:
		return "{count: " + g.oneOf("0", "2", "[1, 3]", "{gt: 1}", "{lte: 2, ne: 1}") + "}"
	case 1:
		return "{" + g.oneOf("and", "or") + ": [" + g.listFilter(root, t, depth) + ", " + g.listFilter(root, t, depth) + "]}"
	case 2:
		return "{not: " + g.listFilter(root, t, depth) + "}"
	case 3:
		return g.test(root, t, false)
	case 4:
		return "{id: {gt: 3}, count: {gt: 1}, " + g.test(root, t, false)[1:]
	}
	return "{" + g.oneOf("some", "none", "every") + ": " + g.filter(root, t, depth, false) + "}"
}

func (g generator) test(root, t table, isNegated bool) string {
	column := g.oneOf(slices.Concat(t.numbers, t.times)...)
	operator, value := g.oneOf("eq", "gt", "gte", "lt", "lte"), g.operand(column)
	path, far := g.along(root)
	others := far.numbers
	if slices.Contains(t.times, column) {
		others = far.times
	}
	switch choice := g.IntN(6); {
	case choice == 0:
		value = "null"
	case isNegated:
		value = "{is_null: false, " + g.oneOf(operator, "ne") + ": " + value + "}"
	case choice == 1:
		value = "[" + value + ", " + g.operand(column) + "]"
	case choice < 4 && others != nil:
		value = "{is_null: false, " + operator + `: {field: "` + strings.Join(append(path, g.oneOf(others...)), ".") + `"}}`
	case choice == 4:
		value = "{" + operator + ": " + value + "}"
	}
	return "{" + column + ": " + value + "}"
}

// nested returns "{a: {b: value}}" for the path a.b.
func nested(path []string, value string) string {
	return "{" + strings.Join(path, ": {") + ": " + value + strings.Repeat("}", len(path))
}

// AgreeThroughKeys is [Agree] for the short forms of a filter, and for filters and orders that
// follow foreign keys.
func AgreeThroughKeys(t *testing.T, ask func(query string) string) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(4, 4))} //nolint:gosec // A test must be repeatable.
	for range 300 {
		name := g.oneOf("things", "things", "owners", "owners", "tags")
		filter := g.filter(tables[name], tables[name], 1+g.IntN(2), false)
		path, far := g.along(tables[name])
		direction := g.oneOf("asc", "desc")
		last, value := g.oneOf(slices.Concat(far.numbers, far.times)...), direction
		if g.IntN(3) == 0 {
			last, _ = g.link(far.many)
			value = g.oneOf(direction, "{count: "+direction+"}")
		}
		path = append(path, last)
		head, where := "", filter
		if g.IntN(4) == 0 {
			head, where = "query($where: "+name+"_where = "+filter+") ", "$where"
		}
		sortBy := map[string]string{"desc": "-"}[direction] + strings.Join(path, ".")
		inSQL := fmt.Sprintf(`%s{ rows: list_%s(where: %s, order_by: %s, limit: 200) { id } }`, head, name, where, nested(path, value))
		inEngine := fmt.Sprintf(`{ rows: list_%s(offset: 0) @filter(where: %s) @sort(by: [%q, "id"]) @first(n: 200) { id } }`, name, filter, sortBy)
		if got, want := IDs(ask(inSQL)), IDs(ask(inEngine)); got != want || strings.Contains(got, "errors") {
			t.Fatalf("%s\n%s\ngot  %s\nwant %s", inSQL, inEngine, got, want)
		}
	}
}

// AgreeOnGroups requires that count_T gives the table that @aggregate does, for seeded keys,
// filters and havings. follow is put on the count, as @all may be.
func AgreeOnGroups(t *testing.T, ask func(query string) string, follow string) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(5, 5))} //nolint:gosec // A test must be repeatable.
	selected := func(path string) string {
		path, _, _ = strings.Cut(path, ":")
		return "{ " + strings.ReplaceAll(path, ".", " { ") + strings.Repeat(" }", strings.Count(path, ".")+1)
	}
	for range 80 {
		period := g.oneOf("at", "day", "owner.since", "owner.boss.since") + ":" + g.oneOf("year", "quarter", "month", "week", "day", "hour")
		keys := []string{period, g.oneOf("n", "owner.n", "owner.boss.n", "owner_id")}
		if g.IntN(2) == 0 {
			slices.Reverse(keys)
		}
		different, filter := g.oneOf("n", "price", "logged", "owner.n"), g.oneOf("{}", g.filter(tables["things"], tables["things"], 1, false))
		having := g.oneOf("{}", "{count: {gt: 1}}", "{count: [1, 3]}", "{or: [{sum: {id: {lt: 40.5}}}, {not: {count: 1}}]}", "{max: {owner: {id: null}}}",
			`{sum: {id: {gt: {field: "max.owner.id"}}}}`, "{distinct: "+nested(strings.Split(different, "."), "{gte: 2}")+"}")
		havingInSQL := having
		if path, unit, _ := strings.Cut(period, ":"); slices.Contains([]string{"year", "month", "day"}, unit) && g.IntN(2) == 0 {
			test := "{" + g.oneOf("eq", "lt", "lte", "gt", "gte") + ": " + g.oneOf(`"2029"`, `"2030-01"`, `"2029-12-30"`) + "}"
			having = nested(strings.Split(path, "."), test)
			havingInSQL = "{group: " + having + "}"
		}
		by, _ := json.Marshal(keys) // Strings cannot fail.
		inSQL := fmt.Sprintf(`{ rows: count_things(where: %s, group_by: %s, having: %s, limit: 200) %s { a: group %s b: group %s count sum { id } max { owner { id } } distinct %s } }`,
			filter, by, havingInSQL, follow, selected(keys[0]), selected(keys[1]), selected(different))
		inEngine := fmt.Sprintf(`{ rows: list_things(offset: 0) @filter(where: %s) @aggregate(by: %s, having: %s, sum: "id", max: "owner.id", distinct: %q, sort: %s) }`,
			filter, by, having, different, by)
		if got, want := leaves(ask(inSQL), "data", "rows"), leaves(ask(inEngine), "extensions", "aggregates", "rows", "rows"); got != want || strings.Contains(got, "errors") {
			t.Fatalf("%s\n%s\ngot  %s\nwant %s", inSQL, inEngine, got, want)
		}
	}
}

// leaves returns the scalars at a path in a response, or the response if it has errors.
func leaves(response string, path ...string) string {
	if jsonscan.Get([]byte(response), "errors") != nil {
		return response
	}
	var out []string
	var visit func(value []byte)
	visit = func(value []byte) {
		for item := range jsonscan.Items(value) {
			visit(item)
		}
		for _, member := range jsonscan.Members(value) {
			visit(member)
		}
		if value[0] != '[' && value[0] != '{' {
			out = append(out, string(value))
		}
	}
	visit(jsonscan.Get([]byte(response), path...))
	return strings.Join(out, " ")
}
