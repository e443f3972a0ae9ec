package engine_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

func TestFormulas(t *testing.T) {
	for args, rows := range map[string]string{
		`sum: ["cost * number", "number/3", "-(number - 1) * 2"]`:                                                                             `[[3,47.5,2,-6]]`,
		`sum: "number / (number - 2)", avg: "minutes * 0 + 1", max: "cost * 2", distinct: "number > 1"`:                                       `[[3,2,1,20.4,2]]`,
		`sum: ["state = 'on_hold' or assignee = null", "labels > 0 and created < '2026-04-01'"]`:                                              `[[3,3,1]]`,
		`min: "(created - '2026-03-31') / 3600", sum: "coalesce(minutes, 1) < 11"`:                                                            `[[3,2,23.5]]`,
		`by: "user.login", compute: {h: "round(sum(times.seconds) / 7, 2)", n: "count(assignee) + count(*)"}`:                                 `[["ida",2,29.14,2],["jon",1,14.57,2]]`,
		`by: "state", compute: {share: "100 * count / total(count)"}, having: {share: {lt: 50}}`:                                              `[["on_hold",1,33.333333333333336]]`,
		`by: "number", compute: {x: "cost * number", y: "x + 1"}, sort: "-y", first: 1`:                                                       `[[3,1,27,28]]`,
		`by: "number", compute: {r: "rank(number > 1)", d: "dense_rank(number > 1)", m: "rank(minutes)"}`:                                     `[[1,1,3,2,2],[2,1,1,1,null],[3,1,1,1,1]]`,
		`by: ["created:month", "user.login"], compute: {before: "previous(sum(cost))"}`:                                                       `[["2026-03","ida",1,null],["2026-04","jon",1,null],["2027-01","ida",1,0.1]]`,
		`compute: {odd: "median(cost)", even: "median(minutes * 0 + number)"}`:                                                                `[[3,9,2]]`,
		`by: "number", sum: "cost", compute: {x: "abs(5 - sum.cost)"}, sort: "-x", first: 1`:                                                  `[[2,1,10.2,5.2]]`,
		`compute: {whole: "sum(cost * number + 1)", days: "round((max(created) - min(created)) / 86400)", none: "1 / 0", m: "avg(cost) * 3"}`: `[[3,50.5,275,null,19.3]]`,
	} {
		r := newDesk(t, engine.Config{}).run(t, `{ issues { list @aggregate(`+args+`) } }`)
		if got := jsonscan.Get(r.Extensions, "aggregates", "issues.list", "rows"); string(got) != rows {
			t.Errorf("%s\ngot  %s %+v\nwant %s", args, got, r.Errors, rows)
		}
	}
}

func TestAMistakeInAFormulaIsNamed(t *testing.T) {
	for args, want := range map[string]string{
		`sum: "cost *"`:                    `needs a value after "cost *"`,
		`sum: "(cost + 1"`:                 "needs a closing bracket",
		`sum: "cost % 2 + 1"`:              `needs an operator after "cost"`,
		`sum: "cots * 2"`:                  "has no field cots",
		`sum: "title * 2"`:                 `"title * 2" needs numbers, and one item has "50% ${n}"`,
		`sum: "times.seconds / 60"`:        "goes through a list",
		`sum: "sqrt(cost)"`:                "sqrt(cost) is no function here",
		`sum: "state = 'closed'"`:          "has no value",
		`compute: {x: "cost / 2"}`:         `"cost" has several values in one group`,
		`compute: {x: "count(cost > 1)"}`:  "would count the items that fail",
		`sum: "(title like 'a')"`:          `needs an operator after "(title"`,
		`by: "cost * 2"`:                   "is a formula, and only a path",
		`by: "number:year"`:                "needs a time, and one item has 1",
		`compute: {count: "count + 1"}`:    "two columns are named",
		`compute: "sum(cost)"`:             "compute cannot take",
		`compute: {x: "max(title) / 2"}`:   "needs numbers",
		`compute: {x: "sum(sum(number))"}`: "is no function here",
	} {
		r := newDesk(t, engine.Config{}).run(t, `{ issues { list @aggregate(`+args+`) } }`)
		if len(r.Errors) == 0 || !strings.Contains(r.Errors[0].Message, want) || strings.Contains(string(r.Extensions), "rows") {
			t.Errorf("%s\ngot  %+v %s\nwant %s", args, r.Errors, r.Extensions, want)
		}
	}
}
