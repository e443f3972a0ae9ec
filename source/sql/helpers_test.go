package sql_test

import (
	"context"
	stdsql "database/sql"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

const library = `
CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT NOT NULL, password TEXT, mentor_id INTEGER REFERENCES authors);
CREATE TABLE books (id INTEGER PRIMARY KEY, author_id INTEGER REFERENCES authors, title TEXT NOT NULL, pages INTEGER);
INSERT INTO authors VALUES (1, 'Ursula', 'hunter2', NULL), (2, 'Octavia', 'hunter3', 1), (3, 'Iain', NULL, 1);
INSERT INTO books VALUES (1, 1, 'Earthsea', 200), (2, 1, 'Lavinia', 280), (3, 1, 'Tehanu', 250), (4, 2, 'Kindred', 264), (5, 2, 'Dawn', NULL);`

// database returns the path of a new file, after running a script on it.
func database(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	execute(t, path, script)
	return path
}

func execute(t *testing.T, path, script string) {
	t.Helper()
	db, err := stdsql.Open("sqlite", path+"?_pragma=synchronous(off)")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *stdsql.DB {
	t.Helper()
	db, err := stdsql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// A server keeps the statements that its last query ran.
type server struct {
	*skein.Server
	t *testing.T

	mu         sync.Mutex
	statements []string
}

func serve(t *testing.T, script string, opts *skein.Options) *server {
	t.Helper()
	return serveSources(t, opts, sql.New(database(t, script), nil))
}

func serveFile(t *testing.T, path string) *server {
	t.Helper()
	return serveSources(t, nil, sql.New(path, nil))
}

func serveSources(t *testing.T, opts *skein.Options, sources ...graph.Source) *server {
	t.Helper()
	if opts == nil {
		opts = new(skein.Options)
	}
	s := &server{t: t}
	opts.OutputDir, opts.Logger = t.TempDir(), slog.New(recorder{slog.DiscardHandler, s})
	var err error
	if s.Server, err = skein.New(t.Context(), sources, opts); err != nil {
		t.Fatal(err)
	}
	return s
}

type recorder struct {
	slog.Handler
	*server
}

func (recorder) Enabled(context.Context, slog.Level) bool { return true }
func (r recorder) WithAttrs([]slog.Attr) slog.Handler     { return r }

func (r recorder) Handle(_ context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError {
		record.Attrs(func(attr slog.Attr) bool { r.t.Log(attr); return true })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for attr := range record.Attrs {
		if attr.Key == "statement" {
			r.statements = append(r.statements, attr.Value.String())
		}
	}
	return nil
}

func (s *server) ask(query string, variables ...string) string {
	s.statements = nil
	return string(s.Execute(s.t.Context(), skein.Request{Query: query, Variables: json.RawMessage(strings.Join(variables, ""))}).JSON)
}

// want requires a response with this data, and nothing else.
func (s *server) want(query, data string) {
	s.t.Helper()
	if got := s.ask(query); got != `{"data":`+data+`}` {
		s.t.Errorf("%s\ngot  %s\nwant {\"data\":%s}", query, got, data)
	}
}

// wantParts requires a response that holds each of parts.
func (s *server) wantParts(query string, parts ...string) {
	s.t.Helper()
	contains(s.t, s.ask(query), parts...)
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.3000s\nlacks %s", got, part)
		}
	}
}

func lacks(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%.3000s\nhas %s", got, part)
		}
	}
}

func (s *server) wantStatements(n int) {
	s.t.Helper()
	if len(s.statements) != n {
		s.t.Errorf("%d statements ran, not %d: %.2000q", len(s.statements), n, s.statements)
	}
}
