package sqlite

import (
	"context"

	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// Lock implements [query.Locker]. A transaction that writes holds the database's one lock from its start.
func (dialect) Lock() string { return "" }

// changeAll runs a statement that has [query.Statement.Finds].
func (t *transaction) changeAll(ctx context.Context, s query.Statement, params []any) ([]byte, error) {
	result, err := t.tx.ExecContext(ctx, s.SQL, params...)
	if err != nil {
		return nil, err
	}
	found, err := result.RowsAffected()
	if found != int64(s.Finds) {
		return nil, err
	}
	return []byte("[]"), err
}
