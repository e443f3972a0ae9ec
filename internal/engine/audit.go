package engine

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/telemetry"
)

// auditCall records a call that was made, or was to be, at start.
func (e *Engine) auditCall(ctx context.Context, op *schema.Operation, start time.Time, err *diag.Error) {
	if e.Audit == nil {
		return
	}
	attrs := []slog.Attr{
		slog.String("address", op.Address), slog.String("operation", op.Def.Origin), slog.String("kind", op.Kind()),
		slog.String("outcome", cmp.Or(codeOf(err), "OK")), slog.Int64("ms", time.Since(start).Milliseconds()),
	}
	if err != nil && err.Applied {
		attrs = append(attrs, slog.Bool("applied", true))
	}
	e.audit(ctx, "call", attrs)
}

// auditRefusal records a request of which nothing ran. r is nil if it was not planned.
func (e *Engine) auditRefusal(ctx context.Context, r *run, code string) {
	if e.Audit == nil {
		return
	}
	attrs := []slog.Attr{slog.String("outcome", code)}
	if r != nil {
		addresses := make([]string, len(r.tasks))
		for i := range r.tasks {
			addresses[i] = r.tasks[i].Field.Operation.Address
		}
		attrs = append(attrs, slog.Any("addresses", addresses))
	}
	e.audit(ctx, "refused", attrs)
}

// audit adds who called. It leaves out arguments and messages, which may hold
// anything.
func (e *Engine) audit(ctx context.Context, event string, what []slog.Attr) {
	attrs := []slog.Attr{slog.Int("v", 1), slog.String("caller", access.Caller(ctx))}
	id := cmp.Or(graph.IdentityOf(ctx), &graph.Identity{})
	for _, known := range [][2]string{
		{"issuer", id.Issuer}, {"subject", id.Subject}, {"name", id.Name}, {"client", id.Client}, {"trace", telemetry.TraceID(ctx)},
	} {
		if known[1] != "" {
			attrs = append(attrs, slog.String(known[0], known[1]))
		}
	}
	e.Audit.LogAttrs(ctx, slog.LevelInfo, event, append(attrs, what...)...)
}

func codeOf(err *diag.Error) string {
	if err == nil {
		return ""
	}
	return err.Code
}
