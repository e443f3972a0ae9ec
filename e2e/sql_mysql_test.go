//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

func mysqlWrites(t *testing.T, s *mysqlServer) {
	d := s.create(t, "writes", `
		CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9), hidden VARCHAR(9) DEFAULT 'hunter', UNIQUE KEY one_name (name, hidden));
		CREATE TRIGGER shout BEFORE INSERT ON counted FOR EACH ROW SET NEW.name = UPPER(NEW.name);
		CREATE TRIGGER keep BEFORE DELETE ON counted FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Rows are ''kept''';
		CREATE TABLE random (id CHAR(36) DEFAULT (uuid()) PRIMARY KEY, n INT);
		CREATE TABLE made (id INT PRIMARY KEY, n INT);
		CREATE TRIGGER make BEFORE INSERT ON made FOR EACH ROW SET NEW.id = (SELECT count(*) FROM made) + 100, NEW.n = ABS(NEW.n);
		CREATE TABLE keyless (n INT, price DECIMAL(4, 1), serial DOUBLE DEFAULT (RAND()));
		CREATE TABLE timed (at DATETIME PRIMARY KEY, n INT);
		CREATE TABLE packed (id BINARY(2) PRIMARY KEY, n INT)`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
	write := func(t *testing.T, field string) string { return e.ask(t, "mutation { "+field+" }") }

	t.Run("a write gives its own row", func(t *testing.T) {
		for _, c := range [][2]string{
			{`insert_counted(input: {name: "ann"}) { id name }`, "1|ANN"},
			{`insert_counted(input: {id: null}) { id }`, "2"},
			{`insert_counted(input: {id: 0, name: "bo"}) { id }`, "0"},
			{`update_counted(id: 1, input: {name: "ANN"}) { name }`, "ANN"},
			{`update_counted(id: 2, input: {id: 7}) { id }`, "7"},
			{`insert_made(input: {n: 1}) { id }`, "100"},
			{`insert_made(input: {n: 1}) { id }`, "101"},
			{`insert_timed(input: {at: "2030-01-31T09:30:00.25Z"}) { at }`, "2030-01-31T09:30:00"},
			{`update_timed(at: "2030-01-31T10:30+01:00", input: {n: 1}) { n }`, "1"},
			{`insert_packed(input: {id: "AP8="}) { id }`, "AP8="},
			{`delete_packed(id: "AP8=") { id }`, "AP8="},
		} {
			wantEqual(t, flatRows(t, write(t, c[0])), c[1])
		}
		for _, c := range [][2]string{
			{`insert_random(input: {n: 1}) { id }`, `SELECT id FROM random`},
			{`insert_keyless(input: {n: 1, price: 1.26}) { price serial }`, `SELECT price, serial FROM keyless`},
		} {
			first, second := flatRows(t, write(t, c[0])), flatRows(t, write(t, c[0]))
			if stored := d.rows(t, c[1]); stored != first+"\n"+second && stored != second+"\n"+first {
				t.Errorf("%s gave %s and %s, but stored %s", c[0], first, second, stored)
			}
		}
	})
	t.Run("a write whose row cannot be found is undone", func(t *testing.T) {
		wantContains(t, write(t, `insert_made(input: {n: -1}) { id }`), "could not be found", "Nothing was changed")
		wantEqual(t, d.rows(t, `SELECT count(*) FROM made`), "2")
	})
	t.Run("an error quotes no stored value", func(t *testing.T) {
		got := write(t, `insert_counted(input: {name: "ann"}) { id }`)
		wantContains(t, got, "UNIQUE_VIOLATION", "one_name")
		wantNoneOf(t, got, "hunter")
		wantContains(t, write(t, `delete_counted(id: 1) { id }`), "CONSTRAINT_VIOLATION", "Rows are 'kept'")
	})
	t.Run("a write that waits for a lock is stopped and undone", func(t *testing.T) {
		tx, err := d.BeginTx(t.Context(), nil)
		if err == nil {
			_, err = tx.ExecContext(t.Context(), `UPDATE counted SET name = 'held' WHERE id = 1`)
		}
		if err != nil {
			t.Fatal(err)
		}
		hasty := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true, Limits: skeinlib.Limits{Timeout: 300 * time.Millisecond}})
		wantEqual(t, flatRows(t, e.ask(t, `{ get_counted(id: 1) { name } }`)), "ANN")
		wantContains(t, hasty.ask(t, `mutation { update_counted(id: 1, input: {name: "late"}) { id } }`), "TIMEOUT")
		s.awaitSessions(t, `info LIKE 'UPDATE%'`, "0")
		_ = tx.Rollback()
		wantEqual(t, d.rows(t, `SELECT name FROM counted WHERE id = 1`), "ANN")
	})
}

// awaitSessions waits until a number of the sessions that are not the test's own meet a condition.
func (s *mysqlServer) awaitSessions(t *testing.T, condition, number string) {
	t.Helper()
	query := `SELECT count(*) FROM information_schema.processlist WHERE user <> 'root' AND ` + condition
	if err := s.Await(func() bool { return s.root.rows(t, query) == number }); err != nil {
		t.Fatal(err)
	}
}

func mysqlCatalog(t *testing.T, s *mysqlServer, d *sqlDatabase) {
	s.create(t, "shop", `CREATE TABLE stock (id INT PRIMARY KEY, book_id INT, FOREIGN KEY (book_id) REFERENCES lending.books (id)); INSERT INTO stock VALUES (1, 2)`)
	t.Run("comments, views and engines", func(t *testing.T) {
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
		wantContains(t, e.SDL(), "One of everything", "Past 53 bits", "enum kinds_mood", "list_ledger", "delete_books")
		wantNoneOf(t, e.SDL(), "stock", "insert_long_books", "insert_ledger", "delete_ledger", "VIEW")
		wantContains(t, fmt.Sprint(e.Report().Skips), "no transactions")
	})
	t.Run("with no database in the DSN, each is a domain", func(t *testing.T) {
		e := embedSQL(t, s.dsn("owner", ""), nil, skeinlib.Options{})
		wantEqual(t, flatRows(t, e.ask(t, `{ shop { list_stock { book { title shop_stock { id } } } } }`)), "The Dispossessed|1")
		wantNoneOf(t, e.SDL(), "performance_schema", "time_zone")
	})
	t.Run("only what the user may do is offered", func(t *testing.T) {
		byDefault := map[bool]string{false: "TO", true: "FOR"}[s.isMariaDB]
		d.exec(t, `CREATE USER clerk IDENTIFIED BY '`+sqlPassword+`'; CREATE ROLE weeder; GRANT weeder TO clerk; SET DEFAULT ROLE weeder `+byDefault+` clerk;
			GRANT SELECT (id, name), UPDATE (name) ON authors TO clerk; GRANT SELECT (book_id, note) ON editions TO clerk; GRANT SELECT (id, book_id) ON loans TO clerk;
			GRANT SELECT, DELETE ON numbers TO weeder`)
		clerk := embedSQL(t, s.dsn("clerk", "lending"), nil, skeinlib.Options{AllowWrite: true})
		wantContains(t, clerk.SDL(), "delete_numbers", "list_editions")
		wantNoneOf(t, clerk.SDL(), "password", "books", "insert_", "update_numbers", "delete_authors", "get_editions", "editions: editions")
		wantEqual(t, flatRows(t, clerk.ask(t, `mutation { update_authors(id: 3, input: {name: "Iain"}) { name } }`)), "Iain")
		d.exec(t, `REVOKE UPDATE (name) ON authors FROM clerk`)
		got := clerk.ask(t, `mutation { update_authors(id: 3, input: {name: "Iain"}) { name } }`)
		wantContains(t, got, "FORBIDDEN")
		wantNoneOf(t, got, "clerk")
	})
	t.Run("what only one of the servers has", func(t *testing.T) {
		script, input, want := `CREATE TABLE own (id BINARY(16) DEFAULT (UUID_TO_BIN(UUID(), 1)) PRIMARY KEY, a POINT SRID 4326, b VECTOR(1))`, `a: "POINT(1 2)", b: "AACAPw=="`, "POINT(1 2)|AACAPw=="
		if s.isMariaDB {
			script = `CREATE SEQUENCE next; CREATE TABLE own (id INT DEFAULT NEXTVAL(next) PRIMARY KEY, a UUID, b INET6) WITH SYSTEM VERSIONING`
			input, want = `a: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", b: "::1"`, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|::1"
		}
		e := embedSQL(t, s.create(t, "own", script).dsn, nil, skeinlib.Options{AllowWrite: true})
		wantEqual(t, flatRows(t, e.ask(t, `mutation { insert_own(input: {`+input+`}) { a b } }`)), want)
		where := strings.NewReplacer(`: "`, `: {eq: "`, `",`, `"},`).Replace(input) + "}"
		wantEqual(t, flatRows(t, e.ask(t, `{ list_own(where: {`+where+`}, order_by: {b: asc}) { a b } }`)), want)
		wantContains(t, e.SDL(), "update_own")
		wantNoneOf(t, e.SDL(), "list_next")
	})
}

func mysqlConnections(t *testing.T, s *mysqlServer, d *sqlDatabase) {
	t.Run("a read cannot write", func(t *testing.T) {
		sly := s.create(t, "sly", `CREATE TABLE marks (n INT);
			CREATE FUNCTION mark() RETURNS INT DETERMINISTIC BEGIN INSERT INTO marks VALUES (1); RETURN 1; END;
			CREATE VIEW marking AS SELECT 1 AS n`)
		e := embedSQL(t, sly.dsn, nil, skeinlib.Options{})
		sly.exec(t, `CREATE OR REPLACE VIEW marking AS SELECT mark() AS n`)
		wantContains(t, e.ask(t, `{ list_marking { n } }`), "FORBIDDEN", "READ ONLY")
		wantEqual(t, sly.rows(t, `SELECT count(*) FROM marks`), "0")
	})
	t.Run("cancelling stops the statement", func(t *testing.T) {
		unbounded := embedSQL(t, d.dsn+"&pool_max_conns=1", nil, skeinlib.Options{Limits: skeinlib.Limits{Timeout: skeinlib.NoLimit}})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan []byte, 1)
		go func() { done <- unbounded.Execute(ctx, skeinlib.Request{Query: `{ list_endless { n } }`}).JSON }()
		s.awaitSessions(t, `info LIKE '%endless%' AND command = 'Execute'`, "1")
		cancel()
		wantContains(t, string(<-done), "CANCELLED")
		s.awaitSessions(t, `info LIKE '%endless%'`, "0")
		wantContains(t, unbounded.ask(t, `{ get_books(id: 1) { id } }`), `{"id":1}`)
	})
	t.Run("the server's own timeout is not raised", func(t *testing.T) {
		setting := map[bool]string{false: "max_execution_time = 1000", true: "max_statement_time = 1"}[s.isMariaDB]
		d.exec(t, `SET GLOBAL `+setting)
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{Timeout: time.Hour}})
		d.exec(t, `SET GLOBAL `+setting+` * 0`)
		wantContains(t, e.ask(t, `{ list_endless { n } }`), "TIMEOUT")
	})
	t.Run("a bad value fails only its own call", func(t *testing.T) {
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{})
		wantContains(t, e.ask(t, `{ a: count_kinds(where: {western: {eq: "花"}}) { count } b: count_kinds(where: {western: {eq: "x"}}) { count } }`), `{"a":null,"b":[{"count":0}]}`)
	})
	t.Run("a lost connection is replaced, and a reload closes the old ones", func(t *testing.T) {
		d.exec(t, `CREATE USER old IDENTIFIED BY '`+sqlPassword+`'; GRANT SELECT ON lending.* TO old`)
		old := embedSQL(t, s.dsn("old", "lending"), nil, skeinlib.Options{})
		d.exec(t, `KILL `+d.rows(t, `SELECT id FROM information_schema.processlist WHERE user = 'old'`))
		s.awaitSessions(t, `user = 'old'`, "0")
		wantContains(t, old.ask(t, `{ get_books(id: 1) { id } }`), `{"id":1}`)
		if err := old.Reload(t.Context(), []graph.Source{sql.New(d.dsn, nil)}, &skeinlib.Options{OutputDir: t.TempDir()}); err != nil {
			t.Fatal(err)
		}
		s.awaitSessions(t, `user = 'old'`, "0")
	})
	t.Run("TLS, and no password in any output", func(t *testing.T) {
		closed, authority := "127.0.0.1:"+freePort(t), filepath.Join(s.Dir, "data", "ca.pem")
		cases := map[string]string{
			d.dsn: "list_books", d.dsn + "&ssl-mode=DISABLED": "list_books", d.dsn + "&socket=" + filepath.Join(s.Dir, "socket"): "list_books",
			s.dsn("nobody", "lending"):                          "refused the user or the password",
			s.dsn("owner", sqlPassword):                         "no such database",
			d.dsn + "&allowAllFiles=true":                       "does not know",
			d.dsn + "&" + sqlPassword + "=1":                    "does not know",
			"mysql://ann:" + sqlPassword + "@" + closed + "/db": closed + " could not be used: connection refused",
		}
		if s.isMariaDB {
			cases[d.dsn+"&ssl-mode=REQUIRED"] = "does not offer TLS"
		} else {
			d.exec(t, `CREATE USER sealed IDENTIFIED BY '`+sqlPassword+`' REQUIRE X509; GRANT SELECT ON lending.* TO sealed`)
			pair := "&ssl-cert=" + filepath.Join(s.Dir, "data", "client-cert.pem") + "&ssl-key=" + filepath.Join(s.Dir, "data", "client-key.pem")
			cases[s.dsn("sealed", "lending")], cases[s.dsn("sealed", "lending")+pair] = "refused the user", "list_books"
			cases[d.dsn+"&ssl-mode=VERIFY_IDENTITY"], cases[d.dsn+"&ssl-ca="+authority] = "not trusted", "not trusted"
			cases[d.dsn+"&ssl-mode=VERIFY_CA&ssl-ca="+authority] = "list_books"
			cases[d.dsn+"&ssl-mode=VERIFY_CA&ssl-ca="+filepath.Join(s.Dir, "data", "client-cert.pem")] = "not trusted"
		}
		for dsn, want := range cases {
			got := run(t, skein(t, "check", "--sql", dsn, "--debug"))
			wantContains(t, got.stdout+got.stderr, want)
			wantNoneOf(t, got.stdout+got.stderr, sqlPassword)
		}
		wantNoneOf(t, output(t, skein(t, "query", "--sql", d.dsn, "--dry-run", `{ list_books { id } }`)), sqlPassword)
		wantContains(t, run(t, skein(t, "check", "--sql", d.dsn, "--sql-role", "member")).stderr, "no row-level security")
	})
}

func mysqlSecrets(t *testing.T, s *mysqlServer) {
	vault := s.create(t, "vault", `
		CREATE TABLE users (id INT PRIMARY KEY, password_hash TEXT, prefs JSON, cfg TEXT, nick TEXT);
		INSERT INTO users VALUES (1, 's3cr3t', '{"smtp": {"password": "s3cr3t"}}', '{"ClientSecret": "s3cr3t"}', 'ada');
		CREATE TABLE settings (name VARCHAR(99) PRIMARY KEY, value TEXT);
		INSERT INTO settings VALUES ('smtp_password', 's3cr3t'), ('theme', 'dark');
		CREATE TABLE events (id INT PRIMARY KEY, payload JSON);
		INSERT INTO events `+series("20000")+` SELECT i, JSON_OBJECT('total_tokens', i) FROM series`)
	wantSecretsKept(t, vault.dsn)
}
