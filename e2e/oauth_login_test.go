//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"
)

const giteaPassword = "correct-horse-battery-9"

// A giteaProvider is a Gitea with users who can log in, and an OAuth application.
type giteaProvider struct {
	base, clientID, secret string
}

// startGiteaProvider registers an application with the redirect URIs, and makes
// each user a private repository named USER-diary.
func startGiteaProvider(t *testing.T, redirects []string, users ...string) giteaProvider {
	t.Helper()
	base, authorization := startGitea(t)
	for _, user := range users {
		postForm(t, base+"/user/sign_up", url.Values{"user_name": {user}, "email": {user + "@example.com"}, "password": {giteaPassword}, "retype": {giteaPassword}})
		basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+giteaPassword))
		sendJSON(t, base+"/api/v1/user/repos", basic, object{"name": user + "-diary", "private": true}, http.StatusCreated)
	}
	app := decode[struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}](t, sendJSON(t, base+"/api/v1/user/applications/oauth2", authorization,
		object{"name": "Skein", "redirect_uris": redirects, "confidential_client": true}, http.StatusCreated))
	return giteaProvider{base, app.ID, app.Secret}
}

// serve returns a skein that serves Gitea's API to those who log in through it.
// publicURL + "/oauth/callback" must be among the redirect URIs.
func (g giteaProvider) serve(t *testing.T, publicURL string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := skein(t, "serve", "--openapi", g.base+"/swagger.v1.json", "--public-url", publicURL, "--login-issuer", g.base, "--oauth-client-id", g.clientID)
	cmd.Args = append(cmd.Args, args...)
	return withEnv(cmd, "SKEIN_OAUTH_CLIENT_SECRET="+g.secret, "SKEIN_LOGIN_ALLOW=*")
}

// A login is what testdata/login.cjs saw.
type login struct {
	Consent, Error          string
	Result, Refreshed       string // of the query, before and after a refresh
	Client, Access, Refresh string
	Problems                []string
}

// A visitor is a user of Gitea. Unless told, they allow the client and ask for the root's type.
type visitor struct {
	user, decision, query string
}

// logIn leaves a screenshot of the consent page among the test's artifacts.
func (l library) logIn(t *testing.T, mcpURL string, v visitor) login {
	t.Helper()
	install(t, "graphiql", "chromium")
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	argument, err := json.Marshal(object{
		"library": l.name, "url": mcpURL, "user": v.user, "password": giteaPassword, "decision": cmp.Or(v.decision, "Allow"),
		"query": cmp.Or(v.query, "{ __typename }"), "chromium": browser, "screenshot": filepath.Join(t.ArtifactDir(), "consent.png"),
	})
	if err != nil {
		t.Fatal(err)
	}
	modules := fmt.Sprintf("NODE_PATH=%s:%s", installed("npm/node_modules"), installed("graphiql/node_modules"))
	seen := decode[login](t, output(t, withEnv(node(t, "testdata/login.cjs", string(argument)), modules)))
	if len(seen.Problems) > 0 {
		t.Errorf("the browser reported %q", seen.Problems)
	}
	return seen
}

// sendJSON posts body and returns the reply, which must have the status.
func sendJSON(t *testing.T, address, authorization string, body object, status int) string {
	t.Helper()
	text, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		t.Fatalf("POST %s gave %d %s (%v), want %d", address, resp.StatusCode, reply, err, status)
	}
	return string(reply)
}

func postForm(t *testing.T, address string, form url.Values) {
	t.Helper()
	resp, err := http.PostForm(address, form)
	if err != nil || resp.Body.Close() != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("POST %s gave %v, %v", address, resp, err)
	}
}
