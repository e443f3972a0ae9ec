package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// call returns the text that a tool answers a query with.
func call(t *testing.T, shop http.Handler, token, tool, query string) string {
	t.Helper()
	message, err := json.Marshal(map[string]any{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": map[string]any{"name": tool, "arguments": map[string]string{"query": query}},
	})
	if err != nil {
		t.Fatal(err)
	}
	r := httptest.NewRequest(http.MethodPost, "https://shop.example/mcp", strings.NewReader(string(message)))
	r.Header.Set("Content-Type", "application/json")
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	w := httptest.NewRecorder()
	shop.ServeHTTP(w, r)
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil || len(reply.Result.Content) == 0 {
		t.Fatalf("%s gave %d %s", query, w.Code, w.Body)
	}
	return reply.Result.Content[0].Text
}

func TestAnAgentShops(t *testing.T) {
	shop, err := service(t.Context(), "s3cret-token")
	if err != nil {
		t.Fatal(err)
	}
	const order = `mutation { orders { place_order(input: {product_id: 2, quantity: 3}) { id } } }`
	for _, step := range []struct{ token, tool, query, want string }{
		{"", "graphql_query", `{ catalog { list_products(in_stock: true) { name } } }`, `{"data":{"catalog":{"list_products":[{"name":"Merino"},{"name":"Alpaca"}]}}}`},
		{"", "graphql_mutate", order, "HTTP_401"},
		{"s3cret-token", "graphql_mutate", strings.Replace(order, "3", "0", 1), "HTTP_422"},
		{"s3cret-token", "graphql_mutate", order, `{"data":{"orders":{"place_order":{"id":1}}}}`},
		{"s3cret-token", "graphql_mutate", order, "only 0 of Alpaca are in stock"},
		{"s3cret-token", "graphql_query", `{ orders { list_orders { quantity product { name } } } }`, `{"data":{"orders":{"list_orders":[{"quantity":3,"product":{"name":"Alpaca"}}]}}}`},
	} {
		if got := call(t, shop, step.token, step.tool, step.query); !strings.Contains(got, step.want) {
			t.Errorf("%s\ngave  %s\nlacks %s", step.query, got, step.want)
		}
	}

	w := httptest.NewRecorder()
	shop.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/products/2", nil))
	if !strings.Contains(w.Body.String(), `"stock":0`) {
		t.Errorf("the shop's own route gave %d %s", w.Code, w.Body)
	}
}
