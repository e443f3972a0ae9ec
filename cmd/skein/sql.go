package main

import (
	"errors"

	"github.com/spf13/pflag"
)

// sqlFlags describe a database as a source.
type sqlFlags struct {
	dsn string
}

func (s *sqlFlags) register(f *pflag.FlagSet) {
	f.Var(single{&s.dsn}, "sql", "serve a SQLite file or a PostgreSQL database, given its `DSN`")
}

// entries returns the database, if there is one.
func (s *sqlFlags) entries() ([]entry, error) {
	if s.dsn == "" {
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}
