//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
)

func TestPostgresComparesAndPagesAsTheEngineDoes(t *testing.T) {
	server := startPostgres(t)
	// Neither the locale nor the time zone is to have a say.
	server.exec(t, `CREATE DATABASE alike TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'`)
	server.exec(t, `ALTER DATABASE alike SET timezone = 'Asia/Kolkata'`)
	db := openSQL(t, "pgx", server.as("postgres", "alike"))
	db.log = server.log
	db.exec(t, `CREATE TABLE plain (id int PRIMARY KEY, at timestamptz, day date, logged timestamptz, n int8, price numeric, name text);
		INSERT INTO plain VALUES `+sqltest.Rows(false)+`;
		ALTER TABLE plain ALTER logged TYPE timestamp USING logged AT TIME ZONE 'UTC';
		CREATE TABLE indexed (LIKE plain INCLUDING ALL); INSERT INTO indexed SELECT * FROM plain;`+sqltest.Indexes("indexed")+`
		CREATE VIEW seen AS SELECT *, to_json(name) AS doc, price::float8 AS ratio, ARRAY[n] AS list FROM indexed;
		CREATE TABLE log (id int PRIMARY KEY, at timestamptz, score int);
		INSERT INTO log SELECT i, nullif(i % 100, 0) / greatest(i % 100, 1) * interval '1 minute' * i + timestamptz '2030-01-01Z', nullif(i % 1000, 0) FROM generate_series(1, 100000) i;
		CREATE INDEX by_at ON log (at); CREATE INDEX by_score ON log (score DESC NULLS LAST); ANALYZE`)
	s := embedSQL(t, db.dsn, nil, skeinlib.Options{AllowWrite: true})

	t.Run("where and order_by", func(t *testing.T) {
		for _, list := range []string{"list_plain", "list_indexed", "list_seen"} {
			sqltest.Agree(t, func(query string) string { return s.ask(t, query) }, list)
		}
	})
	t.Run("pages", func(t *testing.T) {
		paged := embedSQL(t, db.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 300, Calls: 1000}})
		var queries []string
		for _, table := range []string{"plain", "indexed", "seen"} {
			for _, order := range []string{"[]", "{at: desc}", "{price: asc}", "[{n: desc_nulls_first}, {day: desc}]", "{name: asc_nulls_first}"} {
				queries = append(queries, `list_`+table+`(order_by: `+order+`, offset: 2, limit: 200) %s { id }`, `list_`+table+`(order_by: `+order+`, offset: 2, limit: 200) %s { price }`)
			}
			queries = append(queries, `count_`+table+`(group_by: [day, n], order_by: {group: {day: desc}}, limit: 200) %s { count group { day n } }`)
		}
		for _, query := range append(queries, `list_seen(limit: 200) %s { doc list ratio }`) {
			if got, want := paged.ask(t, "{"+fmt.Sprintf(query, "@all")+"}"), s.ask(t, "{"+fmt.Sprintf(query, "")+"}"); got != want || strings.Contains(got, "errors") {
				t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
			}
		}
		if got := s.ask(t, `{ list_log(order_by: {at: desc}) @count @first(n: 0) { id } }`); !strings.Contains(got, `"list_log":100000`) {
			t.Errorf("the count is %s", got)
		}
	})
	t.Run("a write honours an offset", func(t *testing.T) {
		got := s.ask(t, `mutation { insert_plain(input: {id: 999, logged: "2030-01-31T23:00:00-05:00", day: "2030-01-31T23:00:00-05:00", at: "2030-01-31 12:00"}) { logged day at } }`)
		if want := `{"logged":"2030-02-01T04:00:00","day":"2030-02-01","at":"2030-01-31T17:30:00+05:30"}`; !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	t.Run("indexes", func(t *testing.T) {
		for query, c := range map[string]struct{ params, index string }{
			`list_log(order_by: {at: desc}, limit: 10) { id }`:                        {"11, 11", "by_at"},
			`list_log(order_by: {at: asc}, limit: 10) { id }`:                         {"11", "by_at"},
			`list_log(order_by: {score: desc}, limit: 10) { id }`:                     {"11", "by_score"},
			`count_log(where: {at: {eq: "2030-01-20"}}) { count }`:                    {"'2030-01-20Z', '2030-01-21Z', 101", "by_at"},
			`count_log(where: {at: {gt: "2030-01-20", lte: "2030-01-21"}}) { count }`: {"'2030-01-21Z', '2030-01-22Z', 101", "by_at"},
		} {
			statements := db.logged(t, func() { s.ask(t, "{"+query+"}") })
			conn, err := db.Conn(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			var plan string
			if _, err = conn.ExecContext(t.Context(), fmt.Sprintf("PREPARE probe%d AS ", len(query))+statements[len(statements)-2]); err == nil {
				err = conn.QueryRowContext(t.Context(), fmt.Sprintf("EXPLAIN (ANALYZE, FORMAT YAML) EXECUTE probe%d(%s)", len(query), c.params), pgx.QueryExecModeSimpleProtocol).Scan(&plan)
			}
			_ = conn.Close()
			manyRows := regexp.MustCompile(`(Actual Rows|Rows Removed by Filter): \d{5}`)
			if err != nil || !strings.Contains(plan, c.index) || manyRows.MatchString(plan) {
				t.Errorf("%s is not served by %s (%v):\n%s", query, c.index, err, plan)
			}
		}
	})
}
