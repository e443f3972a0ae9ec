package skein

import (
	"time"

	"github.com/skein-mcp/skein/internal/caller/rate"
)

// Rates bound what each caller may do in a time. The zero value bounds nothing.
type Rates struct {
	// Requests counts those to /mcp and /graphql, and Calls the upstream calls that
	// they cause.
	Requests, Calls Rate
}

// A Rate is a count in a time. It is off unless both are positive.
type Rate struct {
	Count int
	Per   time.Duration
}

func (s *Server) limit(r Rate, what string) *rate.Limit {
	return rate.New(s.state, s.logger, what, r.Count, r.Per)
}
