//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// TestGiteaCounts holds counts with no @all to Gitea's own totals, for lists that are longer
// than its largest page of 50.
func TestGiteaCounts(t *testing.T) {
	base, token := startGitea(t)
	query := func(document string) string {
		return output(t, skein(t, "query", document, "--openapi", base+"/swagger.v1.json", "--header", "Authorization: "+token, "--allow-write"))
	}
	create := func(n int, domain, field string) {
		var writes strings.Builder
		for i := range n {
			fmt.Fprintf(&writes, "w%d: %s ", i, strings.ReplaceAll(field, "#", strconv.Itoa(i)))
		}
		query("mutation { " + domain + " { " + writes.String() + "} }")
	}
	const repo = `owner: "tester", repo: "r0"`
	create(53, "repository", `createCurrentUserRepo(input: {name: "r#", private: true}) { id }`)
	create(52, "repository", `repoCreateFile(`+repo+`, filepath: "f#", input: {content: "eA=="}) { commit { sha } }`)
	create(100, "issue", `issueCreateIssue(`+repo+`, input: {title: "t"}) { id }`)
	create(57, "issue", `issueCreateLabel(`+repo+`, input: {name: "l#", color: "ffffff"}) { id }`)
	create(60, "issue", `issueCreateComment(`+repo+`, index: 1, input: {body: "c"}) { id }`)
	create(54, "admin", `adminCreateHook(input: {type: gitea, active: false, config: {url: "`+base+`", content_type: "json", is_system_webhook: "true"}}) { id }`)

	for _, c := range []struct{ name, totalAt, document string }{
		{"issues", "/repos/tester/r0/issues", `issue { issueListIssues(` + repo + `SIZE) @count { id } }`},
		{"labels", "/repos/tester/r0/labels", `issue { issueListLabels(` + repo + `SIZE) @count { id } }`},
		{"comments", "/repos/tester/r0/issues/comments", `issue { issueGetRepoComments(` + repo + `SIZE) @count { id } }`},
		{"commits", "/repos/tester/r0/commits", `repository { repoGetAllCommits(` + repo + `, stat: false, files: false, verification: falseSIZE) @count { sha } }`},
		{"a search", "/repos/search?q=r", `repository { repoSearch(q: "r"SIZE) { data @count { id } } }`},
		{"one reply for all", "/repos/tester/r0/issues/1/comments", `issue { issueGetComments(` + repo + `, index: 1) @count { id } }`},
		{"a total of the page", "/repos/tester/r0/issues/1/comments", `issue { issueGetCommentsAndTimeline(` + repo + `, index: 1SIZE) @count { id } }`},
		{"page and limit ignored", "/admin/hooks?page=2&limit=1", `admin { adminListHooks(type: systemSIZE) @count { id } }`},
		{"a relation", "/repos/tester/r0/issues", `repository { repoGet(` + repo + `) { issues @count { id } } }`},
	} {
		want := giteaTotal(t, base+"/api/v1"+c.totalAt, token)
		for _, size := range []string{"", ", limit: 1", ", limit: 500"} {
			text := query("{ " + strings.Replace(c.document, "SIZE", size, 1) + " }")
			counts := decode[struct {
				Extensions struct{ Counts map[string]int }
			}](t, text).Extensions.Counts
			for _, got := range counts {
				if got != want {
					t.Errorf("%s%s: counted %d, and Gitea has %d", c.name, size, got, want)
				}
			}
			if len(counts) != 1 || want <= 50 {
				t.Errorf("%s%s: Gitea has %d, and the result is %.500s", c.name, size, want, text)
			}
		}
	}
}

// giteaTotal returns the total of a list or, if Gitea gives none, the length of its reply.
func giteaTotal(t *testing.T, url, token string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if total, err := strconv.Atoi(response.Header.Get("X-Total-Count")); err == nil {
		return total
	}
	var all []struct{}
	if err := json.NewDecoder(response.Body).Decode(&all); err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return len(all)
}
