package mcpserver

import (
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// maxBatch bounds a batch, whose calls all run at once and whose answers are
// all held until the last is ready.
const maxBatch = 32

// refuseBatch answers a batch that is too long, or more than its caller's rate
// allows, and reports whether it did.
func (h *httpHandler) refuseBatch(w http.ResponseWriter, r *http.Request, body []byte) bool {
	messages := 0
	for range jsonscan.Items(body) {
		messages++
	}
	if messages < 2 {
		return false
	}
	if messages > maxBatch {
		writeJSON(w, http.StatusBadRequest, errorReply(nil, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("a batch may have at most %d messages; split it", maxBatch)))
		return true
	}
	access.Batch(r.Context())
	spend := h.server.opts.SpendRequests
	if spend == nil {
		return false
	}
	for range messages - 1 { // Package web has counted the first.
		if err := spend(r.Context(), 1); err != nil {
			status := http.StatusServiceUnavailable
			if err.Code == code.RateLimited {
				status = http.StatusTooManyRequests
			}
			writeJSON(w, status, errorReply(nil, jsonrpc.CodeInvalidRequest, err.Code+": "+err.Message+" Each message of a batch counts. "+h.server.opts.Names.In(err.Hint)))
			return true
		}
	}
	return false
}
