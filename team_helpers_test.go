package skein_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// A desk is a server of a small graph whose source records its calls.
type desk struct {
	*skein.Server
	t      *testing.T
	source *graphtest.Source
}

func deskGraph(t *testing.T, source *graphtest.Source) *graph.Graph {
	return graphtest.Graph(t, `type Query { note(id: Int): String } type Mutation { add(text: String): String }`, source)
}

func newDesk(t *testing.T, opts skein.Options, change ...func(*graph.Graph)) *desk {
	t.Helper()
	d := &desk{t: t, source: &graphtest.Source{Replies: map[string]string{"note": `"text"`, "add": `"added"`}}}
	g := deskGraph(t, d.source)
	for _, apply := range change {
		apply(g)
	}
	opts.AllowWrite, opts.OutputDir = true, t.TempDir()
	var err error
	if d.Server, err = skein.New(t.Context(), []graph.Source{loaded{g}}, &opts); err != nil {
		t.Fatal(err)
	}
	return d
}

// ask posts a document to /graphql. A token may be empty.
func (d *desk) ask(opts *skein.HTTPOptions, token, document string, change ...func(*http.Request)) *httptest.ResponseRecorder {
	d.t.Helper()
	handler, err := d.Handler(opts)
	if err != nil {
		d.t.Fatal(err)
	}
	body, _ := json.Marshal(object{"query": document})
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/graphql", bytes.NewReader(body))
	if r.Header.Set("Content-Type", "application/json"); token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for _, apply := range change {
		apply(r)
	}
	handler.ServeHTTP(w, r)
	return w
}

// A nameGuard takes "NAME:SCOPE" for a token, and has a page at /login.
type nameGuard struct{ upstream bool }

func (g nameGuard) Admit(_ *http.Request, token string) (*skein.Admission, error) {
	name, scope, ok := strings.Cut(token, ":")
	switch {
	case token == "down":
		return nil, errors.New("the issuer is down")
	case !ok:
		return nil, fmt.Errorf("%w: it has no colon", skein.ErrInvalidToken)
	}
	admitted := &skein.Admission{Identity: &graph.Identity{Issuer: "test", Subject: name, Scopes: []string{scope}}}
	if g.upstream {
		admitted.Upstream = "token of " + name
	}
	return admitted, nil
}

func (nameGuard) Challenge() map[string]string {
	return map[string]string{"resource_metadata": "https://mcp.example/meta", "scope": "use"}
}

func (nameGuard) Host() string { return "mcp.example" }

func (nameGuard) Route(r *http.Request) http.Handler {
	if r.URL.Path != "/login" {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
}

type syncBuffer struct {
	mu  sync.Mutex
	all bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.all.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.all.String()
}

// tell posts a body to /mcp. Headers come as names and values.
func (d *desk) tell(opts *skein.HTTPOptions, token, body string, headers ...string) *httptest.ResponseRecorder {
	d.t.Helper()
	return d.ask(opts, token, "", func(r *http.Request) {
		r.URL.Path, r.Body, r.ContentLength = "/mcp", io.NopCloser(strings.NewReader(body)), int64(len(body))
		for pair := range slices.Chunk(headers, 2) {
			r.Header.Set(pair[0], pair[1])
		}
	})
}

// batchOf returns a JSON-RPC batch that sends each document to a tool.
func batchOf(tool string, documents ...string) string {
	var messages []object
	for id, document := range documents {
		messages = append(messages, object{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": object{"name": tool, "arguments": object{"query": document}}})
	}
	batch, _ := json.Marshal(messages)
	return string(batch)
}

// withWipe adds a destructive write to a desk.
func withWipe(t *testing.T) func(*graph.Graph) {
	return func(g *graph.Graph) {
		wipe := graphtest.Graph(t, `type Query { a: Int } type Mutation { wipe: String }`, g.Executor).Operations[1]
		wipe.Effect, g.Operations = graph.Destructive, append(g.Operations, wipe)
	}
}
