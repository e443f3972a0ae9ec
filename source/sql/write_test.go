package sql_test

import (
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
