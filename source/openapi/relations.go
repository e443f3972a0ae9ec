package openapi

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi/internal/relate"
	"github.com/skein-mcp/skein/source/openapi/internal/tree"
	"github.com/skein-mcp/skein/source/openapi/internal/wire"
)

// maxLinkValueBytes bounds the constant or expression of a link's parameter.
const maxLinkValueBytes = 4096

// relations infers the relations among the graph's operations.
func (l *loader) relations(routes []*route) []*graph.Relation {
	routes = routesOf(l.graph.Operations, routes)
	related := make([]relate.Route, len(routes))
	for i, op := range l.graph.Operations {
		endpoint := l.endpoints[op]
		params := make([]relate.Param, len(endpoint.Params))
		for j, p := range endpoint.Params {
			params[j] = relate.Param{Name: p.Name, In: string(p.In)}
		}
		related[i] = relate.Route{Operation: op, Method: endpoint.Method, Path: endpoint.Path, Params: params, IsFile: op.Result == wire.Binary}
	}
	targets := linkTargets{routes: routes}
	for i, r := range routes {
		_, response := l.success(r)
		for name, n := range response.Get("links").Members() {
			if n = l.doc.Deref(n); !n.Exists() {
				continue
			}
			if link, ok := l.link(name, n, &targets); ok {
				related[i].Links = append(related[i].Links, link)
			}
		}
	}
	return relate.Infer(related)
}

// routesOf returns the route of each operation. Both are in the order written.
func routesOf(operations []*graph.Operation, routes []*route) []*route {
	kept := make([]*route, 0, len(operations))
	for _, r := range routes {
		if len(kept) < len(operations) && operations[len(kept)].Origin == r.origin() {
			kept = append(kept, r)
		}
	}
	return kept
}

// link reads a link, unless it needs a body or a server of its own.
func (l *loader) link(name string, n tree.Node, targets *linkTargets) (relate.Link, bool) {
	to, ok := targets.find(n)
	if !ok {
		l.doc.Warnf(n, "the link %.60q is left out: it does not name one operation of this description", name)
		return relate.Link{}, false
	}
	link := relate.Link{Name: name, To: to, Drop: func(reason string) {
		if l.graph.Operations[to].Effect == graph.Read { // Nobody expects a field that writes.
			l.doc.Warnf(n, "the link %.60q is left out: %s", name, reason)
		}
	}}
	if n.Get("server").Exists() || n.Get("requestBody").Exists() {
		link.Drop("it has a server or a body of its own")
		return relate.Link{}, false
	}
	for parameter, value := range n.Get("parameters").Members() {
		literal, ok := value.Literal(maxLinkValueBytes)
		if !ok || !json.Valid([]byte(literal)) {
			link.Drop("a parameter's value is too long, or is not JSON")
			return relate.Link{}, false
		}
		link.Parameters = append(link.Parameters, relate.LinkParameter{Name: parameter, Value: json.RawMessage(literal)})
	}
	return link, true
}

// linkTargets finds the operations that links name.
type linkTargets struct {
	routes []*route

	// byID and byRef are made when first needed. An id that repeats gives -1.
	byID, byRef map[string]int
}

func (t *linkTargets) find(link tree.Node) (int, bool) {
	if t.byID == nil {
		t.index()
	}
	if id := link.Get("operationId").Text(); id != "" {
		i, ok := t.byID[id]
		return i, ok && i >= 0
	}
	ref, err := url.PathUnescape(link.Get("operationRef").Text())
	i, ok := t.byRef[ref]
	return i, ok && err == nil
}

func (t *linkTargets) index() {
	t.byID, t.byRef = map[string]int{}, map[string]int{}
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	for i, r := range t.routes {
		t.byRef["#/paths/"+escape.Replace(r.path)+"/"+strings.ToLower(r.method)] = i
		id := r.node.Get("operationId").Text()
		if _, repeats := t.byID[id]; repeats {
			i = -1
		}
		t.byID[id] = i
	}
}
