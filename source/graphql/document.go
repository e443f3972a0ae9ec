package graphql

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A document is what is sent for some calls.
type document struct {
	text      string
	variables variables
	aliases   aliases

	// keys holds the response key of each call.
	keys []string
}

func newDocument(calls []*graph.Call) *document {
	doc := &document{}
	b := newBuilder(&doc.variables, &doc.aliases)
	root, keys := &set{}, namer{}
	for _, call := range calls {
		op := call.Operation
		key := keys.fresh(op.Name)
		doc.keys = append(doc.keys, key)
		root.items = append(root.items, item{
			head: aliased(key, op.Name) + doc.variables.arguments(op.Args, call.Args),
			sub:  b.set(op.Result, call.Selection, false),
		})
	}
	kind := "mutation"
	if isQuery(calls[0].Operation) {
		kind = "query"
	}
	doc.text = kind + doc.variables.definitions() + printSets(root)
	return doc
}

func aliased(key, field string) string {
	if key == field {
		return field
	}
	return key + ": " + field
}

// A namer hands out each name once. It holds the last suffix tried for each.
type namer map[string]int

func (n namer) fresh(wanted string) string {
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		name = wanted + "_" + strconv.Itoa(n[wanted])
	}
	n[name] = 1
	return name
}

// variables are those of a document. Equal arguments share one, so that fields
// which GraphQL must merge are written alike.
type variables struct {
	list  []variable
	names map[variable]string
	namer namer
}

type variable struct{ name, typ, value string }

// arguments returns "(a: $a)" for the values that are given, or "".
func (vs *variables) arguments(args []*graph.Field, values []json.RawMessage) string {
	var parts []string
	for i, value := range values {
		if value != nil {
			parts = append(parts, args[i].Name+": $"+vs.add(variable{args[i].Name, sdlgraph.Notation(args[i].Type), string(value)}))
		}
	}
	return parenthesized(parts)
}

func (vs *variables) add(v variable) string {
	if vs.names == nil {
		vs.names, vs.namer = map[variable]string{}, namer{}
	}
	if vs.names[v] == "" {
		vs.names[v] = vs.namer.fresh(v.name)
		vs.list = append(vs.list, variable{vs.names[v], v.typ, v.value})
	}
	return vs.names[v]
}

func (vs *variables) definitions() string {
	parts := make([]string, len(vs.list))
	for i, v := range vs.list {
		parts[i] = "$" + v.name + ": " + v.typ
	}
	return parenthesized(parts)
}

// json returns the values as an object, or nil if there are none.
func (vs *variables) json() []byte {
	if len(vs.list) == 0 {
		return nil
	}
	var out []byte
	for _, v := range vs.list {
		out = fmt.Appendf(out, `,"%s":%s`, v.name, v.value)
	}
	out[0] = '{'
	return append(out, '}')
}

func parenthesized(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func requestBody(query string, variables []byte) []byte {
	body, _ := jsontext.AppendQuote([]byte(`{"query":`), query) // Invalid UTF-8, the only error, is replaced.
	if variables != nil {
		body = append(append(body, `,"variables":`...), variables...)
	}
	return append(body, '}')
}
