package skein_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const pagedDocument = `
openapi: 3.0.3
paths:
  /list/linked:
    get:
      operationId: linked
      parameters: &page [{name: page, in: query, schema: {type: integer}}]
      responses: &list {"200": {content: {application/json: {schema: {type: array, items: {type: integer}}}}}}
  /list/numbered:
    get: {operationId: numbered, parameters: *page, responses: *list}
  /list/search:
    post:
      operationId: search
      requestBody: {content: {application/json: {schema: {properties: {cursor: {type: string}}}}}}
      responses: {"200": {}}
`

// servePages gives the numbers from 1 to 5, two at a time, to a caller with the key.
func servePages(w http.ResponseWriter, r *http.Request) {
	var body struct{ Cursor string }
	_ = json.NewDecoder(r.Body).Decode(&body) // A GET has none.
	page, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), body.Cursor, "1"))
	if r.Header.Get("X-Api-Key") != "open sesame" || page > 3 {
		http.NotFound(w, r)
		return
	}
	items, next := []string{"[1,2]", "[3,4]", "[5]"}[page-1], []string{"2", "3", ""}[page-1]
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/list/linked" && next != "" {
		w.Header().Set("Link", "<https://public.example/api/list/linked?page="+next+`>; rel="next"`)
	}
	if r.Method == http.MethodPost {
		items = fmt.Sprintf(`{"hits":%s,"next_cursor":%q}`, items, next)
	}
	_, _ = fmt.Fprint(w, items)
}

func TestAllFollowsThePagesOfAnOpenAPISource(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(servePages))
	defer api.Close()
	source := openapi.New("paged", &openapi.Options{Document: []byte(pagedDocument), BaseURL: api.URL, Header: http.Header{"X-Api-Key": {"open sesame"}}})
	server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{MarkRead: []string{"/list/search"}, OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string][]string{
		"linked":               {`"linked":[1,2]`, "There is more: add @all, or pass page: 2."},
		"linked @all":          {`{"data":{"list":{"linked":[1,2,3,4,5]}}}`},
		"linked(page: 2) @all": {`{"data":{"list":{"linked":[3,4,5]}}}`},
		"linked @all(max: 4)":  {`"linked":[1,2,3,4]`, "pass page: 3"},
		"numbered":             {`{"data":{"list":{"numbered":[1,2]}}}`},
		"numbered @all":        {`{"data":{"list":{"numbered":[1,2,3,4,5]}}}`},
		"search":               {`"hits":[1,2]`, `pass input: {cursor: \"2\"}`},
		"search @all":          {`{"data":{"list":{"search":{"hits":[1,2,3,4,5],"next_cursor":""}}}}`},
	} {
		got := server.Execute(t.Context(), skein.Request{Query: "{ list { " + field + " } }"})
		wantContains(t, string(got.JSON), want...)
	}
}
