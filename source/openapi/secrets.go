package openapi

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/names"
)

// clearPageToken keeps a page's token from being masked when it is called just that.
// Such a token stands beside a list, and the read takes it back as an optional argument.
func clearPageToken(op *graph.Operation) {
	fields := op.Result.Fields
	if op.Effect != graph.Read || !slices.ContainsFunc(fields, func(f *graph.Field) bool { return f.Type.Kind == graph.List }) {
		return
	}
	for _, f := range fields {
		takesItBack := func(arg *graph.Field) bool {
			return arg.Type == graph.String && names.Fold(arg.Name) == names.Fold(f.Name)
		}
		if f.Secrecy == graph.Unstated && secret.IsToken(f.Name) && slices.ContainsFunc(op.Args, takesItBack) {
			f.Secrecy = graph.NotSecret
		}
	}
}
