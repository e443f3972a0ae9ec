package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// An Asker returns a query's response, and the last statement that it ran.
type Asker func(query string) (response, statement string)

// AgreeOnDirectives requires that seeded directives on the lists of [Related] give one response whether
// the database or the engine applies them, and that most are the database's work. An offset, even of
// none, leaves them to the engine.
func AgreeOnDirectives(t *testing.T, ask Asker) {
	t.Helper()
	const cases = 400
	g, inDatabase := generator{rand.New(rand.NewPCG(6, 6))}, 0 //nolint:gosec // A test must be repeatable.
	for range cases {
		name := g.oneOf("things", "things", "owners", "tags")
		document := "{ list_" + name + "%[1]s " + g.directives(tables[name]) + " { id } }"
		if g.IntN(3) == 0 {
			link, far := g.link(tables[name].many)
			outer := g.oneOf("", "@first(n: 5)", `@sort(by: "-n") @first(n: 3)`)
			document = "{ list_" + name + "(where: {id: {lt: 30}}) " + outer + " { id " + link + "%[1]s " + g.directives(far) + " { id } } }"
		}
		if AgreeOn(t, ask, strings.ReplaceAll(document, "%[1]s", Plain)) {
			inDatabase++
		}
	}
	// None of these can be null, which a planner may make use of.
	for _, directives := range []string{`@sort(by: "-id")`, `@sort(by: "-things") @first(n: 3)`, `@sort(by: ["things", "-id"])`} {
		AgreeOn(t, ask, "{ list_owners() "+directives+" { id things() @sort(by: \"-id\") { id } } }")
	}
	for _, test := range []string{"{id: $x}", "{id: [$x, 3]}", "{since: $at}", "{since: {gte: $at}}"} {
		AgreeOn(t, ask, `{ list_things(where: {owner: {since: {is_null: false}}}) @first(n: 1) { id @export(as: "x") owner { since @export(as: "at") } } list_owners() @filter(where: `+test+`) { id } }`)
	}
	if inDatabase < cases*9/10 {
		t.Errorf("The database applied the directives of only %d cases in %d.", inDatabase, cases)
	}
}

// Plain marks the place of the arguments of a list in a document for [AgreeOn].
const Plain = "()"

// AgreeOn is one case of [AgreeOnDirectives]. It reports whether the database did the work.
func AgreeOn(t *testing.T, ask Asker, document string) bool {
	t.Helper()
	const offset = "(offset: 0)"
	got, shaped := ask(strings.ReplaceAll(document, Plain, strings.Repeat(" ", len(offset))))
	want, plain := ask(strings.ReplaceAll(document, Plain, offset))
	if got != want || plain == "" {
		t.Fatalf("%s\ngot  %s\nwant %s\n%s", document, got, want, shaped)
	}
	return shaped != plain
}

func (g generator) directives(t table) string {
	var directives []string
	if g.IntN(4) > 0 {
		filter := g.filter(t, t, g.IntN(3), false)
		directives = append(directives, "@filter(where: "+g.oneOf(filter, filter, "{not: "+filter+"}", g.textFilter(t, filter))+")")
	}
	switch choice := g.IntN(4); {
	case choice == 0:
		directives = append(directives, g.oneOf("@count", "@count(by: "+g.key(t, false)+")", "@count(by: ["+g.key(t, false)+", "+g.key(t, false)+"])"))
	case choice == 1:
		arguments := fmt.Sprintf("sum: %s, avg: %s, min: %s, max: %s", g.measured(t, false), g.measured(t, false), g.measured(t, true), g.measured(t, true))
		return strings.Join(append(directives, "@aggregate("+g.oneOf("", "by: "+g.key(t, true)+", ", `by: `+g.key(t, true)+`, having: {count: {gt: 1}}, `)+arguments+")"), " ")
	case choice == 2 || directives == nil:
		path, far := g.along(t)
		last := g.oneOf(slices.Concat(far.numbers, far.times, []string{"id"})...)
		if g.IntN(4) == 0 {
			last, _ = g.link(far.many)
		}
		directives = append(directives, fmt.Sprintf(`@sort(by: [%q, %q])`, g.oneOf("", "-")+strings.Join(append(path, last), "."), g.oneOf("n", "-id", "-n")))
	}
	return strings.Join(append(directives, g.oneOf("", "@first(n: 0)", "@first(n: 1)", "@first(n: 7)", "@all")), " ")
}

func (g generator) textFilter(t table, other string) string {
	if !slices.Contains(t.numbers, "price") {
		return other
	}
	name := strconv.Quote(g.name())
	test := g.oneOf(name, "["+name+", null]", "{ne: "+name+"}", "{lt: "+name+"}", "{gte: "+name+"}", `{like: "É%"}`, `{like: "A\\_b"}`, `{like: "%АН%"}`)
	return "{" + g.oneOf("and", "or") + ": [{name: " + test + "}, " + other + "]}"
}

func (g generator) key(t table, mayBePeriod bool) string {
	path, far := g.along(t)
	last := g.oneOf(far.numbers...)
	switch {
	case mayBePeriod && far.times != nil && g.IntN(2) == 0:
		last = g.oneOf(far.times...) + ":" + g.oneOf("year", "quarter", "month", "week", "day", "hour")
	case slices.Contains(far.numbers, "price") && g.IntN(2) == 0:
		last = g.oneOf("name", "day")
	}
	return strconv.Quote(strings.Join(append(path, last), "."))
}

func (g generator) measured(t table, mayBeTime bool) string {
	path, far := g.along(t)
	if g.IntN(4) == 0 {
		var link string
		link, far = g.link(far.many)
		path = append(path, link)
	}
	last := g.oneOf(far.numbers...)
	if mayBeTime && slices.Contains(far.times, "day") {
		last = g.oneOf(last, "day")
	}
	return strconv.Quote(strings.Join(append(path, last), "."))
}
