//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestGiteaPages(t *testing.T) {
	base, token := startGitea(t)
	query := func(document string) string {
		return output(t, skein(t, "query", document, "--openapi", base+"/swagger.v1.json", "--header", "Authorization: "+token, "--allow-write"))
	}
	// Gitea gives 30 items unasked, and 50 at most.
	const repo, many = `owner: "tester", repo: "big"`, 55
	var writes, comments strings.Builder
	for i := range 5 {
		fmt.Fprintf(&comments, `c%d: issueCreateComment(%s, index: 1, input: {body: "c%[1]d"}) { id } `, i, repo)
	}
	for i := range many {
		fmt.Fprintf(&writes, `i%d: issueCreateIssue(%s, input: {title: "t"}) { id } l%[1]d: issueCreateLabel(%[2]s, input: {name: "l%[1]d", color: "ffffff"}) { id } `, i, repo)
	}
	query(`mutation { repository { createCurrentUserRepo(input: {name: "big", private: true}) { id } } }`)
	query("mutation { issue { " + writes.String() + "} }")

	// The total of a timeline is only the length of the page.
	query("mutation { issue { " + comments.String() + "} }")
	timeline := query("{ issue { issueGetCommentsAndTimeline(" + repo + ", index: 1, page: 1, limit: 2) @all { body } } }")
	if got := strings.Count(timeline, `"body"`); got != 5 {
		t.Errorf("got %d of 5 comments: %s", got, timeline)
	}

	// Issues come with a Link header, and labels with only a total, all at once
	// unless a page is named.
	for _, operation := range []string{"issueListIssues", "issueListLabels"} {
		for _, c := range []struct {
			args, directive string
			items           int
			more            string
		}{
			{"page: 1", "", 30, "page: 2"}, {"page: 1, limit: 100", "", 50, "page: 2"}, {"limit: 20, page: 2", "", 20, "page: 3"}, {"limit: 20, page: 3", "", 15, ""},
			{"", "@all", many, ""}, {"limit: 100", "@all", many, ""}, {"page: 1, limit: 11", "@all", many, ""},
		} {
			text := query(fmt.Sprintf("{ issue { list: %s(%s, %s) %s { id } } }", operation, repo, c.args, c.directive))
			distinct := map[int]bool{}
			list := decode[struct {
				Data struct {
					Issue struct{ List []struct{ ID int } }
				}
			}](t, text).Data.Issue.List
			for _, item := range list {
				distinct[item.ID] = true
			}
			if len(list) != c.items || len(distinct) != c.items || strings.Contains(text, `"more"`) != (c.more != "") || !strings.Contains(text, c.more) {
				t.Errorf("%s with %+v gave %s", operation, c, text)
			}
		}
	}
}
