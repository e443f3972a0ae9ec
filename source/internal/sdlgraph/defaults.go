package sdlgraph

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Default returns an input's default as JSON, or nil if it has none.
func (s *Schema) Default(f *graph.Field) []byte {
	if s.defaults[f] == nil {
		return nil
	}
	return appendLiteral(nil, s.defaults[f])
}

func appendLiteral(out []byte, v *ast.Value) []byte {
	switch v.Kind {
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return diag.AppendString(out, v.Raw)
	case ast.ListValue:
		out = append(out, '[')
		for _, child := range v.Children {
			out = appendLiteral(jsonscan.Separate(out), child.Value)
		}
		return append(out, ']')
	case ast.ObjectValue:
		out = append(out, '{')
		for _, child := range v.Children {
			out = appendLiteral(jsonscan.AppendKey(out, child.Name), child.Value)
		}
		return append(out, '}')
	default:
		return append(out, v.Raw...)
	}
}
