//go:build e2e

package e2e

import (
	"regexp"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
)

var loggedStatement = regexp.MustCompile(`statement="(?:[^"\\]|\\.)*"`)

func (e embedded) withStatement(t *testing.T) sqltest.Asker {
	return func(query string) (response, statement string) {
		before := len(e.log.String())
		response = e.ask(t, query)
		statements := append([]string{""}, loggedStatement.FindAllString(e.log.String()[before:], -1)...)
		return response, statements[len(statements)-1]
	}
}

func TestPostgresAppliesDirectivesAsTheEngineDoes(t *testing.T) {
	server := startPostgres(t)
	server.exec(t, `CREATE DATABASE shaping`)
	server.exec(t, `ALTER DATABASE shaping SET timezone = 'Asia/Kolkata'`)
	db := openSQL(t, "pgx", server.as("postgres", "shaping"))
	db.exec(t, sqltest.Related("timestamptz", false)+`ALTER TABLE things ALTER logged TYPE timestamp USING logged AT TIME ZONE 'UTC';
		CREATE TYPE mood AS ENUM ('low', 'high');
		CREATE TABLE t (id int PRIMARY KEY, code char(3), mood mood, u uuid, x float4, y float8, n numeric, ok bool, mixed text, addr inet);
		INSERT INTO t VALUES (1, 'a', 'low', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 0.1, 0.1, 'NaN', true, '2030-01-02T00:00:00+09:00', '10.0.0.9'),
			(2, 'B', 'high', NULL, 0.2, 0.30000000000000004, 1.50, false, '2030-01-01T20:00:00Z', '10.0.0.10'), (3, NULL, NULL, NULL, NULL, 1e20, 1.5, NULL, 'z', NULL)`)
	ask := embedSQL(t, db.dsn, nil, skeinlib.Options{}).withStatement(t)
	sqltest.AgreeOnDirectives(t, ask)
	for directives, isDatabases := range map[string]bool{
		`@filter(where: {code: "a"})`:                                               true,
		`@filter(where: {code: "a  "})`:                                             true,
		`@sort(by: ["mood", "code"])`:                                               true,
		`@filter(where: {mood: {lt: low}})`:                                         true,
		`@filter(where: {u: "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"})`:               true,
		`@filter(where: {x: {gte: 0.100000001}})`:                                   true,
		`@aggregate(by: "ok", sum: ["x", "y"], max: "ok", distinct: ["n", "mood"])`: true,
		`@sort(by: "-n") @count(by: "code")`:                                        true,
		`@filter(where: {u: "no uuid"})`:                                            false,
		`@filter(where: {id: {gt: 1.5}})`:                                           false,
		`@sort(by: "mixed")`:                                                        false,
		`@sort(by: "addr")`:                                                         false,
	} {
		if got := sqltest.AgreeOn(t, ask, `{ list_t() `+directives+` { id } }`); got != isDatabases {
			t.Errorf("%s: the database did it: %t", directives, got)
		}
	}
}

func mysqlRelated(t *testing.T, s *mysqlServer) {
	d := s.create(t, "related", inUTC(sqltest.Related("DATETIME(3)", false))+`UPDATE things SET at = IFNULL(at, 0), day = IFNULL(day, 0) WHERE id % 2 = 0;
		CREATE TABLE t (id int PRIMARY KEY, word varchar(9), mood enum('low', 'high'), x float, y double, ok bool, said bool, flag bit, unix bigint);
		INSERT INTO t VALUES (1, 'b', 'low', 0.1, 0.1, 1, 2, 1, 1772719200), (2, 'B', 'high', 0.2, 0.2, 0, 1, 0, 1772719200000), (3, 'b ', NULL, NULL, NULL, NULL, 0, NULL, NULL)`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{})
	sqltest.AgreeThroughKeys(t, func(query string) string { return e.ask(t, query) })
	sqltest.AgreeOnGroups(t, func(query string) string { return e.ask(t, query) }, "")
	sqltest.AgreeOnDirectives(t, e.withStatement(t))
	wantEqual(t, flatRows(t, e.ask(t, `{ count_t(group_by: "unix:hour") { group { unix } count } }`)), "2026-03-05T14|2\n<nil>|1")
	for directives, isDatabases := range map[string]bool{
		`@filter(where: {word: "b"})`:            true,
		`@sort(by: ["mood", "-word"])`:           true,
		`@aggregate(by: "word", distinct: "ok")`: true,
		`@filter(where: {flag: true, ok: true})`: true,
		`@filter(where: {y: {gt: 0.1}})`:         true,
		`@filter(where: {x: {gt: 0.1}})`:         false,
		`@aggregate(sum: "y")`:                   false,
		`@sort(by: "said")`:                      false,
	} {
		if got := sqltest.AgreeOn(t, e.withStatement(t), `{ list_t() `+directives+` { id } }`); got != isDatabases {
			t.Errorf("%s: the database did it: %t", directives, got)
		}
	}
}
