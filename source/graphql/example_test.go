package graphql_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
)

func ExampleNew() {
	// With a schema file, loading sends nothing.
	source := graphql.New("http://localhost:4000/graphql", &graphql.Options{Schema: "testdata/library.graphql"})
	g, err := source.Load(context.Background(), graph.Env{})
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range g.Operations {
		fmt.Printf("%s: %s\n", op.Origin, op.Summary)
	}
	for _, skip := range g.Skips {
		fmt.Printf("%s is skipped: %s\n", skip.Operation, skip.Reason)
	}
	// Output:
	// Query.book: Get a book by its ISBN.
	// Mutation.borrow: Borrow a book.
	// Subscription.returned is skipped: subscriptions are not supported, since a call has one result
}
