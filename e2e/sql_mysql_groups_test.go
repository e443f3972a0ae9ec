//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
)

// mysqlOddValues covers zero dates, enums and the like in groups, field comparisons and directives.
func mysqlOddValues(t *testing.T, s *mysqlServer) {
	d := s.create(t, "stamps", `
		CREATE TABLE stamps (id INT PRIMARY KEY, unix BIGINT UNSIGNED, day DATE, mood ENUM('low', 'high'), word VARCHAR(9), x DOUBLE, ok BOOLEAN, up_id INT, FOREIGN KEY (up_id) REFERENCES stamps (id));
		INSERT INTO stamps VALUES (1, 1772719200, 0, 'high', 'b', 0.1, 1, NULL), (2, 1772722799999, NULL, 'low', 'B', 0.2, 2, 1), (3, NULL, '2026-03-05', NULL, 'b ', 1e-40, 0, 1);
		CREATE TABLE notes (id INT PRIMARY KEY, body TEXT);
		INSERT INTO notes `+series("400")+` SELECT i, REPEAT('x', i * 7919 % 5000) FROM series;
		CREATE VIEW latest AS SELECT id, body FROM notes ORDER BY id DESC`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true, Limits: skeinlib.Limits{Writes: 400}})
	for _, directives := range []string{
		`@filter(where: {word: "b"})`, `@sort(by: ["word", "mood"])`, `@count(by: ["word", "day"])`, `@aggregate(distinct: "day")`, `@aggregate(sum: "x")`, `@filter(where: {ok: true})`,
	} {
		sqltest.AgreeOn(t, e.withStatement(t), `{ list_stamps() `+directives+` { id } }`)
	}
	sqltest.AgreeOn(t, e.withStatement(t), `{ list_latest() @filter(where: {id: {gt: 3}}) @first(n: 90) { id body } }`)
	for field, want := range map[string]string{
		`count_stamps(group_by: "unix:hour") { group { unix } count }`:                       "2026-03-05T14|2\n<nil>|1",
		`count_stamps(group_by: "day:quarter", having: {group: {day: "2026-Q1"}}) { count }`: "1",
		`count_stamps(group_by: "day", having: {group: {day: null}}) { count }`:              "2",
		`count_stamps(group_by: "mood", having: {group: {mood: {gt: low}}}) { sum { id } }`:  "1",
		`count_stamps(having: {avg: {id: [2]}, min: {mood: low}}) { distinct { day } }`:      "1",
		`list_stamps(where: {mood: {lt: {field: "up.mood"}}}) { id }`:                        "2",
	} {
		if got := e.ask(t, `{ `+field+` }`); strings.Contains(got, `"errors"`) || flatRows(t, got) != want {
			t.Errorf("%s\ngot  %s\nwant %q", field, got, want)
		}
	}
	got := e.ask(t, `mutation { many: delete_many_notes(where: {id: {gt: 0}}, max: 400) { rows { id body } } }`)
	rows := decode[struct {
		Data struct {
			Many struct{ Rows []struct{ ID int } }
		}
	}](t, got).Data.Many.Rows
	for i := range 400 {
		if len(rows) != 400 || rows[i].ID != i+1 {
			t.Fatalf("the rows of a write are not in the key's order: %.200s", fmt.Sprint(rows))
		}
	}
}
