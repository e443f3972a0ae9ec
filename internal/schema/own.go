package schema

import (
	"cmp"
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
func (c *compiler) mountOwn(own *graph.Graph) {
	if c.Root.Query == nil {
		own = cmp.Or(own, noReadsGraph)
		c.Root.Query = &Type{Kind: graph.Object, Name: "Query", Domain: c.Root}
		c.named = append(c.named, c.Root.Query)
	}
	ofSources := len(c.named)
	// Our directives take these.
	c.convert(graph.Int)
	c.convert(graph.JSON)
	if own != nil {
		c.Root.Query.Fields = append(c.Root.Query.Fields, c.ownDomain(own))
	}
	c.own = map[*Type]bool{}
	for _, t := range c.named[ofSources:] {
		c.own[t] = true
	}
}

// ownDomain returns the root's field for the operations of own.
func (c *compiler) ownDomain(own *graph.Graph) *Field {
	d := &Domain{Name: OwnDomain, Address: OwnDomain, Description: own.Description, Parent: c.Root}
	var fields []*Field
	for _, def := range own.Operations {
		op := c.operation(&candidate{def: def, graph: own, domain: d, name: def.Name, address: d.AddressOf(def.Name)}, graph.Read)
		// What was saved was masked then, unless it was meant to be seen.
		op.revealed = true
		c.indexOperation(op)
		d.Operations = append(d.Operations, op)
		fields = append(fields, op.Field)
	}
	c.countOperations(d)
	d.Query = c.domainType(d, ownTypePrefix+"Query", fields)
	return &Field{Name: d.Name, Description: d.Description, Type: d.Query}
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
