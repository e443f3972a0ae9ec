package skein_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const serviceDescription = `
openapi: 3.1.0
servers: [{url: /v1}]
paths:
  /it/who: {get: {operationId: who}}
  /it/panics: {get: {operationId: panics}}
  /it/floods: {get: {operationId: floods}}
  /it/extra: {get: {operationId: extra, servers: [{url: "https://other.invalid/v2"}]}}
`

// serviceMux answers "who" with what it knows of its caller. A token itself would
// be redacted from the reply.
func serviceMux() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/it/who", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%s from %s", cmp.Or(r.Header.Get("Authorization"), "Bearer nobody")[7:13], r.RemoteAddr)
	})
	mux.HandleFunc("GET /v1/it/panics", func(http.ResponseWriter, *http.Request) { panic("broken") })
	mux.HandleFunc("GET /v1/it/floods", func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, "more")
		}
	})
	return mux
}

func embedService(t *testing.T, source openapi.Options, opts skein.Options) *skein.Server {
	t.Helper()
	source.Document, opts.OutputDir = []byte(serviceDescription), t.TempDir()
	server, err := skein.New(t.Context(), []graph.Source{openapi.New("service", &source)}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s\nlacks %s", got, part)
		}
	}
}

func TestAHandlersFaultCostsOneField(t *testing.T) {
	mux := serviceMux()
	mux.HandleFunc("GET /v2/it/extra", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) })
	server := embedService(t, openapi.Options{Handler: mux}, skein.Options{Limits: skein.Limits{ReplyBytes: 1000}})
	got := server.Execute(t.Context(), skein.Request{Query: `{ it { who panics floods extra } }`}).JSON
	wantParts(t, string(got), `{"who":"nobody from 0.0.0.0:0","panics":null,"floods":null,"extra":"localhost"}`, "HTTP_500", "panicked", "REPLY_TOO_LARGE")
}

func TestLimitsHoldAHandlerThatIgnoresItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		release := make(chan struct{})
		defer close(release)
		stuck := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			running.Add(1)
			<-release
		})
		server := embedService(t, openapi.Options{Handler: stuck}, skein.Options{Limits: skein.Limits{InFlight: 2}})
		for range 4 {
			wantParts(t, string(server.Execute(t.Context(), skein.Request{Query: `{ it { who } }`}).JSON), "TIMEOUT")
		}
		if running.Load() != 2 {
			t.Errorf("%d handlers are running, want 2", running.Load())
		}
	})
}

func TestARedirectToAnotherOriginLeavesTheProcess(t *testing.T) {
	store := httptest.NewServer(serviceMux())
	defer store.Close()
	server := embedService(t, openapi.Options{Handler: http.RedirectHandler(store.URL+"/v1/it/who", http.StatusFound)}, skein.Options{})
	got := server.Execute(t.Context(), skein.Request{Query: `{ it { who } }`, Header: http.Header{"Authorization": {"Bearer caller-token"}}})
	wantParts(t, string(got.JSON), "nobody from 127.0.0.1:")
}

// askWho returns the status and body of a tool call.
func askWho(h http.Handler, url string, header http.Header) string {
	const message = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_query","arguments":{"query":"{ it { who } }"}}}`
	r := httptest.NewRequest(http.MethodPost, url, strings.NewReader(message))
	if header != nil {
		r.Header = header
	}
	r.Header.Set("Content-Type", "application/json")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return fmt.Sprint("status ", w.Code, " ", w.Body)
}

func mcpOf(t *testing.T, server *skein.Server, opts *skein.HTTPOptions) http.Handler {
	t.Helper()
	h, err := server.MCPHandler(opts)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestOnlyAHandlerInProcessGetsAVerifiedToken(t *testing.T) {
	remote := httptest.NewServer(serviceMux())
	defer remote.Close()
	held := http.Header{"Authorization": {"Bearer server-token"}}
	for _, c := range []struct {
		source openapi.Options
		opts   skein.Options
		want   string
	}{
		{openapi.Options{Handler: serviceMux()}, skein.Options{}, "caller from 192.0.2.1:1234"},
		{openapi.Options{Handler: serviceMux()}, skein.Options{DropAuthorization: true}, "nobody from"},
		{openapi.Options{Handler: serviceMux(), Header: held}, skein.Options{}, "server from"},
		{openapi.Options{BaseURL: remote.URL}, skein.Options{}, "nobody from"},
	} {
		h := mcpOf(t, embedService(t, c.source, c.opts), &skein.HTTPOptions{BearerToken: "caller-token"})
		wantParts(t, askWho(h, "/agent", http.Header{"Authorization": {"Bearer caller-token"}}), c.want)
		wantParts(t, askWho(h, "/agent", nil), "status 401", `"jsonrpc"`)
	}
}

func TestMCPMountsAnywhereUnderARealName(t *testing.T) {
	mux := serviceMux()
	server := embedService(t, openapi.Options{Handler: mux}, skein.Options{})
	mux.Handle("/", mcpOf(t, server, nil))
	mux.Handle("/named", mcpOf(t, server, &skein.HTTPOptions{AllowHosts: []string{"api.example"}}))
	for _, c := range []struct{ url, origin, want string }{
		{"https://api.example/graphql", "", "nobody from"},
		{"http://localhost/v1/agent/", "http://localhost", "nobody from"},
		{"http://localhost/mcp", "http://other.example", "status 403"},
		{"http://rebound.example/mcp", "http://rebound.example", "status 403"},
		{"https://api.example/named", "https://api.example", "nobody from"},
		{"https://other.example/named", "", "status 403"},
	} {
		wantParts(t, c.url+": "+askWho(mux, c.url, http.Header{"Origin": {c.origin}}), c.want)
	}

	holding := embedService(t, openapi.Options{Handler: mux, Header: http.Header{"X-Key": {"held"}}}, skein.Options{})
	if _, err := holding.MCPHandler(nil); err == nil {
		t.Error("a server that holds credentials was mounted with no token")
	}
}

func TestGraphiQLOpensOnAQueryThatWorks(t *testing.T) {
	for _, exclude := range [][]string{nil, {"it.*"}} {
		sources := []graph.Source{
			openapi.New("service", &openapi.Options{Document: []byte(serviceDescription + "  /one/{id}: {get: {}}"), Handler: serviceMux()}),
		}
		server, err := skein.New(t.Context(), sources, &skein.Options{Exclude: exclude, OutputDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		h, err := server.Handler(nil)
		if err != nil {
			t.Fatal(err)
		}
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://localhost/graphiql", nil))
		var settings struct{ Query string }
		if err := json.Unmarshal(regexp.MustCompile(`\{"assets".*\}`).Find(w.Body.Bytes()), &settings); err != nil {
			t.Fatal(err)
		}
		got := server.Execute(t.Context(), skein.Request{Query: settings.Query})
		if got.HasErrors || strings.Contains(settings.Query, "who") != (exclude == nil) {
			t.Errorf("excluding %q, %s gave %s", exclude, settings.Query, got.JSON)
		}
	}
}

func TestTheLibraryLinksOnlyWhatItNeeds(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./source/openapi").Output()
	if err != nil {
		t.Fatal(err)
	}
	wantParts(t, string(out), "skein/internal/upstream/inprocess\n")
	unwanted := regexp.MustCompile(`(?m)^(testing|database/sql|.*(huma|sqlite|pgx|mysql|cobra|go-oidc|go-jose).*)$`)
	if found := unwanted.FindAllString(string(out), -1); found != nil {
		t.Errorf("the root package and the OpenAPI source link %q", found)
	}
}
