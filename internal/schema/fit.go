package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Fit returns a key from a reply as a value for an argument of type t, or nil
// if it cannot be one. APIs are loose about ids being numbers or strings.
func Fit(value []byte, t *Type) json.RawMessage {
	t = t.Nullable()
	switch {
	case t == JSON:
		return jsonscan.AppendCompact(nil, value)
	case t.Kind == graph.List:
		if value[0] != '[' {
			value = slices.Concat([]byte("["), value, []byte("]"))
		}
		var items [][]byte
		for item := range jsonscan.Items(value) {
			item = Fit(item, t.Of)
			if item == nil {
				return nil
			}
			items = append(items, item)
		}
		return jsonscan.Array(items)
	case value[0] == '{' || value[0] == '[' || jsonscan.IsNull(value) || !t.IsLeaf():
		return nil
	case t == Int || t == Float:
		digits := jsonscan.Unquote(value)
		startsAsNumber := strings.ContainsRune("-0123456789", rune(jsonscan.Peek(digits, 0)))
		if !startsAsNumber || jsonscan.Value(digits, 0) != len(digits) {
			return nil
		}
		return slices.Clone(digits)
	case t == Boolean || value[0] == '"':
		return slices.Clone(value)
	default:
		return json.RawMessage(`"` + string(value) + `"`)
	}
}
