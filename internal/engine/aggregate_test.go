package engine_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

func (r reply) wantTable(t *testing.T, path, columns, rows string) {
	t.Helper()
	want := `{"columns":["` + strings.ReplaceAll(columns, " ", `","`) + `"],"rows":` + rows + `}`
	if got := jsonscan.Get(r.Extensions, "aggregates", path); string(got) != want || r.Errors != nil {
		t.Errorf("got %s %+v\nwant %s", r.Extensions, r.Errors, want)
	}
}

func TestAggregates(t *testing.T) {
	for _, c := range []struct{ args, columns, rows string }{
		{`sum: ["minutes", "cost"], avg: "cost"`, "count sum.minutes sum.cost avg.cost", `[[3,9223372036854775817,19.3,6.433333333333334]]`},
		{`distinct: ["user.login", "assignee"], max: ["cost", "title"], min: "created"`, "count min.created max.cost max.title distinct.user.login distinct.assignee",
			`[[3,"2026-03-31T23:30:00Z","10.20","c",2,1]]`},
		{`by: "state", sum: "minutes", avg: "number"`, "state count sum.minutes avg.number", `[["open",2,9223372036854775817,2],["on_hold",1,null,2]]`},
		{`by: ["labels.name", "assignee"]`, "labels.name assignee count", `[["bug","lee",1],["bug",null,1],["ui","lee",1],[null,null,1]]`},
		{`by: "created:month", sort: "-created"`, "created:month count", `[["2027-01",1],["2026-04",1],["2026-03",1]]`},
		{`by: "created:month", having: {created: {gte: "2026-04-15", lte: "2026"}}`, "created:month count", `[["2026-04",1]]`},
		{`by: "created:month", zone: "+02:00", first: 1`, "created:month count", `[["2026-04",2]]`},
		{`by: ["created:year", "created:quarter", "created:week", "created:day", "created:hour"], sort: "-created:year", first: 1`,
			"created:year created:quarter created:week created:day created:hour count", `[["2027","2027-Q1","2026-W53","2027-01-01","2027-01-01T00",1]]`},
		{`by: "user.login", sum: "times.seconds", having: {sum: {times: {seconds: {lt: 200}}}}`, "user.login count sum.times.seconds", `[["jon",1,102]]`},
		{`by: "number", max: "cost", sort: "-max.cost", first: 1`, "number count max.cost", `[[2,1,"10.20"]]`},
		{`by: "state", having: {or: [{count: {gt: 5}}, {not: {state: open}}]}`, "state count", `[["on_hold",1]]`},
	} {
		r := newDesk(t, engine.Config{}).run(t, `{ issues { list @aggregate(`+c.args+`) } }`)
		r.want(t, `{"issues":{"list":[]}}`)
		r.wantTable(t, "issues.list", c.columns, c.rows)
	}
	d := newDesk(t, engine.Config{})
	d.run(t, `{ issues { list @filter(where: {number: 0}) @aggregate(sum: "minutes") } }`).wantTable(t, "issues.list", "count sum.minutes", `[[0,null]]`)
	r := d.run(t, `{ issues { list @aggregate @sort(by: "-number") @first(n: 1) { number } } }`)
	r.want(t, `{"issues":{"list":[{"number":3}]}}`)
	r.wantTable(t, "issues.list", "count", `[[3]]`)
}

func TestANestedAggregateIsOneTable(t *testing.T) {
	d := newDesk(t, engine.Config{})
	r := d.run(t, `{ issues { list { times @aggregate(by: "who", sum: "seconds", first: 2) } } }`)
	r.want(t, `{"issues":{"list":[]}}`)
	r.wantTable(t, "issues.list.times", "who count sum.seconds", `[["ida",3,6],["p1",1,100]]`)

	r = d.run(t, `{ issues { list { number times @aggregate(by: "^.user.login", sum: "seconds") } } }`)
	r.want(t, `{"issues":{"list":[{"number":1,"times":[]},{"number":2,"times":[]},{"number":3,"times":[]}]}}`)
	r.wantTable(t, "issues.list.times", "^.user.login count sum.seconds", `[["ida",4,204],["jon",2,102]]`)

	d.run(t, `{ issues { times(number: $n) @each(in: [1, 2], as: "n") @aggregate(sum: "seconds") } }`).wantTable(t, "issues.times", "count sum.seconds", `[[4,203]]`)

	d.run(t, `{ issues { list @first(n: 1) { times @aggregate(by: "^.it.issues.get.title") it: _read(as: {n: "id"}) { issues { get(number: $n) { title } } } id: number } } }`).
		wantTable(t, "issues.list.times", "^.it.issues.get.title count", `[["50% ${n}",2]]`)

	// The alias brings its own filter.
	d.run(t, `{ issues { list @aggregate(sum: "mine.seconds") { mine: times @filter(where: {who: "ida"}) { seconds } } } }`).
		wantTable(t, "issues.list", "count sum.mine.seconds", `[[3,6]]`)
}

func TestThereIsNoAggregateOfAPart(t *testing.T) {
	for query, fails := range map[string]string{
		`{ issues { list @aggregate(sum: "number") } }`:                          "list()2",
		`{ issues { list { times @aggregate } } }`:                               "list()2",
		`{ issues { list { number times @aggregate } } }`:                        "times(number=2)",
		`{ issues { times(number: $n) @each(in: [1, 2], as: "n") @aggregate } }`: "times(number=2)",
	} {
		d := newDesk(t, engine.Config{})
		d.fails = failing(fails, "HTTP_500", 500)
		if r := d.run(t, query); r.Extensions != nil || r.Errors[len(r.Errors)-1].Extensions.Code != code.Incomplete {
			t.Errorf("%s: got %s %+v", query, r.Extensions, r.Errors)
		}
	}
}

func TestMistakesInAggregates(t *testing.T) {
	for directives, said := range map[string]string{
		`@aggregate(sum: "title")`:                                        `sum of "title" needs numbers, and one item has "50% ${n}"`,
		`@aggregate(by: "title:month")`:                                   "needs a time",
		`@aggregate(sum: "state")`:                                        "has no sum",
		`@aggregate(sum: "user")`:                                         "not a scalar",
		`@aggregate(by: "created:months")`:                                ":quarter",
		`@aggregate(by: "created:day", zone: "Mars")`:                     "no zone",
		`@aggregate(sum: "minutes", sort: "-minutes")`:                    "Choose from: count, sum.minutes",
		`@aggregate(having: {sum: {minutes: 1}})`:                         `no column "sum"`,
		`@aggregate(by: "^.name")`:                                        "no parent",
		`@aggregate(by: "labels.name", sum: "labels.id")`:                 "same list",
		`@aggregate(by: "labels.name", sum: "l.id") { l: labels { id } }`: "same list",
		`@aggregate(by: ["_raw.labels.name", "_raw.labels.id"])`:          "same list",
		`@first(n: 0) { times @aggregate }`:                               "leaves no item",
	} {
		r := newDesk(t, engine.Config{}).run(t, `{ issues { list `+directives+` } }`)
		if r.Extensions != nil || r.Errors == nil {
			t.Fatalf("%s: got %s", directives, r.Extensions)
		}
		r.wantSaid(t, said)
	}
}

func TestAGuessGetsTheDocumentCorrected(t *testing.T) {
	for _, c := range []struct{ guess, columns, rows string }{
		{`@group(by: "user.login") @sum(field: "number") { number }`, "user.login count sum.number", `[["ida",2,4],["jon",1,2]]`},
		{`{ user { login @groupBy } number @max }`, "user.login count max.number", `[["ida",2,3],["jon",1,2]]`},
		{`@count(by: "state") @max(by: "number") { title }`, "state count max.number", `[["open",2,3],["on_hold",1,2]]`},
		{`@group(by: "state", sort: "count", first: 1) { title }`, "state count", `[["on_hold",1]]`},
		{`@distinct { state }`, "state count", `[["open",2],["on_hold",1]]`},
		{`@sum(of: ["number"], by: "state")`, "state count sum.number", `[["open",2,4],["on_hold",1,2]]`},
	} {
		d := newDesk(t, engine.Config{})
		_, corrected, _ := strings.Cut(d.run(t, `{ issues { list `+c.guess+` } }`).Errors[0].Extensions.Hint, "Send this: ")
		d.run(t, corrected).wantTable(t, "issues.list", c.columns, c.rows)
	}
}
