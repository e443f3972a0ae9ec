package skein_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const shopDocument = `
openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /rows:
    parameters: &n [{name: n, in: query, schema: {type: integer}}]
    get:
      operationId: list
      responses: &rows
        "200":
          description: Rows.
          content:
            application/json:
              schema: {type: array, items: {type: object, properties: {id: {type: integer}, name: {type: string}}}}
    post: {operationId: create, responses: *rows}
  /files:
    get:
      operationId: logo
      parameters: *n
      responses: {"200": {description: A picture., content: {image/png: {schema: {type: string, format: binary}}}}}
    post:
      operationId: upload
      requestBody:
        content:
          multipart/form-data: {schema: {type: object, properties: {file: {type: string, format: binary}}}}
      responses: {"200": {description: What came., content: {text/plain: {schema: {type: string}}}}}
`

const logo = "\x89PNG\r\n\x1a\n\x00\xff"

type object = map[string]any

// A shop is a server of an API on loopback.
type shop struct {
	*skein.Server
	t      *testing.T
	dir    string
	writes atomic.Int32
}

// newShop allows writes. held is the name and value of a header, if any.
func newShop(t *testing.T, opts skein.Options, held ...string) *shop {
	t.Helper()
	s := &shop{t: t, dir: filepath.Join(t.TempDir(), "output")}
	api := httptest.NewServer(http.HandlerFunc(s.answer))
	t.Cleanup(api.Close)
	source := &openapi.Options{Document: []byte(shopDocument), BaseURL: api.URL}
	if held != nil {
		source.Header = http.Header{held[0]: held[1:]}
	}
	opts.AllowWrite, opts.OutputDir = true, s.dir
	var err error
	if s.Server, err = skein.New(t.Context(), []graph.Source{openapi.New("shop", source)}, &opts); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *shop) answer(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		s.writes.Add(1)
	}
	n, err := strconv.Atoi(r.URL.Query().Get("n"))
	switch {
	case r.URL.Path == "/rows":
		if err != nil {
			n = 2000
		}
		rows := make([]object, n)
		for i := range rows {
			rows[i] = object{"id": int64(1<<53+1) + int64(i), "name": fmt.Sprint("row ", i)}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(rows)
	case r.Method == http.MethodPost:
		if file, header, err := r.FormFile("file"); err == nil {
			content, _ := io.ReadAll(file)
			_, _ = fmt.Fprintln(w, header.Filename, header.Header.Get("Content-Type"), base64.StdEncoding.EncodeToString(content))
		}
	case n < 0:
		_, _ = fmt.Fprint(w, "key=", r.Header.Get("X-Api-Key"))
	default:
		w.Header().Set("Content-Disposition", `attachment; filename="../../logo.png"`)
		_, _ = fmt.Fprint(w, logo, strings.Repeat("\x00", n))
	}
}

// A client calls on stdio, or over HTTP if it has a header.
type client struct {
	*shop
	header http.Header
}

func (s *shop) local() *client { return &client{shop: s} }

func (s *shop) remote(authorization string) *client {
	return &client{s, http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}, "Mcp-Protocol-Version": {"2025-11-25"}}}
}

func (c *client) post(path string, body object) string {
	c.t.Helper()
	handler, err := c.Handler(nil)
	if err != nil {
		c.t.Fatal(err)
	}
	encoded, _ := json.Marshal(body)
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost"+path, bytes.NewReader(encoded))
	r.Header = c.header
	handler.ServeHTTP(w, r)
	return w.Body.String()
}

type reply struct{ Result, Error json.RawMessage }

func (c *client) send(method string, params object) reply {
	c.t.Helper()
	message := object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
	if c.header != nil {
		return decode[reply](c.t, []byte(c.post("/mcp", message)))
	}
	var out bytes.Buffer
	in := bytes.NewBufferString(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}` + "\n")
	_ = json.NewEncoder(in).Encode(message)
	if err := c.ServeStdio(c.t.Context(), in, &out); err != nil {
		c.t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		if decode[struct{ ID int }](c.t, line).ID == 1 {
			return decode[reply](c.t, line)
		}
	}
	c.t.Fatalf("%s got no answer", method)
	return reply{}
}

type block struct {
	Type, Text, URI, Name, Data, Blob string
	Size                              int
}

type toolResult struct {
	Content           []block
	StructuredContent json.RawMessage
	IsError           bool
}

func (c *client) tool(name string, arguments object, pairs ...string) toolResult {
	c.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	return decode[toolResult](c.t, c.send("tools/call", object{"name": name, "arguments": arguments}).Result)
}

func (c *client) query(document string, pairs ...string) toolResult {
	c.t.Helper()
	return c.tool("graphql_query", object{"query": document}, pairs...)
}

func (c *client) mutate(document string, pairs ...string) toolResult {
	c.t.Helper()
	return c.tool("graphql_mutate", object{"query": document}, pairs...)
}

func (c *client) resource(uri string) block {
	c.t.Helper()
	return decode[struct{ Contents [1]block }](c.t, c.send("resources/read", object{"uri": uri}).Result).Contents[0]
}

func (r toolResult) text() string { return r.Content[0].Text }

func (r toolResult) block(t *testing.T, kind string) block {
	t.Helper()
	for _, b := range r.Content {
		if b.Type == kind {
			return b
		}
	}
	t.Fatalf("%.500v has no %s", r.Content, kind)
	return block{}
}

type notice struct {
	Saved         struct{ URI, Path string }
	Read, Outline string
}

func (r toolResult) notice(t *testing.T) notice {
	t.Helper()
	return decode[notice](t, []byte(r.text()))
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("decoding %.300q: %v", data, err)
	}
	return v
}

func wantContains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.1000s\nlacks %s", got, part)
		}
	}
}
