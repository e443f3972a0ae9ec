package openapi_test

import (
	"cmp"
	"io"
	"net/http"
	"strings"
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

func TestARecordOfAnotherKeyIsAnError(t *testing.T) {
	const description = `
openapi: 3.0.3
paths:
  /posts:
    get: {operationId: posts, tags: [api], responses: {200: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Post"}}}}}}}
  /posts/{id}/comments:
    get:
      parameters: [{name: id, in: path, schema: {type: integer}}, {name: page, in: query, schema: {type: integer}}]
      responses: {200: {content: {application/json: {schema: {type: array, items: {properties: {post_id: {type: integer}}}}}}}}
  /users/{id}:
    get:
      parameters: [{name: id, in: path, schema: {type: integer}}]
      responses: {200: {content: {application/json: {schema: {properties: {id: {type: integer}, name: {type: string}}}}}}}
components: {schemas: {Post: {properties: {id: {type: integer}, user_id: {type: integer}}}}}`
	replies := map[string]string{
		"/posts":    `[{"id":1,"user_id":71},{"id":2,"user_id":72},{"id":3,"user_id":73}]`,
		"/users/71": `{"id":71,"name":"ann"}`, "/users/72": `{"id":555,"name":"bea"}`, "/users/73": `{"data":{"id":555,"name":"bea"}}`,
		"/posts/1/comments": `[{"post_id":1}]`, "/posts/1/comments2": `[{"post_id":1}]`,
		"/posts/2/comments": `[{"post_id":555}]`,
		"/posts/3/comments": `[{"post_id":3}]`, "/posts/3/comments2": `[{"post_id":555}]`,
	}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := strings.TrimPrefix(r.URL.Query().Get("page"), "1")
		if page == "" && replies[r.URL.Path+"2"] != "" {
			w.Header().Set("Link", "<"+r.URL.Path+`?page=2>; rel="next"`)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, cmp.Or(replies[r.URL.Path+page], "[]"))
	})
	source := openapi.New("api.yaml", &openapi.Options{Document: []byte(description), Handler: handler})
	server, err := skein.New(t.Context(), []graph.Source{source}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for selection, want := range map[string][]string{
		`user { name }`:             {`[{"user":{"name":"ann"}},{"user":null},{"user":null}]`, "BAD_REPLY", "another id"},
		`comments @all { post_id }`: {`[{"comments":[{"post_id":1},{"post_id":1}]},{"comments":null},{"comments":null}]`, "another parent"},
	} {
		got := string(server.Execute(t.Context(), skein.Request{Query: `{ api { posts { ` + selection + ` } } }`}).JSON)
		wantContains(t, got, want...)
		if strings.Contains(got, "555") || strings.Contains(got, "72") {
			t.Errorf("a key is quoted in %s", got)
		}
	}
}
