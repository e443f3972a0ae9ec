package openapi_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const secretsDescription = `
openapi: 3.1.0
info: {title: Secrets, version: "1"}
paths:
  /accounts:
    get:
      operationId: list
      parameters: [{name: token, in: query, schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                properties:
                  token: {type: string}
                  NextToken: {type: string, format: password}
                  answer: {anyOf: [{type: string, format: password}, {type: string}, {type: "null"}]}
                  answers: {type: array, items: {$ref: "#/components/schemas/Hidden"}}
  /accounts/private-key:
    get:
      operationId: download
      responses:
        "200": {description: OK, content: {application/octet-stream: {}}}
components:
  schemas:
    Hidden: {type: string, format: password}`

func TestTheFormatPasswordAndFilesOfCredentialsAreMasked(t *testing.T) {
	var paths []string
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths = append(paths, r.URL.Path)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"token":"page","NextToken":"next","answer":"s3cr3t","answers":["s3cr3t"]}`)
	})
	source := openapi.New("secrets", &openapi.Options{Document: []byte(secretsDescription), Handler: handler})
	server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		`{ accounts { list { token NextToken answer answers } } }`: `{"token":"page","NextToken":"next","answer":"[redacted]","answers":["[redacted]"]}`,
		`{ accounts { download { uri } } }`:                        `"code":"MASKED"`,
	} {
		if got := string(server.Execute(t.Context(), skein.Request{Query: query}).JSON); !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
	if len(paths) != 1 {
		t.Errorf("the file was fetched, and so saved: %q", paths)
	}
}
