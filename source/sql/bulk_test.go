package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
)

const allBooks = `{ list_books { id pages } }`

func TestAWriteToManyRowsGivesThemAsItLeavesThem(t *testing.T) {
	s := serve(t, library+`CREATE TRIGGER shout AFTER UPDATE OF pages ON books BEGIN UPDATE books SET title = upper(title) WHERE id = new.id; END`, &skein.Options{AllowWrite: true})
	s.want(`mutation { update_many_books(where: {pages: {gt: 260}}, input: {pages: 1}) { count rows { title pages } by: rows { author { name } } } }`,
		`{"update_many_books":{"count":2,"rows":[{"title":"LAVINIA","pages":1},{"title":"KINDRED","pages":1}],"by":[{"author":{"name":"Ursula"}},{"author":{"name":"Octavia"}}]}}`)
	s.want(`mutation { update_many_books(where: {title: {eq: "Dawn"}}, input: {id: 50}) { rows { id } } }`, `{"update_many_books":{"rows":[{"id":50}]}}`)
	s.want(`mutation { insert_many_books(input: [{id: 9, title: "Z"}, {id: 7, title: "Y", author_id: 3}, {title: "X", author_id: 3}]) { count rows { id author { books { id } } } } }`,
		`{"insert_many_books":{"count":3,"rows":[{"id":9,"author":null},{"id":7,"author":{"books":[{"id":7},{"id":51}]}},{"id":51,"author":{"books":[{"id":7},{"id":51}]}}]}}`)
	s.want(`mutation { delete_many_books(where: {id: {gt: 4}}) { count rows @filter(where: {id: {gt: 9}}) { title } } }`, `{"delete_many_books":{"count":4,"rows":[{"title":"Dawn"},{"title":"X"}]}}`)
	s.want(`mutation { delete_many_books(where: {id: {in: []}}) { count rows { id } } insert_many_books(input: []) { count } }`,
		`{"delete_many_books":{"count":0,"rows":[]},"insert_many_books":{"count":0}}`)
	s.want(allBooks, `{"list_books":[{"id":1,"pages":200},{"id":2,"pages":1},{"id":3,"pages":250},{"id":4,"pages":1}]}`)
	s.wantParts(`mutation { update_many_authors(where: {id: {eq: 1}}, input: {name: "U"}) { rows { password books(limit: 1) { id } } } }`, "[redacted]", "have more")
}

func TestManyRowsAreFoundAgainWhateverTheirKey(t *testing.T) {
	s := serve(t, `CREATE TABLE log (line TEXT, seen INTEGER DEFAULT 0); INSERT INTO log (line) VALUES ('a'), ('a'), ('b');
		CREATE TABLE pairs (a BLOB, b REAL, n INTEGER, PRIMARY KEY (a, b)) WITHOUT ROWID; INSERT INTO pairs VALUES (x'00', 0.1, 1), (x'01', 2, 1), (x'02', 2, 2);
		CREATE TABLE shadowed (rowid, _rowid_, oid);
		CREATE TABLE numbers (n INTEGER PRIMARY KEY, odd BOOLEAN);
		WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4500) INSERT INTO numbers SELECT n, n % 2 FROM r`,
		&skein.Options{AllowWrite: true, Limits: skein.Limits{Writes: 5000}})
	s.want(`mutation { update_many_log(where: {line: {eq: "a"}, seen: {eq: 0}}, input: {seen: 1}) { count rows { seen } } delete_many_log(where: {seen: {eq: 0}}) { rows { line } } }`,
		`{"update_many_log":{"count":2,"rows":[{"seen":1},{"seen":1}]},"delete_many_log":{"rows":[{"line":"b"}]}}`)
	s.want(`mutation { update_many_pairs(where: {n: {eq: 1}}, input: {b: 7}) { rows { a b } } }`, `{"update_many_pairs":{"rows":[{"a":"AA==","b":7},{"a":"AQ==","b":7}]}}`)
	s.wantParts(`mutation { update_many_numbers(where: {odd: {eq: true}}, input: {odd: false}, max: 2250) { count rows @count @first(n: 0) { n } } }`, `"count":2250`, `"update_many_numbers.rows":2250`)
	s.want(`{ count_numbers(where: {odd: {eq: false}}) { count } }`, `{"count_numbers":[{"count":4500}]}`)
	lacks(t, s.SDL(), "many_shadowed")
}

func TestARefusedWriteToManyRowsChangesNothing(t *testing.T) {
	s := serve(t, library, &skein.Options{AllowWrite: true, Limits: skein.Limits{Writes: 3}})
	before := s.ask(allBooks)
	for write, want := range map[string][]string{
		`delete_many_books(where: {id: {gt: 0}}, max: 1)`:                            {"TOO_LARGE", "match is 5, and max is 1", "up to 3"},
		`delete_many_books(where: {id: {gt: 0}})`:                                    {"TOO_LARGE", "max is 3"},
		`update_many_books(where: {id: {gt: 2}}, input: {pages: 0}, max: 2)`:         {"TOO_LARGE", "pass max: 3"},
		`update_many_books(where: {id: {gt: 2}}, input: {pages: 0}, max: 0)`:         {"TOO_LARGE"},
		`update_many_books(where: {id: {gt: 2}}, input: {id: 9})`:                    {"UNIQUE_VIOLATION"},
		`update_many_books(where: {id: {gt: 2}}, input: {author_id: 9})`:             {"FOREIGN_KEY_VIOLATION", "books(author_id)"},
		`delete_many_authors(where: {id: {gt: 1}})`:                                  {"FOREIGN_KEY_VIOLATION", "books(author_id)"},
		`insert_many_books(input: [{title: "A"}, {title: "B", id: 1}])`:              {"UNIQUE_VIOLATION", "At input[1]"},
		`insert_many_books(input: [{title: "A"}, {title: "B", author_id: 9}])`:       {"FOREIGN_KEY_VIOLATION", "At input[1]", "books(author_id)"},
		`delete_many_books(where: {id: {eq: 1}}, max: 4)`:                            {"TOO_MANY_WRITES"},
		`insert_many_books(input: [` + strings.Repeat(`{title: "A"}`, 4) + `])`:      {"TOO_MANY_WRITES"},
		`delete_many_books(where: {id: {eq: 1}}, max: -1)`:                           {"BAD_ARGUMENT"},
		`delete_many_books(max: 1)`:                                                  {"VALIDATION_FAILED"},
		`update_many_books(where: {id: {eq: 1}}, input: {})`:                         {"BAD_ARGUMENT", "nothing to change"},
		`update_many_authors(where: {password: {like: "h%"}}, input: {name: "Ann"})`: {"MASKED"},
	} {
		s.wantParts(`mutation { `+write+` { count } }`, want...)
		if slices.Contains([]string{"TOO_MANY_WRITES", "BAD_ARGUMENT", "MASKED"}, want[0]) {
			s.wantStatements(0)
			contains(t, string(s.Execute(t.Context(), skein.Request{Query: `mutation { ` + write + ` { count } }`, Preview: true}).JSON), want[0])
		}
		contains(t, s.ask(allBooks), before)
	}
}

func TestAWhereThatTestsNothingIsRefused(t *testing.T) {
	s := serve(t, library+`CREATE TABLE odd (some JSON, n)`, &skein.Options{AllowWrite: true})
	for _, where := range []string{
		`{}`, `{and: []}`, `{and: [{}, {and: []}]}`, `{id: {}}`, `{or: [{id: {eq: 1}}, {}]}`, `{or: [{id: {eq: 1}}, {pages: {}}]}`, `{not: {or: []}}`, `{not: {not: {}}}`,
		`{not: null}`, `{or: null, and: null}`, `{not: {id: {in: []}}}`, `{not: {id: {eq: 1}, or: []}}`,
		`{author: {}}`, `{author: {name: {}}}`, `{author: {books: {every: {}}}}`,
	} {
		s.wantParts(`mutation { delete_many_books(where: `+where+`) { count } }`, "BAD_ARGUMENT", "tests nothing")
		s.wantParts(`mutation { update_many_books(where: `+where+`, input: {pages: 1}) { count } }`, "BAD_ARGUMENT", "tests nothing")
		s.wantStatements(0)
	}
	s.want(`mutation { update_many_books(where: {author: {name: "Octavia"}, id: {lt: {field: "pages"}}}, input: {pages: 1}) { rows { id } } }`, `{"update_many_books":{"rows":[{"id":4}]}}`)
	s.want(`mutation { delete_many_authors(where: {books: {none: {}}}) { rows { id } } }`, `{"delete_many_authors":{"rows":[{"id":3}]}}`)
	s.wantParts(`mutation { delete_many_odd(where: {some: {}}) { count } }`, "tests nothing")
	s.want(`mutation { delete_many_odd(where: {some: {eq: {}}}) { count } }`, `{"delete_many_odd":{"count":0}}`)
	s.want(`mutation { delete_many_books(where: {and: [], pages: {}, or: [{id: {eq: 1}}, {or: []}]}) { count } }`, `{"delete_many_books":{"count":1}}`)
}

func TestManyRowsAreNotReplacedIgnoredOrMiscounted(t *testing.T) {
	s := serve(t, `CREATE TABLE seats (id INTEGER PRIMARY KEY, a TEXT UNIQUE ON CONFLICT REPLACE, b TEXT UNIQUE ON CONFLICT IGNORE, held BOOLEAN);
		CREATE TRIGGER no_update BEFORE UPDATE ON seats WHEN old.held BEGIN SELECT RAISE(IGNORE); END;
		CREATE TRIGGER no_delete BEFORE DELETE ON seats WHEN old.held BEGIN SELECT RAISE(IGNORE); END;
		INSERT INTO seats VALUES (1, 'a', 'a', false), (2, 'b', 'b', false), (3, 'c', 'c', true);
		CREATE TABLE replies (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES replies ON DELETE CASCADE); INSERT INTO replies VALUES (1, NULL), (2, 1), (3, 2);
		CREATE TABLE settings (name TEXT, value TEXT); INSERT INTO settings VALUES ('theme', 'dark'), ('smtp_password', 'hunter2')`, &skein.Options{AllowWrite: true})
	before := s.ask(`{ list_seats { id a b } }`)
	for write, want := range map[string]string{
		`update_many_seats(where: {id: {lt: 3}}, input: {a: "z"})`:                  "UNIQUE_VIOLATION",
		`update_many_seats(where: {id: {lt: 3}}, input: {b: "z"})`:                  "UNIQUE_VIOLATION",
		`insert_many_seats(input: [{a: "z"}, {a: "z"}])`:                            "UNIQUE_VIOLATION",
		`update_many_seats(where: {id: {gt: 1}}, input: {a: null})`:                 "A trigger kept",
		`delete_many_seats(where: {id: {gt: 1}})`:                                   "A trigger kept",
		`update_many_settings(where: {name: {like: "s%"}}, input: {name: "motto"})`: "MASKED",
	} {
		s.wantParts(`mutation { `+write+` { count } }`, want)
		contains(t, s.ask(`{ list_seats { id a b } }`), before)
	}
	s.want(`mutation { delete_many_replies(where: {id: {lt: 3}}) { count rows { id } } }`, `{"delete_many_replies":{"count":2,"rows":[{"id":1},{"id":2}]}}`)
	s.want(`mutation { update_many_settings(where: {name: {eq: "theme"}}, input: {name: "look"}) { rows { value } } }`, `{"update_many_settings":{"rows":[{"value":"dark"}]}}`)
	s.wantParts(`mutation { delete_many_settings(where: {name: {like: "s%"}}) { rows { value } } }`, "[redacted]")
}

func TestAGlobForWritesToOneRowLetsInNoWiderWrite(t *testing.T) {
	const script = `CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, pages INTEGER); CREATE TABLE log (line TEXT)`
	for _, c := range []struct {
		options skein.Options
		want    string
	}{
		{skein.Options{}, "insert_many_books update_many_books delete_many_books insert_many_log update_many_log delete_many_log"},
		{skein.Options{WriteInclude: []string{"update_*", "*_books", "insert_*"}}, ""},
		{skein.Options{Include: []string{"list_*", "delete_*"}}, ""},
		{skein.Options{WriteInclude: []string{"update_many_*", "delete_many_log"}}, "update_many_books update_many_log delete_many_log"},
		{skein.Options{WriteInclude: []string{"books", "log"}}, "insert_many_books update_many_books delete_many_books insert_many_log"},
		{skein.Options{WriteInclude: []string{"books.title"}}, "insert_many_books update_many_books"},
		{skein.Options{WriteInclude: []string{"books.title", "update_books"}}, "insert_many_books"},
		{skein.Options{Exclude: []string{"delete_books", "insert_b*", "log"}}, "update_many_books"},
		{skein.Options{Exclude: []string{"books.id", "log"}}, "insert_many_books"},
		{skein.Options{Exclude: []string{"list_*"}}, "insert_many_books insert_many_log"},
		{skein.Options{Exclude: []string{"*_many_*"}}, ""},
	} {
		c.options.AllowWrite = true
		var got []string
		for _, f := range serve(t, script, &c.options).Report().Fields {
			if strings.Contains(f.Address, "_many_") {
				got = append(got, f.Address)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q %q %q: got %q, want %s", c.options.Include, c.options.WriteInclude, c.options.Exclude, got, c.want)
		}
	}
}

func TestPoliciesHoldInAWriteToManyRows(t *testing.T) {
	const update = `mutation { update_many_books(where: {pages: {gt: 270}}, input: {%s}) { count } }`
	s := serve(t, library, &skein.Options{AllowWrite: true, WriteInclude: []string{"books.title"}})
	s.want(fmt.Sprintf(update, `title: "Long"`), `{"update_many_books":{"count":1}}`)
	s.wantParts(fmt.Sprintf(update, `pages: 1`), "input has no field pages")
	serve(t, library, &skein.Options{AllowWrite: true, Exclude: []string{"books.pages"}}).wantParts(fmt.Sprintf(update, `title: "Long"`), "where has no field pages")
	serve(t, library, &skein.Options{MarkRead: []string{"insert_*"}}).wantParts(`{ insert_many_books(input: [{title: "A"}]) { count } }`, "WRITES_DISABLED")
	admin := graph.WithIdentity(t.Context(), &graph.Identity{Subject: "ann", Scopes: []string{"admin"}})
	for _, match := range []string{"update_books", "list_books", "books.pages", "books.id"} {
		s = serve(t, library, &skein.Options{AllowWrite: true, Scopes: []skein.ScopeRule{{Match: match, Scopes: []string{"admin"}}}})
		s.wantParts(fmt.Sprintf(update, `title: "Long"`), "FORBIDDEN")
		s.wantStatements(0)
		contains(t, string(s.Execute(admin, skein.Request{Query: fmt.Sprintf(update, `title: "Long"`)}).JSON), `"count":1`)
	}
}

func TestAWriteToManyRowsTakesNoOtherOperationsName(t *testing.T) {
	s := serve(t, library+`CREATE TABLE many_books (id INTEGER PRIMARY KEY); CREATE TABLE "many authors" (id INTEGER PRIMARY KEY)`, &skein.Options{AllowWrite: true})
	s.want(`mutation { insert_many_books(input: {id: 1}) { id } delete_many_books(id: 1) { id } insert_many_authors(input: {id: 2}) { id } }`,
		`{"insert_many_books":{"id":1},"delete_many_books":{"id":1},"insert_many_authors":{"id":2}}`)
}
