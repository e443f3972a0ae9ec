package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func orders(t *testing.T) *graph.Graph {
	t.Helper()
	g := graphtest.Graph(t, `
		type Query { order: Order lines(id: Int!, limit: Int): [Line] customer(id: String!): Customer many(ids: [Int], q: Int): Page }
		type Mutation { cancel(id: Int!): Order }
		type Order { id: Int lines: Int customer: String buyer: Customer }
		type Line { sku: String }
		type Customer { id: Int login: String @wire(name: "log-in") }
		type Page { data: [Customer] }`, nil)
	order := g.Operations[0].Result
	relate := func(name string, op int, many bool) *graph.Relation {
		return &graph.Relation{On: order, Name: name, Many: many, Operation: g.Operations[op], Bound: []int{0}}
	}
	g.Relations = []*graph.Relation{relate("lines", 1, true), relate("customer", 2, false), relate("all-lines", 1, true), relate("cancel", 4, false)}
	return g
}

func relationsOf(s *schema.Schema) string {
	var all []string
	for _, r := range s.Relations() {
		all = append(all, fmt.Sprintf("%s%v>%s", r.Field.Name, schema.Names(r.Field.Args), r.Operation.Address))
	}
	return strings.Join(all, " ")
}

func TestRelations(t *testing.T) {
	add := schema.RelationRule{Type: "Order", Field: "customer_ref", Operation: "lines", Args: map[string]string{"id": "buyer.id", "limit": "lines"}}
	rename, drop := schema.RelationRule{Type: "Order", Field: "lines_list", Rename: "items"}, schema.RelationRule{Type: "Order", Field: "all_lines", Drop: true}
	for want, policy := range map[string]schema.Policy{
		"lines_list[limit]>lines customer_ref[]>customer all_lines[limit]>lines": {AllowWrite: true},
		"customer_ref[]>customer":                 {AllowWrite: true, MarkWrite: []string{"lines"}},
		"items[limit]>lines customer_ref[]>lines": {Relations: []schema.RelationRule{add, rename, drop}},
		"": {Relations: []schema.RelationRule{add, rename, drop, {Type: "Line", Field: "x", Drop: true}}, Exclude: []string{"lines"}},
	} {
		if got := relationsOf(compile(t, orders(t), policy)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADeclaredRelationBindsByTheSourcesNames(t *testing.T) {
	s := compile(t, orders(t), schema.Policy{Relations: []schema.RelationRule{
		{Type: "Order", Field: "who", Operation: "customer", Args: map[string]string{"id": "buyer.log_in"}},
	}})
	for parent, want := range map[string]string{
		`{"buyer":{"log-in":"a"}}`: `["a"] <nil>`, `{"buyer":{"log-in":7}}`: `["7"] <nil>`, `{"buyer":null}`: `[] <nil>`,
		`{"buyer":{"log-in":{}}}`: `[] The value of buyer.log-in does not fit the argument id.`,
	} {
		values, err := s.Type("Order").Field("who").Relation.Def.Bind(graph.Parent{Data: []byte(parent)})
		if got := fmt.Sprintf("%s %v", values, err); got != want {
			t.Errorf("%s gave %s, want %s", parent, got, want)
		}
	}
}

func TestBadRulesNameTheirFault(t *testing.T) {
	byID := map[string]string{"id": "id"}
	relation := func(rule schema.RelationRule) schema.Policy {
		return schema.Policy{Relations: []schema.RelationRule{rule}}
	}
	batch := func(rule schema.BatchRule) schema.Policy { return schema.Policy{Batches: []schema.BatchRule{rule}} }
	for want, policy := range map[string]schema.Policy{
		`did you mean "Order"`:       relation(schema.RelationRule{Type: "order", Field: "x", Drop: true}),
		`did you mean "lines_list"`:  relation(schema.RelationRule{Type: "Order", Field: "line_list", Drop: true}),
		"just one of":                relation(schema.RelationRule{Type: "Order", Field: "lines_list"}),
		"already has a field id":     relation(schema.RelationRule{Type: "Order", Field: "lines_list", Rename: "id"}),
		"not a GraphQL name":         relation(schema.RelationRule{Type: "Order", Field: "a-b", Operation: "lines", Args: byID}),
		"cancel is a write":          relation(schema.RelationRule{Type: "Order", Field: "x", Operation: "cancel", Args: byID}),
		`no operation "line"`:        relation(schema.RelationRule{Type: "Order", Field: "x", Operation: "line", Args: byID}),
		`argument of lines named "n`: relation(schema.RelationRule{Type: "Order", Field: "x", Operation: "lines", Args: map[string]string{"n": "id"}}),
		"field of Customer named":    relation(schema.RelationRule{Type: "Order", Field: "x", Operation: "lines", Args: map[string]string{"id": "buyer.x"}}),
		"0 required arguments":       batch(schema.BatchRule{Operation: "order", With: "many", Argument: "ids"}),
		"must take a list":           batch(schema.BatchRule{Operation: "customer", With: "many", Argument: "q"}),
		"under items":                batch(schema.BatchRule{Operation: "customer", With: "many", Argument: "ids"}),
		`named "key"`:                batch(schema.BatchRule{Operation: "customer", With: "many", Argument: "ids", Items: "data", Key: "key"}),
	} {
		if _, err := schema.Compile([]*graph.Graph{orders(t)}, policy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARuleOnARelationThatIsSimplyItsOperationGuardsThat(t *testing.T) {
	g := graphtest.Graph(t, `type Query { relay: Root secret: Int } type Root { id: Int }`, nil)
	g.Relations = []*graph.Relation{{On: g.Operations[0].Result, Name: "secret", Operation: g.Operations[1]}}
	if got := addresses(compile(t, g, schema.Policy{Unmet: []schema.ScopeRule{{Match: "Root.secret", Scopes: []string{"a"}}}})); got != "relay:q" {
		t.Errorf("got %s", got)
	}
}
