package paging

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A position is a cursor before it is encoded: how the request for a page
// differs from the caller's. It holds no host and no path, so a reply can never
// send a call elsewhere.
type position struct {
	Items []string `json:"i,omitempty"`

	// Style is how the page was reached. A link gives Query, and any other style
	// the Value of the parameter at index Param.
	Style string          `json:"s"`
	Query string          `json:"q,omitempty"`
	Param int             `json:"p,omitempty"`
	Value json.RawMessage `json:"v,omitempty"`

	// Before counts the items ahead of the page, and Size those of the longest
	// page so far. Only numbered pages have them, since any other position must be
	// equal whenever a server repeats itself.
	Before int `json:"b,omitempty"`
	Size   int `json:"z,omitempty"`

	// First is the number of the first page.
	First int `json:"o,omitempty"`

	// ByItem reports a cursor that was taken from an item, not handed out.
	ByItem bool `json:"k,omitempty"`

	// Probe identifies the first page when this one, number 1, may be it again.
	Probe uint64 `json:"f,omitempty"`

	// Marks identifies the items of a first reply that may have been the whole list.
	Marks []byte `json:"m,omitempty"`
}

// A Turn is one call for a page.
type Turn struct {
	// Args are the arguments to send.
	Args []json.RawMessage

	of    *Pager
	given []json.RawMessage
	at    position
}

var errCursor = errors.New("the cursor does not belong to this operation")

// Begin starts a call, at its cursor if it has one.
func (p *Pager) Begin(call *graph.Call) (*Turn, error) {
	t := &Turn{Args: call.Args, of: p, given: call.Args}
	if call.Cursor == "" {
		return t, nil
	}
	if json.Unmarshal([]byte(call.Cursor), &t.at) != nil {
		return nil, errCursor
	}
	if t.at.Style == ByLink {
		return t, nil
	}
	if t.at.Param < 0 || t.at.Param >= len(p.params) || len(t.at.Value) == 0 {
		return nil, errCursor
	}
	moved := p.params[t.at.Param]
	if moved.arg == undeclared {
		t.at.Query = url.QueryEscape(moved.query) + "=" + url.QueryEscape(string(jsonscan.Unquote(t.at.Value)))
	}
	t.Args = make([]json.RawMessage, len(p.endpoint.Operation.Args))
	copy(t.Args, call.Args)
	for name, value := range t.changes(moved, t.at.Value) {
		t.Args[slices.IndexFunc(p.endpoint.Operation.Args, func(f *graph.Field) bool { return f.Name == name })] = value
	}
	return t, nil
}

// changes returns the arguments that differ from the caller's once moved has value.
func (t *Turn) changes(moved *param, value json.RawMessage) map[string]json.RawMessage {
	if moved.arg == undeclared {
		return nil
	}
	changed := map[string]json.RawMessage{}
	t.set(changed, moved, value)
	for _, p := range t.of.params {
		// A cursor already counts what was skipped.
		if moved.role == cursor && p.role == itemOffset && len(p.path) == 0 && p.in(t.given) != nil && p.field.Type.Kind != graph.NonNull {
			t.set(changed, p, null)
		}
	}
	return changed
}

var null = json.RawMessage("null")

func (t *Turn) set(changed map[string]json.RawMessage, p *param, value json.RawMessage) {
	name := t.of.endpoint.Operation.Args[p.arg].Name
	whole, ok := changed[name]
	if !ok && p.arg < len(t.given) {
		whole = t.given[p.arg]
	}
	changed[name] = withMember(whole, p.path, value)
}

// Query returns the query to send, given the one made from Args. What a link
// sets replaces what the caller did, and the rest stays, but for an earlier position.
func (t *Turn) Query(own string) string {
	if t.at.Query == "" {
		return own
	}
	var kept []string
	for pair := range strings.SplitSeq(own, "&") {
		name := pairName(pair)
		if p := t.of.inQuery(name); pair != "" && !upstream.HasParam(t.at.Query, name) && (p == nil || !p.movesPage()) {
			kept = append(kept, pair)
		}
	}
	return upstream.JoinQuery(strings.Join(kept, "&"), t.at.Query)
}

func (at position) encode() string {
	encoded, _ := json.Marshal(at) // Value is well-formed, and nothing else can fail.
	return string(encoded)
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text) // Invalid UTF-8 becomes U+FFFD.
	return quoted
}
