//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

const visibleRepositories = `{ repository { repoSearch { data { full_name } } } }`

func TestLoginThroughGitea(t *testing.T) {
	addr := "127.0.0.1:" + freePort(t)
	base := "http://" + addr
	gitea := startGiteaProvider(t, []string{base + "/oauth/callback"}, "ada", "bob")
	home := "HOME=" + t.TempDir()
	serve := func(args ...string) *process {
		return startServing(t, withEnv(gitea.serve(t, base, append(args, "--http", addr, "--debug")...), home))
	}
	server := serve()
	only := func(user string) string {
		return `{"data":{"repository":{"repoSearch":{"data":[{"full_name":"` + user + `/` + user + `-diary"}]}}}}`
	}
	ask := func(l login, status int) string {
		return strings.TrimSpace(sendJSON(t, base+"/graphql", "Bearer "+l.Access, object{"query": visibleRepositories}, status))
	}

	logins := map[string]login{}
	for user, lib := range map[string]library{"ada": newerClient, "bob": olderClient} {
		seen := lib.logIn(t, base+"/mcp", visitor{user: user, query: visibleRepositories})
		wantContains(t, seen.Consent, "Test <b>client</b>", "/callback", "program on this computer", "openid", strings.TrimPrefix(gitea.base, "http://"))
		wantEqual(t, seen.Result, only(user))
		wantEqual(t, seen.Refreshed, only(user))
		logins[user] = seen
	}
	ada, bob := logins["ada"], logins["bob"]
	wantContains(t, newerClient.connect(t, onHTTP(base, "Bearer "+ada.Access)).refused(t, "graphql_query",
		object{"query": `{ repository { repoGet(owner: "bob", repo: "bob-diary") { name } } }`}), "HTTP_404")
	wantEqual(t, newerClient.logIn(t, base+"/mcp", visitor{decision: "Deny"}).Error, "access_denied")

	// Our token is nothing to Gitea.
	sendJSON(t, gitea.base+"/api/v1/user/repos", "Bearer "+ada.Access, object{"name": "x"}, http.StatusUnauthorized)
	for _, secret := range []string{ada.Access, ada.Refresh, gitea.secret, "eyJ"} {
		if strings.Contains(server.String(), secret) {
			t.Errorf("the log holds %s", secret)
		}
	}

	// Logins survive a restart, and meet the rules of the new server.
	if err := server.Cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	<-server.Exited
	serve("--login-allow", "preferred_username=ada")
	wantEqual(t, ask(ada, http.StatusOK), only("ada"))
	ask(bob, http.StatusUnauthorized)

	postForm(t, base+"/oauth/revoke", url.Values{"client_id": {ada.Client}, "token": {ada.Refresh}})
	ask(ada, http.StatusUnauthorized)
}

// startServing starts a server whose address is fixed, and waits until it names it.
func startServing(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := start(t, cmd)
	p.await(t, func() bool { return mcpURL.MatchString(p.String()) })
	return p
}
