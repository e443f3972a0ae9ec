//go:build e2e

package e2e

import (
	stdsql "database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/e2e/programs"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

const sqlPassword = "s3cret-Wool"

// A sqlDatabase is one that Skein serves, with a connection of the test's own.
type sqlDatabase struct {
	*stdsql.DB
	dsn string

	// log is PostgreSQL's, which has every statement. It is nil for SQLite.
	log *process

	// respell, if set, turns the tests' hand-written SQL into MySQL's.
	respell *strings.Replacer
}

func openSQL(t *testing.T, driver, dsn string, scripts ...string) *sqlDatabase {
	t.Helper()
	db, err := stdsql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	d := &sqlDatabase{DB: db, dsn: dsn}
	for _, name := range scripts {
		script, err := os.ReadFile(filepath.Join("testdata", "sql", name))
		if err != nil {
			t.Fatal(err)
		}
		d.exec(t, string(script))
	}
	return d
}

func (d *sqlDatabase) exec(t *testing.T, script string) {
	t.Helper()
	if _, err := d.ExecContext(t.Context(), script); err != nil {
		t.Fatal(err)
	}
}

// as returns the DSN for another user or database of the same PostgreSQL.
func (d *sqlDatabase) as(user, database string) string {
	return strings.NewReplacer("//postgres:", "//"+user+":", "/postgres?", "/"+database+"?").Replace(d.dsn)
}

func startPostgres(t *testing.T) *sqlDatabase {
	t.Helper()
	server, err := programs.StartPostgresFrom(t.Context(), postgresPart(t), sqlPassword,
		"timezone=UTC", "log_statement=all", "log_line_prefix=%a|", "max_locks_per_transaction=512")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	log := logOnFailure(t, server.Process)

	dsn := server.URL + "/postgres?sslmode=disable"
	openSQL(t, "pgx", dsn).exec(t, fmt.Sprintf(`CREATE ROLE member; CREATE ROLE auditor; CREATE ROLE clerk LOGIN PASSWORD '%[1]s';
		CREATE ROLE gate LOGIN NOINHERIT PASSWORD '%[1]s' IN ROLE member, auditor`, sqlPassword))
	d := openSQL(t, "pgx", dsn, "library.sql", "postgres.sql")
	d.log = log
	return d
}

// logged returns the statements that PostgreSQL ran for Skein during work.
func (d *sqlDatabase) logged(t *testing.T, work func()) []string {
	t.Helper()
	mark := func() int {
		text := "SELECT 'mark " + strconv.Itoa(len(d.log.String())) + "'"
		d.exec(t, text)
		d.log.await(t, func() bool { return strings.Contains(d.log.String(), text) })
		return strings.Index(d.log.String(), text)
	}
	from := mark()
	work()
	to := mark()
	var statements []string
	for line := range strings.Lines(d.log.String()[from:to]) {
		if rest, ok := strings.CutPrefix(line, "skein|LOG:  "); ok {
			if _, statement, _ := strings.Cut(strings.TrimSpace(rest), ": "); !strings.HasPrefix(statement, "--") {
				statements = append(statements, statement)
			}
		}
	}
	return statements
}

// rows returns what hand-written SQL gives, in the form of [flatRows].
func (d *sqlDatabase) rows(t *testing.T, statement string) string {
	t.Helper()
	if d.respell != nil {
		statement = d.respell.Replace(statement)
	}
	rows, err := d.QueryContext(t.Context(), statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	defer func() { _ = rows.Close() }()
	columns, _ := rows.Columns()
	var lines []string
	for rows.Next() {
		cells, targets, texts := make([]stdsql.NullString, len(columns)), make([]any, len(columns)), make([]string, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		for i, cell := range cells {
			if texts[i] = cell.String; !cell.Valid {
				texts[i] = "<nil>"
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}

// flatRows returns the data of a response as an inner join would give it: a line for
// each innermost row, after the values of those around it.
func flatRows(t *testing.T, response string) string {
	t.Helper()
	in := json.NewDecoder(strings.NewReader(string(decode[struct{ Data json.RawMessage }](t, response).Data)))
	in.UseNumber()
	var value func() []string
	value = func() (lines []string) {
		token, err := in.Token()
		switch {
		case err != nil || strings.Contains(response, `"errors"`):
			t.Fatalf("got %.2000s", response)
		case token == json.Delim('['):
			for in.More() {
				lines = append(lines, value()...)
			}
		case token == json.Delim('{'):
			for lines = []string{""}; in.More(); {
				_, _ = in.Token()
				left, right := lines, value()
				lines = nil
				for _, l := range left {
					for _, r := range right {
						lines = append(lines, strings.TrimPrefix(l+"|"+r, "|"))
					}
				}
			}
		default:
			return []string{fmt.Sprint(token)}
		}
		_, _ = in.Token()
		return lines
	}
	return strings.Join(value(), "\n")
}

// An embedded is a server in the test's own process, with its log.
type embedded struct {
	*skeinlib.Server
	log *programs.Process
}

func embedSQL(t *testing.T, dsn string, source *sql.Options, opts skeinlib.Options) embedded {
	t.Helper()
	log := new(programs.Process)
	opts.OutputDir, opts.Logger = t.TempDir(), slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	server, err := skeinlib.New(t.Context(), []graph.Source{sql.New(dsn, source)}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return embedded{server, log}
}

func (e embedded) ask(t *testing.T, query string) string { return e.askAs(t, nil, query) }

func (e embedded) askAs(t *testing.T, id *graph.Identity, query string) string {
	return string(e.Execute(graph.WithIdentity(t.Context(), id), skeinlib.Request{Query: query}).JSON)
}

func wantNoneOf(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%.2000s\nhas %s", got, part)
		}
	}
}
