package humaapi_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/humaapi"
	"github.com/skein-mcp/skein/source/openapi"
)

type Greeting struct {
	Message string `json:"message"`
}

func greet(_ context.Context, in *struct {
	Name string `path:"name" maxLength:"8"`
}) (*struct{ Body Greeting }, error) {
	return &struct{ Body Greeting }{Greeting{"Hello, " + in.Name}}, nil
}

func ExampleNew() {
	mux := http.NewServeMux()
	api := humago.New(mux, huma.DefaultConfig("Greeter", "1.0.0"))
	huma.Get(api, "/greetings/{name}", greet)

	ctx := context.Background()
	source := humaapi.New(api, &openapi.Options{Handler: mux}) // or whatever wraps mux
	server, err := skein.New(ctx, []graph.Source{source}, nil)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%s\n", server.Execute(ctx, skein.Request{Query: `{ greetings { get_greetings_by_name(name: "Ada") { message } } }`}).JSON)
	// Output: {"data":{"greetings":{"get_greetings_by_name":{"message":"Hello, Ada"}}}}
}
