package discover

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/skein-mcp/skein/internal/discover/likely"
	"github.com/skein-mcp/skein/internal/schema"
)

// Opening returns a query that a person can run as it stands, laid out over
// lines, or "" if every read needs an argument. It prefers a list of objects.
func (g *Guide) Opening() string {
	var best *schema.Operation
	for _, op := range g.schema.Operations {
		if openingRank(op) > openingRank(best) {
			best = op
		}
	}
	if best == nil {
		return ""
	}
	query := example(best, nil)
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		return query
	}
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatQueryDocument(document)
	return text.String()
}

// openingRank is zero for an operation that cannot, or should not, be a first query.
func openingRank(op *schema.Operation) int {
	switch {
	case op == nil || !op.IsRead() || op.Place().HidesText() || len(op.Field.RequiredArgs()) > 0:
		return 0
	case op.Def.Deprecation != "":
		return 1
	case op.Field.Type.Named().IsLeaf():
		return 2
	case !likely.IsListing(op.Field.Type):
		return 3
	default:
		return 4
	}
}
