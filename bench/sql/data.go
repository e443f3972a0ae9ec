//go:build unix

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	_ "modernc.org/sqlite"
)

// A shelf has 50 authors, an author 20 books, and the books on the first quarter of
// the shelves have 4 reviews each. So there are as many reviews as books.
const booksOnShelf = 50 * 20

func shelves(rows int) int { return rows / booksOnShelf / 4 }

const (
	booksSQL = `
		CREATE TABLE authors (id INTEGER PRIMARY KEY, shelf INTEGER NOT NULL, name TEXT NOT NULL);
		CREATE TABLE books (id INTEGER PRIMARY KEY, author_id INTEGER NOT NULL %[2]s, title TEXT NOT NULL, pages INTEGER NOT NULL);
		INSERT INTO authors WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[1]d / 20) SELECT i, i / 50, 'Author number ' || i FROM n;
		INSERT INTO books WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[1]d) SELECT i, i / 20, 'The title of book ' || i, 100 + i %% 700 FROM n;
		CREATE INDEX by_shelf ON authors (shelf, id);
		CREATE INDEX by_author ON books (author_id, id);`

	reviewsSQL = `
		CREATE TABLE reviews AS SELECT id, id / 4 AS book_id, id % 5 AS stars, 'What reader ' || id || ' thought' AS body FROM books;
		ALTER TABLE reviews ADD PRIMARY KEY (id), ADD FOREIGN KEY (book_id) REFERENCES books NOT VALID;
		ALTER TABLE books ADD FOREIGN KEY (author_id) REFERENCES authors NOT VALID;
		CREATE INDEX by_book ON reviews (book_id, id);`
)

func (b *bench) postgresOf(rows int) string {
	return b.server + "rows" + strconv.Itoa(rows) + "?sslmode=disable"
}

func (b *bench) sqliteOf(rows int) string { return filepath.Join(b.dir, strconv.Itoa(rows)+".db") }

// fill makes a database of each kind with this many books.
func (b *bench) fill(ctx context.Context, rows int) error {
	db, err := sql.Open("sqlite", b.sqliteOf(rows)+"?_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	filled := make(chan error)
	go func() {
		_, err := db.ExecContext(ctx, fmt.Sprintf(booksSQL, rows, "REFERENCES authors"))
		filled <- errors.Join(err, db.Close())
	}()
	if err = execute(ctx, b.server+"postgres", "CREATE DATABASE rows"+strconv.Itoa(rows)); err == nil {
		err = execute(ctx, b.postgresOf(rows), fmt.Sprintf(booksSQL, rows, "")+reviewsSQL, "VACUUM ANALYZE", "CHECKPOINT")
	}
	return errors.Join(err, <-filled)
}
