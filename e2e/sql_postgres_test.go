//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

// postgresKinds has, for each column, a value in GraphQL, in SQL's text and in JSON.
var postgresKinds = []struct{ column, given, stored, read string }{
	{"big", "9223372036854775807", "9223372036854775807", ""},
	{"exact", "12345678901234567890.123456789012345678900", "12345678901234567890.123456789012345678900", ""},
	{"real4", "0.1", "0.1", ""},
	{"real8", "0.30000000000000004", "0.30000000000000004", ""},
	{"code", `"abc"`, "abc", ""},
	{"bits", `"101"`, "101", ""},
	{"uid", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", ""},
	{"at", `"2030-01-31T10:30:00.123456+01:00"`, "2030-01-31 09:30:00.123456+00", `"2030-01-31T09:30:00.123456+00:00"`},
	{"clock", `"09:30:00"`, "09:30:00", ""},
	{"span", `"1 day 02:00:00"`, "1 day 02:00:00", ""},
	{"host", `"127.0.0.1"`, "127.0.0.1/32", ""},
	{"spot", `"(1,2)"`, "(1,2)", ""},
	{"page", `"<a/>"`, "<a/>", ""},
	{"during", `"[1,5)"`, "[1,5)", ""},
	{"bytes", `"AP8="`, `\x00ff`, ""},
	{"chunks", `["AP8=",null,""]`, `{"\\x00ff",NULL,"\\x"}`, ""},
	{"doc", `{a:[1.50,"b"]}`, `{"a":[1.50,"b"]}`, `{"a":[1.50,"b"]}`},
	{"docb", `"text"`, `"text"`, ""},
	{"tags", `["a,b","\"",null,"NULL"]`, `{"a,b","\"",NULL,"NULL"}`, ""},
	{"grid", `[[1,2],[3,4]]`, "{{1,2},{3,4}}", ""},
	{"mood", "glad", "glad", `"glad"`},
	{"moods", `["sad","glad"]`, "{sad,glad}", ""},
	{"stage", `"to do"`, "to do", ""},
	{"pair", `{x:1}`, "(1,)", `{"x":1,"label":null}`},
	{"pairs", `[{x:1,label:"a b"}]`, `{"(1,\"a b\")"}`, `[{"x":1,"label":"a b"}]`},
	{"amount", "4", "4", ""},
	{"temper", "sad", "sad", `"sad"`},
}

// postgresSuite is what only PostgreSQL has.
func postgresSuite(t *testing.T, d *sqlDatabase) {
	sessions := func(t *testing.T, condition string) string {
		return d.rows(t, `SELECT count(*) FROM pg_stat_activity WHERE `+condition)
	}
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})

	t.Run("every type is written, read, found and sorted", func(t *testing.T) {
		for i, k := range postgresKinds {
			id, given, read := strconv.Itoa(i+2), k.given, k.read
			if read == "" {
				read = k.given
			}
			if k.column == "moods" {
				given = "[sad, glad]"
			}
			wantEqual(t, e.ask(t, fmt.Sprintf(`mutation { insert_kinds(input: {%s: %s}) { v: %[1]s } }`, k.column, given)), `{"data":{"insert_kinds":{"v":`+read+`}}}`)
			wantEqual(t, d.rows(t, `SELECT "`+k.column+`"::text FROM kinds WHERE id = `+id), k.stored)
			test := fmt.Sprintf(`list_kinds(where: {%s: {eq: %s, in: [%[2]s], is_null: false}}) { id }`, k.column, k.given)
			wantEqual(t, e.ask(t, `{ a: `+test+` b: `+test+` }`), `{"data":{"a":[{"id":`+id+`}],"b":[{"id":`+id+`}]}}`)
			if !strings.ContainsAny(read[:1], "[{") && k.column != "docb" {
				wantContains(t, e.ask(t, fmt.Sprintf(`{ count_kinds(where: {id: {gt: 1}}, group_by: %s) { group { v: %[1]s } min { v: %[1]s } max { v: %[1]s } } }`, k.column)),
					`{"group":{"v":`+read+`},"min":{"v":`+read+`},"max":{"v":`+read+`}}`)
				query := `{ list_kinds(order_by: {` + k.column + `: asc_nulls_first}, limit: %d) @all { id } }`
				wantEqual(t, e.ask(t, fmt.Sprintf(query, 1)), e.ask(t, fmt.Sprintf(query, 99)))
			}
		}
		wantEqual(t, e.ask(t, `{ get_kinds(id: 1) { exact real8 } list_kinds(where: {amount: {eq: 4}}) { twice } }`),
			`{"data":{"get_kinds":{"exact":"NaN","real8":"-Infinity"},"list_kinds":[{"twice":8}]}}`)
		for input, want := range map[string]string{
			`amount: 0`: "above_zero", `code: "long"`: "too long", `stage: "no"`: `\"no\"`, `twice: 1`: "no field", `id: 1`: "no field", `code: "\u0000"`: "U+0000",
		} {
			wantContains(t, e.ask(t, `mutation { insert_kinds(input: {`+input+`}) { id } }`), want)
		}
	})
	t.Run("an array has more dimensions than it declares", func(t *testing.T) {
		d.exec(t, `CREATE TABLE deep (a int[], b bytea[], c text[][]); CREATE VIEW deep_seen AS SELECT a, c FROM deep;
			INSERT INTO deep VALUES ('{{1,2},{3,NULL}}', ARRAY[['a'::bytea]], '{{x},{y}}')`)
		wantEqual(t, embedSQL(t, d.dsn, nil, skeinlib.Options{}).ask(t, `{ list_deep { b } list_deep_seen { a c } }`),
			`{"data":{"list_deep":[{"b":["[\"YQ==\"]"]}],"list_deep_seen":[{"a":["[1,2]","[3,null]"],"c":[["x"],["y"]]}]}}`)
	})
	t.Run("a key repeats in a table that another inherits", func(t *testing.T) {
		d.exec(t, `CREATE TABLE towns (id int PRIMARY KEY, name text); CREATE TABLE ports () INHERITS (towns);
			INSERT INTO towns VALUES (1, 'b'); INSERT INTO ports VALUES (1, 'a'), (2, 'c')`)
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
		wantContains(t, e.ask(t, `mutation { delete_towns(id: 1) { id } }`), "Several rows")
		wantContains(t, e.ask(t, `mutation { update_towns(id: 1, input: {name: ""}) { id } }`), "Several rows")
		wantEqual(t, flatRows(t, e.ask(t, `mutation { update_towns(id: 2, input: {name: "d"}) { name } }`)), "d")
		wantEqual(t, flatRows(t, e.ask(t, `{ list_towns(limit: 1) @all { name } }`)), "a\nb\nd")
	})
	t.Run("a write says whether a lost connection may have applied it", func(t *testing.T) {
		d.exec(t, `CREATE TABLE doomed (early bool);
			CREATE FUNCTION quit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); RETURN NEW; END';
			CREATE TRIGGER early AFTER INSERT ON doomed FOR EACH ROW WHEN (NEW.early) EXECUTE FUNCTION quit();
			CREATE CONSTRAINT TRIGGER late AFTER INSERT ON doomed INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION quit()`)
		one := embedSQL(t, d.dsn+"&pool_max_conns=1", nil, skeinlib.Options{AllowWrite: true})
		wantContains(t, one.ask(t, `mutation { insert_doomed(input: {early: true}) { early } }`), "was lost", "Nothing was changed")
		wantContains(t, one.ask(t, `mutation { insert_doomed(input: {early: false}) { early } }`), "was lost", "may have been applied")
		wantEqual(t, one.ask(t, `{ list_doomed { early } }`), `{"data":{"list_doomed":[]}}`)
	})
	t.Run("a row has more cells than a function has arguments", func(t *testing.T) {
		var fields, want []string
		for i := range 120 {
			fields, want = append(fields, fmt.Sprintf("f%d: title", i)), append(want, fmt.Sprintf(`"f%d":"Dawn"`, i))
		}
		wantEqual(t, e.ask(t, `{ get_books(id: 5) { `+strings.Join(fields, " ")+` pages author { id } } }`),
			`{"data":{"get_books":{`+strings.Join(want, ",")+`,"pages":null,"author":{"id":2}}}}`)
	})
	t.Run("schemas, partitions, materialised views and comments", func(t *testing.T) {
		wantEqual(t, e.ask(t, `{ shop { list_books { book { title shop_books { stock } } } } get_events(id: 1, day: "2030-02-03") { book { id } } list_totals(limit: 1) @all { books } }`),
			`{"data":{"shop":{"list_books":[{"book":{"title":"The Dispossessed","shop_books":[{"stock":40}]}}]},"get_events":{"book":{"id":1}},"list_totals":[{"books":1},{"books":2},{"books":3}]}}`)
		wantContains(t, e.SDL(), "One of everything", "Past 53 bits", "What is sold", "enum mood")
		wantNoneOf(t, e.SDL(), "events_2030", "pg_class", "insert_totals")
		wantNoneOf(t, embedSQL(t, d.dsn, nil, skeinlib.Options{Exclude: []string{"shop.books.stock"}}).SDL(), "stock")
	})
	t.Run("root fields are a statement each, in one read-only transaction", func(t *testing.T) {
		statements := d.logged(t, func() {
			wantContains(t, e.ask(t, `{ list_authors(where: {name: {eq: "Ursula"}}) { books { editions { note } } } list_settings { read_only timeout } }`), `"read_only":"on"`, `ms"`)
		})
		if len(statements) != 5 || !strings.HasSuffix(statements[0], "READ ONLY") || statements[4] != "COMMIT" {
			t.Errorf("got %q", statements)
		}
		wantNoneOf(t, strings.Join(statements, ""), "Ursula", "password")
	})
	t.Run("a bad value fails only its own call", func(t *testing.T) {
		wantContains(t, e.ask(t, `{ a: get_events(id: 1, day: "soon") { id } b: get_events(id: 1, day: "2030-02-03") { id } get_books(id: 1) { id } }`),
			`{"a":null,"b":{"id":1},"get_books":{"id":1}}`, "BAD_ARGUMENT", "soon")
		got := e.ask(t, `{ list_misread { pin } }`)
		wantContains(t, got, "a stored value")
		wantNoneOf(t, got, "hunter")
	})
	t.Run("a connection goes on past the statements that it keeps", func(t *testing.T) {
		for _, mode := range []string{"", "&default_query_exec_mode=exec"} {
			one := embedSQL(t, d.dsn+"&pool_max_conns=1"+mode, nil, skeinlib.Options{})
			for n := range 120 {
				wantEqual(t, one.ask(t, `{ count_books(where: {and: [`+strings.Repeat(`{id: {gt: 5}}`, n+1)+`]}) { count } }`), `{"data":{"count_books":[{"count":1}]}}`)
			}
		}
	})
	t.Run("a reply is bounded", func(t *testing.T) {
		d.exec(t, `CREATE VIEW huge AS SELECT repeat('x', 3000000) AS text`)
		small := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 1024}})
		wantContains(t, small.ask(t, `{ list_huge { text } list_numbers(limit: 999) { n } get_books(id: 1) { id } }`),
			`{"list_huge":null,"list_numbers":null,"get_books":{"id":1}}`, "REPLY_TOO_LARGE")
	})
	t.Run("cancelling stops the statement", func(t *testing.T) {
		const running = `application_name = 'skein' AND state = 'active'`
		unbounded := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{Timeout: skeinlib.NoLimit}})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan []byte, 1)
		go func() { done <- unbounded.Execute(ctx, skeinlib.Request{Query: `{ list_endless { n } }`}).JSON }()
		d.log.await(t, func() bool { return sessions(t, running+` AND query LIKE '%endless%'`) == "1" })
		cancel()
		wantContains(t, string(<-done), "CANCELLED")
		d.log.await(t, func() bool { return sessions(t, running) == "0" })
	})
	t.Run("a reload closes the old connections", func(t *testing.T) {
		old := embedSQL(t, d.dsn+"&application_name=old&pool_max_conn_idle_time=1h", nil, skeinlib.Options{})
		wantEqual(t, sessions(t, `application_name = 'old'`), "1")
		if err := old.Reload(t.Context(), []graph.Source{sql.New(d.dsn, nil)}, &skeinlib.Options{OutputDir: t.TempDir()}); err != nil {
			t.Fatal(err)
		}
		d.log.await(t, func() bool { return sessions(t, `application_name = 'old'`) == "0" })
		wantContains(t, old.ask(t, `{ get_books(id: 1) { id } }`), `{"id":1}`)
	})
	t.Run("only what the user may read is offered", func(t *testing.T) {
		clerk := embedSQL(t, d.as("clerk", "postgres"), nil, skeinlib.Options{AllowWrite: true})
		wantNoneOf(t, clerk.SDL(), "password", "books", "insert_", "update_", "delete_")
		wantContains(t, fmt.Sprint(clerk.Report().Skips), "LIST books")
		wantEqual(t, clerk.ask(t, `{ get_authors(id: 3) { name } count_authors { count } }`), `{"data":{"get_authors":{"name":"Iain"},"count_authors":[{"count":4}]}}`)
	})
	t.Run("row-level security", func(t *testing.T) { rowLevelSecurity(t, d) })
	t.Run("the catalog takes as many statements for 2,000 tables as for one", func(t *testing.T) {
		d.exec(t, `CREATE DATABASE many`)
		many := openSQL(t, "pgx", d.as("postgres", "many"))
		many.exec(t, `CREATE TABLE t0 (id int PRIMARY KEY)`)
		load := func() { embedSQL(t, many.dsn, nil, skeinlib.Options{}) }
		few := d.logged(t, load)
		many.exec(t, `DO $$ BEGIN FOR i IN 1..1999 LOOP EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, up_id int REFERENCES t%s)', i, i - 1); END LOOP; END $$`)
		wantEqual(t, strconv.Itoa(len(d.logged(t, load))), strconv.Itoa(len(few)))
		wantEqual(t, output(t, skein(t, "query", "--sql", many.dsn, `{ list_t1999 { up { up { id } } } }`)), `{"data":{"list_t1999":[]}}`)
	})
	t.Run("the password is in no output", func(t *testing.T) {
		closed := "127.0.0.1:" + freePort(t)
		for dsn, want := range map[string]string{
			d.dsn:                            "list_books",
			d.as("nobody", "many"):           "refused the user or the password",
			d.as("postgres", "typo"):         "no such database",
			d.dsn + "&" + sqlPassword + "=1": "SQLSTATE 42704",
			"postgres://ann:" + sqlPassword + "@" + closed + "/db":                                 closed + " could not be used: connection refused",
			"postgres://" + closed + "/db?password=" + sqlPassword:                                 "connection refused",
			"host=" + strings.Replace(closed, ":", " port=", 1) + " user= password=" + sqlPassword: "connection refused",
		} {
			got := run(t, skein(t, "check", "--sql", dsn, "--debug"))
			wantContains(t, got.stdout+got.stderr, want)
			wantNoneOf(t, got.stdout+got.stderr, sqlPassword)
		}
		wantNoneOf(t, output(t, skein(t, "query", "--sql", d.dsn, "--dry-run", `{ list_books { id } }`)), sqlPassword)
	})
}

func rowLevelSecurity(t *testing.T, d *sqlDatabase) {
	// With one connection, anything that a caller left on it would show.
	dsn := d.as("gate", "postgres") + "&pool_max_conns=1"
	e := embedSQL(t, dsn, &sql.Options{RoleClaim: "app.role"}, skeinlib.Options{AllowWrite: true})
	caller := func(subject, role string) *graph.Identity {
		return &graph.Identity{Subject: subject, Claims: json.RawMessage(`{"app":{"role":` + role + `}}`)}
	}
	ann, bo, auditor := caller("ann", `"member"`), caller("bo", `"member"`), caller("cy", `"auditor"`)
	const notes = `{ list_notes { body } }`
	wantEqual(t, flatRows(t, e.askAs(t, ann, notes)), "hers")
	wantEqual(t, flatRows(t, e.askAs(t, bo, notes)), "his")
	wantEqual(t, flatRows(t, e.askAs(t, auditor, notes)), d.rows(t, `SELECT body FROM notes ORDER BY id`))
	for _, id := range []*graph.Identity{
		nil, caller("", `"auditor"`), {Subject: "ann"}, caller("ann", `""`), caller("ann", `"none"`), caller("ann", `["auditor"]`),
		caller("ann", `"postgres"`), caller("ann", `"auditor; RESET ROLE"`),
	} {
		wantContains(t, e.askAs(t, id, notes), `"list_notes":null`, "FORBIDDEN")
	}
	wantEqual(t, flatRows(t, e.askAs(t, auditor, `{ shop { list_books { stock } } }`)), "40")
	wantContains(t, e.askAs(t, ann, `{ shop { list_books { stock } } count_notes { count } }`), "FORBIDDEN", `[{"count":1}]`)

	wantEqual(t, flatRows(t, e.askAs(t, bo, `mutation { insert_notes(input: {body: "more"}) { owner } }`)), "bo")
	wantContains(t, e.askAs(t, bo, `mutation { insert_notes(input: {owner: "ann"}) { id } }`), "FORBIDDEN", "row-level security")
	wantContains(t, e.askAs(t, bo, `mutation { update_notes(id: 1, input: {body: ""}) { id } }`), "NOT_FOUND")
	wantContains(t, e.askAs(t, bo, `mutation { delete_notes(id: 1) { body } }`), "NOT_FOUND", `"delete_notes":null`)
	wantEqual(t, d.rows(t, `SELECT owner, body FROM notes ORDER BY id`), "ann|hers\nbo|his\nbo|more")

	fixed := embedSQL(t, dsn, &sql.Options{Role: "member"}, skeinlib.Options{})
	wantEqual(t, flatRows(t, fixed.askAs(t, caller("ann", `"auditor"`), notes)), "hers")
	wantNoneOf(t, fixed.SDL(), "shop")
	wantContains(t, run(t, skein(t, "query", "--sql", dsn, "--sql-role", "member", notes)).stdout, "FORBIDDEN", "signed-in")
	wantContains(t, run(t, skein(t, "check", "--sql", d.dsn, "--sql-role-claim", "role")).stdout, "bypasses row-level security")
}
