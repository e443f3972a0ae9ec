//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/skein-mcp/skein/e2e/programs"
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

// startGitea returns the address of a new Gitea, and an Authorization header
// for its one user.
func startGitea(t *testing.T) (base, authorization string) {
	t.Helper()
	server, err := programs.StartGitea(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	logOnFailure(t, server.Process)
	return server.URL, server.Authorization
}
