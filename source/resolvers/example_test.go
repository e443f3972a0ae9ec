package resolvers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
)

func Example() {
	type Book struct{ Title string }
	source := resolvers.New(`
		type Query {
			"List the books on the shelf."
			books: [Book!]!
		}
		type Book {
			title: String!
			initials(letters: Int! = 1): String!
		}`,
		resolvers.Root("Query.books", func(context.Context, struct{}) ([]Book, error) {
			return []Book{{"Emma"}, {"Ulysses"}}, nil
		}),
		resolvers.Field("Book.initials", func(_ context.Context, b Book, args struct{ Letters uint8 }) (string, error) {
			return fmt.Sprintf("%.*s", int(args.Letters), b.Title), nil
		}),
	)
	ctx := context.Background()
	server, err := skein.New(ctx, []graph.Source{source}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", server.Execute(ctx, skein.Request{Query: `{ books { title initials } }`}).JSON)
	// Output:
	// {"data":{"books":[{"title":"Emma","initials":"E"},{"title":"Ulysses","initials":"U"}]}}
}

func ExampleBatch() {
	type Book struct{ ISBN string }
	source := resolvers.New(`type Query { books: [Book!]! }  type Book { copies: Int! }`,
		resolvers.Root("Query.books", func(context.Context, struct{}) ([]Book, error) {
			return []Book{{"111"}, {"222"}}, nil
		}),
		resolvers.Batch("Book.copies", func(_ context.Context, books []Book, _ struct{}) ([]int, error) {
			fmt.Println("one look-up for", books)
			stock := map[string]int{"111": 4}
			copies := make([]int, len(books))
			for i, book := range books {
				copies[i] = stock[book.ISBN]
			}
			return copies, nil
		}),
	)
	ctx := context.Background()
	server, err := skein.New(ctx, []graph.Source{source}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", server.Execute(ctx, skein.Request{Query: `{ books { copies } }`}).JSON)
	// Output:
	// one look-up for [{111} {222}]
	// {"data":{"books":[{"copies":4},{"copies":0}]}}
}

func ExampleNew_mistakes() {
	source := resolvers.New(`type Query { count: Int!  name: String }`,
		resolvers.Root("Query.count", func(context.Context, struct{}) (string, error) { return "3", nil }),
	)
	_, err := skein.New(context.Background(), []graph.Source{source}, nil)
	fmt.Println(err)
	// Output:
	// the resolvers do not fit the schema:
	//   Query.name: it has no resolver; add resolvers.Root("Query.name", …)
	//   Query.count's result: string does not fit Int!; use an integer
}
