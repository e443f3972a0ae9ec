package sqlite

import (
	"context"
	"errors"
	"strings"

	lib "modernc.org/sqlite/lib"

	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// errUnnamedConflict stands for a row's own conflict where SQLite names only a trigger's.
var errUnnamedConflict = errors.New("the row conflicts with a constraint of its table")

// resolving returns an insert or an update that resolves every conflict in one way.
func resolving(s query.Statement, algorithm string) query.Statement {
	s.SQL = strings.Replace(s.SQL, " ", " OR "+algorithm+" ", 1)
	return s
}

// store runs an insert or an update, and fails if its row conflicts with a constraint.
// Left to itself, a table declared ON CONFLICT REPLACE would delete the other row,
// and one declared ON CONFLICT IGNORE would drop the write.
//
// OR ABORT overrides the table's clause, but also those in its triggers, where an
// INSERT OR REPLACE into a summary is meant to conflict. So after a conflict, OR IGNORE
// is tried and undone to learn whose it was: only the row's own leaves no row.
func (t *transaction) store(ctx context.Context, s query.Statement) ([]byte, error) {
	reply, conflict := t.value(ctx, resolving(s, "ABORT"))
	if !isResolvable(conflict) {
		return reply, conflict
	}
	fits, err := t.dryRun(ctx, resolving(s, "IGNORE"))
	if err != nil {
		return nil, err
	}
	// The statement as written is also what best names a fault, since the conflict
	// above may have been that of a BEFORE trigger. The caller undoes a failed write.
	reply, err = t.value(ctx, s)
	if err != nil || fits {
		return reply, err
	}
	if strings.Contains(message(conflict), "failed: "+s.Stores.Name+".") {
		return nil, conflict
	}
	return nil, errUnnamedConflict
}

// isResolvable reports whether err is a conflict that a clause could have resolved.
// No clause applies to a foreign key or to a trigger's RAISE.
func isResolvable(err error) bool {
	failed := errorCode(err)
	return primaryCode(err) == lib.SQLITE_CONSTRAINT && failed != lib.SQLITE_CONSTRAINT_FOREIGNKEY && failed != lib.SQLITE_CONSTRAINT_TRIGGER
}

// dryRun reports whether a write gives a row, and undoes it.
func (t *transaction) dryRun(ctx context.Context, s query.Statement) (bool, error) {
	if _, err := t.tx.ExecContext(ctx, "SAVEPOINT rehearsal"); err != nil {
		return false, err
	}
	reply, err := t.value(ctx, s)
	if err != nil {
		return false, err
	}
	_, err = t.tx.ExecContext(ctx, "ROLLBACK TO rehearsal")
	return reply != nil, err
}
