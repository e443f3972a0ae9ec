package diag

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"

	"github.com/skein-mcp/skein/graph/code"
)

// LogPanic logs where a recovered panic happened. Of a value that the runtime did
// not make it logs only the type, since that could hold a secret.
func LogPanic(logger *slog.Logger, place string, value any) {
	cause := fmt.Sprintf("%T", value)
	if err, ok := value.(runtime.Error); ok {
		cause = err.Error()
	}
	logger.Error("panic", "in", place, "cause", cause, "stack", string(debug.Stack()))
}

// Panicked logs a panic that was recovered in a request, and returns what its caller is told.
func Panicked(logger *slog.Logger, value any) *Error {
	LogPanic(logger, "a request", value)
	return New(code.Internal, nil, "The server failed while handling this.").
		WithHint("This is a fault in the server, which has logged it. If this was a write, check with a read before repeating it.")
}
