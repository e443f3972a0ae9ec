package graphql_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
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
