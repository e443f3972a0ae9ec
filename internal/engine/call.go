package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/telemetry"
)

// newCall returns a call of op for this request's caller.
func (r *run) newCall(op *schema.Operation, args []json.RawMessage) graph.Call {
	call := graph.Call{Operation: op.Def, Effect: op.Effect, Args: args, Header: r.header, Allows: r.isExposed, Reveals: op.Reveals, Scratch: &r.scratch}
	if r.ForwardTo != nil {
		call.Header = forwarded(r.header, r.ForwardTo[op.Graph])
	}
	if op.IsRead() {
		call.Allows = r.isRead
	}
	return call
}

// send makes one call. use gets the result, failed or not, and must not keep its
// data. The call holds its place in flight until then, which bounds the replies
// in memory.
func (r *run) send(ctx context.Context, op *schema.Operation, call *graph.Call, use func(*graph.Result)) *diag.Error {
	start := time.Now()
	err := r.limited(ctx, op, argumentBytes(call), func(ctx context.Context) (int, *diag.Error) {
		result := r.invoke(ctx, op, call)
		return len(result.Data), r.consume(op, &result, use)
	})
	r.auditCall(ctx, op, start, err)
	return err
}

func argumentBytes(call *graph.Call) (n int) {
	for _, arg := range call.Args {
		n += len(arg)
	}
	return n
}

// limited runs a call in a span of its own, within the limits on time and on calls
// in flight. sent and received count its bytes.
func (r *run) limited(ctx context.Context, op *schema.Operation, sent int, call func(context.Context) (received int, err *diag.Error)) (err *diag.Error) {
	ctx, span := telemetry.StartCall(ctx, op.Def.Origin)
	received := 0
	defer func() {
		if cause := recover(); cause != nil {
			err = r.panicked(cause)
		}
		if codeOf(err) == code.Timeout {
			span.TimedOut()
		}
		span.End(ctx, telemetry.Ending{Subject: op.Address, Code: codeOf(err), In: received, Out: sent})
	}()
	if r.Limits.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Limits.Timeout)
		defer cancel()
	}
	slots := r.slots[op.Graph]
	if !acquire(ctx, slots, span) {
		return r.neverSent(ctx)
	}
	defer release(slots)
	received, err = call(ctx)
	return err
}

func (r *run) consume(op *schema.Operation, result *graph.Result, use func(*graph.Result)) *diag.Error {
	if result.Release != nil {
		defer result.Release()
	}
	if op.Guarded() {
		result.Partial = openFaults(op, result.Partial)
	}
	maskSayings(op, result)
	if use(result); result.Err != nil {
		return r.conceal(op, r.callError(result.Err, !op.IsRead()))
	}
	return nil
}

func acquire(ctx context.Context, slots chan struct{}, span telemetry.Span) bool {
	if ctx.Err() != nil || slots == nil {
		return ctx.Err() == nil
	}
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	defer span.Queued()
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func release(slots chan struct{}) {
	if slots != nil {
		<-slots
	}
}

func (r *run) neverSent(ctx context.Context) *diag.Error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return diag.New(code.Cancelled, nil, "The request was cancelled before this call was sent.").WithHint("Send it again if it is still wanted.")
	}
	return diag.New(code.Timeout, nil, "This call was not sent: its time ran out while it waited for one of %d places in flight.", r.Limits.InFlight).
		WithHint("Try again with fewer calls, or have the operator raise Options.Limits.Timeout or Options.Limits.InFlight.")
}

// callError adds what only the engine knows to a source's error.
func (r *run) callError(from *graph.Error, write bool) *diag.Error {
	err := &diag.Error{Code: cmp.Or(from.Code, code.Failed), Message: from.Message, Hint: from.Hint, Status: from.Status, Applied: from.Applied}
	if err.Code == code.Timeout && r.Limits.Timeout > 0 {
		err.Message += " (Options.Limits.Timeout is " + r.Limits.Timeout.String() + ")"
	}
	if write && !from.Applied && (err.Code == code.Timeout || err.Code == code.Cancelled) {
		err.Message += "; the write may have been applied"
		err.Hint = "Check with a read before repeating it."
	}
	return err
}
