package openapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const keyed = `
openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /orders/{id}:
    get:
      operationId: order
      parameters: [&id {name: id, in: path, required: true, schema: {type: integer}}]
      responses:
        "200":
          description: ""
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
          links:
            payer: {operationId: customer, parameters: {id: "$response.body#/cards/0/holder"}}
            parcel: {operationId: track, parameters: {code: "x-{$response.body#/code}"}}
  /orders/{id}/lines:
    get: {operationId: lines, parameters: [*id], responses: {"200": {description: ""}}}
  /customers/{id}:
    get:
      operationId: customer
      parameters: [*id]
      responses: {"200": {description: "", content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}}
  /track:
    get: {operationId: track, parameters: [{name: code, in: query, required: true, schema: {type: string}}], responses: {"200": {description: ""}}}
components:
  schemas:
    Order:
      properties:
        id: {type: integer}
        customer_id: {type: integer}
        code: {type: string}
        cards: {type: array, items: {$ref: "#/components/schemas/Card"}}
    Card: {properties: {brand: {type: string}, holder: {type: integer}}}
    Customer: {properties: {id: {type: integer}, email: {type: string}, before: {$ref: "#/components/schemas/OldCustomer"}}}
    OldCustomer: {properties: {email: {type: string}}}
`

func scoped(t *testing.T, match, reply string) *skein.Server {
	t.Helper()
	source := openapi.New("shop.yaml", &openapi.Options{Document: []byte(keyed), Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, reply)
	})})
	server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{Scopes: []skein.ScopeRule{{Match: match, Scopes: []string{"pii"}}}})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func TestARelationIsGuardedAsItsKeyIs(t *testing.T) {
	for key, relation := range map[string]string{"Order.id": "lines", "Order.customer_id": "customer", "Card.holder": "payer", "Order.code": "parcel"} {
		server := scoped(t, key, `{"id":1,"customer_id":1,"code":"c","cards":[{"holder":3}]}`)
		got := string(server.Execute(t.Context(), skein.Request{Query: `{ orders { order(id: 1) { lines customer { id } payer { id } parcel } } }`}).JSON)
		if wantContains(t, got, `"`+relation+`":null`, "may not use Order."+relation); strings.Count(got, `"path"`) != 1 {
			t.Errorf("with %s denied, got %s", key, got)
		}
	}
}

func TestAReplyThatMayHoldADeniedFieldIsNotQuoted(t *testing.T) {
	server := scoped(t, "Customer.email", `{"id":1,"email":"ash@example.com"`)
	got := string(server.Execute(t.Context(), skein.Request{Query: `{ customers { customer(id: 1) { id } } }`}).JSON)
	if wantContains(t, got, "BAD_REPLY", "not valid JSON"); strings.Contains(got, "ash@") {
		t.Error(got)
	}
	wantContains(t, fmt.Sprint(server.Report().Notes), `does not guard OldCustomer.email; if that is the same data, write "*.email"`)
}
