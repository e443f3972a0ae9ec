package skein_test

import (
	"crypto/tls"
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/oauthtest"
	"github.com/skein-mcp/skein/oauth/login"
	"github.com/skein-mcp/skein/source/graphql"
)

func TestAHeaderThatNoSourceNamesNeverGoesToSeveral(t *testing.T) {
	database := echoing(t)
	database.IgnoresHeaders = true
	opts := &skein.Options{ForwardHeaders: []string{"x-team"}}
	safe := []graph.Source{echoing(t), skein.Mount("db", database, nil)}
	server, err := skein.New(t.Context(), safe, opts)
	if err != nil {
		t.Fatal(err)
	}
	for name, second := range map[string]graph.Source{"an API": echoing(t), "one that is down": loaded{&graph.Graph{Absent: true}}, "a handler": notesInProcess()} {
		sources := []graph.Source{echoing(t), skein.Mount("second", second, nil)}
		_, atStart := skein.New(t.Context(), sources, opts)
		for _, err := range []error{atStart, server.Reload(t.Context(), sources, opts)} {
			if err == nil || !strings.Contains(err.Error(), "X-Team to each of 2 sources") || !strings.Contains(err.Error(), "MountOptions.ForwardHeaders") {
				t.Errorf("beside %s: %v", name, err)
			}
		}
	}
	got := server.Execute(t.Context(), skein.Request{Query: `{ items { get { seen } } }`, Header: http.Header{"Authorization": {"key"}, "X-Team": {"blue"}}})
	wantContains(t, string(got.JSON), `"seen":"blue"`)
}

func holding(g *graph.Graph) { g.HoldsCredentials = true }

func TestALoginBesideHeldCredentialsMustSayWhichTheAPIGets(t *testing.T) {
	provider := login.Provider{Issuer: oauthtest.NewProvider(t).URL, ClientID: "app"}
	guard, err := login.New(t.Context(), provider, "https://mcp.example/mcp", &login.Options{Allow: []string{"*"}})
	if err != nil {
		t.Fatal(err)
	}
	guarded, undecided := &skein.HTTPOptions{Guard: guard}, newDesk(t, skein.Options{}, holding)
	_, whole := undecided.Handler(guarded)
	_, alone := undecided.MCPHandler(guarded)
	listening := undecided.ListenAndServe(t.Context(), "127.0.0.1:0", guarded)

	later := newDesk(t, skein.Options{})
	if _, err := later.Handler(guarded); err != nil {
		t.Fatal(err)
	}
	held := deskGraph(t, later.source)
	holding(held)
	for face, err := range map[string]error{
		"Handler": whole, "MCPHandler": alone, "ListenAndServe": listening, "Reload": later.Reload(t.Context(), []graph.Source{loaded{held}}, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), "Options.DropAuthorization") {
			t.Errorf("%s gave %v", face, err)
		}
	}

	for name, c := range map[string]struct {
		opts    skein.Options
		sources []graph.Source
	}{
		"the server's alone": {skein.Options{DropAuthorization: true}, []graph.Source{loaded{held}}},
		"the user's":         {skein.Options{ForwardHeaders: []string{"authorization"}}, []graph.Source{loaded{held}}},
		"the user's, mounted": {skein.Options{}, []graph.Source{
			skein.Mount("a", loaded{held}, &skein.MountOptions{ForwardHeaders: []string{"Authorization"}}),
		}},
		"several sources": {skein.Options{}, []graph.Source{loaded{held}, echoing(t)}},
	} {
		if err := later.Reload(t.Context(), c.sources, &c.opts); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	program := newDesk(t, skein.Options{}, holding, func(g *graph.Graph) { g.IgnoresHeaders = true })
	if _, err := program.Handler(guarded); err != nil {
		t.Errorf("a source that takes no header: %v", err)
	}
}

func TestAGuardThatDoesNotAnnounceItsTokensIsHeldToTheSameRule(t *testing.T) {
	d := newDesk(t, skein.Options{}, holding)
	w := d.ask(&skein.HTTPOptions{Guard: nameGuard{upstream: true}}, "ann:use", "{ note }")
	if wantContains(t, w.Body.String(), "Options.DropAuthorization"); w.Code != http.StatusServiceUnavailable || len(d.source.Calls()) > 0 {
		t.Errorf("got %d after the calls %v", w.Code, d.source.Calls())
	}
	if w := d.ask(&skein.HTTPOptions{Guard: nameGuard{}}, "ann:use", "{ note }"); w.Code != http.StatusOK {
		t.Errorf("a caller with no token for the API got %d", w.Code)
	}
}

func TestAClientCertificateNeedsAGuardUnlessCallersBringTheirOwnCredentials(t *testing.T) {
	transport := &http.Transport{TLSClientConfig: &tls.Config{Certificates: make([]tls.Certificate, 1)}}
	sources := []graph.Source{graphql.New("https://127.0.0.1:9", &graphql.Options{Schema: operationFiles(t, "type Query { a: Int }")[0], Transport: transport})}
	for _, c := range []struct {
		opts    skein.HTTPOptions
		refused bool
	}{{skein.HTTPOptions{}, true}, {skein.HTTPOptions{CallerCredentials: true}, false}, {skein.HTTPOptions{BearerToken: "key"}, false}} {
		server, err := skein.New(t.Context(), sources, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, atStart := server.Handler(&c.opts)
		later := newDesk(t, skein.Options{})
		later.ask(&c.opts, "", "{ note }")
		if onReload := later.Reload(t.Context(), sources, nil); (atStart != nil) != c.refused || (onReload != nil) != c.refused {
			t.Errorf("%+v gave %v at the start and %v on a reload", c.opts, atStart, onReload)
		}
	}
}
