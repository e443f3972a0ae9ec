//go:build e2e

package e2e

import (
	"strings"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
)

func mysqlManyRows(t *testing.T, s *mysqlServer) {
	d := s.create(t, "many", `CREATE TABLE shelves (id int PRIMARY KEY, name text); INSERT INTO shelves VALUES (1, 'top');
		CREATE TABLE items (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, shelf_id int, n int DEFAULT 7);
		CREATE TABLE pairs (a varbinary(4), b varchar(9), n int, PRIMARY KEY (a, b)); CREATE TABLE keyless (n int);
		CREATE TABLE rates (cut decimal(5, 2) PRIMARY KEY); INSERT INTO rates VALUES (1)`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
	write := func(field string) string { return flatRows(t, e.ask(t, `mutation { `+field+` }`)) }
	wantEqual(t, write(`insert_many_items(input: [{id: 9, n: null}, {id: 2, shelf_id: 1}, {n: 5, shelf_id: 1}]) { count rows { id n } }`), "3|9|<nil>\n3|2|7\n3|10|5")
	wantEqual(t, write(`update_many_items(where: {shelf_id: {eq: 1}}, input: {n: 5}) { count rows { id n shelf { name } } }`), "2|2|5|top\n2|10|5|top")
	wantEqual(t, write(`insert_many_pairs(input: [{a: "AP8=", b: "é"}, {a: "AA==", b: "x"}]) { rows { b } }`), "é\nx")
	wantEqual(t, write(`update_many_pairs(where: {n: {is_null: true}}, input: {b: "y"}) { rows { a b } }`), "AA==|y\nAP8=|y")
	wantContains(t, e.ask(t, `mutation { delete_many_items(where: {id: {gt: 0}}, max: 1) { count } }`), "match is 3")
	wantContains(t, e.ask(t, `mutation { insert_many_items(input: [{n: 1}, {id: 2}]) { count } }`), "UNIQUE_VIOLATION", "input[1]")
	wantContains(t, e.ask(t, `mutation { update_many_rates(where: {cut: 1}, input: {cut: 3.333}) { rows { cut } } }`), "could not be read back")
	wantEqual(t, d.rows(t, `SELECT count(*) FROM rates WHERE cut = 1`), "1")
	wantNoneOf(t, e.SDL(), "many_keyless")

	// A row that stops matching while the delete waits for it is kept.
	other, err := d.BeginTx(t.Context(), nil)
	if err == nil {
		_, err = other.ExecContext(t.Context(), `UPDATE items SET n = 6 WHERE id = 2`)
	}
	if err != nil {
		t.Fatal(err)
	}
	answer := make(chan string)
	go func() {
		answer <- e.ask(t, `mutation { delete_many_items(where: {n: {eq: 5}}) { count rows { id } } }`)
	}()
	s.awaitSessions(t, `info LIKE '%FOR UPDATE) AS%'`, "1")
	if err := other.Commit(); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, flatRows(t, <-answer), "1|10")
	wantEqual(t, d.rows(t, `SELECT id FROM items ORDER BY id`), "2\n9")
	wantEqual(t, write(`insert_many_items(input: [`+strings.Repeat(`{n: 99}`, 1000)+`]) { count }`), "1000")
	wantEqual(t, write(`delete_many_items(where: {n: {eq: 99}}, max: 1000) { count }`), "1000")
}
