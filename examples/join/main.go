// Command join runs the two APIs that skein.yaml, in this folder, joins: a REST
// shop that wants an API key, and a GraphQL directory of people that wants a token.
//
//	go run ./examples/join &
//	skein query --config examples/join/skein.yaml '{ shop { orders { list_orders { item customer { name } } } } }'
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
)

type order struct {
	Item       string `json:"item"`
	CustomerID int    `json:"customer_id"`
}

type person struct {
	ID   int
	Name string
}

var (
	orders = []order{{"Merino", 1}, {"Alpaca", 2}, {"Linen", 1}}
	names  = map[int]string{1: "Ada", 2: "Grace"}
)

func shop() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != "example-key" {
			http.Error(w, "the API key is wrong", http.StatusUnauthorized)
			return
		}
		found := []order{}
		for _, o := range orders {
			if id := r.FormValue("customer_id"); id == "" || id == strconv.Itoa(o.CustomerID) {
				found = append(found, o)
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(found) // The caller has gone if this fails.
	})
	return mux
}

// people stands for any GraphQL server.
func people(ctx context.Context) (http.Handler, error) {
	source := resolvers.New(`type Query { person(id: Int!): Person }  type Person { id: Int!  name: String! }`,
		resolvers.Root("Query.person", func(_ context.Context, args struct{ ID int }) (*person, error) {
			if names[args.ID] == "" {
				return nil, fmt.Errorf("there is no person %d", args.ID)
			}
			return &person{args.ID, names[args.ID]}, nil
		}))
	server, err := skein.New(ctx, []graph.Source{source}, nil)
	if err != nil {
		return nil, err
	}
	return server.Handler(&skein.HTTPOptions{BearerToken: "example-token"}) //nolint:gosec // It guards nothing real.
}

func main() {
	directory, err := people(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	failed := make(chan error)
	for addr, handler := range map[string]http.Handler{"127.0.0.1:8091": shop(), "127.0.0.1:8092": directory} {
		server := &http.Server{Addr: addr, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
		go func() { failed <- server.ListenAndServe() }()
	}
	log.Fatal(<-failed)
}
