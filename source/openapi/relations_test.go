package openapi_test

import (
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/demo"
	"github.com/skein-mcp/skein/source/openapi"
)

func TestDemoIsJoinedInOneQuery(t *testing.T) {
	source := openapi.New("demo.yaml", &openapi.Options{Document: demo.Document(), Transport: demo.Transport()})
	server, err := skein.New(t.Context(), []graph.Source{source}, nil)
	if err != nil {
		t.Fatal(err)
	}
	response := server.Execute(t.Context(), skein.Request{Query: `{ users { list_users { name posts { title comments { user { name } } } } } }`})
	if response.HasErrors {
		t.Fatal(string(response.JSON))
	}
	wantContains(t, string(response.JSON),
		`{"name":"gardener","posts":[{"title":"Tomatoes on a balcony","comments":[{"user":{"name":"baker"}},{"user":{"name":"gardener"}}]}`)
}
