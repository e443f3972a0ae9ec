//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const archiveDocument = `
openapi: 3.0.3
info: {title: Archive, version: "1"}
paths:
  /rows:
    get:
      operationId: list
      parameters: [{name: page, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: Rows.
          content:
            application/json:
              schema: {type: array, items: {type: object, properties: {id: {type: integer}, name: {type: string}}}}
  /files:
    get:
      operationId: logo
      responses: {"200": {description: A picture., content: &png {image/png: {schema: {type: string, format: binary}}}}}
    post:
      operationId: upload
      requestBody: {content: *png}
      responses: {"200": {description: The body as base64., content: {text/plain: {schema: {type: string}}}}}
`

const (
	logo     = "\x89PNG\r\n\x1a\n\x00\xff"
	listRows = `{ rows { list @all(max: 5000) { id name } } }`
)

// archive serves three pages of 1,000 rows and a picture, and returns the URL
// of its description.
func archive(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, archiveDocument) })
	mux.HandleFunc("GET /files", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, logo) })
	mux.HandleFunc("POST /files", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, base64.StdEncoding.EncodeToString(body))
	})
	mux.HandleFunc("GET /rows", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		rows := []object{}
		for id := (max(page, 1) - 1) * 1000; len(rows) < 1000 && id < 3000; id++ {
			rows = append(rows, object{"id": id, "name": fmt.Sprint("row ", id)})
		}
		if page < 3 {
			w.Header().Set("Link", fmt.Sprintf(`</rows?page=%d>; rel="next"`, max(page, 1)+1))
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(rows)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/openapi.yaml"
}

type block struct {
	Type, Text, URI, Data, Blob string
	Size                        int
}

func (c *client) blocks(t *testing.T, tool string, arguments object, wantTypes string) []block {
	t.Helper()
	blocks := decode[struct{ Content []block }](t, c.do(t, "callTool", object{"name": tool, "arguments": arguments})).Content
	var types []string
	for _, b := range blocks {
		types = append(types, b.Type)
	}
	if strings.Join(types, " ") != wantTypes {
		t.Fatalf("got %.500v, want %s", blocks, wantTypes)
	}
	return blocks
}

func (c *client) resource(t *testing.T, uri string) block {
	t.Helper()
	return decode[struct{ Contents [1]block }](t, c.do(t, "readResource", object{"uri": uri})).Contents[0]
}

func TestOutput(t *testing.T) {
	args := []string{"serve", "--openapi", archive(t), "--allow-write"}
	base, _ := listen(t, skein(t, args...))
	for _, lib := range libraries {
		for transport, to := range map[string]endpoint{"stdio": onStdio(args...), "http": onHTTP(base, "Bearer ann")} {
			t.Run(lib.revision+" "+transport, func(t *testing.T) {
				c := lib.connect(t, to)
				checkLargeResult(t, c)
				checkBinaryReply(t, c)
				checkFormats(t, c)
				wantContains(t, c.do(t, "callWithProgress", object{"name": "graphql_query", "arguments": object{"query": listRows}}), "1000,2000")
			})
		}
	}
}

func checkLargeResult(t *testing.T, c *client) {
	t.Helper()
	got := c.blocks(t, "graphql_query", object{"query": listRows}, "text resource_link")
	notice, link := decode[struct{ Read, Outline string }](t, got[0].Text), got[1]
	wantContains(t, notice.Outline, "list[3000]")
	wantContains(t, c.do(t, "listResources", nil), link.URI)
	whole := c.resource(t, link.URI).Text
	if wantContains(t, whole, `"row 0"`, `"row 2999"`); len(whole) != link.Size {
		t.Errorf("the resource has %d bytes, and its link says %d", len(whole), link.Size)
	}
	wantContains(t, c.call(t, "graphql_query", object{"query": notice.Read}), `"items":[{"id":0,"name":"row 0"},`, `"total":3000`)
	wantEqual(t, c.call(t, "graphql_query", object{"query": strings.Replace(notice.Read, "offset: 0", "offset: 2999", 1)}),
		`{"data":{"_skein":{"items":[{"id":2999,"name":"row 2999"}]}}}`)
}

func checkBinaryReply(t *testing.T, c *client) {
	t.Helper()
	want := base64.StdEncoding.EncodeToString([]byte(logo))
	got := c.blocks(t, "graphql_query", object{"query": `{ files { logo { uri } } }`}, "text resource_link image")
	wantEqual(t, got[2].Data, want)
	wantEqual(t, c.resource(t, got[1].URI).Blob, want)
	wantContains(t, c.call(t, "graphql_mutate", object{"query": fmt.Sprintf(`mutation { files { upload(input: {uri: %q}) } }`, got[1].URI)}), want)
}

func checkFormats(t *testing.T, c *client) {
	t.Helper()
	const query = `{ rows { list(page: 3) @first(n: 2) { id name } } }`
	wantContains(t, c.call(t, "graphql_query", object{"query": query, "output_format": "table"}),
		"data.rows.list (2 rows):\nid\tname\n2000\trow 2000\n2001\trow 2001")
	raw := c.do(t, "callTool", object{"name": "graphql_query", "arguments": object{"query": query, "output_format": "structured"}})
	got := decode[struct {
		Content           [1]block
		StructuredContent json.RawMessage
	}](t, raw)
	wantEqual(t, string(got.StructuredContent), got.Content[0].Text)
}

func TestOutputFileOutlivesTheServer(t *testing.T) {
	dir := t.TempDir()
	to := onStdio("serve", "--demo", "--output-dir", dir)
	save := object{"query": `{ posts { get_post(post_id: 1) { id } } }`, "output_file": "my posts/1.json"}
	link := olderClient.connect(t, to).blocks(t, "graphql_query", save, "text resource_link")[1]
	content, err := os.ReadFile(filepath.Join(dir, "my posts", "1.json"))
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, string(content), `{"data":{"posts":{"get_post":{"id":1}}}}`)
	second := newerClient.connect(t, to)
	wantEqual(t, second.resource(t, link.URI).Text, string(content))
	wantContains(t, second.refused(t, "graphql_query", save), "exists already")
}

func TestSearchTool(t *testing.T) {
	for _, lib := range libraries {
		c := lib.connect(t, onStdio("serve", "--demo", "--mode", "progressive"))
		wantContains(t, c.do(t, "listTools", nil), "graphql_search")
		found := c.call(t, "graphql_search", object{"query": "list all users"})
		start := strings.Index(found, "{ users")
		if start < 0 {
			t.Fatalf("%s suggests no query", found)
		}
		query, _, _ := strings.Cut(found[start:], "\n")
		wantContains(t, c.call(t, "graphql_query", object{"query": query}), `"name":"gardener"`)
	}
}

func TestOperationsMode(t *testing.T) {
	for _, lib := range libraries {
		c := lib.connect(t, onStdio("serve", "--demo", "--allow-write", "--mode", "operations", "--max-inline-bytes", "500"))
		tools := c.do(t, "listTools", nil)
		if wantContains(t, tools, "posts_get_post", "posts_create_post"); strings.Contains(tools, "graphql_") {
			t.Errorf("%s has a GraphQL tool", tools)
		}
		wantEqual(t, c.call(t, "posts_create_post", object{"user_id": 2, "title": "Rye", "fields": "id, status"}),
			`{"data":{"posts":{"create_post":{"id":7,"status":"draft"}}}}`)
		link := c.blocks(t, "posts_list_posts", object{}, "text resource_link")[1]
		wantContains(t, c.resource(t, link.URI).Text, `"title":"Rye"`)
	}
}
