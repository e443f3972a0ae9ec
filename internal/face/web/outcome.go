package web

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/caller/access"
)

// An outcomeWriter puts in the status and the headers what the policy has noted of
// a request by the time that its answer begins.
type outcomeWriter struct {
	http.ResponseWriter
	outcome *access.Outcome
	guard   Guard
	id      *graph.Identity
	begun   bool
}

func (w *outcomeWriter) WriteHeader(status int) {
	w.begun = true
	scopes, wait := w.outcome.Read()
	if wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)))
	}
	// Only a caller who has logged in can log in again for more.
	if scopes != nil && w.guard != nil && w.id != nil && w.id.Subject != "" {
		challenge(w, w.guard, "insufficient_scope", slices.Concat(scopes, w.id.Scopes))
		status = http.StatusForbidden
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *outcomeWriter) Write(p []byte) (int, error) {
	if !w.begun {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap lets [http.ResponseController] flush events.
func (w *outcomeWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
