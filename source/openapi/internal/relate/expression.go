package relate

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/openapi/internal/wire"
)

// An expression is the value of a link's parameter: one operand as it is, or several
// joined as text, as in "user:{$request.path.id}".
type expression []operand

// An operand is a constant or, at a pointer, a part of the reply or of an argument.
type operand struct {
	constant json.RawMessage
	inReply  bool
	arg      int
	pointer  []string
}

// parseExpression returns nil for a value that cannot be worked out.
func parseExpression(from Route, value json.RawMessage) expression {
	isText, text := jsonscan.Peek(value, 0) == '"', string(jsonscan.Unquote(value))
	if isText && strings.HasPrefix(text, "$") {
		return parseReference(from, text)
	}
	if !isText || !strings.Contains(text, "{$") {
		return expression{{constant: value}}
	}
	var e expression
	for {
		before, rest, found := strings.Cut(text, "{$")
		e = append(e, operand{constant: diag.AppendString(nil, before)})
		if !found {
			return e
		}
		inside, after, closed := strings.Cut(rest, "}")
		reference := parseReference(from, "$"+inside)
		if !closed || reference == nil {
			return nil
		}
		e, text = append(e, reference...), after
	}
}

// parseReference is parseExpression for one such as "$response.body#/id".
func parseReference(from Route, text string) expression {
	source, fragment, _ := strings.Cut(text, "#")
	pointer, ok := parsePointer(fragment)
	o := operand{inReply: source == "$response.body", arg: -1, pointer: pointer}
	if source == "$request.body" && from.Body != nil {
		o.arg = len(from.Params)
	} else if rest, inRequest := strings.CutPrefix(source, "$request."); inRequest {
		in, name, _ := strings.Cut(rest, ".")
		o.arg = from.param(name, wire.Location(in))
	}
	if !ok || !o.inReply && o.arg < 0 {
		return nil
	}
	return expression{o}
}

// evaluate returns the value for a result of the link's own operation. If that is blank,
// isKey reports that it is the reply which lacks it.
func (e expression) evaluate(p graph.Parent) (value json.RawMessage, isKey bool) {
	var text []byte
	for _, o := range e {
		value = o.constant
		if o.inReply {
			value = follow(p.Data, o.pointer)
		} else if o.constant == nil && o.arg < len(p.Call.Args) {
			value = follow(p.Call.Args[o.arg], o.pointer)
		}
		if len(e) == 1 || o.constant == nil && isBlank(value) {
			return value, o.inReply
		}
		text = append(text, jsonscan.Unquote(value)...)
	}
	return diag.AppendString(nil, string(text)), false
}

// keys returns the paths in the reply that e reads, without positions in lists.
func (e expression) keys() [][]string {
	var paths [][]string
	for _, o := range e {
		if o.inReply {
			paths = append(paths, slices.DeleteFunc(slices.Clone(o.pointer), func(step string) bool { return wholeNumber(step) != nil }))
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
	items := slices.Collect(jsonscan.Items(list))
	if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return nil
}
