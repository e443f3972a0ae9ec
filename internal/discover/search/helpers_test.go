package search_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover/search"
	"github.com/skein-mcp/skein/internal/schema"
)

func shop(t *testing.T) *schema.Schema {
	t.Helper()
	many := graph.ListOf(object("Record", "id", "name"))
	state := &graph.Type{Kind: graph.Enum, Name: "State", Values: []graph.EnumValue{{Name: "active"}, {Name: "archived"}}}
	change := &graph.Type{Kind: graph.Input, Name: "Change", Fields: []*graph.Field{{Name: "name", Type: graph.String}, {Name: "state", Type: state}}}
	old := returning(many, endpoint("GET /v1/coupons", "List coupons"))
	old.Deprecation = "Use v2."
	return compile(t,
		returning(many, endpoint("GET /orders", "List orders")),
		endpoint("POST /orders", "Create an order"),
		endpoint("GET /orders/{order_id}", "Get an order"),
		endpoint("PATCH /orders/{order_id}", "Update an order"),
		endpoint("DELETE /orders/{order_id}", "Delete an order"),
		returning(many, endpoint("GET /orders/{order_id}/refunds", "List refunds")),
		endpoint("POST /orders/{order_id}/refunds", "Create a refund"),
		returning(many, endpoint("GET /me/orders", "List orders")),
		returning(many, endpoint("GET /customers", "List customers, oldest first")),
		returning(many, endpoint("GET /customers/search", "Search customers", required("q"))),
		endpoint("POST /customers", "Create a customer"),
		returning(object("Customer", "id", "loyaltyPoints"), endpoint("GET /customers/{customer_id}", "Get a customer")),
		endpoint("PUT /customers/{customer_id}/photo", "Set a customer's photo"),
		endpoint("PATCH /customers/{customer_id}", "Update a customer", &graph.Field{Name: "input", Type: change}),
		old,
		returning(many, endpoint("GET /v2/coupons", "List coupons")),
		endpoint("GET /organisations", ""),
		endpoint("GET /virtual_machines", ""),
		endpoint("GET /giftcards", ""),
	)
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// endpoint makes an operation from "METHOD /path". It has no name yet.
func endpoint(origin, summary string, args ...*graph.Field) *graph.Operation {
	method, path, _ := strings.Cut(origin, " ")
	op := &graph.Operation{
		Domain: strings.Split(path, "/")[1:2], Origin: origin, Path: path, Summary: summary, Result: graph.Boolean,
		Effect: map[string]graph.Effect{"GET": graph.Read, "DELETE": graph.Destructive}[method],
	}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		op.Args = append(op.Args, required(match[1]))
	}
	op.Args = append(op.Args, args...)
	return op
}

func returning(result *graph.Type, op *graph.Operation) *graph.Operation {
	op.Result = result
	return op
}

func required(name string) *graph.Field {
	return &graph.Field{Name: name, Type: graph.NonNullOf(graph.String)}
}

func object(name string, fields ...string) *graph.Type {
	t := &graph.Type{Kind: graph.Object, Name: name}
	for _, field := range fields {
		t.Fields = append(t.Fields, &graph.Field{Name: field, Type: graph.String})
	}
	return t
}

// compile names each unnamed operation after its place, which tells search nothing.
func compile(t *testing.T, ops ...*graph.Operation) *schema.Schema {
	t.Helper()
	for i, op := range ops {
		if op.Name == "" {
			op.Name = fmt.Sprint("op", i)
		}
	}
	s, err := schema.Compile([]*graph.Graph{{Operations: ops}}, schema.Policy{AllowWrite: true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func origins(r search.Result) []string {
	var all []string
	for _, hit := range r.Hits {
		all = append(all, hit.Operation.Def.Origin)
	}
	return all
}
