package skein_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/oauth/login"
)

type misconfiguredGuard struct{ nameGuard }

func (misconfiguredGuard) Admit(*http.Request, string) (*skein.Admission, error) {
	return nil, errors.New("check oauth.Options.ClientID")
}

func TestAdviceUsesTheProgramsNamesOnEveryFace(t *testing.T) {
	names := map[string]string{}
	for _, option := range []string{
		"Options.AllowWrite", "Options.Include", "Options.Limits.Calls", "Options.Rates.Requests", "HTTPOptions.BearerToken", "oauth.Options.ClientID", "login.Options.RedirectSchemes",
	} {
		names[option] = `the "knob"` // The quotes must not break the JSON around them.
	}
	opts := &skein.Options{OutputDir: t.TempDir(), SettingNames: names, Limits: skein.Limits{Calls: 1}, Include: []string{"word"}}
	opts.Rates.Requests = skein.Rate{Count: 3, Per: time.Hour}
	server, err := skein.New(t.Context(), saying(nil), opts)
	if err != nil {
		t.Fatal(err)
	}
	provider := login.Provider{AuthorizeURL: "http://127.0.0.1:1/a", TokenURL: "http://127.0.0.1:1/t", UserURL: "http://127.0.0.1:1/u", ClientID: "app"}
	logins, err := login.New(t.Context(), provider, "http://localhost/mcp", &login.Options{Allow: []string{"*"}})
	if err != nil {
		t.Fatal(err)
	}
	post := func(opts *skein.HTTPOptions, path, body string) string {
		handler, err := server.Handler(opts)
		if err != nil {
			t.Fatal(err)
		}
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer wrong"}}
		handler.ServeHTTP(w, r)
		return w.Body.String()
	}
	mutate := post(nil, "/mcp", batchOf("graphql_mutate", "mutation { shout }"))
	wantContains(t, mutate, `the \\\"knob\\\"`)
	for _, text := range []string{
		mutate,
		fmt.Sprint(server.Report().Skips),
		string(server.Validate(t.Context(), skein.Request{Query: "{ a: word b: word }"}).JSON),
		post(nil, "/graphql", `{"query": "{ a: word b: word }"}`),
		post(nil, "/mcp", batchOf("graphql_validate", "{ word }", "{ word }")),
		post(nil, "/graphql", `{"query": "{ word }"}`),
		post(&skein.HTTPOptions{BearerToken: "right"}, "/mcp", "{}"),
		post(&skein.HTTPOptions{Guard: misconfiguredGuard{}}, "/graphql", "{}"),
		post(&skein.HTTPOptions{Guard: logins}, "/oauth/register", `{"redirect_uris": ["editor://back"]}`),
	} {
		if !strings.Contains(text, "knob") || strings.Contains(text, "Options.") {
			t.Errorf("got %s, want the program's name for the option", text)
		}
	}
}
