package results

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/results/render"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/textfile"
)

const (
	unbounded = math.MaxInt32

	// envelopeBytes is kept for the response around a part, with its note on
	// how to go on.
	envelopeBytes = 640
)

// partBytes returns how much JSON one part may take.
func (s *Store) partBytes() int {
	const least = 128
	if s.config.InlineBytes == 0 {
		return unbounded
	}
	return int(min(max(s.config.InlineBytes-envelopeBytes, least), unbounded))
}

// A part says what to read of a saved file, and the room that it may take.
type part struct {
	uri, path           string
	offset, limit, room int
}

func badPart(message, hint string) *graph.Error {
	return &graph.Error{Code: code.BadArgument, Message: message, Hint: hint}
}

// find returns the value at the path, which may leave out a leading "data".
func (p part) find(content []byte) ([]byte, *graph.Error) {
	content = bytes.TrimSpace(content)
	if jsonscan.Value(content, 0) != len(content) {
		return nil, badPart("the saved file is not JSON", "Read it with text and no path.")
	}
	value, err := render.Find(content, p.path)
	if err == nil {
		return value, nil
	}
	if data := jsonscan.Get(content, "data"); data != nil {
		value, inData := render.Find(data, p.path)
		if inData == nil {
			return value, nil
		}
		first := p.path[:strings.IndexAny(p.path+".", ".[")]
		if jsonscan.Get(content, first) == nil && jsonscan.Get(data, first) != nil {
			err = inData // The fault is further along.
		}
	}
	return nil, badPart(err.Error(), "Write the path as data.posts.list_posts[3].body.")
}

// items returns at least one item if there is one, so that a reader always
// advances and @pick can cut down an item that is too large.
func (p part) items(content []byte) graph.Result {
	list, err := p.find(content)
	if err != nil {
		return graph.Result{Err: err}
	}
	if list[0] != '[' {
		return graph.Result{Err: badPart(fmt.Sprintf("there is no list at the path %q, but %s", clip.Excerpt(p.path), render.Preview(list, 200)),
			"Give the path of a list, or read this with value or text.")}
	}
	var taken [][]byte
	page, size := &graph.Page{}, len("[")
	for item := range jsonscan.Items(list) {
		page.Total++
		if page.Total <= p.offset || page.Cursor != "" {
			continue
		}
		size += len(item) + len(",")
		if len(taken) == p.limit || len(taken) > 0 && size > p.room {
			page.More, page.Cursor = graph.SurelyMore, strconv.Itoa(p.offset+len(taken))
			page.Next = map[string]json.RawMessage{"offset": json.RawMessage(page.Cursor)}
		} else {
			taken = append(taken, item)
		}
	}
	return graph.Result{Data: jsonscan.Array(taken), Page: page}
}

func (p part) text(content []byte) graph.Result {
	isText := p.path != "" || textfile.IsText(content)
	if p.path != "" {
		value, err := p.find(content)
		if err != nil {
			return graph.Result{Err: err}
		}
		content = jsonscan.Unquote(value)
	}
	start := min(p.offset, len(content))
	var out []byte
	var end int
	if isText {
		for start > 0 && start < len(content) && !utf8.RuneStart(content[start]) {
			start--
		}
		end = start + p.fit(content[start:])
		out = diag.AppendString([]byte(`{"text":`), string(content[start:end]))
	} else {
		end = start + min(len(content)-start, p.limit, p.room/4*3)
		out = append(base64.StdEncoding.AppendEncode([]byte(`{"base64":"`), content[start:end]), '"')
	}
	if end < len(content) {
		out = fmt.Appendf(out, `,"next_offset":%d`, end)
	}
	return graph.Result{Data: fmt.Appendf(out, `,"size":%d}`, len(content))}
}

// fit returns how many bytes of text fit once quoted: whole characters, and at
// least one.
func (p part) fit(text []byte) (n int) {
	for quoted := 0; n < len(text); {
		r, size := utf8.DecodeRune(text[n:])
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t' || r == '\r':
			quoted += len(`\n`)
		case r < ' ' || r == utf8.RuneError:
			quoted += len(`\u0000`)
		default:
			quoted += size
		}
		if n > 0 && (quoted > p.room || n+size > p.limit) {
			break
		}
		n += size
	}
	return n
}
