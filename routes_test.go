package skein_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const overlappingRoutes = `
openapi: 3.1.0
paths:
  /users/{id}: {get: {operationId: get}, delete: {operationId: drop}}
  /users/me: {get: {operationId: me}}
  /users/export/: {get: {operationId: export}}
  /users/logout: {get: {operationId: logout}}
  /users/all: {delete: {operationId: wipe}}
  /users/{id}/keys: {get: {operationId: keys}}
  /users/{id}.dump: {get: {operationId: dump}}
`

func TestAnArgumentCannotSpellAHiddenOperation(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer api.Close()
	source := openapi.New("users", &openapi.Options{Document: []byte(overlappingRoutes), BaseURL: api.URL + "/v1"})
	server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{
		Exclude: []string{"*.export", "*.keys", "*.dump"}, MarkWrite: []string{"*.logout"},
		AllowWrite: true, WriteInclude: []string{"*.drop", "*.logout"},
	})
	if err != nil {
		t.Fatal(err)
	}
	// A rule sees only addresses, so with one not even an exposed route is reached.
	ruled, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{Rules: []skein.Rule{func(skein.Plan) error { return nil }}})
	if err != nil || !ruled.Execute(t.Context(), skein.Request{Query: `{ users { get(id: "me") } }`}).HasErrors {
		t.Errorf("a call went round a rule: %v", err)
	}
	for field, refused := range map[string]bool{
		`get(id: "7")`: false, `get(id: "me")`: false, `get(id: "all")`: false, `get(id: "a/b")`: false, `drop(id: "export")`: false,
		`get(id: "export")`: true, `get(id: "EXPORT")`: true, `get(id: "logout")`: true, `get(id: "7/keys")`: true,
		`get(id: "7.dump")`: true, `drop(id: "all")`: true, `get(id: "export.json")`: true, `get(id: "ada.json")`: false,
	} {
		query := "{ users { " + field + " } }"
		if strings.HasPrefix(field, "drop") {
			query = "mutation " + query
		}
		resp := server.Execute(t.Context(), skein.Request{Query: query})
		if resp.HasErrors != refused || refused != strings.Contains(string(resp.JSON), "Nothing was sent") {
			t.Errorf("%s gave %s, want refused: %t", field, resp.JSON, refused)
		}
	}
}
