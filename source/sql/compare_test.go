package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
)

// ids returns those of the rows that a list gives, or the response if it has errors.
func (s *server) ids(list string) string { return sqltest.IDs(s.ask(`{ rows: ` + list + ` { id } }`)) }

func (s *server) wantIDs(list, want string) {
	s.t.Helper()
	if got := s.ids(list); got != want {
		s.t.Errorf("%s\ngot  %s\nwant %s", list, got, want)
	}
}

func TestWhereAndOrderByAgreeWithTheDirectives(t *testing.T) {
	rows := sqltest.Rows(true)
	s := serve(t, `CREATE TABLE plain (id INTEGER PRIMARY KEY, at DATETIME, day DATE, logged TEXT, n BIGINT, price DECIMAL, name TEXT);
		INSERT INTO plain VALUES `+rows+`;
		CREATE TABLE indexed (id INTEGER PRIMARY KEY, at DATETIME, day DATE, logged TEXT, n BIGINT, price DECIMAL, name TEXT);
		INSERT INTO indexed SELECT * FROM plain;`+sqltest.Indexes("indexed")+`CREATE VIEW seen AS SELECT * FROM indexed`, nil)
	for _, table := range []string{"plain", "indexed", "seen"} {
		sqltest.Agree(t, func(query string) string { return s.ask(query) }, "list_"+table)
	}
}

const events = `CREATE TABLE events (id INTEGER PRIMARY KEY, at DATETIME); CREATE INDEX by_time ON events (at);
	INSERT INTO events VALUES (1, '2030-03-05T13:00:00+0500'), (2, '2030-03-05 08:00'), (3, julianday('2030-03-04 23:59:59.5')), (4, ''),
		(5, unixepoch('2030-03-06')), (6, NULL), (7, '2030-03-05T23:30:00.000000001-01:00'), (8, 'Mon, 4 Mar 2030 10:00:00 GMT'), (9, '2030-03-05');`

func TestTimesAreInstantsInAnySpelling(t *testing.T) {
	s := serve(t, events, nil)
	for args, want := range map[string]string{
		`order_by: {at: asc}`:                                   "8 3 9 1 2 5 7 4 6",
		`order_by: {at: desc}`:                                  "7 5 1 2 9 3 8 4 6",
		`order_by: {at: desc_nulls_first}, limit: 3`:            "4 6 7",
		`where: {at: {eq: "2030-03-05"}}`:                       "1 2 9",
		`where: {at: {eq: "2030-03-05T03:00-05"}}`:              "1 2 9",
		`where: {at: {gt: "2030-03-06T00:30:00Z"}}`:             "7",
		`where: {at: {lte: "2030-03-04"}}`:                      "3 8",
		`where: {at: {in: ["2030-03-04", "2030-03-06 00:00"]}}`: "3 5 8",
		`where: {at: {gte: "2030", lt: "2030-04"}}`:             "1 2 3 5 7 8 9",
		`where: {at: {eq: ""}}`:                                 "4",
	} {
		s.wantIDs(`list_events(`+args+`)`, want)
	}
	s.want(`{ count_events { min { at } max { at } } }`, `{"count_events":[{"min":{"at":"Mon, 4 Mar 2030 10:00:00 GMT"},"max":{"at":"2030-03-05T23:30:00.000000001-01:00"}}]}`)
	s.want(`{ count_events(where: {id: {in: [1, 2, 4, 5, 6]}}, group_by: at) { count group { at } } }`,
		`{"count_events":[{"count":2,"group":{"at":"2030-03-05T13:00:00+0500"}},{"count":1,"group":{"at":1898985600}},{"count":2,"group":{"at":null}}]}`)
	s.wantParts(`{ list_events(where: {at: {gt: "last week"}}) { id } }`, "BAD_ARGUMENT", "is not a time")
}

func TestATimeInAnUnknownFormIsAnError(t *testing.T) {
	for _, index := range []string{"", "CREATE INDEX by_time ON t (at)"} {
		s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, at DATE); INSERT INTO t VALUES (1, '2030-01-30'), (2, '01/31/2030');`+index, nil)
		for _, query := range []string{`list_t(where: {at: {gte: "2030"}}) { id }`, `list_t(order_by: {at: desc}) { id }`, `count_t { max { at } }`} {
			s.wantParts(`{ `+query+` }`, "BAD_REPLY", "no known form: 01/31/2030")
		}
		s.wantIDs(`list_t(where: {at: {like: "%/2030"}})`, "2")
	}
}

func TestTextThatHoldsTimesMayHoldOtherText(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, at TEXT); CREATE INDEX by_time ON t (at);
		INSERT INTO t VALUES (1, '2030-01-31T09:00:00Z'), (2, 'n/a'), (3, '2030-01-31 10:00'), (4, NULL), (5, '2030-01-31T12:00+05'), (6, '2030?')`, nil)
	s.wantIDs(`list_t(order_by: {at: asc})`, "5 1 3 6 2 4")
	s.wantIDs(`list_t(order_by: {at: desc}, limit: 2)`, "3 1")
	s.wantIDs(`list_t(where: {at: {in: ["n/a", "2030-01-31T07:00:00Z"]}})`, "2 5")
	s.want(`{ count_t { max { at } } }`, `{"count_t":[{"max":{"at":"2030-01-31 10:00"}}]}`)
}

func TestATimeInAKeyNamesOneRow(t *testing.T) {
	s := serve(t, `CREATE TABLE t (at DATETIME PRIMARY KEY, id);
		INSERT INTO t VALUES ('2030-01-31 09:00:00', 1), ('2030-01-31T09:00:00Z', 2), ('2030-01-31 10:00:00', 3), ('2030-02-01', 5)`, &skein.Options{AllowWrite: true})
	s.want(`{ a: get_t(at: "2030-01-31T05:00:00-05:00") { id } b: get_t(at: "2030-01-31") { id } }`, `{"a":{"id":3},"b":null}`)
	s.wantParts(`mutation { delete_t(at: "2030-01-31T10:00+01") { id } }`, "BAD_ARGUMENT", "Several rows")
	s.want(`mutation { delete_t(at: "2030-01-31T09:00:00Z") { id } update_t(at: "2030-01-31T10:00Z", input: {id: 4}) { id } }`, `{"delete_t":{"id":2},"update_t":{"id":4}}`)
	s.wantParts(`mutation { delete_t(at: "2030-02") { id } }`, "NOT_FOUND")
	s.wantIDs(`list_t`, "1 4 5")
}

func TestNumbersAreNumbersHoweverWritten(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, loose);
		INSERT INTO t VALUES (1, 9007199254740993, 9), (2, '', '10'), (3, 5, 'many'), (4, 9007199254740992, 10.0)`, nil)
	for where, want := range map[string]string{
		`n: {gt: 9007199254740992}`: "1",
		`loose: {gt: 9}`:            "2 4", `loose: {lt: 10}`: "1", `loose: {eq: "10"}`: "2 4", `loose: {in: ["9", 10]}`: "1 2 4", `loose: {ne: 10}`: "1 3",
	} {
		s.wantIDs(`list_t(where: {`+where+`})`, want)
	}
}

func TestIlikeIgnoresCaseInEveryAlphabet(t *testing.T) {
	s := serve(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'ÉMILE'), (2, 'οδός'), (3, 'é[*]?^%'), (4, 'emile')`, nil)
	for pattern, want := range map[string]string{`é%`: "1 3", `ém_le`: "1", `ΟΔΌΣ`: "2", `É[*]?^\\%`: "3", `É*`: ""} {
		s.wantIDs(`list_t(where: {name: {ilike: "`+pattern+`"}})`, want)
	}
}

func TestIndexesServeTheLatestRowsAndRangesOfTime(t *testing.T) {
	for _, analyze := range []string{"", "ANALYZE"} {
		path := database(t, `CREATE TABLE users (id INTEGER PRIMARY KEY);
			CREATE TABLE log (id INTEGER PRIMARY KEY, user_id INTEGER REFERENCES users, at DATETIME, noted TEXT, score INTEGER);
			INSERT INTO log WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
			SELECT i, i % 300, datetime('2030-01-01', i || ' hours'), datetime('2030-01-01', i || ' hours'), nullif(i % 1000, 0) FROM n;
			CREATE INDEX by_at ON log (at); CREATE INDEX by_noted ON log (noted); CREATE INDEX by_score ON log (score); CREATE INDEX by_user ON log (user_id);
			CREATE VIEW seen AS SELECT * FROM log;`+analyze)
		s := serveFile(t, path)
		for query, index := range map[string]string{
			`list_log(order_by: {at: desc}, limit: 10) { id }`:                                          "by_at",
			`list_log(order_by: {at: asc_nulls_first}, limit: 10) { id }`:                               "by_at",
			`list_seen(order_by: {at: desc}, limit: 10) { id }`:                                         "by_at",
			`list_log(order_by: {at: desc}, where: {at: {lt: "2030-02"}}, limit: 10) { id }`:            "by_at",
			`list_log(order_by: {score: desc}, limit: 10) { id }`:                                       "by_score",
			`list_log(order_by: {score: asc}, limit: 10) { id }`:                                        "by_score",
			`list_log(where: {at: {gte: "2030-02-01", lt: "2030-02-02T12:00:00Z"}}) { id }`:             "by_at",
			`list_log(where: {noted: {eq: "2030-02-01"}}) { id }`:                                       "by_noted",
			`count_log(where: {and: [{at: {gte: "2030-02-01"}}, {at: {lte: "2030-02-02"}}]}) { count }`: "by_at",
			`count_log(where: {at: {in: ["2030-02-01", "2030-02-02"]}}) { count }`:                      "by_at",
			`get_users(id: 7) { log(order_by: {at: desc}, limit: 3) { id } }`:                           "by_user",
		} {
			lacks(t, s.ask(`{ `+query+` }`), "errors")
			steps, scans := plan(t, path, s.statements[0]), 0
			if strings.HasPrefix(query, "list_log(where") {
				scans = 3 // Two look at the first few rows, and the third runs only if those are enough.
			}
			if !strings.Contains(steps, "INDEX "+index) || strings.Count(steps, "SCAN the table") > scans || index == "by_user" && strings.Contains(steps, "t2 USING INDEX by_at") {
				t.Errorf("%s %s is not served by %s:\n%s", analyze, query, index, steps)
			}
		}
		s.ask(`{ list_log(order_by: {at: desc}, offset: 0) @count { id } }`)
		if steps := plan(t, path, s.statements[1]); strings.Contains(steps, "PRIMARY KEY") || strings.Contains(steps, "SCAN the table") {
			t.Errorf("%s a later page is not served by by_at:\n%s", analyze, steps)
		}
	}
}

func TestARangeOfTimesIsReadByItsIndexOrByTheKey(t *testing.T) {
	// A read that reaches the row in the middle fails, so the answers show what was not read.
	s := serve(t, `CREATE TABLE log (id INTEGER PRIMARY KEY, at DATETIME); CREATE INDEX by_at ON log (at);
		INSERT INTO log `+numbers(1000)+`SELECT i, iif(i = 500, '2030/12/31', datetime('2030-01-01', i || ' hours')) FROM n`, nil)
	s.wantIDs(`list_log(where: {at: {eq: "2030-02-10"}}, limit: 2)`, "960 961")
	s.wantIDs(`list_log(where: {at: {gte: "2020"}}, limit: 2)`, "1 2")
	s.wantParts(`{ list_log(where: {at: {gte: "2030-02-10"}}) { id } }`, "BAD_REPLY")
}

// plan returns the steps by which SQLite reads tables for a statement, one to a line.
func plan(t *testing.T, path, statement string) string {
	t.Helper()
	var params []any
	for strings.Contains(statement, fmt.Sprint("?", len(params)+1)) {
		params = append(params, "2030-02-01T00:00:00Z")
	}
	rows, err := open(t, path).QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+statement, params...)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = rows.Close() }()
	var steps []string
	subqueries := map[string]int{}
	for rows.Next() {
		var step string
		if err := rows.Scan(new(int), new(int), new(int), &step); err != nil {
			t.Fatal(err)
		}
		// A subquery has its table's alias, and is made before it is scanned.
		switch verb, name, _ := strings.Cut(step, " "); {
		case verb == "CO-ROUTINE" || verb == "MATERIALIZE":
			subqueries[name]++
		case verb == "SCAN" && subqueries[name] > 0:
			subqueries[name]--
		case verb == "SCAN" && name != "CONSTANT ROW" && !strings.Contains(name, "INDEX"):
			steps = append(steps, "SCAN the table "+name)
		case verb == "SCAN" || verb == "SEARCH":
			steps = append(steps, step)
		}
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return strings.Join(steps, "\n")
}
