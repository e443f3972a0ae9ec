package sql_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

func loadError(t *testing.T, dsn string, opts *sql.Options) string {
	t.Helper()
	_, err := skein.New(t.Context(), []graph.Source{sql.New(dsn, opts)}, &skein.Options{OutputDir: t.TempDir()})
	if err == nil {
		t.Fatalf("%s loaded", dsn)
	}
	return err.Error()
}

func TestOnlyADatabaseIsOpenedAndNoneIsCreated(t *testing.T) {
	dir := t.TempDir()
	typo, text := filepath.Join(dir, "typo.db"), filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(text, bytes.Repeat([]byte("not a database\n"), 99), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, loadError(t, typo, nil), typo, "no such file")
	contains(t, loadError(t, "file:"+filepath.ToSlash(typo)+"?mode=rwc", nil), "no such file")
	contains(t, loadError(t, ":memory:", nil), "no such file")
	contains(t, loadError(t, text, nil), text, "not a SQLite database")
	contains(t, loadError(t, dir, nil), "not a file")
	contains(t, loadError(t, "", nil), "empty")
	contains(t, loadError(t, database(t, library), &sql.Options{Role: "reader"}), "SQLite has no roles")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder has %v", entries)
	}
}

func TestAPathIsTakenAsItIs(t *testing.T) {
	plain := database(t, library)
	odd := filepath.Join(filepath.Dir(plain), "a b#%41=é.db")
	before, _ := os.ReadFile(plain)
	if err := os.WriteFile(odd, before, 0o400); err != nil {
		t.Fatal(err)
	}
	for _, dsn := range []string{odd, "sqlite:" + plain, "sqlite://" + filepath.ToSlash(plain), "file:" + filepath.ToSlash(plain) + "?cache=shared"} {
		serveSources(t, nil, sql.New(dsn, nil)).want(`{ count_books { count } }`, `{"count_books":[{"count":5}]}`)
	}
	if after, _ := os.ReadFile(plain); !bytes.Equal(before, after) {
		t.Error("reading changed the file")
	}
}

// None of these names a server: each fails to parse, or is taken for a path.
func TestAMalformedDSNIsNeverQuoted(t *testing.T) {
	for _, dsn := range []string{
		"postgres://ann:hunter2@127.0.0.1:port/db", "postgres://ann:hunter2%zz@127.0.0.1/db", "postgres://127.0.0.1/db?password=hunter2&sslmode=bad",
		"host=127.0.0.1 password='hunter2", "host=127.0.0.1 port=x password=hunter2", "host=127.0.0.1 sslmode= password=hunter2",
		"postgres:/ann:hunter2@127.0.0.1/db", "ann:hunter2@127.0.0.1/db", "mysql://ann:hunter2@127.0.0.1/db", "jdbc:postgresql://127.0.0.1/db?password=hunter2",
		"Host=127.0.0.1;Password=hunter2", "file:missing.db?_key=hunter2",
	} {
		lacks(t, loadError(t, dsn, nil), "hunter2")
	}
}

func TestWhatIsBrokenIsReportedAndTheRestIsServed(t *testing.T) {
	s := serve(t, library+`CREATE TABLE gone (id); CREATE VIEW broken AS SELECT id FROM gone; DROP TABLE gone;
		CREATE VIEW whole AS SELECT name FROM authors;
		CREATE TABLE orphans (id INTEGER PRIMARY KEY AUTOINCREMENT, a REFERENCES gone, b REFERENCES BOOKS (missing), c_id REFERENCES BOOKS (ID));
		CREATE VIRTUAL TABLE words USING fts5(body); INSERT INTO words VALUES ('wool');`, &skein.Options{AllowWrite: true})
	contains(t, fmt.Sprint(s.Report()), "LIST broken", "no such table", "orphans(a) refers to gone", "orphans(b) refers to books")
	s.want(`{ list_whole { name } list_words { body } list_orphans { c { id } } }`,
		`{"list_whole":[{"name":"Iain"},{"name":"Octavia"},{"name":"Ursula"}],"list_words":[{"body":"wool"}],"list_orphans":[]}`)
	lacks(t, s.SDL(), "words_data", "sqlite_", "insert_whole", "get_whole", "insert_words")
}

func TestKeysGetUnambiguousNames(t *testing.T) {
	s := serve(t, `
		CREATE TABLE users (id INTEGER PRIMARY KEY, boss_id REFERENCES users, posts INTEGER, a, b, UNIQUE (a, b));
		CREATE TABLE posts (id INTEGER PRIMARY KEY, user TEXT, user_id REFERENCES users, FOREIGN KEY (user_id) REFERENCES users);
		CREATE TABLE mail (id INTEGER PRIMARY KEY, senderId REFERENCES users, "reader id" REFERENCES users, paid REFERENCES users);
		CREATE TABLE profiles (id INTEGER PRIMARY KEY REFERENCES users);
		CREATE TABLE trips (a1, b1, a2, b2, FOREIGN KEY (a1, b1) REFERENCES users (a, b), FOREIGN KEY (a2, b2) REFERENCES users (a, b));
		INSERT INTO users VALUES (1, NULL, 0, 1, 2), (2, 1, 0, 2, 1); INSERT INTO trips VALUES (1, 2, 2, 1);`, nil)
	s.want(`{ list_posts { user user_ref { id } } list_mail { sender { id } reader { id } paid_ref { id } } list_profiles { users { id } }
		list_trips { users_by_a1_b1 { id } users_by_a2_b2 { id } }
		get_users(id: 1) { boss { id } users_by_boss { id } posts_list { id } mail_by_sender { id } mail_by_paid { id } profiles { id } trips_by_a1_b1 { a2 } trips_by_a2_b2 { a2 } } }`,
		`{"list_posts":[],"list_mail":[],"list_profiles":[],"list_trips":[{"users_by_a1_b1":{"id":1},"users_by_a2_b2":{"id":2}}],`+
			`"get_users":{"boss":null,"users_by_boss":[{"id":2}],"posts_list":[],"mail_by_sender":[],"mail_by_paid":[],"profiles":[],"trips_by_a1_b1":[{"a2":2}],"trips_by_a2_b2":[]}}`)
}

func TestAwkwardIdentifiers(t *testing.T) {
	s := serve(t, `CREATE TABLE "Order ""Lines"".x" ("and" INTEGER PRIMARY KEY, "not", "limit", "a b", a_b, "'; --", "true", "__typename", "", c0, t1);
		INSERT INTO "Order ""Lines"".x" VALUES (1, 2, 3, 4, 5, 6, 0, 8, 9, 10, 11);
		CREATE TABLE "名前" (id); CREATE TABLE "住所" (id); CREATE TABLE Query (id); CREATE TABLE order_by (id); CREATE TABLE k (id); CREATE TABLE Query_where (id);`, nil)
	var fields []string
	for line := range strings.Lines(strings.Split(strings.Split(s.SDL(), "type Order_Lines_x {\n")[1], "}")[0]) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields = append(fields, fmt.Sprint("f", len(fields), ": ", name))
	}
	s.want(`{ list_Order_Lines_x(where: {and_column: {eq: 1}, and: {not_column: {eq: 2}, limit: {eq: 3}}}, order_by: {and: desc}) { `+strings.Join(fields, " ")+` } }`,
		`{"list_Order_Lines_x":[{"f0":1,"f1":2,"f2":3,"f3":4,"f4":5,"f5":6,"f6":0,"f7":8,"f8":9,"f9":10,"f10":11}]}`)
	s.want(`{ list_Query { id } list_order_by { id } list_Query_where { id } a: list_k(where: {id: {eq: 1}}) { id } b: list_k(where: {id: {eq: 2}}) { id } }`,
		`{"list_Query":[],"list_order_by":[],"list_Query_where":[],"a":[],"b":[]}`)
	if warnings := s.Report().Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}

func TestCommentsBecomeDescriptions(t *testing.T) {
	sdl := serve(t, `CREATE TABLE yarns ( -- What is in stock
		id INTEGER PRIMARY KEY, -- On the label
		-- In grams,
		-- when dry
		[net weight] DECIMAL(6, 2) DEFAULT (1),
		colour TEXT DEFAULT '-- not, this' /* As dyed */,
		plain TEXT
	)`, nil).SDL()
	contains(t, strings.Join(strings.Fields(sdl), " "),
		`"What is in stock" type yarns { "On the label" id: Int "In grams, when dry" net_weight: Decimal "As dyed" colour: String plain: String }`)
}

func TestTwoDatabasesShareTheirComparisons(t *testing.T) {
	path := database(t, library)
	s := serveSources(t, nil, skein.Mount("a", sql.New(path, nil), nil), skein.Mount("b", sql.New(path, nil), nil))
	if n := strings.Count(s.SDL(), "_filter {"); n != 3 {
		t.Errorf("there are %d comparisons, not one each for Int, String and a sum's Decimal", n)
	}
	s.want(`{ a { count_books { count } } b { get_books(id: 1) { id } } }`, `{"a":{"count_books":[{"count":5}]},"b":{"get_books":{"id":1}}}`)
}
