//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

const (
	createRepository = `mutation ($name: String!) {
		repository { createCurrentUserRepo(input: {name: $name, private: true}) { full_name private } }
	}`
	createIssue = `mutation ($name: String!) {
		issue { issueCreateIssue(owner: "tester", repo: $name, input: {title: "It squeaks", body: "Oil it ✓"}) { number } }
	}`
	readBoth = `query ($name: String!) {
		repository { repoGet(owner: "tester", repo: $name) { name owner { login } } }
		issue { issueGetIssue(owner: "tester", repo: $name, index: 1) { title body state } }
	}`
)

func TestGitea(t *testing.T) {
	base, token := startGitea(t)
	serve := []string{"serve", "--openapi", base + "/swagger.v1.json", "--allow-write"}
	serveWithToken := append([]string{"serve", "--header", "Authorization: " + token}, serve[1:]...)
	forwarding, _ := listen(t, skein(t, serve...))
	guarded, _ := listen(t, withEnv(skein(t, serveWithToken...), "SKEIN_BEARER_TOKEN=gate"))

	for _, lib := range libraries {
		t.Run(lib.revision+" stdio", func(t *testing.T) {
			createAndRead(t, lib.connect(t, onStdio(serveWithToken...)), lib.name+"-stdio")
			wantRefusedByGitea(t, lib.connect(t, onStdio(serve...)), lib.name+"-stdio")
		})
		t.Run(lib.revision+" http with the caller's token", func(t *testing.T) {
			createAndRead(t, lib.connect(t, onHTTP(forwarding, token)), lib.name+"-http")
			wantRefusedByGitea(t, lib.connect(t, onHTTP(forwarding, "")), lib.name+"-http")
		})
		t.Run(lib.revision+" http with the server's token", func(t *testing.T) {
			createAndRead(t, lib.connect(t, onHTTP(guarded, "Bearer gate")), lib.name+"-guarded")
			_, err := lib.dial(t, onHTTP(guarded, ""))
			wantContains(t, fmt.Sprint(err), "401")
		})
	}
	t.Run("an operation is described", func(t *testing.T) {
		c := newerClient.connect(t, onHTTP(forwarding, ""))
		wantContains(t, c.call(t, "graphql_schema", object{"names": []string{"issue.issueCreateIssue"}}), "issueCreateIssue(", "title")
	})
	t.Run("every operation is exposed", func(t *testing.T) {
		report := check(t, serve[1:]...)
		report.wantAllExposed(t, 467)
		report.wantEveryGetRead(t)
	})
}

func createAndRead(t *testing.T, c *client, name string) {
	t.Helper()
	variables := object{"name": name}
	wantEqual(t, c.call(t, "graphql_mutate", object{"query": createRepository, "variables": variables}),
		`{"data":{"repository":{"createCurrentUserRepo":{"full_name":"tester/`+name+`","private":true}}}}`)
	wantEqual(t, c.call(t, "graphql_mutate", object{"query": createIssue, "variables": `{"name":"` + name + `"}`}),
		`{"data":{"issue":{"issueCreateIssue":{"number":1}}}}`)
	wantEqual(t, c.call(t, "graphql_query", object{"query": readBoth, "variables": variables}),
		`{"data":{"repository":{"repoGet":{"name":"`+name+`","owner":{"login":"tester"}}},`+
			`"issue":{"issueGetIssue":{"title":"It squeaks","body":"Oil it ✓","state":"open"}}}}`)
}

// wantRefusedByGitea requires that c can neither write nor see a private
// repository that exists.
func wantRefusedByGitea(t *testing.T, c *client, existing string) {
	t.Helper()
	wantContains(t, c.refused(t, "graphql_mutate", object{"query": createRepository, "variables": object{"name": "refused"}}), `"HTTP_401"`)
	wantContains(t, c.refused(t, "graphql_query", object{"query": readBoth, "variables": object{"name": existing}}),
		`"HTTP_404"`, `"repoGet":null`, `"issueGetIssue":null`)
}

const giteaConfig = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// startGitea returns the address of a new Gitea, and an Authorization header
// for its one user.
func startGitea(t *testing.T) (base, authorization string) {
	t.Helper()
	port := freePort(t)
	dir, owner := giteaHome(t, fmt.Sprintf(giteaConfig, port))
	gitea := func(args ...string) *exec.Cmd {
		cmd := command(t, installed("gitea/bin/gitea"), append([]string{"--work-path", dir, "--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return withEnv(cmd, "HOME="+dir, "USER=gitea", "PATH="+installed("gitea/bin")+":/usr/bin:/bin")
	}
	output(t, gitea("migrate"))
	output(t, gitea("admin", "user", "create", "--username", "tester", "--email", "tester@example.com", "--random-password", "--must-change-password=false"))
	token := output(t, gitea("admin", "user", "generate-access-token", "--username", "tester", "--scopes", "all", "--raw"))

	base = fmt.Sprintf("http://127.0.0.1:%d", port)
	start(t, gitea("web")).await(t, func() bool {
		resp, err := http.Get(base + "/api/v1/version")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return base, "token " + token
}

// giteaHome makes a folder with the configuration in it. Gitea refuses to run
// as root, so for root it returns the user nobody, who then owns the folder.
func giteaHome(t *testing.T, config string) (dir string, owner *syscall.Credential) {
	t.Helper()
	dir, err := os.MkdirTemp(programs, "run-") // nobody cannot enter t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	file := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() != 0 {
		return dir, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr, os.Chown(dir, uid, gid), os.Chown(file, uid, gid)); err != nil {
		t.Fatal(err)
	}
	return dir, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort(t *testing.T) int {
	t.Helper()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := ln.Close(); err != nil {
		t.Fatal(err)
	}
	return ln.Addr().(*net.TCPAddr).Port
}
