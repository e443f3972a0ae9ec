//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// A balancer sends each request to the next replica that is running.
type balancer struct {
	base string

	mu       sync.Mutex
	replicas []replica // the next is first
}

type replica struct {
	*process
	address *url.URL
}

func startBalancer(t *testing.T) *balancer {
	t.Helper()
	b := &balancer{}
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.replicas = slices.DeleteFunc(b.replicas, func(r replica) bool {
			select {
			case <-r.Exited:
				return true
			default:
				return false
			}
		})
		if len(b.replicas) > 0 {
			r.SetURL(b.replicas[0].address)
			r.Out.Host, b.replicas = r.In.Host, append(b.replicas[1:], b.replicas[0])
		}
	}})
	t.Cleanup(server.Close)
	b.base = server.URL
	return b
}

// servingAt is not [mcpURL], which the public URL would match too.
var servingAt = regexp.MustCompile(`operations at (\S+)/mcp`)

func (b *balancer) add(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	cmd.Args = append(cmd.Args, "--http", "127.0.0.1:0")
	p := start(t, cmd)
	p.await(t, func() bool { return servingAt.MatchString(p.String()) })
	address, err := url.Parse(servingAt.FindStringSubmatch(p.String())[1])
	if err != nil {
		t.Fatal(err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replicas = append(b.replicas, replica{p, address})
	return p
}

// exchange returns a reply and its body. The body that is sent is JSON or a form.
func exchange(t *testing.T, c *http.Client, address, token, body string) (*http.Response, string) {
	t.Helper()
	method, mediaType := http.MethodPost, "application/x-www-form-urlencoded"
	if body == "" {
		method = http.MethodGet
	} else if body[0] == '{' {
		mediaType = "application/json"
	}
	req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if req.Header.Set("Content-Type", mediaType); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		t.Fatal(err)
	}
	return resp, string(reply)
}

// send returns the status, any Retry-After and the body.
func (b *balancer) send(t *testing.T, path, token, body string) string {
	t.Helper()
	resp, reply := exchange(t, http.DefaultClient, b.base+path, token, body) //nolint:bodyclose // It is closed.
	if wait := resp.Header.Get("Retry-After"); wait != "" {
		reply = "Retry-After: " + wait + " " + reply
	}
	return resp.Status + " " + reply
}

func (b *balancer) query(t *testing.T, as *tokens, document string) string {
	t.Helper()
	text, _ := json.Marshal(object{"query": document})
	return b.send(t, "/graphql", as.Access, string(text))
}

// loginArguments serve [archive] to those who log in through a provider at which
// a code is the name of its user.
func loginArguments(t *testing.T, b *balancer) []string {
	t.Helper()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/token" {
			_, _ = fmt.Fprintf(w, `{"access_token":"provider-key-of-%s","token_type":"bearer"}`, r.FormValue("code"))
		} else {
			_, _ = fmt.Fprintf(w, `{"sub":%q}`, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer provider-key-of-"))
		}
	}))
	t.Cleanup(provider.Close)
	return []string{
		"serve", "--openapi", archive(t), "--allow-write", "--public-url", b.base, "--oauth-client-id", "skein", "--login-allow", "*",
		"--login-authorize-url", provider.URL + "/authorize", "--login-token-url", provider.URL + "/token", "--login-user-url", provider.URL + "/user",
	}
}

type tokens struct {
	Client  string `json:"client_id"`
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

// logIn makes five requests, so each goes to another replica than the one before.
func (b *balancer) logIn(t *testing.T, user string) *tokens {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	step := func(path, body string) (reply string, redirect url.Values) {
		t.Helper()
		resp, reply := exchange(t, browser, b.base+"/oauth/"+path, "", body) //nolint:bodyclose // It is closed.
		location, err := url.Parse(resp.Header.Get("Location"))
		if err != nil || resp.StatusCode >= 400 || location.Query().Has("error") {
			t.Fatalf("%s gave %s %s %s", path, resp.Status, location, reply)
		}
		return reply, location.Query()
	}
	back, verifier := b.base+"/back", oauth2.GenerateVerifier()
	reply, _ := step("register", fmt.Sprintf(`{"redirect_uris":[%q],"token_endpoint_auth_method":"none"}`, back))
	client := decode[tokens](t, reply).Client
	page, _ := step("authorize?"+url.Values{
		"client_id": {client}, "redirect_uri": {back}, "response_type": {"code"}, "state": {rand.Text()},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}.Encode(), "")
	form := regexp.MustCompile(`action="[^"]*/oauth/([^"]*)"(?s:.*)name="request" value="([^"]*)"`).FindStringSubmatch(page)
	if form == nil {
		t.Fatalf("there is no form in %s", page)
	}
	_, toProvider := step(form[1], url.Values{"request": {html.UnescapeString(form[2])}, "decision": {"allow"}}.Encode())
	_, toClient := step("callback?"+url.Values{"code": {user}, "state": toProvider["state"]}.Encode(), "")
	reply, _ = step("token", url.Values{
		"grant_type": {"authorization_code"}, "client_id": {client}, "code": toClient["code"], "code_verifier": {verifier}, "redirect_uri": {back},
	}.Encode())
	got := decode[tokens](t, reply)
	got.Client = client
	return &got
}

// refresh replaces the tokens if it succeeds.
func (b *balancer) refresh(t *testing.T, old *tokens) string {
	t.Helper()
	reply := b.send(t, "/oauth/token", "", url.Values{"grant_type": {"refresh_token"}, "client_id": {old.Client}, "refresh_token": {old.Refresh}}.Encode())
	if body, ok := strings.CutPrefix(reply, "200 OK "); ok {
		got := decode[tokens](t, body)
		old.Access, old.Refresh = got.Access, got.Refresh
	}
	return reply
}
