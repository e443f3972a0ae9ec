package skein_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/graphtest"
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
