//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
	"github.com/skein-mcp/skein/source/sql"
)

func TestPostgresFollowsKeysAsTheEngineDoes(t *testing.T) {
	server := startPostgres(t)
	server.exec(t, `CREATE DATABASE related`)
	server.exec(t, `ALTER DATABASE related SET timezone = 'Asia/Kolkata'`)
	db := openSQL(t, "pgx", server.as("postgres", "related"))
	db.exec(t, sqltest.Related("timestamptz", false)+`ALTER TABLE things ALTER logged TYPE timestamp USING logged AT TIME ZONE 'UTC';
		CREATE TYPE mood AS ENUM ('low', 'high');
		CREATE TABLE shelves (room text, n int, mood mood, addr inet, spot point, PRIMARY KEY (room, n));
		CREATE TABLE stamps (id int PRIMARY KEY, at timestamptz, unix int8, room text, n int, mood mood, FOREIGN KEY (room, n) REFERENCES shelves);
		CREATE TABLE shelf_tags (room text, n int, tag_id int REFERENCES tags, FOREIGN KEY (room, n) REFERENCES shelves);
		INSERT INTO shelves VALUES ('a', 1, 'high', '10.0.0.1', '(1,2)'), ('a', 2, 'low', NULL, NULL); INSERT INTO shelf_tags VALUES ('a', 2, 5);
		INSERT INTO stamps VALUES (1, 'infinity', 1772719200, 'a', 1, 'low'), (2, '2026-03-05Z BC', 1772719200000, 'a', 2, 'low'), (3, '2026-03-05Z', NULL, NULL, NULL, NULL)`)
	whole := embedSQL(t, db.dsn, nil, skeinlib.Options{})
	paged := embedSQL(t, db.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 600, Calls: 1000}})

	sqltest.AgreeThroughKeys(t, func(query string) string { return whole.ask(t, query) })
	sqltest.AgreeOnGroups(t, func(query string) string {
		if strings.Contains(query, "count_") {
			return paged.ask(t, query)
		}
		return whole.ask(t, query)
	}, "@all")
	db.exec(t, sqltest.KeyIndexes)
	indexed := embedSQL(t, db.dsn, nil, skeinlib.Options{})
	sqltest.AgreeThroughKeys(t, func(query string) string { return indexed.ask(t, query) })
	for _, order := range []string{`{owner: {since: desc}}`, `[{n: asc}, {owner: {things: desc}}, {tags: asc}]`} {
		list := `list_things(limit: 200, order_by: ` + order + `)`
		if got, want := paged.ask(t, `{ `+list+` @all { id } }`), whole.ask(t, `{ `+list+` { id } }`); got != want || strings.Contains(got, "errors") {
			t.Errorf("%s\ngot  %s\nwant %s", list, got, want)
		}
	}
	for field, want := range map[string]string{
		`count_stamps(group_by: "at:year") { count }`:                                                      `[{"count":1},{"count":1},{"count":1}]`,
		`count_stamps(group_by: "unix:hour") { group { unix } count }`:                                     `[{"group":{"unix":"2026-03-05T14"},"count":2},{"group":{"unix":null},"count":1}]`,
		`count_stamps(group_by: "at:month", having: {group: {at: ["2026-03"]}}) { count }`:                 `[{"count":1}]`,
		`count_stamps(group_by: "shelves.spot", having: {group: {shelves: {spot: null}}}) { count }`:       `[{"count":2}]`,
		`count_stamps(having: {avg: {id: [2]}, min: {shelves: {addr: "10.0.0.1"}}}) { distinct { mood } }`: `[{"distinct":{"mood":1}}]`,
		`list_stamps(where: {mood: {lt: {field: "shelves.mood"}}, shelves: {mood: [high, low]}}) { id }`:   `[{"id":1}]`,
		`list_stamps(where: {shelves: {tags: {id: 5}}}) { id shelves { tags { shelves { n } } } }`:         `[{"id":2,"shelves":{"tags":[{"shelves":[{"n":2}]}]}}]`,
		`list_stamps(order_by: [{shelves: {mood: asc}}, {shelves: {tags: desc}}], where: {n: [1]}) { id }`: `[{"id":1}]`,
	} {
		if got := whole.ask(t, `{ rows: `+field+` }`); got != `{"data":{"rows":`+want+`}}` {
			t.Errorf("%s\ngot  %s\nwant %s", field, got, want)
		}
	}

	// The role sees one shelf of the two, so for it the second stamp leads to no row.
	db.exec(t, `GRANT SELECT ON ALL TABLES IN SCHEMA public TO member; ALTER TABLE shelves ENABLE ROW LEVEL SECURITY; CREATE POLICY first ON shelves USING (n = 1)`)
	member := embedSQL(t, server.as("gate", "related"), &sql.Options{Role: "member"}, skeinlib.Options{})
	for field, want := range map[string]string{
		`list_stamps(where: {shelves: {mood: low}}) { id }`:                      `[]`,
		`list_stamps(where: {shelves: null}) { id }`:                             `[{"id":2},{"id":3}]`,
		`list_stamps(where: {mood: {field: "shelves.mood"}}) { id }`:             `[]`,
		`list_stamps(order_by: {shelves: {mood: asc}}) { id }`:                   `[{"id":1},{"id":2},{"id":3}]`,
		`list_tags(where: {shelves: {count: {gt: 0}}}) { id }`:                   `[]`,
		`count_stamps(group_by: "shelves.mood") { count min { shelves { n } } }`: `[{"count":1,"min":{"shelves":{"n":1}}},{"count":2,"min":{"shelves":{"n":null}}}]`,
	} {
		wantEqual(t, member.askAs(t, &graph.Identity{Subject: "ann"}, `{ rows: `+field+` }`), `{"data":{"rows":`+want+`}}`)
	}
}

func TestPostgresFollowsKeysByTheirIndexes(t *testing.T) {
	db := startPostgres(t)
	db.exec(t, `CREATE TABLE firms (id int PRIMARY KEY, name text UNIQUE); CREATE TABLE bills (id int PRIMARY KEY, firm_id int REFERENCES firms, cents int);
		CREATE TABLE marks (id int PRIMARY KEY); CREATE TABLE bill_marks (bill_id int REFERENCES bills, mark_id int REFERENCES marks, PRIMARY KEY (bill_id, mark_id));
		INSERT INTO firms SELECT i, i FROM generate_series(1, 10000) i; INSERT INTO bills SELECT i, 1 + i % 10000, i FROM generate_series(1, 30000) i;
		INSERT INTO marks SELECT id FROM firms; INSERT INTO bill_marks SELECT id, firm_id FROM bills;
		CREATE INDEX ON bills (firm_id); CREATE INDEX ON bill_marks (mark_id); ANALYZE`)
	s := embedSQL(t, db.dsn, nil, skeinlib.Options{})
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	for i, c := range []struct{ field, params string }{
		{`list_bills(where: {firm: {name: "77"}}) { id }`, "'77', 101"},
		{`list_firms(where: {bills: {marks: {id: 77}}}) { id }`, "77, 101"},
		{`list_firms(where: {id: 77, bills: {every: {cents: {gt: 5}}, count: 3}}) { id }`, "77, 5, 3, 101"},
		{`list_bills(where: {id: 77, firm: {not: {name: "1"}}}) { marks { id } }`, "101, 77, '1', 101"},
		{`count_bills(where: {id: 77}, group_by: "firm.name") { count }`, "77, 101"},
	} {
		statements := db.logged(t, func() { s.ask(t, "{"+c.field+"}") })
		var plan string
		if _, err = conn.ExecContext(t.Context(), fmt.Sprintf("PREPARE probe%d AS ", i)+statements[len(statements)-2]); err == nil {
			err = conn.QueryRowContext(t.Context(), fmt.Sprintf("EXPLAIN (ANALYZE, FORMAT YAML) EXECUTE probe%d(%s)", i, c.params), pgx.QueryExecModeSimpleProtocol).Scan(&plan)
		}
		if manyRows := regexp.MustCompile(`(Actual Rows|Actual Loops|Rows Removed by Filter): \d{3}`); err != nil || manyRows.MatchString(plan) {
			t.Errorf("%s reads many rows (%v):\n%s", c.field, err, plan)
		}
	}
}
