//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// gitHubStandIn answers a few of GitHub's routes with what it was sent.
func gitHubStandIn(t *testing.T) (base string) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/{owner}/{repo}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"id":9007199254740993,"name":%q,"owner":{"login":%q,"id":1},"private":false}`, r.PathValue("repo"), r.PathValue("owner"))
	})
	mux.HandleFunc("GET /repos/{owner}/{repo}/issues", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `[{"number":7,"title":%q,"body":"Unwanted","user":{"login":"octo"},"reactions":{"+1":3,"-1":0}}]`, r.URL.Query().Encode())
	})
	mux.HandleFunc("POST /repos/{owner}/{repo}/issues", func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(w, `{"number":8,"body":%q}`, sent)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"message":"Not Found"}`)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestGitHub(t *testing.T) {
	source := []string{
		"--openapi", installed("npm/node_modules/@octokit/openapi/generated/api.github.com.json"),
		"--base-url", gitHubStandIn(t), "--allow-write",
	}
	report := check(t, source...)
	report.wantAllExposed(t, 1234)
	report.wantEveryGetRead(t)
	wantEqual(t, report.addresses()["GET /repos/{owner}/{repo}/issues"], "issues.list_for_repo")

	c := olderClient.connect(t, onStdio(append([]string{"serve"}, source...)...))
	t.Run("the schema is disclosed in parts", func(t *testing.T) {
		wantContains(t, c.call(t, "graphql_schema", object{}), "issues", "repos")
		wantContains(t, c.call(t, "graphql_schema", object{"names": "issues.list_for_repo"}), "list_for_repo(", "owner: String!")
	})
	wantEqual(t, c.call(t, "graphql_query", object{"query": `{
		repos { get(owner: "octo", repo: "hello") { id name owner { login } } }
		issues { list_for_repo(owner: "octo", repo: "hello", state: closed, per_page: 1) { number title reactions { plus_1 } } }
	}`}), `{"data":{"repos":{"get":{"id":9007199254740993,"name":"hello","owner":{"login":"octo"}}},`+
		`"issues":{"list_for_repo":[{"number":7,"title":"per_page=1&state=closed","reactions":{"plus_1":3}}]}},`+
		`"extensions":{"more":{"issues.list_for_repo":{"hint":"There may be more: add @all, or pass page: 2."}}}}`)
	wantEqual(t, c.call(t, "graphql_mutate", object{"query": `mutation { issues { create(owner: "octo", repo: "hello", input: {title: "Hi"}) { number body } } }`}),
		`{"data":{"issues":{"create":{"number":8,"body":"{\"title\":\"Hi\"}"}}}}`)
	wantContains(t, c.refused(t, "graphql_query", object{"query": `{ issues { get(owner: "octo", repo: "hello", issue_number: 9) { title } } }`}),
		`"HTTP_404"`, "Not Found")
}
