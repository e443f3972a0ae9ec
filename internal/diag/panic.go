package diag

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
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
