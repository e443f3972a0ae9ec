//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheNotesExample(t *testing.T) {
	program := filepath.Join(t.TempDir(), "notes")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../examples/notes").CombinedOutput(); err != nil {
		t.Fatalf("building the example: %v\n%s", err, out)
	}
	addr := "127.0.0.1:" + freePort(t)
	base := "http://" + addr
	gitea := startGiteaProvider(t, []string{base + "/auth/callback"}, "ada")
	start(t, withEnv(command(t, program, "-http", addr, "-issuer", gitea.base, "-client-id", gitea.clientID), "NOTES_CLIENT_SECRET="+gitea.secret)).await(t, func() bool {
		resp, err := http.Get(base + "/agent/healthz")
		return err == nil && resp.Body.Close() == nil
	})

	const list = `{ notes { list_notes { text } } }`
	seen := newerClient.logIn(t, base+"/agent/mcp", visitor{user: "ada", query: list})
	wantEqual(t, seen.Refreshed, `{"data":{"notes":{"list_notes":[]}}}`)
	agent := newerClient.connect(t, onHTTP(base+"/agent", "Bearer "+seen.Access))
	agent.call(t, "graphql_mutate", object{"query": `mutation { notes { add_note(input: {text: "by MCP"}) { id } } }`})

	// Gitea has her consent to the one application now, so asks nothing more.
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	read := func(resp *http.Response, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = resp.Body.Close() }()
		text, _ := io.ReadAll(resp.Body)
		return string(text)
	}
	//nolint:bodyclose // read closes each
	token := func() string {
		read(browser.PostForm(gitea.base+"/user/login", url.Values{"user_name": {"ada"}, "password": {giteaPassword}}))
		wantContains(t, read(browser.Get(base+"/auth/login")), "by MCP")
		read(browser.Post(base+"/notes", "application/json", strings.NewReader(`{"text": "by cookie"}`)))
		return read(browser.PostForm(base+"/auth/tokens", nil))
	}()
	sendJSON(t, base+"/notes", "Bearer "+token, object{"text": "by token"}, http.StatusOK)
	wantEqual(t, agent.call(t, "graphql_query", object{"query": list}),
		`{"data":{"notes":{"list_notes":[{"text":"by MCP"},{"text":"by cookie"},{"text":"by token"}]}}}`)
}
