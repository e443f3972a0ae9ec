//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skein-mcp/skein"
)

// A question asks for the first authors on a shelf, the first books of each, and the
// first reviews of each of those, if any.
type question struct{ authors, books, reviews int }

var questions = []question{{10, 5, 0}, {50, 10, 0}, {20, 10, 3}}

func (q question) String() string {
	text := fmt.Sprintf("%d authors × %d books", q.authors, q.books)
	if q.reviews > 0 {
		text += fmt.Sprintf(" × %d reviews", q.reviews)
	}
	return text
}

// deeper returns text, with the number of reviews in it, if reviews are asked for.
func (q question) deeper(text string) string {
	if q.reviews == 0 {
		return ""
	}
	return fmt.Sprintf(text, q.reviews)
}

func (q question) skein() string {
	return fmt.Sprintf(`query ($shelf: Int!) { authors: list_authors(where: {shelf: {eq: $shelf}}, limit: %d) { id name books(limit: %d) { id title pages %s } } }`,
		q.authors, q.books, q.deeper(`reviews(limit: %d) { id stars body }`))
}

func (q question) postGraphile() string {
	return fmt.Sprintf(`query ($shelf: Int!) { authors: allAuthorsList(condition: {shelf: $shelf}, first: %d, orderBy: PRIMARY_KEY_ASC) { id name
		books: booksByAuthorIdList(first: %d, orderBy: PRIMARY_KEY_ASC) { id title pages %s } } }`,
		q.authors, q.books, q.deeper(`reviews: reviewsByBookIdList(first: %d, orderBy: PRIMARY_KEY_ASC) { id stars body }`))
}

type (
	answer struct {
		Data struct {
			Authors []author `json:"authors"`
		} `json:"data"`
	}
	author struct {
		ID    int32  `json:"id"`
		Name  string `json:"name"`
		Books []book `json:"books"`
	}
	book struct {
		ID      int32    `json:"id"`
		Title   string   `json:"title"`
		Pages   int32    `json:"pages"`
		Reviews []review `json:"reviews,omitempty"`
	}
	review struct {
		ID    int32  `json:"id"`
		Stars int32  `json:"stars"`
		Body  string `json:"body"`
	}
)

// executed calls Skein as a library.
func (q question) executed(server *skein.Server) way {
	query := q.skein()
	return func(ctx context.Context, shelf int) ([]byte, error) {
		reply := server.Execute(ctx, skein.Request{Query: query, Variables: fmt.Appendf(nil, `{"shelf":%d}`, shelf)}).JSON
		return reply, failure(query, reply)
	}
}

func failure(query string, reply []byte) error {
	if !bytes.HasPrefix(reply, []byte(`{"data":`)) || bytes.Contains(reply, []byte(`"errors":`)) {
		return fmt.Errorf("%s: %.500s", query, reply)
	}
	return nil
}

// aggregated has PostgreSQL write the JSON.
func (q question) aggregated(pool *pgxpool.Pool) way {
	statement := fmt.Sprintf(`SELECT '{"data":{"authors":' || json_agg(a) || '}}' FROM (SELECT id, name,
		(SELECT json_agg(b) FROM (SELECT id, title, pages %s FROM books WHERE author_id = authors.id ORDER BY id LIMIT %d) b) AS books
		FROM authors WHERE shelf = $1 ORDER BY id LIMIT %d) a`,
		q.deeper(`, (SELECT json_agg(r) FROM (SELECT id, stars, body FROM reviews WHERE book_id = books.id ORDER BY id LIMIT %d) r) AS reviews`), q.books, q.authors)
	return func(ctx context.Context, shelf int) (reply []byte, err error) {
		err = pool.QueryRow(ctx, statement, shelf).Scan(&reply)
		return reply, err
	}
}

// joined reads flat rows into structs, and has Go write the JSON.
func (q question) joined(pool *pgxpool.Pool) way {
	columns := "a.id, a.name, b.*"
	if q.reviews > 0 {
		columns += ", r.*"
	}
	statement := fmt.Sprintf(`SELECT %s FROM (SELECT id, name FROM authors WHERE shelf = $1 ORDER BY id LIMIT %d) a,
		LATERAL (SELECT id, title, pages FROM books WHERE author_id = a.id ORDER BY id LIMIT %d) b %s`,
		columns, q.authors, q.books, q.deeper(`, LATERAL (SELECT id, stars, body FROM reviews WHERE book_id = b.id ORDER BY id LIMIT %d) r`))
	return func(ctx context.Context, shelf int) ([]byte, error) {
		var all []author
		var a author
		var b book
		var r review
		cells := []any{&a.ID, &a.Name, &b.ID, &b.Title, &b.Pages}
		if q.reviews > 0 {
			cells = append(cells, &r.ID, &r.Stars, &r.Body)
		}
		rows, _ := pool.Query(ctx, statement, shelf) // The rows have the error too.
		_, err := pgx.ForEachRow(rows, cells, func() error {
			if len(all) == 0 || all[len(all)-1].ID != a.ID {
				all = append(all, a)
			}
			books := &all[len(all)-1].Books
			if len(*books) == 0 || (*books)[len(*books)-1].ID != b.ID {
				*books = append(*books, b)
			}
			if last := &(*books)[len(*books)-1]; q.reviews > 0 {
				last.Reviews = append(last.Reviews, r)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		var whole answer
		whole.Data.Authors = all
		return json.Marshal(whole)
	}
}
