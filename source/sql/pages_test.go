package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
	"github.com/skein-mcp/skein/source/sql"
)

func numbers(n int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", n)
}

// inSmallPages are limits under which a page has a few rows.
func inSmallPages() *skein.Options {
	return &skein.Options{Limits: skein.Limits{ReplyBytes: 120, Calls: 1000}}
}

func TestPagesGiveWhatOneReplyDoesInEveryOrder(t *testing.T) {
	path := database(t, `CREATE TABLE keyed (id INTEGER PRIMARY KEY, a INTEGER NOT NULL, b TEXT COLLATE NOCASE, c, at DATETIME);
		INSERT INTO keyed `+numbers(60)+`SELECT i, i % 4, nullif(substr('aAbBc', i % 5 + 1, 1), 'c'),
			CASE i % 6 WHEN 0 THEN NULL WHEN 1 THEN i / 7 * 1.0 WHEN 2 THEN 'text' WHEN 3 THEN x'00ff' WHEN 4 THEN CAST(x'ff' AS TEXT) ELSE i % 4 END,
			CASE i % 5 WHEN 0 THEN NULL WHEN 1 THEN '' WHEN 2 THEN unixepoch('2030-01-01', i % 7 || ' days') ELSE datetime('2030-01-01', i % 7 || ' days') || iif(i % 2, '', '+05') END FROM n;
		CREATE INDEX by_a ON keyed (a); CREATE INDEX by_b ON keyed (b); CREATE INDEX by_c ON keyed (c); CREATE INDEX by_at ON keyed (at);
		CREATE TABLE heap (id, a, b, c, at DATETIME); INSERT INTO heap SELECT * FROM keyed;
		CREATE VIEW seen AS SELECT * FROM keyed;
		CREATE VIEW mixed AS SELECT id, a, b, c, at FROM keyed UNION ALL SELECT id, b, a, CAST(id AS TEXT), at FROM keyed WHERE id < 20;
		CREATE TABLE paired (id, a, b, c, at DATETIME, PRIMARY KEY (a, id)) WITHOUT ROWID; INSERT INTO paired SELECT * FROM keyed;
		CREATE TABLE loose (id, a, b, c, at DATETIME, k TEXT PRIMARY KEY); INSERT INTO loose SELECT *, iif(a = 0, NULL, id) FROM keyed;`)
	whole, paged := serveFile(t, path), serveSources(t, inSmallPages(), sql.New(path, nil))
	agree := func(query string) {
		t.Helper()
		if got, want := paged.ask(fmt.Sprintf(query, "@all")), whole.ask(fmt.Sprintf(query, "")); got != want || strings.Contains(got, "errors") {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
	for _, table := range []string{"keyed", "heap", "seen", "mixed", "paired", "loose"} {
		for _, order := range []string{
			"[]", "{id: desc}", "{a: desc}", "{b: asc}", "{b: desc}", "{c: asc}", "[{a: desc}, {b: asc}]", "{c: desc_nulls_first, a: asc}", "{at: desc}", "[{at: asc_nulls_first}, {b: desc}]",
		} {
			agree(`{ list_` + table + `(order_by: ` + order + `, offset: 3) %s { id } }`)
			agree(`{ list_` + table + `(order_by: ` + order + `, offset: 1) %s { b } }`)
		}
		for _, args := range []string{"group_by: [a, c]", "group_by: [at, a], order_by: {group: {at: desc}}", "group_by: [c, a], order_by: {count: desc}"} {
			agree(`{ count_` + table + `(` + args + `) %s { count sum { id } } }`)
		}
	}
	for _, query := range []string{`list_keyed(order_by: {b: desc}) @all { id }`, `list_heap(order_by: {at: asc}) @all { id }`, `list_seen @all { id }`, `count_keyed(group_by: [b, id]) @all { count }`} {
		paged.ask(`{ ` + query + ` }`)
		if len(paged.statements) < 4 || strings.Count(strings.Join(paged.statements, ""), "OFFSET") > 0 != strings.Contains(query, "seen") {
			t.Errorf("%s is paged by %.3000q", query, paged.statements)
		}
	}
}

func TestPagesGrow(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t `+numbers(30_000)+`SELECT i FROM n`, nil)
	s.wantParts(`{ list_t @count @first(n: 0) { id } }`, `"list_t":30000`)
	s.wantStatements(1)
	s.wantParts(`{ list_t(offset: 0) @count @first(n: 0) { id } }`, `"list_t":30000`)
	s.wantStatements(4)
	s.wantIDs(`list_t @sort(by: "-id") @first(n: 2)`, "30000 29999")
	s.wantParts(`{ list_t(limit: 20000, offset: 5) @count @sort(by: "-id") @first(n: 1) { id } }`, `[{"id":20005}]`, `"list_t":20000`)
	s.wantParts(`{ list_t(limit: 50, offset: 29990) @count @first(n: 0) { id } }`, `"list_t":10}`)
	s.wantParts(`{ count_t(group_by: id) @count @first(n: 0) { count } }`, `"count_t":30000`)
}

func TestAPageOfWideRowsShrinks(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO t `+numbers(100)+`SELECT i, printf('%.*c', 100000, 'x') || i FROM n`,
		&skein.Options{Limits: skein.Limits{ReplyBytes: 1 << 20}})
	s.wantIDs(`list_t(offset: 0) @filter(where: {body: {like: "%x99"}})`, "99")
}

func TestDirectivesSeeEveryChild(t *testing.T) {
	path := database(t, `CREATE TABLE authors (id INTEGER PRIMARY KEY); INSERT INTO authors VALUES (1), (2), (3);
		CREATE TABLE books (id INTEGER PRIMARY KEY, author_id INTEGER REFERENCES authors); INSERT INTO books `+numbers(400)+`SELECT i, 1 + (i > 150) FROM n`)
	s := serveSources(t, nil, sql.New(path, &sql.Options{MaxLimit: 120}))
	s.wantIDs(`list_authors @sort(by: "-books")`, "2 1 3")
	s.wantIDs(`list_authors @filter(where: {books: {id: 399}})`, "2")
	for books, want := range map[string]int{`books`: 100, `books @first(n: 130)`: 130, `books(limit: 2) @all`: 250, `books(limit: 200) @sort(by: "id")`: 200} {
		if got := strings.Count(s.ask(`{ get_authors(id: 2) { `+books+` { id } } }`), `"id"`); got != want {
			t.Errorf("%s gives %d, want %d", books, got, want)
		}
	}
	s = serveSources(t, &skein.Options{Limits: skein.Limits{ReplyBytes: 500}}, sql.New(path, nil))
	contains(t, sqltest.IDs(s.ask(`{ rows: list_authors(offset: 0) @sort(by: "-books") { id } }`)), `"rows":null`, "The rows are more than")
}

func TestARelationFromAnotherSourceSeesEveryRow(t *testing.T) {
	// The keys are text in one database, and past what a float holds.
	people := database(t, `CREATE TABLE people (id TEXT); INSERT INTO people VALUES ('9007199254740992'), ('9007199254740993'), ('3')`)
	visits := database(t, `CREATE TABLE visits (id INTEGER PRIMARY KEY, person INTEGER);
		INSERT INTO visits `+numbers(4000)+`SELECT i, 9007199254740992 + (i > 1500) FROM n`)
	s := serveSources(t, &skein.Options{Relations: []skein.RelationRule{
		{Type: "a_people", Field: "visits", Operation: "b.list_visits", Args: map[string]string{"where.person.eq": "id"}},
	}}, skein.Mount("a", sql.New(people, nil), nil), skein.Mount("b", sql.New(visits, nil), nil))
	s.want(`{ a { list_people @filter(where: {visits: {count: 2500}}) { id } } }`, `{"a":{"list_people":[{"id":"9007199254740993"}]}}`)
	s.want(`{ a { list_people { visits @sort(by: "-id") @first(n: 1) { id } } } }`, `{"a":{"list_people":[{"visits":[{"id":1500}]},{"visits":[{"id":4000}]},{"visits":[]}]}}`)
}
