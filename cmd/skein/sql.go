package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/cmd/skein/internal/watch"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql"
)

// sqlFlags describe a database as a source.
type sqlFlags struct {
	dsn     string
	options sql.Options
}

var sqlDefaults = sql.Options{DefaultLimit: 100, MaxLimit: 10_000}

func (s *sqlFlags) register(f *pflag.FlagSet) {
	s.options = sqlDefaults
	f.Var(single{&s.dsn}, "sql", "serve a SQLite file or a PostgreSQL database, given its `DSN`")
	f.Var(cmdline.CountLimit(&s.options.DefaultLimit), "sql-default-limit", "rows in a list that gives no limit")
	f.Var(cmdline.CountLimit(&s.options.MaxLimit), "sql-max-limit", "most rows in a list, whatever its limit")
	f.Var(roleName{&s.options.Role}, "sql-role", "act as this PostgreSQL `ROLE`, with the signed-in caller's claims")
	f.Var(roleName{&s.options.RoleClaim}, "sql-role-claim", "act as the PostgreSQL role in this `CLAIM` of the signed-in caller")
}

// A roleName is a flag that refuses to be empty, so that --sql-role "$UNSET" does not
// leave callers with the login's own rights.
type roleName struct{ value *string }

func (n roleName) String() string { return *n.value }
func (n roleName) Type() string   { return "string" }

func (n roleName) Set(text string) error {
	if *n.value = text; strings.TrimSpace(text) == "" {
		return errors.New("give a name")
	}
	return nil
}

// entries returns the database, if there is one.
func (s *sqlFlags) entries() ([]entry, error) {
	if s.dsn == "" {
		if s.options != sqlDefaults && s.options != (sql.Options{}) {
			return nil, errors.New("a --sql-… flag belongs to no database; give --sql DSN beside it, or move it under the one of sources that it is for")
		}
		return nil, nil
	}
	return []entry{{Spec: watch.Spec{Source: sql.New(s.dsn, &s.options), Name: "sql", Opaque: true}, remote: isDatabase(s.dsn)}}, nil
}

var serverDSN = lazy.Regexp(`^postgres(ql)?://|^\s*([a-z_]+\s*=.*\s)?(host|port|dbname|user|password|service)\s*=`)

// isDatabase reports whether text names a database server, and so may hold a password.
func isDatabase(text string) bool { return serverDSN().MatchString(text) }
