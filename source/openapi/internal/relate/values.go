package relate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// isBlank reports whether a key refers to nothing.
func isBlank(value []byte) bool { return jsonscan.IsNull(value) || string(value) == `""` }

// fitAll converts values to the types of the arguments that they are for.
func fitAll(values []json.RawMessage, op *graph.Operation, args []int) ([]json.RawMessage, *graph.Error) {
	for i, arg := range args {
		if values[i] == nil {
			continue
		}
		values[i] = fit(values[i], op.Args[arg].Type)
		if values[i] == nil {
			return nil, unbound(op, "the value that this object has for "+op.Args[arg].Name+" is not of that argument's type")
		}
	}
	return values, nil
}

// fit returns a copy of value as a value of t, or nil if it cannot be one.
func fit(value []byte, t *graph.Type) json.RawMessage {
	t = t.Nullable()
	first, text := jsonscan.Peek(value, 0), string(jsonscan.Unquote(value))
	switch {
	case t == graph.JSON, t.Kind == graph.Input && first == '{':
		return jsonscan.AppendCompact(nil, value)
	case t.Kind == graph.List:
		return fitList(value, t.Of)
	case first == '{', first == '[', first == 'n', t.Kind == graph.Input:
		return nil
	case t == graph.Int:
		return wholeNumber(text)
	case t == graph.Float:
		if _, err := strconv.ParseFloat(text, 64); err != nil || !json.Valid([]byte(text)) {
			return nil
		}
		return json.RawMessage(text)
	case t == graph.Boolean:
		if text != "true" && text != "false" {
			return nil
		}
		return json.RawMessage(text)
	case t.Kind == graph.Enum && !slices.ContainsFunc(t.Values, func(v graph.EnumValue) bool { return v.Name == text }):
		return nil
	default:
		return diag.AppendString(nil, text)
	}
}

func wholeNumber(text string) json.RawMessage {
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if err != nil {
		return nil
	}
	return strconv.AppendInt(nil, n, 10)
}

// fitList takes a single value as a list of one.
func fitList(value []byte, element *graph.Type) json.RawMessage {
	items := [][]byte{value}
	if jsonscan.Peek(value, 0) == '[' {
		items = slices.Collect(jsonscan.Items(value))
	}
	for i, item := range items {
		items[i] = fit(item, element)
		if items[i] == nil {
			return nil
		}
	}
	return jsonscan.Array(items)
}
