package graphql_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
)

func TestRootTypesDoNotBypassScopes(t *testing.T) {
	remote := validating(t, sdl, http.StatusOK, `{"data":{"relay":{"__typename":"Root"}}}`)
	server := serve(t, remote.URL, sdl, skein.Options{Scopes: []skein.ScopeRule{{Match: "secret", Scopes: []string{"admin"}}}})
	expect(t, server, `{ relay { secret } }`, `{"relay":{"secret":null}}`, "[relay secret] FORBIDDEN This caller may not use Root.secret")
	listed := server.Execute(t.Context(), skein.Request{Query: `{ __type(name: "Root") { fields { name } } }`}).JSON
	if sent := remote.sent(); len(sent) != 1 || strings.Contains(sent[0]+string(listed), "secret") {
		t.Errorf("sent %q, and listed %s", sent, listed)
	}
}

func TestARootFieldAndItsOperationAreDeniedTogether(t *testing.T) {
	for _, c := range []struct {
		match, name, query string
		exclude            []string
	}{
		{"Root.secret", "secret", `{ secret }`, nil},
		{"*.secret", "secret", `{ secret }`, nil},
		{"Root.secret", "secret", `{ secret }`, []string{"relay", "add", "admin"}},
		{"Writes.wipe", "wipe", `mutation { wipe }`, nil},
		{"Writes.wipe", "wipe", `mutation { wipe }`, []string{"admin", "relay", "add"}},
		{"wipe", "wipe", `mutation { wipe }`, nil},
	} {
		remote := validating(t, sdl, http.StatusOK, `{"data":{"secret":"s","wipe":true}}`)
		server := serve(t, remote.URL, sdl, skein.Options{AllowWrite: true, Exclude: c.exclude, Scopes: []skein.ScopeRule{{Match: c.match, Scopes: []string{"admin"}}}})
		expect(t, server, c.query, `{"`+c.name+`":null}`, "["+c.name+"] FORBIDDEN")
		listed := server.Execute(t.Context(), skein.Request{Query: `{ __schema { types { fields { name } } } }`}).JSON
		if sent := remote.sent(); len(sent) > 0 || strings.Contains(string(listed), c.name) {
			t.Errorf("with %s denied, sent %q and listed %s", c.match, sent, listed)
		}
		admin := graph.WithIdentity(t.Context(), &graph.Identity{Scopes: []string{"admin"}})
		if got := server.Execute(admin, skein.Request{Query: c.query}); got.HasErrors {
			t.Errorf("with the scope for %s, got %s", c.match, got.JSON)
		}
	}
}
