package humaapi_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/humaapi"
)

const remedy = "Options{Handler: handler}"

// unnamed returns the server and the MCP handler of an API that names no handler.
func unnamed(t *testing.T, api huma.API) (*skein.Server, http.Handler) {
	t.Helper()
	huma.Get(api, "/greetings/{name}", greet)
	server, err := skein.New(t.Context(), []graph.Source{humaapi.New(api, nil)}, &skein.Options{OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	mcp, err := server.MCPHandler(nil)
	if err != nil {
		t.Fatal(err)
	}
	return server, mcp
}

// wantOverHTTP calls a tool at /mcp of a server with this handler: plainly, and with a
// progress token, which takes the SDK's way.
func wantOverHTTP(t *testing.T, handler http.Handler, want string) {
	t.Helper()
	site := httptest.NewServer(handler)
	defer site.Close()
	for _, meta := range []string{"", `"_meta":{"progressToken":1},`} {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{%s"name":"graphql_query","arguments":{"query":%q}}}`, meta, greetAda)
		resp, err := site.Client().Post(site.URL+"/mcp", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if !strings.Contains(string(got), want) || want == remedy && strings.Contains(string(got), "Hello") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARouterThatIsServedBareNeedsNoHandler(t *testing.T) {
	for _, makeAPI := range []func(*http.ServeMux) huma.API{
		func(mux *http.ServeMux) huma.API { return humago.New(mux, config()) },
		func(mux *http.ServeMux) huma.API { return humago.NewWithPrefix(mux, "/api", config()) },
		func(mux *http.ServeMux) huma.API { return huma.NewGroup(humago.New(mux, config())) },
	} {
		mux := http.NewServeMux()
		_, mcp := unnamed(t, makeAPI(mux))
		mux.Handle("/mcp", mcp)
		wantOverHTTP(t, mux, "Hello, Ada")
	}
}

func TestAServerWithNoHandlerHasTheDefaultMux(t *testing.T) {
	usual := http.DefaultServeMux
	defer func() { http.DefaultServeMux = usual }()
	http.DefaultServeMux = http.NewServeMux()
	_, mcp := unnamed(t, humago.New(http.DefaultServeMux, config()))
	http.Handle("/mcp", mcp)
	wantOverHTTP(t, nil, "Hello, Ada")
}

func TestWithNoHandlerNoCallBypassesWhatWrapsTheRouter(t *testing.T) {
	mux := http.NewServeMux()
	server, mcp := unnamed(t, humago.New(mux, config()))
	mux.Handle("/mcp", mcp)
	requireLogin := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mcp" {
			mux.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	prefixed := http.NewServeMux()
	prefixed.Handle("/mcp", mcp)
	prefixed.Handle("/api/", http.StripPrefix("/api", mux))
	prefixed.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another route got %s", r.URL) })
	for _, outermost := range []http.Handler{requireLogin, prefixed, mcp} {
		wantOverHTTP(t, outermost, remedy)
	}

	if got := server.Execute(t.Context(), skein.Request{Query: greetAda}).JSON; !strings.Contains(string(got), remedy) {
		t.Errorf("Execute gave %s", got)
	}
	var out strings.Builder
	in := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"graphql_query","arguments":{"query":%q}}}
`, greetAda)
	if err := server.ServeStdio(t.Context(), strings.NewReader(in), &out); err != nil || !strings.Contains(out.String(), remedy) {
		t.Errorf("stdio gave %s, %v", &out, err)
	}
}
