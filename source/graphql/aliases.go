package graphql

import (
	"bytes"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// aliasPrefix starts the keys that are made up for one document.
const aliasPrefix = "_skeinAlias"

// aliases keep a document valid under abstract types. There GraphQL forbids one
// key for unlike fields, even of different members: "email" of a type where it
// is String!, and of one where it is String. A valid request comes to that once
// its interfaces are spelled out by member. So each further meaning of a key is
// sent under an alias, which is undone in the reply.
type aliases struct {
	sent     map[meaning]string
	used     map[string]bool
	original map[string]string
}

func newAliases() *aliases {
	return &aliases{sent: map[meaning]string{}, used: map[string]bool{}, original: map[string]string{}}
}

type meaning struct{ key, field, args, shape string }

// key returns the response key to send for a field.
func (a *aliases) key(key string, f *graph.Field, args string) string {
	m := meaning{key, f.Name, args, shape(f.Type)}
	switch {
	case a.sent[m] != "":
	case !a.used[key]:
		a.sent[m], a.used[key] = key, true
	default:
		a.sent[m] = aliasPrefix + strconv.Itoa(len(a.original)+1)
		a.original[a.sent[m]] = key
	}
	return a.sent[m]
}

// shape is equal for types that the specification's SameResponseShape accepts.
func shape(t *graph.Type) string {
	switch t.Kind {
	case graph.List:
		return "[" + shape(t.Of)
	case graph.NonNull:
		return "!" + shape(t.Of)
	case graph.Scalar, graph.Enum:
		return sdlgraph.Notation(t)
	}
	return ""
}

// restore puts the original keys back in a result's data and error paths.
func (a *aliases) restore(result *graph.Result) {
	if len(a.original) == 0 {
		return
	}
	result.Data = a.restoreKeys(result.Data)
	for _, err := range result.Partial {
		for i, part := range err.Path {
			if key, ok := a.original[part]; ok {
				err.Path[i] = key
			}
		}
	}
}

// restoreKeys takes valid JSON, in which a quote outside a string starts one.
func (a *aliases) restoreKeys(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...)
		}
		end := jsonscan.Value(data, start)
		if end == jsonscan.Bad {
			return append(out, data...)
		}
		original, isAlias := a.original[string(data[start+1:end-1])]
		isKey := jsonscan.Peek(data, jsonscan.Space(data, end)) == ':'
		if isAlias && isKey {
			out = diag.AppendString(append(out, data[:start]...), original)
		} else {
			out = append(out, data[:end]...)
		}
		data = data[end:]
	}
}
