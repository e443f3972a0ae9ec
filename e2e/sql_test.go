//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/e2e/programs"
)

func TestSQLite(t *testing.T) {
	d := openSQL(t, "sqlite", filepath.Join(t.TempDir(), "library.db"), "library.sql")
	sqlSuite(t, d)
	t.Run("a database in WAL mode is read in a folder that cannot be written", func(t *testing.T) {
		home, err := programs.NewHome(t.Context(), "postgres") // Root could write in any folder.
		if err != nil {
			t.Fatal(err)
		}
		defer home.Remove()
		dir, owner := home.Dir, home.Owner
		path, program := filepath.Join(dir, "wal.db"), filepath.Join(dir, "skein")
		wal := openSQL(t, "sqlite", path)
		wal.exec(t, `PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (7)`)
		built, err := os.ReadFile(binary) // The user nobody cannot reach it where it is.
		for _, err := range []error{err, wal.Close(), os.WriteFile(program, built, 0o755), os.Chmod(dir, 0o555)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		defer func() { _ = os.Chmod(dir, 0o755) }()
		cmd := command(t, program, "query", "--sql", path, "{ list_t { n } }")
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		wantEqual(t, output(t, cmd), `{"data":{"list_t":[{"n":7}]}}`)
	})
}

func TestPostgreSQL(t *testing.T) {
	d := startPostgres(t)
	postgresSuite(t, d)
	sqlSuite(t, d)
}

var sqlReads = []struct{ query, sql string }{
	{`list_books { id title pages price published }`, `SELECT id, title, pages, price, CAST(published AS TEXT) FROM books ORDER BY id`},
	{`list_books(order_by: [{in_print: desc}, {title: asc}], limit: 3, offset: 2) { title }`, `SELECT title FROM books ORDER BY in_print DESC, title LIMIT 3 OFFSET 2`},
	{`list_books(order_by: {pages: desc_nulls_last}) { id }`, `SELECT id FROM books ORDER BY pages DESC NULLS LAST`},
	{`list_books(where: {pages: {gt: 200, lte: 340}, in_print: {eq: true}}) { id }`, `SELECT id FROM books WHERE pages > 200 AND pages <= 340 AND in_print ORDER BY id`},
	{`list_books(where: {or: [{price: {gte: 10.5}}, {price: {is_null: true}}], not: {id: {in: [3, 99999999999]}}}) { id }`,
		`SELECT id FROM books WHERE (price >= 10.5 OR price IS NULL) AND id <> 3 ORDER BY id`},
	{`list_books(where: {published: {lt: "1979-06-01", like: "19%"}, price: {ne: "7.5"}}) { id }`, `SELECT id FROM books WHERE published < '1979-06-01' AND price <> 7.5 ORDER BY id`},
	{`list_books(where: {not: {or: [{id: {in: []}}, {or: []}]}, title: {ilike: "%E%"}}) { id }`, `SELECT id FROM books WHERE lower(title) LIKE '%e%' ORDER BY id`},
	{`list_authors(where: {name: {like: "%\\%\\_\\\\", in: ["O'Brien \"%_\\", "NULL", "a,b"]}}) { name }`, `SELECT name FROM authors WHERE id = 4`},
	{`list_numbers { n }`, `SELECT n FROM numbers ORDER BY n LIMIT 100`},
	{`list_numbers(order_by: {third: desc}) @all(max: 3000) { n }`, `SELECT n FROM numbers ORDER BY third DESC, n`},
	{`list_numbers(order_by: {maybe: asc}, offset: 7) @all(max: 2000) { n }`, `SELECT n FROM numbers ORDER BY maybe NULLS LAST, n LIMIT 2000 OFFSET 7`},
	{`list_numbers(order_by: {maybe: desc}) @all(max: 3000) { n }`, `SELECT n FROM numbers ORDER BY maybe DESC NULLS LAST, n`},
	{`list_editions(limit: 1) @all { book_id number }`, `SELECT book_id, number FROM editions ORDER BY 1, 2`},
	{`get_editions(book_id: 1, number: 2) { note book { author { name } } }`,
		`SELECT note, name FROM editions JOIN books b ON b.id = book_id JOIN authors a ON a.id = author_id WHERE book_id = 1 AND number = 2`},
	{`list_authors { name books(order_by: {title: asc}, limit: 2) { title } }`,
		`SELECT name, title FROM (SELECT *, row_number() OVER (PARTITION BY author_id ORDER BY title) AS n FROM books) b JOIN authors a ON a.id = author_id WHERE n <= 2 ORDER BY a.id, n`},
	{`list_authors { name books { title editions { number loans { id } } } }`,
		`SELECT name, title, edition, l.id FROM authors a JOIN books b ON author_id = a.id JOIN loans l ON book_id = b.id ORDER BY a.id, b.id`},
	{`list_authors { name authors_by_mentor { name mentor { id } } }`, `SELECT m.name, a.name, m.id FROM authors m JOIN authors a ON a.mentor_id = m.id ORDER BY m.id, a.id`},
	{`list_authors { id loans_by_lender { borrower { name } } }`, `SELECT lender_id, name FROM loans l JOIN authors a ON a.id = borrower_id ORDER BY lender_id, l.id`},
	{`list_loans { id editions { note } }`, `SELECT id, note FROM loans l LEFT JOIN editions e ON (e.book_id, number) = (l.book_id, edition) ORDER BY id`},
	{`list_long_books { title pages }`, `SELECT * FROM long_books ORDER BY title`},
	{`list_newest(limit: 1) @all { title }`, `SELECT title FROM books ORDER BY id DESC`},
	{`list_newest(where: {pages: {gt: 200}}, offset: 1) { title }`, `SELECT title FROM books WHERE pages > 200 ORDER BY id DESC LIMIT 9 OFFSET 1`},
	{`list_newest(order_by: {title: asc}) { title }`, `SELECT title FROM books ORDER BY title`},
	{`list_ranked(limit: 7) @all(max: 3000) { n third }`, `SELECT * FROM ranked`},
	{`list_some_books { title }`, `SELECT * FROM some_books ORDER BY title`},
	{`list_visits(order_by: {page: desc}, limit: 1) @all { page seconds }`, `SELECT * FROM visits ORDER BY page DESC`},
	{`count_books { count sum { pages } avg { price } min { title } max { published } }`,
		`SELECT count(*), sum(pages), CAST(avg(price) AS DOUBLE PRECISION), min(title), CAST(max(published) AS TEXT) FROM books`},
	{`count_numbers(where: {n: {gt: 10}}, group_by: [third, maybe], order_by: [{count: asc}, {sum: {n: desc}}], limit: 4) { group { third maybe } count sum { n } }`,
		`SELECT third, maybe, count(*), sum(n) FROM numbers WHERE n > 10 GROUP BY 1, 2 ORDER BY 3, 4 DESC LIMIT 4`},
	{`list_Odd_Table(where: {and_column: {eq: "x"}, a_b: {ne: ""}}, order_by: {limit: asc}) { input and limit First_Name a_b _e123 true author author_ref { id } }`,
		`SELECT * FROM "Odd ""Table"".é" WHERE "and" = 'x'`},
}

// sqlSuite is what every database must pass.
func sqlSuite(t *testing.T, d *sqlDatabase) {
	base, server := listen(t, withEnv(skein(t, "serve", "--sql", d.dsn, "--allow-write", "--debug"), "SKEIN_BEARER_TOKEN=gate"))
	ask := func(t *testing.T, query string) string {
		t.Helper()
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/graphql", strings.NewReader(`{"query":`+strconv.Quote(query)+`}`))
		req.Header = http.Header{"Authorization": {"Bearer gate"}, "Content-Type": {"application/json"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = resp.Body.Close() }()
		body, _ := io.ReadAll(resp.Body)
		return strings.TrimSpace(string(body))
	}

	t.Run("reads agree with hand-written SQL", func(t *testing.T) {
		for _, read := range sqlReads {
			if got, want := flatRows(t, ask(t, "{ "+read.query+" }")), d.rows(t, read.sql); got != want || want == "" {
				t.Errorf("%s\ngot\n%.500s\nwant\n%.500s", read.query, got, want)
			}
		}
	})
	t.Run("a list says that there is more", func(t *testing.T) {
		wantContains(t, ask(t, `{ list_authors(limit: 2) { books(limit: 2) { id } } }`), `"list_authors":{"hint":"There is more: add @all, or pass offset: 2."}`, `"list_authors.books":`)
		wantNoneOf(t, ask(t, `{ list_authors(limit: 4) { books(limit: 3) { id } } }`), "extensions")
	})
	t.Run("statements do not grow with rows or with like calls", func(t *testing.T) {
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{})
		e.ask(t, `{ list_authors { books { editions { loans { lender { name } } } } } }`)
		wantEqual(t, e.ask(t, `{ a: get_books(id: 6) { title } b: get_books(id: 9) { title } c: get_books(id: 5) { title } }`),
			`{"data":{"a":{"title":"Excession"},"b":null,"c":{"title":"Dawn"}}}`)
		wantEqual(t, strconv.Itoa(strings.Count(e.log.String(), "statement=")), "2")
	})
	t.Run("a statement that runs out of time spares its siblings", func(t *testing.T) {
		got := run(t, skein(t, "query", "--sql", d.dsn, "--timeout", "3s", `{ list_endless { n } get_books(id: 5) { title } }`))
		wantContains(t, got.stdout, `{"list_endless":null,"get_books":{"title":"Dawn"}}`, `"TIMEOUT"`)
	})
	t.Run("an excluded column is closed by every way", func(t *testing.T) {
		e := embedSQL(t, d.dsn, nil, skeinlib.Options{Exclude: []string{"authors.password", "loans"}, AllowWrite: true})
		wantNoneOf(t, e.SDL(), "password", "loans")
		for _, query := range []string{
			`{ list_books { author { password } } }`, `{ list_authors(where: {password: {like: "h%"}}) { id } }`, `{ list_authors(order_by: {password: asc}) { id } }`,
			`{ count_authors(group_by: password) { count } }`, `{ count_authors { max { password } } }`, `{ list_authors @sort(by: "password") { id } }`,
			`{ list_authors { loans_by_lender { id } } }`, `mutation { update_authors(id: 1, input: {password: ""}) { id } }`,
		} {
			wantNoneOf(t, e.ask(t, query), `"data"`)
		}
		got := e.ask(t, `mutation { update_authors(id: 1, input: {name: null}) { id } }`)
		wantContains(t, got, "NOT_NULL_VIOLATION")
		wantNoneOf(t, got+e.log.String(), "hunter")
	})
	t.Run("an agent finds a table and reads it", func(t *testing.T) {
		c := newerClient.connect(t, onStdio("serve", "--sql", d.dsn))
		wantContains(t, c.call(t, "graphql_search", object{"query": "how many loans"}), "count_loans")
		wantEqual(t, c.call(t, "graphql_query", object{"query": `{ get_books(id: 4) { author { name } } }`}), `{"data":{"get_books":{"author":{"name":"Octavia"}}}}`)
		wantContains(t, c.refused(t, "graphql_query", object{"query": `mutation { delete_books(id: 4) { id } }`}), "WRITES_DISABLED")
	})
	t.Run("a hangup reads the tables again", func(t *testing.T) {
		d.exec(t, `CREATE TABLE latecomers (id integer); INSERT INTO latecomers VALUES (1)`)
		if err := server.Cmd.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		server.await(t, func() bool { return ask(t, `{ list_latecomers { id } }`) == `{"data":{"list_latecomers":[{"id":1}]}}` })
	})
	t.Run("a refused write names its constraint and changes nothing", func(t *testing.T) {
		const all = `SELECT * FROM authors a LEFT JOIN books b ON a.id = author_id LEFT JOIN loans l ON a.id = lender_id ORDER BY a.id, b.id, l.id`
		before := d.rows(t, all)
		for write, want := range map[string][]string{
			`insert_authors(input: {id: 9, name: "X", email: "u@example.com"})`: {"UNIQUE_VIOLATION", "one_email"},
			`insert_books(input: {id: 9, title: "X", author_id: 99})`:           {"FOREIGN_KEY_VIOLATION", "written_by"},
			`update_books(id: 1, input: {title: "X", pages: 0})`:                {"CHECK_VIOLATION", "has_pages"},
			`update_books(id: 1, input: {title: null})`:                         {"NOT_NULL_VIOLATION", "title"},
			`update_loans(id: 1, input: {edition: 9})`:                          {"FOREIGN_KEY_VIOLATION", "of_edition"},
			`delete_authors(id: 3)`:                                             {"FOREIGN_KEY_VIOLATION", "written_by"},
			`delete_authors(id: 99)`:                                            {"NOT_FOUND"},
		} {
			wantContains(t, ask(t, "mutation { "+write+" { id } }"), want...)
		}
		wantEqual(t, d.rows(t, all), before)
	})
	t.Run("writes agree with hand-written SQL", func(t *testing.T) {
		const book = `SELECT title, pages, author_id FROM books WHERE id = 7`
		wantEqual(t, ask(t, `mutation { insert_books(input: {id: 7, author_id: 4, title: "'); DROP TABLE books; --"}) { in_print author { books { id } } } }`),
			`{"data":{"insert_books":{"in_print":true,"author":{"books":[{"id":7}]}}}}`)
		wantEqual(t, d.rows(t, book), "'); DROP TABLE books; --|<nil>|4")
		wantEqual(t, flatRows(t, ask(t, `mutation { update_books(id: 7, input: {pages: 12, title: "花"}) { title pages author { id } } }`)), "花|12|4")
		wantEqual(t, d.rows(t, book), "花|12|4")
		wantEqual(t, flatRows(t, ask(t, `mutation { delete_books(id: 7) { title author { id } } }`)), "花|4")
		wantEqual(t, d.rows(t, book), "")
		wantEqual(t, ask(t, `mutation { insert_visits(input: {}) { page } update_Odd_Table(input_column: 2, input: {input: 3, a_b: "s"}) { input a_b } }`),
			`{"data":{"insert_visits":{"page":null},"update_Odd_Table":{"input":3,"a_b":"s"}}}`)
	})
	wantContains(t, server.String(), "INSERT INTO")
	wantNoneOf(t, server.String(), sqlPassword, "DROP TABLE")
}
