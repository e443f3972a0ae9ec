package schema

import (
	"context"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// OwnDomain is the root field that holds Skein's own operations.
const OwnDomain = "_skein"

// ownTypePrefix starts the names of their types.
const ownTypePrefix = "_Skein"

// IsOwn reports whether only Skein's own operations and directives use t.
func (s *Schema) IsOwn(t *Type) bool { return s.own[t] }

// mountOwn adds Skein's own reads to the Query root. They can be looked up and
// called, but no list of operations or domains has them. GraphQL requires a
// Query with a field, so a graph with no reads always gets some.
func (s *Schema) mountOwn(own *graph.Graph, c *converter) {
	first := len(c.named)
	defer func() {
		s.own = map[*Type]bool{}
		for _, t := range c.named[first:] {
			s.own[t] = t != s.Root.Query
		}
	}()
	// Our directives take these.
	c.convert(graph.Int)
	c.convert(graph.JSON)
	if own == nil && s.Root.Query != nil {
		return
	}
	if own == nil {
		own = noReadsGraph
	}
	d := &Domain{Name: OwnDomain, Address: OwnDomain, Description: own.Description, Parent: s.Root}
	var fields []*Field
	for _, def := range own.Operations {
		op := c.operation(&placed{def: def, graph: own, domain: d, name: def.Name, address: d.AddressOf(def.Name)}, graph.Read)
		// What was saved was masked then, unless it was meant to be seen.
		op.revealed = true
		s.operations[op.Address], fields = op, append(fields, op.Field)
		d.Operations, d.Reads = append(d.Operations, op), d.Reads+1
	}
	d.Query, s.domains[d.Address] = c.domainType(d, ownTypePrefix+"Query", fields), d
	field := &Field{Name: d.Name, Description: d.Description, Type: d.Query}
	if s.Root.Query == nil {
		s.Root.Query = c.domainType(s.Root, "Query", []*Field{field})
	} else {
		s.Root.Query.Fields = append(s.Root.Query.Fields, field)
	}
}

func ownTypeName(t *graph.Type) string {
	return ownTypePrefix + names.Pascal(strings.TrimPrefix(t.Name, ownTypePrefix))
}

const noReadsText = "This graph exposes no reads."

var noReadsGraph = &graph.Graph{
	Description: noReadsText,
	Operations:  []*graph.Operation{{Name: "about", Origin: "about", Effect: graph.Read, Result: graph.String}},
	Executor:    noReads{},
}

type noReads struct{}

func (noReads) Execute(context.Context, *graph.Call) graph.Result {
	return graph.Result{Data: []byte(`"` + noReadsText + `"`)}
}

func (noReads) Preview(*graph.Call) (string, *graph.Error) { return "no upstream call", nil }
