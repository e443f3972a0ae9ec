package skein_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
	"github.com/skein-mcp/skein/source/openapi"
)

func TestAGuardsVerdictBecomesAStatusAndAChallenge(t *testing.T) {
	const always = `Bearer resource_metadata="https://mcp.example/meta", scope=`
	d, guarded := newDesk(t, skein.Options{}), &skein.HTTPOptions{Guard: nameGuard{}}
	for token, want := range map[string]struct {
		status    int
		challenge string
	}{
		"":                   {401, always + `"use"`},
		"nonsense":           {401, always + `"use", error="invalid_token"`},
		"ann:other":          {403, always + `"other use", error="insufficient_scope"`},
		"ann:offline_access": {403, always + `"use", error="insufficient_scope"`},
		"down":               {503, ""},
		":use":               {503, ""},
		"ann:use":            {200, ""},
	} {
		w := d.ask(guarded, token, "{ note }", func(r *http.Request) { r.Host = "mcp.example" })
		if got := w.Header().Get("WWW-Authenticate"); w.Code != want.status || got != want.challenge {
			t.Errorf("token %q got %d, %s, %s", token, w.Code, got, w.Body)
		}
	}
	if calls := d.source.Calls(); len(calls) != 1 {
		t.Errorf("the source got %v, and only one caller was admitted", calls)
	}
	page := d.ask(guarded, "", "", func(r *http.Request) { r.URL.Path = "/login"; r.Header.Set("Origin", "https://client.example") })
	if page.Code != http.StatusTeapot {
		t.Errorf("the guard's own page gave %d", page.Code)
	}
	if _, err := d.Handler(&skein.HTTPOptions{Guard: nameGuard{}, BearerToken: "x"}); err == nil {
		t.Error("two guards were accepted")
	}
}

func TestASourceGetsTheCallersUpstreamTokenAndNeverTheVerifiedOne(t *testing.T) {
	d := newDesk(t, skein.Options{})
	d.source.Answer = func(ctx context.Context, call *graph.Call) graph.Result {
		return graph.Result{Data: []byte(`"` + graph.IdentityOf(ctx).Subject + "/" + call.Header.Get("Authorization") + `"`)}
	}
	wantContains(t, d.ask(&skein.HTTPOptions{Guard: nameGuard{}}, "ann:use", "{ note }").Body.String(), `"ann/"`)
	wantContains(t, d.ask(&skein.HTTPOptions{Guard: nameGuard{upstream: true}}, "bo:use", "{ note }").Body.String(), `"bo/token of bo"`)
}

func TestAPersonalSourceStaysOnItsMachineUnlessCallersAreKnown(t *testing.T) {
	personal := func(g *graph.Graph) { g.Personal, g.HoldsCredentials = true, true }
	d, bearer := newDesk(t, skein.Options{}, personal), &skein.HTTPOptions{BearerToken: "key"}
	if _, err := d.Handler(nil); err == nil {
		t.Error("it is served with no token")
	}
	if _, err := d.Handler(&skein.HTTPOptions{BearerToken: "key", AllowHosts: []string{"proxy.example"}}); err == nil {
		t.Error("it is served behind a proxy")
	}
	// The context has ended, so a fault here could not listen either.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := d.ListenAndServe(ended, "192.0.2.1:0", bearer); err == nil || !strings.Contains(err.Error(), "this machine alone") {
		t.Errorf("beyond loopback: %v", err)
	}
	from := func(addr string) func(*http.Request) { return func(r *http.Request) { r.RemoteAddr = addr } }
	if near, far := d.ask(bearer, "key", "{ note }", from("127.0.0.1:9")), d.ask(bearer, "key", "{ note }", from("192.0.2.1:9")); near.Code != 200 || far.Code != 403 {
		t.Errorf("loopback got %d and another machine %d", near.Code, far.Code)
	}
	if w := d.ask(&skein.HTTPOptions{Guard: nameGuard{}}, "ann:use", "{ note }", from("192.0.2.1:9")); w.Code != 200 {
		t.Errorf("a known caller got %d", w.Code)
	}

	public := newDesk(t, skein.Options{})
	public.ask(&skein.HTTPOptions{BearerToken: "key", AllowHosts: []string{"proxy.example"}}, "key", "{ note }")
	later := deskGraph(t, public.source)
	if personal(later); public.Reload(t.Context(), []graph.Source{loaded{later}}, nil) == nil {
		t.Error("a reload made a public server personal")
	}
}

func TestACallerCannotHaveTheirUpstreamTokenDropped(t *testing.T) {
	d := newDesk(t, skein.Options{ForwardHeaders: []string{"X-Hop"}})
	d.source.Answer = func(_ context.Context, call *graph.Call) graph.Result {
		return graph.Result{Data: []byte(`"` + call.Header.Get("Authorization") + "/" + call.Header.Get("X-Hop") + `"`)}
	}
	for _, connection := range [][]string{{"Authorization, X-Hop"}, {"x-hop", "close,\tAUTHORIZATION "}} {
		w := d.ask(&skein.HTTPOptions{Guard: nameGuard{upstream: true}}, "bo:use", "{ note }", func(r *http.Request) {
			r.Header["Connection"], r.Header["X-Hop"] = connection, []string{"1"}
		})
		wantContains(t, w.Body.String(), `"token of bo/"`)
	}
}

// A lendingGuard gives every caller the same token for the API.
type lendingGuard struct{ nameGuard }

func (g lendingGuard) Admit(r *http.Request, token string) (*skein.Admission, error) {
	admitted, err := g.nameGuard.Admit(r, token)
	if err == nil {
		admitted.Upstream = "Bearer the-providers-token"
	}
	return admitted, err
}

func TestAnAPIThatEchoesTheUpstreamTokenDoesNotShowItToTheCaller(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"data": {"echo": "got %s"}}`, r.Header.Get("Authorization"))
	}))
	defer api.Close()
	const description = `{"openapi": "3.0.3", "paths": {"/me": {"get": {"operationId": "get", "responses": {"200": {"description": "ok"}}}}}}`
	for document, source := range map[string]graph.Source{
		"{ me { get } }":       openapi.New("api", &openapi.Options{Document: []byte(description), BaseURL: api.URL}),
		"{ graphql { echo } }": skein.Mount("graphql", graphql.New(api.URL, &graphql.Options{Schema: operationFiles(t, "type Query { echo: String }")[0]}), nil),
	} {
		server, err := skein.New(t.Context(), []graph.Source{source}, nil)
		if err != nil {
			t.Fatal(err)
		}
		d := &desk{Server: server, t: t}
		wantContains(t, d.ask(&skein.HTTPOptions{Guard: lendingGuard{}}, "ann:use", document).Body.String(), "got Bearer [redacted]")
	}
}

func TestABatchIsNotChallengedSinceItsWritesWouldBeRepeated(t *testing.T) {
	d := newDesk(t, skein.Options{Scopes: []skein.ScopeRule{{Match: "wipe", Scopes: []string{"admin"}}}}, withWipe(t))
	guarded := &skein.HTTPOptions{Guard: nameGuard{}}
	w := d.tell(guarded, "ann:use", batchOf("graphql_mutate", "mutation { add }", "mutation { wipe }"))
	if wantContains(t, w.Body.String(), "added", "FORBIDDEN"); w.Code != http.StatusOK || w.Header().Get("WWW-Authenticate") != "" {
		t.Errorf("got %d with %v", w.Code, w.Header())
	}
	if w := d.tell(guarded, "ann:use", batchOf("graphql_mutate", "mutation { wipe }")); w.Code != http.StatusForbidden {
		t.Errorf("alone, the denied write got %d", w.Code)
	}
}
