package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"
)

// startProvider takes a browser's word for its user, from the cookie "as". That name is
// then the code and the token.
func startProvider(t *testing.T, callback string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer": "%s", "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token", "userinfo_endpoint": "%[1]s/user"}`, "http://"+r.Host)
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		if got := r.FormValue("redirect_uri"); got != callback {
			t.Errorf("%s is not the registered callback", got)
		}
		http.Redirect(w, r, callback+"?"+url.Values{"code": {cookie(r, "as")}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, r.FormValue("code"))
	})
	mux.HandleFunc("/user", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"sub": %q}`, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

type visitor struct {
	t     *testing.T
	base  string
	jar   http.CookieJar
	token string
}

func newBrowser(t *testing.T, base, user string) visitor {
	jar, _ := cookiejar.New(nil)
	jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1"}, []*http.Cookie{{Name: "as", Value: user}})
	return visitor{t: t, base: base, jar: jar}
}

// send posts a body that is not empty. It requires the reply to match a pattern,
// and returns the pattern's last group.
func (v visitor) send(path, body, pattern string) string {
	v.t.Helper()
	req, _ := http.NewRequest(http.MethodGet, v.base+strings.TrimPrefix(path, v.base), strings.NewReader(body))
	if body != "" {
		req.Method = http.MethodPost
		if req.Header.Set("Content-Type", "application/json"); body[0] != '{' {
			req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
	}
	if v.token != "" {
		req.Header.Set("Authorization", "Bearer "+v.token)
	}
	resp, err := (&http.Client{Jar: v.jar}).Do(req)
	if err != nil {
		v.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	match := regexp.MustCompile(pattern).FindStringSubmatch(fmt.Sprintf("%d %s", resp.StatusCode, text))
	if match == nil {
		v.t.Fatalf("%s gave %d %s\nwant %s", path, resp.StatusCode, text, pattern)
	}
	return match[len(match)-1]
}

// agent logs an MCP client in, with v as its user's browser.
func (v visitor) agent() visitor {
	v.t.Helper()
	back := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.FormValue("code")) }))
	defer back.Close()
	v.send("/.well-known/oauth-protected-resource/agent/mcp", "", `"authorization_servers":\["`+v.base+`/agent"`)
	find := func(name string) string {
		return v.send("/.well-known/oauth-authorization-server/agent", "", `"`+name+`_endpoint":"([^"]+)"`)
	}
	client := oauth2.Config{
		ClientID:    v.send(find("registration"), `{"redirect_uris": ["`+back.URL+`"]}`, `"client_id":"(\w+)"`),
		RedirectURL: back.URL, Endpoint: oauth2.Endpoint{AuthURL: find("authorization"), TokenURL: find("token")},
	}
	verifier := oauth2.GenerateVerifier()
	request := v.send(client.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)), "", `name="request" value="([^"]+)"`)
	token, err := client.Exchange(v.t.Context(), v.send("/oauth/consent", "decision=allow&request="+request, `^200 (.+)`), oauth2.VerifierOption(verifier))
	if err != nil {
		v.t.Fatal(err)
	}
	return visitor{t: v.t, base: v.base, token: token.AccessToken}
}

func (v visitor) call(tool, query, pattern string) {
	v.t.Helper()
	message, _ := json.Marshal(map[string]any{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": map[string]string{"query": query}},
	})
	v.send("/agent/mcp", string(message), pattern)
}

func TestThreeWaysReachTheSameNotes(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	defer server.Close()
	base := "http://" + server.Listener.Addr().String()
	handler, err := service(t.Context(), settings{base, startProvider(t, base+callbackPath), "notes", "secret"})
	if err != nil {
		t.Fatal(err)
	}
	server.Config.Handler = handler
	server.Start()

	browser := newBrowser(t, base, "ada")
	browser.send("/notes", "", "^401")
	browser.send("/auth/login", "", `^200 \[\]`)
	script := visitor{t: t, base: base, token: browser.send("/auth/tokens", "{}", `^200 (\w+)`)}
	agent := browser.agent()

	browser.send("/notes", `{"text": "by cookie"}`, "^200")
	script.send("/notes", `{"text": "by token"}`, "^200")
	agent.call("graphql_mutate", `mutation { notes { add_note(input: {text: "by MCP"}) { id } } }`, `id\\":3`)

	const list, all = `{ notes { list_notes { text } } }`, "^200 .*by cookie.*by token.*by MCP"
	browser.send("/notes", "", all)
	script.send("/notes", "", all)
	agent.call("graphql_query", list, all)
	newBrowser(t, base, "bob").agent().call("graphql_query", list, `list_notes\\":\[\]`)

	// Each credential opens only its own door.
	browser.call("graphql_query", list, "^401")
	script.call("graphql_query", list, "^401")
	agent.send("/notes", "", "^401")
}
