package execute

import (
	"context"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// A transaction makes several calls in one [Tx], one at a time.
type transaction struct {
	// calls is the source's executor, on a database whose every transaction is tx.
	calls *executor
	tx    Tx

	// life is done once the transaction has been ended, or its context is done.
	life context.Context
	end  context.CancelFunc

	// turn is held by whoever uses tx or the fields below.
	turn           chan struct{}
	failed, closed bool
}

// Begin implements [graph.Transactor].
func (e *executor) Begin(ctx context.Context) (graph.Transaction, *graph.Error) {
	tx, err := e.db.Begin(ctx, true)
	if err != nil {
		err.Unsent = true
		return nil, err
	}
	calls := *e
	calls.db = &within{Database: e.db, tx: tx}
	t := &transaction{calls: &calls, tx: tx, turn: make(chan struct{}, 1)}
	t.life, t.end = context.WithCancel(ctx)
	context.AfterFunc(t.life, t.Rollback)
	return t, nil
}

// Preview implements [graph.Executor].
func (t *transaction) Preview(call *graph.Call) (string, *graph.Error) { return t.calls.Preview(call) }

// Execute implements [graph.Executor].
func (t *transaction) Execute(ctx context.Context, call *graph.Call) graph.Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	// A call that does not get its turn has failed too, so it ends the call that has.
	defer context.AfterFunc(ctx, t.end)()
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	if err := t.whyOver(); err != nil {
		return graph.Result{Err: err}
	}
	t.failed = true // It stays so after a panic.
	result := t.calls.Execute(ctx, call)
	t.failed = result.Err != nil
	return result
}

func (t *transaction) whyOver() *graph.Error {
	if !t.failed && t.life.Err() == nil {
		return nil
	}
	return &graph.Error{
		Code: code.Skipped, Message: "The transaction has failed or has been stopped.", Hint: "Nothing was changed. Send the whole mutation again.", Unsent: true,
	}
}

// Commit implements [graph.Transaction].
func (t *transaction) Commit(ctx context.Context) *graph.Error {
	t.turn <- struct{}{}
	defer t.closeAndLeave()
	if err := t.whyOver(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		stopped := Stopped(ctx)
		stopped.Unsent = true
		return stopped
	}
	return t.tx.Commit(ctx)
}

// Rollback implements [graph.Transaction].
func (t *transaction) Rollback() {
	t.end()
	t.turn <- struct{}{}
	t.closeAndLeave()
}

func (t *transaction) closeAndLeave() {
	t.end()
	if !t.closed {
		t.closed = true
		t.tx.Close()
	}
	<-t.turn
}

// within is a database in the middle of a transaction, which its users can neither commit nor end.
type within struct {
	Database
	tx Tx

	// broken is the error after which tx runs no statement.
	broken *graph.Error
}

// Begin implements [Database].
func (w *within) Begin(context.Context, bool) (Tx, *graph.Error) { return w, nil }

// Query implements [Tx].
func (w *within) Query(ctx context.Context, s query.Statement, _ bool) ([]byte, *graph.Error) {
	if w.broken != nil {
		return nil, w.broken
	}
	reply, err := w.tx.Query(ctx, s, false)
	// A database that does not name the foreign key can still be asked which it was.
	if err != nil && err.Message != UnnamedKey {
		w.broken = err
	}
	return reply, err
}

// Commit implements [Tx].
func (*within) Commit(context.Context) *graph.Error { return nil }

// Close implements [Tx].
func (*within) Close() {}
