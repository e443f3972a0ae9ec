package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}

// An Operation is in the terms of OpenAPI 3, whatever its document's version.
type Operation struct {
	Method, Path string

	// ServerPath is the path of the operation's first server.
	ServerPath string

	Parameters []Parameter

	// Body maps the request's media types to their Media Type Objects.
	Body         Object
	BodyRequired bool

	// Status and Reply are the status and the content of a success.
	Status int
	Reply  Object

	Security []any
}

// Origin names the operation as Skein's report does.
func (op *Operation) Origin() string { return op.Method + " " + op.Path }

// A Parameter has the specification's defaults filled in.
type Parameter struct {
	Name, In, Style   string
	Required, Explode bool
	Schema            Object

	// MediaType is set if the parameter has content instead of a style.
	MediaType string

	// Declared is the Parameter Object. It is nil for a placeholder that has none.
	Declared Object
}

// Operations lists the document's operations, sorted by path.
func (d *Document) Operations() []*Operation {
	var operations []*Operation
	paths := d.Root.Object("paths")
	for _, path := range paths.Keys() {
		item := d.Deref(paths[path])
		for _, method := range methods {
			if item.Has(method) && !strings.HasPrefix(path, "x-") {
				operations = append(operations, d.operation(method, path, item))
			}
		}
	}
	return operations
}

func (d *Document) operation(method, path string, item Object) *Operation {
	node := d.Deref(item[method])
	op := &Operation{Method: strings.ToUpper(method), Path: path, Security: d.Root.List("security")}
	if node.Has("security") {
		op.Security = node.List("security")
	}
	declared := d.parameters(item, node)
	body := d.Deref(node["requestBody"])
	response := d.success(op, node.Object("responses"))
	op.ServerPath = serverPath(node, item, d.Root)
	if d.IsSwagger() {
		declared, body = d.convertParameters(node, declared)
		response, op.ServerPath = d.convertResponse(node, response), d.Root.Text("basePath")
	}
	op.Body, op.BodyRequired, op.Reply = body.Object("content"), body.Is("required"), response.Object("content")
	for _, p := range declared {
		op.Parameters = append(op.Parameters, readParameter(p))
	}
	op.declarePlaceholders()
	return op
}

// parameters returns a path's parameters as the operation overrides them, less
// the headers that the specification says to ignore.
func (d *Document) parameters(item, node Object) []Object {
	var list []Object
	for _, v := range slices.Concat(item.List("parameters"), node.List("parameters")) {
		p := d.Deref(v)
		name, isHeader := p.Text("name"), p.Text("in") == "header"
		if name == "" || isHeader && slices.Contains([]string{"accept", "content-type", "authorization"}, strings.ToLower(name)) {
			continue
		}
		list = append(slices.DeleteFunc(list, func(q Object) bool {
			return q.Text("in") == p.Text("in") && (q.Text("name") == name || isHeader && strings.EqualFold(q.Text("name"), name))
		}), p)
	}
	return list
}

func readParameter(o Object) Parameter {
	p := Parameter{Name: o.Text("name"), In: o.Text("in"), Style: "form", Schema: o.Object("schema"), Declared: o}
	if p.In == "path" || p.In == "header" {
		p.Style = "simple"
	}
	p.Style = cmp.Or(o.Text("style"), p.Style)
	p.Required = o.Is("required") || p.In == "path"
	p.Explode = o.Is("explode") || !o.Has("explode") && p.Style == "form"
	if content := o.Object("content"); len(content) > 0 && p.Schema == nil {
		p.MediaType = content.Keys()[0]
		p.Schema = content.Object(p.MediaType).Object("schema")
	}
	return p
}

// Placeholder matches a {name} in a path or a server.
var Placeholder = regexp.MustCompile(`\{([^{}]+)\}`)

// SentPath is the path without the fragment that only makes it unique.
func (op *Operation) SentPath() string {
	sent, _, _ := strings.Cut(op.Path, "#")
	return sent
}

func (op *Operation) declarePlaceholders() {
	path, _, _ := strings.Cut(op.SentPath(), "?")
	for _, match := range Placeholder.FindAllStringSubmatch(op.SentPath(), -1) {
		if !slices.ContainsFunc(op.Parameters, func(p Parameter) bool {
			return p.Name == match[1] && (p.In == "path" || p.In == "query" && !strings.Contains(path, match[0]))
		}) {
			op.Parameters = append(op.Parameters, Parameter{Name: match[1], In: "path", Style: "simple", Required: true})
		}
	}
}

// success returns the lowest 2xx response, or else 2XX, or else the default.
func (d *Document) success(op *Operation, responses Object) Object {
	op.Status = 200
	for _, status := range responses.Keys() {
		if len(status) == 3 && status[0] == '2' {
			if strings.Trim(status, "0123456789") == "" {
				op.Status += int(status[1]-'0')*10 + int(status[2]-'0')
			}
			return d.Deref(responses[status])
		}
	}
	return d.Deref(responses["default"])
}

// authority matches what precedes a server's path, with the slashes after it.
var authority = regexp.MustCompile(`^([^/]*//[^/]*|[^/]+[.:][^/]+|localhost)?/*`)

func serverPath(levels ...Object) string {
	for _, level := range levels {
		if servers := level.List("servers"); len(servers) > 0 {
			server := AsObject(servers[0])
			address := Placeholder.ReplaceAllStringFunc(server.Text("url"), func(name string) string {
				return fmt.Sprint(server.Object("variables").Object(strings.Trim(name, "{}"))["default"])
			})
			return authority.ReplaceAllString(strings.TrimSpace(address), "/")
		}
	}
	return ""
}

// Schemes returns the document's security schemes by name.
func (d *Document) Schemes() Object {
	if d.IsSwagger() {
		return convertSchemes(d.Root.Object("securityDefinitions"))
	}
	schemes := Object{}
	for name, scheme := range d.Root.Object("components").Object("securitySchemes") {
		schemes[name] = d.Deref(scheme)
	}
	return schemes
}
