package paging

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"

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

	// FromItem reports a cursor that was taken from an item, not handed out by the API.
	FromItem bool `json:"k,omitempty"`

	// FirstReply and FirstItems are hashes that tell whether this page repeats the
	// first reply, or a part of it. See repeat.go.
	FirstReply uint64   `json:"f,omitempty"`
	FirstItems []uint64 `json:"m,omitempty"`
}

// A Request is one call for a page.
type Request struct {
	// Args are the arguments to send: the caller's, moved to the page's position.
	Args []json.RawMessage

	pager      *Pager
	callerArgs []json.RawMessage
	at         position
}

// isFirst reports whether the request is the caller's own, with no cursor.
func (r *Request) isFirst() bool { return r.at.Style == "" }

var errCursor = errors.New("the cursor does not belong to this operation")

// Begin starts a call, at its cursor if it has one.
func (p *Pager) Begin(call *graph.Call) (*Request, error) {
	r := &Request{Args: call.Args, pager: p, callerArgs: call.Args}
	if call.Cursor == "" {
		return r, nil
	}
	if json.Unmarshal([]byte(call.Cursor), &r.at) != nil {
		return nil, errCursor
	}
	if r.at.Style == ByLink {
		return r, nil
	}
	if r.at.Param < 0 || r.at.Param >= len(p.params) || len(r.at.Value) == 0 {
		return nil, errCursor
	}
	moved := p.params[r.at.Param]
	if moved.arg == undeclared {
		r.at.Query = url.QueryEscape(moved.query) + "=" + url.QueryEscape(string(jsonscan.Unquote(r.at.Value)))
	}
	r.Args = make([]json.RawMessage, len(p.endpoint.Operation.Args))
	copy(r.Args, call.Args)
	for name, value := range r.changes(moved, r.at.Value) {
		r.Args[slices.IndexFunc(p.endpoint.Operation.Args, func(f *graph.Field) bool { return f.Name == name })] = value
	}
	return r, nil
}

// changes returns the arguments that differ from the caller's once moved has value.
func (r *Request) changes(moved *param, value json.RawMessage) map[string]json.RawMessage {
	if moved.arg == undeclared {
		return nil
	}
	changed := map[string]json.RawMessage{}
	r.set(changed, moved, value)
	for _, p := range r.pager.params {
		// A cursor already counts what was skipped, so the caller's offset must go.
		isOptionalOffset := p.role == itemOffset && len(p.path) == 0 && p.field.Type.Kind != graph.NonNull
		if moved.role == cursor && isOptionalOffset && p.valueIn(r.callerArgs) != nil {
			r.set(changed, p, null)
		}
	}
	return changed
}

var null = json.RawMessage("null")

func (r *Request) set(changed map[string]json.RawMessage, p *param, value json.RawMessage) {
	name := r.pager.endpoint.Operation.Args[p.arg].Name
	whole, ok := changed[name]
	if !ok && p.arg < len(r.callerArgs) {
		whole = r.callerArgs[p.arg]
	}
	changed[name] = withMember(whole, p.path, value)
}

// Query returns the query to send, given the one made from Args. What a link
// sets replaces what the caller did, and the rest stays, but for an earlier position.
func (r *Request) Query(own string) string {
	if r.at.Query == "" {
		return own
	}
	kept := upstream.DropPairs(own, func(pair string) bool {
		name, _ := upstream.CutPair(pair)
		p := r.pager.inQuery(name)
		return pair == "" || upstream.HasParam(r.at.Query, name) || p != nil && p.role.movesPage()
	})
	return upstream.JoinQuery(kept, r.at.Query)
}

func (at position) encode() string {
	encoded, _ := json.Marshal(at) // Value is well-formed, and nothing else can fail.
	return string(encoded)
}
