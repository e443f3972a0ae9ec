package graphql

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// A document is what is sent for some calls.
type document struct {
	text      string
	variables *variables
	aliases   *aliases

	// keys holds the response key of each call.
	keys []string
}

func newDocument(calls []*graph.Call) *document {
	doc := &document{variables: newVariables(), aliases: newAliases()}
	b := &builder{document: doc, built: map[origin]*set{}, distinct: map[string]*set{}}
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
	doc.text = kind + parenthesized(doc.variables.definitions) + printSets(root)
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
	names map[variable]string
	namer namer

	// Each variable is in definitions as `$id: ID!`, and in values as `"id":7`.
	definitions, values []string
}

func newVariables() *variables { return &variables{names: map[variable]string{}, namer: namer{}} }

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
	if vs.names[v] == "" {
		name := vs.namer.fresh(v.name)
		vs.names[v] = name
		vs.definitions = append(vs.definitions, "$"+name+": "+v.typ)
		vs.values = append(vs.values, `"`+name+`":`+v.value)
	}
	return vs.names[v]
}

func parenthesized(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func requestBody(query string, values []string) []byte {
	body := diag.AppendString([]byte(`{"query":`), query)
	if len(values) > 0 {
		body = fmt.Appendf(body, `,"variables":{%s}`, strings.Join(values, ","))
	}
	return append(body, '}')
}
