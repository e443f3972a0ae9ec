package skein

import (
	"errors"

	"github.com/skein-mcp/skein/internal/discover"
)

// SDL returns the whole schema, with its descriptions in full. Like Describe,
// Search and Report, it is for the operator, and ignores [Options.Scopes].
func (s *Server) SDL() string { return s.current.Load().schema.SDL(0) }

// Describe answers as the tool graphql_schema does: with the part of the schema
// that the named domains, operations or types make up, cut to a budget.
func (s *Server) Describe(names ...string) (string, error) {
	text, found := s.current.Load().guide.Describe(names)
	if !found {
		return "", errors.New(text + " The name Query lists the domains.")
	}
	return text, nil
}

// A SearchResult is the answer to [Server.Search].
type SearchResult struct {
	// Hits are best first.
	Hits []Hit

	// Text is what the tool graphql_search would answer.
	Text string
}

// A Hit is an operation that a search found.
type Hit struct {
	Field
	Summary string `json:"summary"`

	// Required names the arguments that must be given.
	Required []string `json:"required"`

	// Query is set on the first hit. It runs once its placeholders are filled.
	Query string `json:"query,omitempty"`
}

// Search returns the exposed operations that best fit a request in plain words.
// If limit is not positive, it returns as many as graphql_search does.
func (s *Server) Search(text string, limit int) SearchResult {
	if limit <= 0 {
		limit = discover.DefaultHits
	}
	found := s.current.Load().guide.Search(text, limit)
	result := SearchResult{Hits: make([]Hit, len(found.Hits)), Text: found.Text}
	for i, hit := range found.Hits {
		op := hit.Operation
		result.Hits[i] = Hit{Field: fieldOf(op), Summary: discover.Summary(op, 200), Required: op.Field.RequiredArgs()}
	}
	if len(result.Hits) > 0 {
		result.Hits[0].Query = found.Example
	}
	return result
}
