package sql_test

import (
	"fmt"
	"testing"

	"github.com/skein-mcp/skein"
)

func TestWritesAreOffUnlessAllowed(t *testing.T) {
	s := serve(t, library, nil)
	s.wantParts(`mutation { delete_books(id: 1) { id } }`, "WRITES_DISABLED")
	s = serve(t, library, &skein.Options{MarkRead: []string{"delete_books"}})
	s.wantParts(`{ delete_books(id: 1) { id } }`, "WRITES_DISABLED")
	s.wantStatements(0)
}

func TestAWriteGivesTheRowAsItLeavesIt(t *testing.T) {
	s := serve(t, library+`
		CREATE TRIGGER shout AFTER UPDATE OF pages ON books BEGIN UPDATE books SET title = upper(title) WHERE id = new.id; END;
		CREATE TABLE log (line TEXT DEFAULT 'none', size AS (length(line)));
		CREATE TABLE pairs (a TEXT, input INTEGER, note ANY, PRIMARY KEY (input, a)) WITHOUT ROWID, STRICT;
		CREATE TABLE shadowed (rowid, _rowid_, oid);`, &skein.Options{AllowWrite: true})
	s.want(`mutation { insert_books(input: {title: "Excession", author_id: 3}) { id author { books { title } } } }`,
		`{"insert_books":{"id":6,"author":{"books":[{"title":"Excession"}]}}}`)
	s.want(`mutation { update_books(id: 6, input: {id: 7, pages: 451, author_id: null}) { id title author_id } }`, `{"update_books":{"id":7,"title":"EXCESSION","author_id":null}}`)
	s.want(`mutation { delete_books(id: 1) { title author { name } } }`, `{"delete_books":{"title":"Earthsea","author":{"name":"Ursula"}}}`)
	s.want(`{ get_books(id: 1) { id } }`, `{"get_books":null}`)
	s.want(`mutation { insert_log(input: {}) { line size } }`, `{"insert_log":{"line":"none","size":4}}`)
	s.want(`mutation { insert_shadowed(input: {oid: 1}) { oid rowid } }`, `{"insert_shadowed":{"oid":1,"rowid":null}}`)
	s.want(`mutation { insert_pairs(input: {a: "x", input: 1}) { a } update_pairs(a: "x", input_column: 1, input: {a: "y", note: 1.5}) { a note } }`,
		`{"insert_pairs":{"a":"x"},"update_pairs":{"a":"y","note":1.5}}`)
	s.wantParts(`mutation { insert_log(input: {size: 1}) { size } }`, "has no field size")
	s.wantParts(`mutation { update_books(id: 2, input: {}) { id } }`, "BAD_ARGUMENT", "nothing to change")
	s.wantParts(`mutation { update_books(id: 99, input: {pages: 1}) { id } delete_books(id: 2) { id } }`, "NOT_FOUND", "SKIPPED")
	s.wantParts(`mutation { delete_books(id: 99) { id } }`, "NOT_FOUND")
	s.wantParts(`mutation { insert_authors(input: {name: "Ann"}) { books(limit: -1) { id } } }`, "BAD_ARGUMENT")
	s.wantStatements(0)
}

func TestARefusedWriteNamesItsConstraintAndChangesNothing(t *testing.T) {
	s := serve(t, `
		CREATE TABLE teams (id INTEGER PRIMARY KEY, code TEXT CONSTRAINT "one code" UNIQUE, a, b, CONSTRAINT one_pair UNIQUE (a, b DESC));
		CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER CONSTRAINT adult CHECK (age >= 18), mail TEXT,
			fan_of INTEGER REFERENCES teams ON DELETE CASCADE, team_id INTEGER CONSTRAINT plays_for REFERENCES teams, a, b,
			FOREIGN KEY (a, b) REFERENCES teams (a, b) DEFERRABLE INITIALLY DEFERRED);
		CREATE UNIQUE INDEX one_mail ON people (mail);
		CREATE TRIGGER no_eve AFTER INSERT ON people WHEN new.name = 'Eve' BEGIN SELECT RAISE(FAIL, 'Eve is barred'); END;
		INSERT INTO teams VALUES (1, 'red', 1, 1);
		INSERT INTO people VALUES (1, 'Ann', 30, 'a@example.com', NULL, 1, 1, 1);`, &skein.Options{AllowWrite: true})
	for write, want := range map[string][]string{
		`insert_teams(input: {code: "red"})`:                        {"UNIQUE_VIOLATION", `"UNIQUE constraint failed: teams.code (one code)"`},
		`insert_teams(input: {a: 1, b: 1})`:                         {"UNIQUE_VIOLATION", "one_pair"},
		`insert_teams(input: {id: 1})`:                              {"UNIQUE_VIOLATION", "teams.id"},
		`insert_people(input: {name: "Bo", mail: "a@example.com"})`: {"UNIQUE_VIOLATION", "one_mail"},
		`insert_people(input: {name: "Bo", age: 3})`:                {"CHECK_VIOLATION", "adult"},
		`insert_people(input: {name: "Eve"})`:                       {"CONSTRAINT_VIOLATION", "Eve is barred"},
		`insert_people(input: {name: "Bo", fan_of: 1, team_id: 2})`: {"FOREIGN_KEY_VIOLATION", "plays_for", "people(team_id) references teams(id)"},
		`update_people(id: 1, input: {name: null})`:                 {"NOT_NULL_VIOLATION", "people.name"},
		`update_people(id: 1, input: {b: 2})`:                       {"FOREIGN_KEY_VIOLATION", "people(a, b) references teams(a, b)"},
		`update_teams(id: 1, input: {a: 2})`:                        {"FOREIGN_KEY_VIOLATION", "people(a, b) references teams(a, b)"},
		`delete_teams(id: 1)`:                                       {"FOREIGN_KEY_VIOLATION", "plays_for"},
	} {
		s.wantParts(`mutation { `+write+` { id } }`, want...)
		s.want(`{ list_teams { a } list_people { name b } }`, `{"list_teams":[{"a":1}],"list_people":[{"name":"Ann","b":1}]}`)
	}
}

func TestAWriteRefusedAtItsCommitLeavesNothingToTheNext(t *testing.T) {
	s := serve(t, library+`CREATE TABLE prizes (id INTEGER PRIMARY KEY, author_id INTEGER REFERENCES authors DEFERRABLE INITIALLY DEFERRED)`, &skein.Options{AllowWrite: true})
	s.wantParts(`mutation { insert_prizes(input: {author_id: 99}) { id } }`, "FOREIGN_KEY_VIOLATION", "prizes(author_id)")
	s.want(`mutation { insert_prizes(input: {author_id: 2}) { id } }`, `{"insert_prizes":{"id":1}}`)
	s.want(`{ list_prizes { author_id } }`, `{"list_prizes":[{"author_id":2}]}`)
}

func TestAConflictIsAnErrorWhateverTheTableDeclares(t *testing.T) {
	for _, clause := range []string{"REPLACE", "IGNORE", "FAIL", "ROLLBACK", "ABORT"} {
		for _, options := range []string{"", "WITHOUT ROWID"} {
			t.Run(clause+" "+options, func(t *testing.T) {
				s := serve(t, fmt.Sprintf(`
					CREATE TABLE users (id INTEGER PRIMARY KEY ON CONFLICT %[1]s, mail TEXT COLLATE NOCASE UNIQUE ON CONFLICT %[1]s,
						name TEXT NOT NULL ON CONFLICT %[1]s DEFAULT 'nobody', seat INTEGER DEFAULT 1, UNIQUE (name, seat) ON CONFLICT %[1]s) %[2]s;
					INSERT INTO users VALUES (1, 'ada@example.com', 'Ada', 1), (2, 'kay@example.com', 'Kay', 1);`, clause, options), &skein.Options{AllowWrite: true})
				for write, want := range map[string][]string{
					`insert_users(input: {id: 1})`:                          {"UNIQUE_VIOLATION", "users.id"},
					`insert_users(input: {id: 3, mail: "ADA@example.com"})`: {"UNIQUE_VIOLATION", "users.mail"},
					`insert_users(input: {id: 3, name: "Ada"})`:             {"UNIQUE_VIOLATION", "users.name, users.seat"},
					`insert_users(input: {id: 3, name: null})`:              {"NOT_NULL_VIOLATION", "users.name"},
					`update_users(id: 2, input: {id: 1})`:                   {"UNIQUE_VIOLATION", "users.id"},
					`update_users(id: 2, input: {mail: "ada@example.com"})`: {"UNIQUE_VIOLATION", "users.mail"},
					`update_users(id: 2, input: {name: null})`:              {"NOT_NULL_VIOLATION", "users.name"},
				} {
					s.wantParts(`mutation { `+write+` { id } }`, want...)
					s.want(`{ list_users { id name } }`, `{"list_users":[{"id":1,"name":"Ada"},{"id":2,"name":"Kay"}]}`)
				}
				s.want(`mutation { insert_users(input: {id: 3}) { name } update_users(id: 2, input: {mail: "kay@example.com"}) { name } }`,
					`{"insert_users":{"name":"nobody"},"update_users":{"name":"Kay"}}`)
			})
		}
	}
}

func TestATriggerKeepsItsOwnConflictClauses(t *testing.T) {
	s := serve(t, `
		CREATE TABLE sales (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT UNIQUE ON CONFLICT REPLACE, shop TEXT, cents INTEGER CHECK (cents > 0));
		CREATE TABLE shops (name TEXT PRIMARY KEY);
		CREATE TABLE totals (shop TEXT PRIMARY KEY, cents INTEGER);
		CREATE TABLE latest (shop TEXT PRIMARY KEY ON CONFLICT REPLACE, code TEXT);
		CREATE TABLE log (code TEXT);
		CREATE VIRTUAL TABLE words USING fts5(code);
		CREATE TRIGGER opening BEFORE INSERT ON sales BEGIN INSERT OR IGNORE INTO shops VALUES (new.shop); END;
		CREATE TRIGGER sold AFTER INSERT ON sales BEGIN
			INSERT INTO log VALUES (new.code);
			INSERT INTO words (rowid, code) VALUES (new.id, new.code);
			INSERT OR REPLACE INTO totals SELECT shop, sum(cents) FROM sales WHERE shop = new.shop;
			INSERT INTO latest VALUES (new.shop, new.code);
		END;
		CREATE TRIGGER corrected AFTER UPDATE ON sales BEGIN
			INSERT OR REPLACE INTO words (rowid, code) VALUES (new.id, new.code);
			INSERT OR REPLACE INTO totals SELECT shop, sum(cents) FROM sales WHERE shop = new.shop;
			SELECT RAISE(ROLLBACK, 'too dear') WHERE new.cents > 100;
		END;
		INSERT INTO sales VALUES (1, 'a', 'north', 5);`, &skein.Options{AllowWrite: true})
	s.want(`mutation { insert_sales(input: {code: "b", shop: "north", cents: 7}) { id } update_sales(id: 2, input: {code: "c", cents: 8}) { cents } }`,
		`{"insert_sales":{"id":2},"update_sales":{"cents":8}}`)
	for write, want := range map[string][]string{
		`insert_sales(input: {code: "a", shop: "north", cents: 1})`: {"CONSTRAINT_VIOLATION", "a constraint of its table"},
		`insert_sales(input: {code: "a", shop: "south", cents: 1})`: {"UNIQUE_VIOLATION", "sales.code"},
		`insert_sales(input: {code: "d", shop: "north", cents: 0})`: {"CHECK_VIOLATION"},
		`update_sales(id: 2, input: {code: "a"})`:                   {"UNIQUE_VIOLATION", "sales.code"},
		`update_sales(id: 2, input: {cents: 101})`:                  {"CONSTRAINT_VIOLATION", "too dear"},
	} {
		s.wantParts(`mutation { `+write+` { id } }`, want...)
	}
	s.want(`{ list_sales { code } list_shops { name } list_totals { cents } list_latest { code } list_log { code } list_words { code } }`,
		`{"list_sales":[{"code":"a"},{"code":"c"}],"list_shops":[{"name":"north"}],"list_totals":[{"cents":13}],"list_latest":[{"code":"b"}],`+
			`"list_log":[{"code":"a"},{"code":"b"}],"list_words":[{"code":"a"},{"code":"c"}]}`)
}
