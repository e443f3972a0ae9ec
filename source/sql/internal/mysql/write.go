package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"

	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// errRowLost is the error of a write whose row cannot be told from the others afterwards.
var errRowLost = errors.New("the written row was not found")

// change runs a write, and returns what RETURNING would. See [query.Lookup].
func (t *transaction) change(ctx context.Context, s query.Statement) ([]byte, error) {
	params := slices.Clone(s.Params)
	for i, param := range params {
		if computed, ok := param.(query.Computed); ok {
			var value any
			if err := t.conn.QueryRowContext(ctx, "SELECT "+computed.SQL).Scan(&value); err != nil {
				return nil, err
			}
			params[i] = value
		}
	}
	before := map[string]int{}
	if s.Lookup.Before != "" {
		var digest string
		if err := t.each(ctx, s.Lookup.Before, params, []any{&digest}, func() error { before[digest]++; return nil }); err != nil {
			return nil, err
		}
	}
	statement, args := positional(s.SQL, params)
	result, err := t.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	// The driver fails neither of these.
	matched, _ := result.RowsAffected()
	id, _ := result.LastInsertId()
	switch {
	case matched == 0:
		return nil, nil
	case matched > 1:
		return nil, errRowLost
	case s.Lookup.After == "":
		return []byte("[]"), nil
	}
	if at := slices.Index(params, driver.Value(query.InsertID{})); at >= 0 {
		params[at] = uint64(id) //nolint:gosec // The driver made it signed.
	}
	return t.written(ctx, s.Lookup.After, params, before)
}

// written returns the one row of a query that is not among those counted before, by their digests.
func (t *transaction) written(ctx context.Context, statement string, params []driver.Value, before map[string]int) ([]byte, error) {
	var added [][]byte
	err := t.sortingWhole(ctx, func() error {
		var digest string
		var row []byte
		seen := map[string]int{}
		added = nil
		return t.each(ctx, statement, params, []any{&digest, &row}, func() error {
			if seen[digest]++; seen[digest] > before[digest] {
				added = append(added, row)
			}
			return nil
		})
	})
	switch {
	case err != nil:
		return nil, err
	case len(added) != 1:
		return nil, errRowLost
	}
	return added[0], t.checkSize(added[0], len(added[0]))
}

// Lock implements [query.Locker].
func (dialect) Lock() string { return " FOR UPDATE" }

// changeAll runs a statement that has [query.Statement.Finds].
func (t *transaction) changeAll(ctx context.Context, s query.Statement) ([]byte, error) {
	statement, args := positional(s.SQL, s.Params)
	result, err := t.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	if matched, _ := result.RowsAffected(); matched != int64(s.Finds) { // The driver never fails this.
		return nil, nil
	}
	return []byte("[]"), nil
}
