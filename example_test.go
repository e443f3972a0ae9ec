package skein_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const notesDescription = `
openapi: 3.1.0
paths:
  /notes:
    get:
      operationId: list
      responses:
        "200":
          content:
            application/json:
              schema:
                type: array
                items: {properties: {title: {type: string}, done: {type: boolean}}}
    delete:
      operationId: clear
`

func Example() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `[{"title": "Sow", "done": true}, {"title": "Water", "done": false}]`)
	}))
	defer api.Close()

	ctx := context.Background()
	source := openapi.New("notes", &openapi.Options{Document: []byte(notesDescription), BaseURL: api.URL})
	server, err := skein.New(ctx, []graph.Source{source}, nil)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%s\n", server.Execute(ctx, skein.Request{Query: `{ notes { list @filter(where: {done: false}) { title } } }`}).JSON)
	fmt.Println(server.Report().Skips)
	// Output:
	// {"data":{"notes":{"list":[{"title":"Water"}]}}}
	// [{DELETE /notes writes are off}]
}
