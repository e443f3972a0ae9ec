package results

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/results/render"
)

// A Notice stands in for a GraphQL response that is not returned.
type Notice struct {
	Response []byte

	// Item is where the response went, or nil if it could not be saved.
	Item *Item

	// Advice says why the response is not here, and what to do.
	Advice string

	// OfferQuery adds a query that reads the first part of Item.
	OfferQuery bool
}

type noticeJSON struct {
	Saved      *summary       `json:"saved,omitzero"`
	Advice     string         `json:"advice"`
	Read       string         `json:"read,omitzero"`
	Outline    string         `json:"outline,omitzero"`
	Preview    jsontext.Value `json:"preview,omitzero"`
	ErrorCount int            `json:"error_count,omitzero"`
	Errors     jsontext.Value `json:"errors,omitzero"`
	Extensions jsontext.Value `json:"extensions,omitzero"`
}

// Describe returns a notice as one JSON object. It takes at most three quarters
// of the inline limit, unless its fixed parts alone take more.
func (s *Store) Describe(n Notice) []byte {
	const usualBytes, linkBytes = 5 << 10, 200
	out := noticeJSON{Advice: n.Advice}
	if n.Item != nil {
		saved := n.Item.summary()
		saved.Name, saved.MediaType = "", ""
		out.Saved = &saved
		if n.OfferQuery {
			out.Read = s.firstQuery(n.Item, n.Response)
		}
	}
	room := int64(usualBytes)
	if limit := s.config.InlineBytes; limit > 0 {
		room = min(room, limit*3/4-linkBytes)
	}
	out.fill(n.Response, int(room)-len(out.encode()))
	return out.encode()
}

// fill shares room out, most of it to what a caller must not miss.
func (n *noticeJSON) fill(response []byte, room int) {
	const labels, least, mostPreview = 80, 60, 1200
	room -= labels
	if errs := jsonscan.Get(response, "errors"); errs != nil {
		n.ErrorCount, n.Errors = render.Length(errs), render.Preview(errs, max(room/2, 2*least))
		room -= len(n.Errors)
	}
	if extensions := jsonscan.Get(response, "extensions"); extensions != nil {
		n.Extensions = render.Preview(extensions, max(room/2, least))
		room -= len(n.Extensions)
	}
	if data := jsonscan.Get(response, "data"); data != nil {
		n.Outline = render.Outline(data, max(room/2, 2*least))
		room -= len(diag.AppendString(nil, n.Outline))
		n.Preview = render.Preview(data, min(room, mostPreview))
	}
}

func (n *noticeJSON) encode() []byte {
	// The values were valid in the response, where names may repeat.
	out, _ := json.Marshal(n, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return out
}

// firstQuery returns a query for the start of the bulk of a saved response.
func (s *Store) firstQuery(item *Item, response []byte) string {
	const longestPath = 300
	args := "uri: " + string(diag.AppendString(nil, item.URI))
	field, selection := "text", " { text next_offset }"
	path, value := bulk(response, s.partBytes())
	if preview := jsonscan.Get(response, "extensions", "preview"); preview != nil {
		path, value = "extensions.preview", preview
	}
	if item.MediaType == "application/json" && path != "" && len(path) <= longestPath {
		args += ", path: " + string(diag.AppendString(nil, path))
		if value[0] == '[' {
			field, selection = "items", ""
		}
	}
	return fmt.Sprintf("{ _skein { %s(%s, offset: 0)%s } }", field, args, selection)
}

// bulk finds the list or string that makes up most of a value. It looks inside
// a list whose items do not each fit in a part. The path is empty if the bytes
// are spread out.
func bulk(value []byte, room int) (path string, _ []byte) {
	const deepest = 16
	for range deepest {
		var step string
		var largest []byte
		i := 0
		for item := range jsonscan.Items(value) {
			if len(item) > len(largest) {
				step, largest = fmt.Sprintf("[%d]", i), item
			}
			i++
		}
		for name, member := range jsonscan.Members(value) {
			if len(member) > len(largest) {
				step, largest = "."+render.Join("", name), member
			}
		}
		switch {
		case value[0] == '"', value[0] == '[' && len(largest) < room:
			return strings.TrimPrefix(path, "."), value
		case len(largest) == 0, len(largest) < len(value)/4:
			return "", nil
		}
		path, value = path+step, largest
	}
	return "", nil
}
