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

// manyIssues answers for a repository with so many issues, through both of GitHub's APIs.
func manyIssues(total int) http.HandlerFunc {
	issues := func(from, size int) (page []object) {
		for number := from + 1; number <= min(from+size, total); number++ {
			page = append(page, object{"number": number, "title": "Issue " + strconv.Itoa(number)})
		}
		return page
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path != "/api/graphql" {
			from, _ := strconv.Atoi(r.URL.Query().Get("from"))
			if from+100 < total {
				w.Header().Set("Link", fmt.Sprintf(`<https://%s%s?from=%d>; rel="next"`, r.Host, r.URL.Path, from+100))
			}
			page, _ := json.Marshal(issues(from, 100)) // With a newline after it, gh joins pages wrongly.
			_, _ = w.Write(page)
			return
		}
		var request struct {
			Variables struct {
				Limit     int
				EndCursor string
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		from, _ := strconv.Atoi(request.Variables.EndCursor)
		end := from + request.Variables.Limit
		connection := object{"totalCount": total, "nodes": issues(from, request.Variables.Limit), "pageInfo": object{"hasNextPage": end < total, "endCursor": strconv.Itoa(end)}}
		_ = json.NewEncoder(w).Encode(object{"data": object{"repository": object{"hasIssuesEnabled": true, "issues": connection}}})
	}
}

func TestGhListsAreWhole(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	y.logInToGitHub(t, manyIssues(1234))
	c := y.serve(t, reviewed("gh"), "--allow-write", "--capabilities", "issue,api")
	ask := func(directives string) string {
		return c.call(t, "graphql_query", object{"query": `{ issue { list(repo: "ada/notes") ` + directives + ` { n: number } } }`})
	}
	wantContains(t, ask(`@count @sort(by: ["-number"]) @first(n: 1)`), `"list":[{"n":1234}]`, `"issue.list":1234`)
	wantContains(t, ask(`@filter(where: {title: "Issue 777"})`), `"list":[{"n":777}]`)
	if plain := ask(""); strings.Count(plain, `"n":`) != 30 || !strings.Contains(plain, "There may be more") {
		t.Errorf("a plain read gave %s", plain)
	}
	paginated := `mutation { api(endpoint: "repos/ada/notes/issues", paginate: true) @count @first(n: 1) }`
	wantContains(t, c.call(t, "graphql_mutate", object{"query": paginated}), `"api":1234`)
}
