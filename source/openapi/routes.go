package openapi

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/source/openapi/internal/tree"
)

// Through aliases and references many operations can share one long list of
// parameters. Together they may have spareParameters, and parametersPerValue
// more for each value in the description.
const (
	spareParameters    = 200_000
	parametersPerValue = 2
)

// A route is an operation as the description has it.
type route struct {
	method, path string
	item         pathItem

	// node is the operation, and place where a message about it should point.
	node, place tree.Node

	// stem starts the names of the operation's inline types.
	domain     []string
	name, stem string

	server *url.URL

	// fault is why the operation must be skipped, or empty.
	fault string
}

func (r *route) origin() string { return r.method + " " + r.path }

// A pathItem is a path's own object, followed by those that it refers to.
type pathItem []tree.Node

func (p pathItem) get(key string) tree.Node {
	for _, n := range p {
		if value := n.Get(key); value.Exists() {
			return value
		}
	}
	return tree.Node{}
}

// routes lists the description's operations in the order written.
func (l *loader) routes() ([]*route, error) {
	var routes []*route
	size := 0
	paths := l.doc.Deref(l.doc.Root.Get("paths"))
	if paths.Kind() > tree.Null && paths.Kind() != tree.Object {
		return nil, fmt.Errorf(`%s: "paths" is not an object; correct the description there`, paths.Place())
	}
	for path, n := range paths.Members() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item := l.pathItem(path, n)
		for _, r := range l.routesOf(path, item) {
			routes = append(routes, r)
			size += 1 + r.node.Get("parameters").Len() + item.get("parameters").Len() + r.node.Get("responses").Len()
		}
		if size > spareParameters+parametersPerValue*l.doc.Size() {
			return nil, fmt.Errorf("%s: aliases and references expand to far more operations and parameters than the description holds; write fewer of them", n.Place())
		}
	}
	return routes, nil
}

func (l *loader) pathItem(path string, n tree.Node) pathItem {
	if n.Kind() != tree.Object && n.Kind() != tree.Null {
		l.doc.Warnf(n, "the path %s is not an object, so it has no operations", path)
	}
	if n.Get("$ref").Exists() {
		return pathItem{n, l.doc.Deref(n)}
	}
	return pathItem{n}
}

func (l *loader) routesOf(path string, item pathItem) []*route {
	var routes []*route
	seen := map[string]bool{}
	add := func(method string, n tree.Node) {
		if !seen[method] {
			seen[method] = true
			routes = append(routes, l.route(method, path, item, n))
		}
	}
	for _, part := range item {
		for key, n := range part.Members() {
			switch method := strings.ToUpper(key); method {
			case "GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY":
				add(method, n)
			}
		}
		for method, n := range part.Get("additionalOperations").Members() {
			add(method, n)
		}
	}
	return routes
}

func (l *loader) route(method, path string, item pathItem, n tree.Node) *route {
	r := &route{method: method, path: path, item: item, node: l.doc.Deref(n), place: n}
	switch {
	case !r.node.Exists():
		r.fault = "its $ref cannot be followed"
	case r.node.Kind() != tree.Object:
		r.fault = "it is not an object"
	case !httpguts.ValidHeaderFieldName(method):
		r.fault = "its method is not one that HTTP can carry"
	case strings.EqualFold(method, "CONNECT"):
		r.fault = "CONNECT opens a tunnel, and has no reply to return"
	}
	r.domain = domainOf(r)
	r.name, r.stem = nameOf(r)
	return r
}
