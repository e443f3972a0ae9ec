package sql_test

import (
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
	"github.com/skein-mcp/skein/source/sql"
)

func (s *server) askWithStatement(query string) (response, statement string) {
	response = s.ask(query)
	if n := len(s.statements); n > 0 {
		statement = s.statements[n-1]
	}
	return response, statement
}

func TestTheDatabaseAppliesDirectivesAsTheEngineDoes(t *testing.T) {
	sqltest.AgreeOnDirectives(t, serve(t, sqltest.Related("DATETIME", true), nil).askWithStatement)
}

func TestOddValuesLeaveDirectivesToTheEngine(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, word TEXT COLLATE NOCASE, mixed TEXT, n INTEGER, blank INTEGER, x REAL, bytes TEXT, ok BOOLEAN, said BOOLEAN, big INTEGER);
		INSERT INTO t VALUES (1, 'b', '2030-01-02T00:00:00+09:00', 1, 5, 0.1, x'00ff', 1, 'true', 9223372036854775807),
			(2, 'B', '2030-01-01T20:00:00Z', 2.5, '', 0.2, 'a', 0, 0, 1), (3, 'a', '1 more', 3, NULL, 1e-9, 'b', NULL, 1, 1),
			(4, NULL, 'z', NULL, 7, 1e15, NULL, 1, NULL, NULL)`, nil)
	for directives, isDatabases := range map[string]bool{
		`@filter(where: {word: "b"})`:                             true,
		`@sort(by: "word")`:                                       true,
		`@count(by: "word") @first(n: 0)`:                         true,
		`@aggregate(distinct: "word", sum: "x", avg: "x")`:        true,
		`@filter(where: {ok: {ne: true}})`:                        true,
		`@filter(where: {n: {gt: 2}})`:                            true,
		`@count(by: ["blank", "bytes"])`:                          true,
		`@sort(by: "mixed")`:                                      false,
		`@filter(where: {mixed: {lt: "2030-01-01T16:00:00Z"}})`:   false,
		`@filter(where: {blank: null})`:                           false,
		`@aggregate(avg: "blank")`:                                false,
		`@aggregate(sum: "n")`:                                    false,
		`@aggregate(sum: "big")`:                                  false,
		`@filter(where: {bytes: "AP8="})`:                         false,
		`@filter(where: {said: true})`:                            false,
		`@filter(where: {word: {like: "\\b"}})`:                   false,
		`@filter(where: {x: {lt: 0.10000000000000000000000001}})`: false,
	} {
		if got := sqltest.AgreeOn(t, s.askWithStatement, `{ list_t() `+directives+` { id } }`); got != isDatabases {
			t.Errorf("%s: the database did it: %t", directives, got)
		}
	}
}

func TestAShapedListHasPages(t *testing.T) {
	path := database(t, sqltest.Related("DATETIME", true))
	whole, paged := serveFile(t, path), serveSources(t, &skein.Options{Limits: skein.Limits{ReplyBytes: 300, Calls: 1000}}, sql.New(path, nil))
	for _, directives := range []string{
		`@sort(by: ["-owner.n", "name"]) @all`, `@filter(where: {n: {gt: 0}}) @count @all`, `@sort(by: "at") @first(n: 90)`, `@filter(where: {id: {gt: 3}}) @sort(by: "-price") @count @first(n: 77)`,
	} {
		want := whole.ask(`{ list_things(offset: 0) ` + directives + ` { id } }`)
		if got := paged.ask(`{ list_things ` + directives + ` { id } }`); got != want || len(paged.statements) < 3 {
			t.Errorf("%s took %d statements\ngot  %s\nwant %s", directives, len(paged.statements), got, want)
		}
	}
}

func TestCountsPassOverBlanksAndAddAmountsExactly(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, age INTEGER, seen DATETIME, amount DECIMAL(8, 2));
		INSERT INTO t VALUES (1, '', '', 0.1), (2, 30, '2026-01-01', 0.2), (3, NULL, NULL, NULL), (4, 70, '2020-01-01', '')`, nil)
	s.want(`{ count_t(having: {sum: {amount: 0.3}}) { avg { age } max { age } sum { amount } } }`, `{"count_t":[{"avg":{"age":50},"max":{"age":70},"sum":{"amount":0.3}}]}`)
	sqltest.AgreeOn(t, s.askWithStatement, `{ list_t() @filter(where: {seen: null}) { id } }`)
}
