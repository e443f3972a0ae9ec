package shape

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A Pick is a tree of the member names to keep. A nil Pick keeps everything.
type Pick map[string]Pick

// PickPaths returns the paths of a JSON list, each written with dots alone.
func PickPaths(list json.RawMessage) []string {
	paths := texts(list)
	for i, path := range paths {
		paths[i] = strings.Trim(pathMarks.Replace(keyMarks.Replace(path)), ".")
	}
	return paths
}

// NewPick compiles dotted paths.
func NewPick(paths []string) Pick {
	root := Pick{}
	for _, dotted := range paths {
		at := root
		// A name may itself hold dots, so each tail of the path counts as one too.
		for rest := dotted; at != nil; {
			name, tail, more := strings.Cut(rest, ".")
			if _, known := at[name]; more && !known {
				at[name] = Pick{}
			}
			at[rest] = nil
			if !more || len(dotted)-len(rest) > longestPick {
				break
			}
			at, rest = at[name], tail
		}
	}
	return root
}

// pathMarks reads the other usual spellings of a path: a[0].b, a[].b and a.*.b.
var pathMarks = strings.NewReplacer("[]", "", "[*]", "", ".*", "", "[", ".", "]", "")

// longestPick bounds how far into a path names are split.
const longestPick = 512

// Append appends what p keeps of a value, in the value's own structure. A list
// is picked item by item, unless p names positions in it.
func (p Pick) Append(out, value []byte) []byte { return p.append(out, value, 0) }

func (p Pick) append(out, value []byte, depth int) []byte {
	const deepest = 64
	if p == nil || depth > deepest || value[0] != '{' && value[0] != '[' {
		return jsonscan.AppendCompact(out, value)
	}
	out = append(out, value[0])
	mark := len(out)
	separate := func() {
		if len(out) > mark {
			out = append(out, ',')
		}
	}
	for name, member := range jsonscan.Members(value) {
		if sub, kept := p[string(name)]; kept {
			separate()
			out = sub.append(append(diag.AppendString(out, string(name)), ':'), member, depth+1)
		}
	}
	i, positional := 0, value[0] == '[' && p.positional()
	for item := range jsonscan.Items(value) {
		sub, kept := p, true
		if positional {
			sub, kept = p[strconv.Itoa(i)]
		}
		i++
		if kept {
			separate()
			out = sub.append(out, item, depth+1)
		}
	}
	return append(out, value[len(value)-1])
}

func (p Pick) positional() bool {
	for name := range p {
		first, _, _ := strings.Cut(name, ".")
		if _, err := strconv.Atoi(first); err != nil {
			return false
		}
	}
	return len(p) > 0
}

// Decode returns the text that a JSON string holds in either alphabet of base64,
// or else why it cannot.
func Decode(quoted []byte) (decoded []byte, problem string) {
	encoded := bytes.Map(func(r rune) rune {
		switch r {
		case '-':
			return '+'
		case '_':
			return '/'
		case ' ', '\t', '\r', '\n', '=':
			return -1
		}
		return r
	}, jsonscan.Unquote(quoted))
	decoded, err := base64.RawStdEncoding.AppendDecode(nil, encoded)
	switch {
	case err != nil || quoted[0] != '"':
		return nil, "is not base64"
	case !utf8.Valid(decoded) || bytes.IndexByte(decoded, 0) >= 0:
		return nil, "holds " + strconv.Itoa(len(decoded)) + " bytes that are not text"
	}
	return decoded, ""
}

// An Encode lists the strings among an operation's arguments to send as base64.
type Encode []encodePath

type encodePath struct {
	arg   int
	steps []step
}

// NewEncode compiles a JSON list of dotted paths that start at an argument.
func NewEncode(op *schema.Field, paths json.RawMessage) (Encode, diag.List) {
	c := newCompiler(&schema.Type{Kind: graph.Input, Name: op.Name, Fields: op.Args}, Site{Place: secret.Shown})
	c.directive = schema.Encode.Name
	var all Encode
	for _, dotted := range slices.Compact(slices.Sorted(slices.Values(texts(paths)))) {
		p := c.path(dotted)
		if t := p.typ.Named(); t != schema.String && t != schema.JSON {
			c.fail("Name a String argument or input field.", "%q is not a string.", clip.Excerpt(dotted))
		} else if len(c.errs) == 0 {
			all = append(all, encodePath{slices.Index(op.AllArgs(), p.steps[0].field), p.steps[1:]})
		}
	}
	return all, c.errs
}

// Apply returns the arguments with those strings encoded.
func (enc Encode) Apply(args []json.RawMessage) []json.RawMessage {
	if len(enc) > 0 {
		args = slices.Clone(args)
	}
	for _, p := range enc {
		args[p.arg] = encodeAt(args[p.arg], p.steps)
	}
	return args
}

func encodeAt(value []byte, steps []step) []byte {
	switch first := jsonscan.Peek(value, 0); {
	case first == '[':
		var encoded [][]byte
		for item := range jsonscan.Items(value) {
			encoded = append(encoded, encodeAt(item, steps))
		}
		return jsonscan.Array(encoded)
	case first == '"' && len(steps) == 0:
		return append(base64.StdEncoding.AppendEncode([]byte(`"`), jsonscan.Unquote(value)), '"')
	case first == '{' && len(steps) > 0:
		name, member, rest := steps[0].wire, jsonscan.Get(value, steps[0].wire), steps[1:]
		if steps[0].field == nil {
			var dotted string
			if name, member, dotted = takeKey(value, name); dotted != "" {
				rest = []step{{wire: dotted}}
			}
		}
		return jsonscan.Set(value, encodeAt(member, rest), name)
	}
	return value
}
