package relate

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// An expression gives a link parameter's value for the result of the link's
// own operation. isKey reports that the value comes from the reply.
type expression func(graph.Parent) (value json.RawMessage, isKey bool)

// compileExpression returns nil for a value that cannot be worked out.
func compileExpression(from *Route, value json.RawMessage) expression {
	text := string(jsonscan.Unquote(value))
	switch {
	case len(value) == 0:
		return nil
	case value[0] == '"' && strings.HasPrefix(text, "$"):
		return compileSource(from, text)
	case value[0] == '"' && strings.Contains(text, "{$"):
		return compileText(from, text)
	default:
		return func(graph.Parent) (json.RawMessage, bool) { return value, false }
	}
}

func compileSource(from *Route, text string) expression {
	source, fragment, _ := strings.Cut(text, "#")
	pointer, ok := parsePointer(fragment)
	if !ok {
		return nil
	}
	if source == "$response.body" {
		return func(p graph.Parent) (json.RawMessage, bool) { return follow(p.Data, pointer), true }
	}
	arg := -1
	if source == "$request.body" && len(from.Operation.Args) > len(from.Params) {
		arg = len(from.Params)
	} else if rest, ok := strings.CutPrefix(source, "$request."); ok {
		in, name, _ := strings.Cut(rest, ".")
		arg = from.param(name, in)
	}
	if arg < 0 {
		return nil
	}
	return func(p graph.Parent) (json.RawMessage, bool) {
		if arg >= len(p.Call.Args) {
			return nil, false
		}
		return follow(p.Call.Args[arg], pointer), false
	}
}

// compileText compiles a string with expressions in braces: "user:{$request.path.id}".
func compileText(from *Route, text string) expression {
	var literals []string
	var parts []expression
	for {
		before, rest, found := strings.Cut(text, "{$")
		if literals = append(literals, before); !found {
			break
		}
		source, after, closed := strings.Cut(rest, "}")
		part := compileSource(from, "$"+source)
		if !closed || part == nil {
			return nil
		}
		parts, text = append(parts, part), after
	}
	return func(p graph.Parent) (json.RawMessage, bool) {
		result := []byte(literals[0])
		for i, part := range parts {
			value, isKey := part(p)
			if isBlank(value) {
				return nil, isKey
			}
			result = append(append(result, jsonscan.Unquote(value)...), literals[i+1]...)
		}
		return quote(string(result)), false
	}
}

// linkKeys returns the paths in the reply that a link's parameters read, without
// positions in lists.
func linkKeys(link Link) [][]string {
	var paths [][]string
	for _, p := range link.Parameters {
		text := string(jsonscan.Unquote(p.Value))
		for _, fragment := range strings.Split(text, "$response.body#")[1:] {
			if !strings.HasPrefix(text, "$") {
				fragment, _, _ = strings.Cut(fragment, "}")
			}
			if pointer, ok := parsePointer(fragment); ok {
				paths = append(paths, slices.DeleteFunc(pointer, func(step string) bool { return wholeNumber(step) != nil }))
			}
		}
	}
	return paths
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// parsePointer returns the steps of a JSON Pointer written as a URL's fragment.
func parsePointer(fragment string) ([]string, bool) {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	steps := strings.Split(fragment, "/")
	for i, step := range steps {
		steps[i] = pointerEscapes.Replace(step)
	}
	return steps[1:], steps[0] == ""
}

func follow(data []byte, pointer []string) []byte {
	data = jsonscan.Get(data)
	for _, step := range pointer {
		if jsonscan.Peek(data, 0) == '[' {
			data = itemAt(data, step)
		} else {
			data = jsonscan.Get(data, step)
		}
	}
	return data
}

func itemAt(list []byte, index string) []byte {
	skip, err := strconv.Atoi(index)
	if err != nil {
		return nil
	}
	for item := range jsonscan.Items(list) {
		if skip == 0 {
			return item
		}
		skip--
	}
	return nil
}
