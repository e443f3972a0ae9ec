package openapi_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

func ExampleNew() {
	source := openapi.New("notes.yaml", &openapi.Options{
		BaseURL: "http://localhost:8000",
		Document: []byte(`
openapi: 3.1.0
paths:
  /notes/{id}:
    get: {tags: ["notes:mine"], operationId: get_note}
    delete: {}`),
	})
	g, err := source.Load(context.Background(), graph.Env{Logger: slog.Default()})
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range g.Operations {
		fmt.Println(op.Origin, op.Domain, op.Name)
	}
	// Output:
	// GET /notes/{id} [notes mine] get_note
	// DELETE /notes/{id} [notes] delete_notes_by_id
}
