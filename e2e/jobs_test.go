//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	app = `owner: "acme", repo: "app"`

	closeStale = `
"Comment on and close every open issue that was last changed before a day."
mutation close_stale($before: String!) {
	_read { git { issue {
		issueListIssues(` + app + `, state: open, type: issues) @filter(where: {updated_at: {lt: $before}}) { number @export(as: "stale") }
	} } }
	git { issue @each(in: $stale, as: "n") {
		issueCreateComment(` + app + `, index: $n, input: {body: "Closing #${n} as stale."}) { id }
		issueEditIssue(` + app + `, index: $n, input: {state: "closed"}) { number }
	} }
}`
)

func closeStaleCall() object {
	return object{"query": closeStale, "variables": object{"before": staleSince}}
}

// A jobs is a company, and a client of the Skein that serves it.
type jobs struct {
	*company
	configFile string
	agent      *client
}

// TestJobs does each job in one tool call, and asks Gitea and PostgreSQL what is true.
func TestJobs(t *testing.T) {
	j := jobs{company: startCompany(t)}
	j.configFile = j.config(t, closeStale)
	j.agent = newerClient.connect(t, onStdio("serve", "--config", j.configFile))

	t.Run("hours by person over all repositories", j.hoursByPerson)
	t.Run("the month with the most invoiced", j.bestMonth)
	t.Run("the top three customers", j.topCustomers)
	t.Run("tickets whose issue is open", j.openTickets)
	t.Run("a milestone, a label, an issue with both and a comment", j.chainedWrites)
	t.Run("every unassigned issue goes to its author", j.assignToAuthors)
	t.Run("every stale issue gets a comment and is closed", j.closeStaleIssues)
	t.Run("a merge is scheduled and awaited", j.awaitMerge)

	t.Run("text is built from exports", j.markDuplicate)
	t.Run("a preview lists the calls and changes nothing", j.preview)
	for _, l := range libraries {
		t.Run(l.revision+" confirms each call once", func(t *testing.T) { j.confirmed(t, l) })
	}
	t.Run("a request that comes again with its answer refuses a list that has changed", func(t *testing.T) { j.confirmedTooLate(t, newerClient) })
	t.Run("a bulk write reports progress", j.progress)
	t.Run("a job is a named operation", j.named)
	t.Run("a bulk write that fails says what was done", j.failPartWay)
}

func (j jobs) query(t *testing.T, document string) string {
	t.Helper()
	return wantNoErrors(t, j.agent.call(t, "graphql_query", object{"query": document}))
}

func (j jobs) mutate(t *testing.T, document string) string {
	t.Helper()
	return wantNoErrors(t, j.agent.call(t, "graphql_mutate", object{"query": document}))
}

func wantNoErrors(t *testing.T, response string) string {
	t.Helper()
	wantNoneOf(t, response, `"errors"`, `"more"`)
	return response
}

// aggregateRows returns a table of a response in the form of [sqlDatabase.rows].
func aggregateRows(t *testing.T, response, path string) string {
	t.Helper()
	table, found := decode[struct {
		Extensions struct {
			Aggregates map[string]struct{ Rows [][]json.RawMessage }
		}
	}](t, response).Extensions.Aggregates[path]
	if !found {
		t.Fatalf("%.2000s\nhas no table at %s", response, path)
	}
	var lines []string
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, strings.Trim(string(cell), `"`))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

func (j jobs) hoursByPerson(t *testing.T) {
	const sum = `@aggregate(by: ["user_name"], sum: ["time"], sort: ["user_name"])`
	related := j.query(t, `{ git { organization { orgListRepos(org: "acme") { times `+sum+` } } } }`)
	joined := j.query(t, `{ git { organization { orgListRepos(org: "acme") {
		_read(as: {repo: "name"}) { git { repository { repoTrackedTimes(owner: "acme", repo: $repo) `+sum+` } } }
	} } } }`)

	entries, seconds := map[string]int{}, map[string]int{}
	repositories := giteaList[struct{ Name string }](t, j.company, "/orgs/acme/repos?")
	wantOverAPage(t, "repositories", len(repositories))
	for _, repository := range repositories {
		for _, logged := range giteaList[struct {
			User string `json:"user_name"`
			Time int
		}](t, j.company, "/repos/acme/"+repository.Name+"/times?") {
			entries[logged.User]++
			seconds[logged.User] += logged.Time
		}
	}
	var want []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		want = append(want, fmt.Sprintf("%s|%d|%d", name, entries[name], seconds[name]))
	}
	wantEqual(t, aggregateRows(t, related, "git.organization.orgListRepos.times"), strings.Join(want, "\n"))
	wantEqual(t, aggregateRows(t, joined, "git.organization.orgListRepos._read.git.repository.repoTrackedTimes"), strings.Join(want, "\n"))
}

func (j jobs) bestMonth(t *testing.T) {
	got := j.query(t, `{ db { list_invoices @aggregate(by: ["issued:month"], sum: ["amount"], sort: ["-sum.amount"], first: 1) } }`)
	wantEqual(t, aggregateRows(t, got, "db.list_invoices"),
		j.accounts.rows(t, `SELECT to_char(issued, 'YYYY-MM'), count(*), sum(amount) FROM invoices GROUP BY 1 ORDER BY 3 DESC LIMIT 1`))
}

func (j jobs) topCustomers(t *testing.T) {
	got := j.query(t, `{ db { list_invoices @aggregate(by: ["customer.name"], sum: ["amount"], sort: ["-sum.amount"], first: 3) } }`)
	wantEqual(t, aggregateRows(t, got, "db.list_invoices"), j.accounts.rows(t,
		`SELECT name, count(*), sum(amount) FROM invoices JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY 3 DESC NULLS LAST LIMIT 3`))
}

func (j jobs) openTickets(t *testing.T) {
	got := j.query(t, `{ db { list_tickets @all @filter(where: {it: {git: {issue: {issueGetIssue: {state: "open"}}}}}) {
		id it: _read(as: {n: "issue_number"}) { git { issue { issueGetIssue(`+app+`, index: $n) { state } } } }
	} } }`)

	var open []string
	for _, issue := range j.issues(t, "open") {
		open = append(open, fmt.Sprint(issue.Number))
	}
	wantEqual(t, flatRows(t, got), j.accounts.rows(t, `SELECT id, 'open' FROM tickets WHERE issue_number IN (`+strings.Join(open, ",")+`) ORDER BY id`))
}

func (j jobs) chainedWrites(t *testing.T) {
	got := j.mutate(t, `mutation { git { issue {
		issueCreateMilestone(`+app+`, input: {title: "Spring"}) { id @export(as: "milestone") }
		issueCreateLabel(`+app+`, input: {name: "urgent", color: "ff0000"}) { id @export(as: "label") }
		issueCreateIssue(`+app+`, input: {title: "Ship it", milestone: $milestone, labels: [$label]}) { number @export(as: "issue") }
		issueCreateComment(`+app+`, index: $issue, input: {body: "On it."}) { body }
	} } }`)

	made := j.issues(t, "all")[0]
	wantContains(t, got, fmt.Sprintf(`{"number":%d}`, made.Number))
	wantEqual(t, fmt.Sprintf("%s, %s, %v", made.Title, made.Milestone.Title, made.Labels), "Ship it, Spring, [{urgent}]")
	wantEqual(t, j.comments(t, made.Number), "On it.")
}

func (j jobs) assignToAuthors(t *testing.T) {
	before := j.issues(t, "all")
	j.mutate(t, `mutation {
		_read { git { issue {
			issueListIssues(`+app+`, state: open, type: issues) @filter(where: {assignee: null}) @export(as: "unowned") { number user { login } }
		} } }
		git { issue {
			issueEditIssue(`+app+`, index: $n, input: {assignees: [$author]}) @each(in: $unowned, as: {n: "number", author: "user.login"}) { number }
		} }
	}`)

	after, given := j.issues(t, "all"), 0
	for i, want := range before {
		if want.State == "open" && len(want.Assignees) == 0 {
			want.Assignees, want.Updated = []giteaUser{want.User}, after[i].Updated
			given++
		}
		wantEqual(t, fmt.Sprintf("%+v", after[i]), fmt.Sprintf("%+v", want))
	}
	wantOverAPage(t, "unassigned issues", given)
}

// Each write takes an issue out of the list, so reading it page by page between the
// writes would miss some.
func (j jobs) closeStaleIssues(t *testing.T) {
	stale, before := j.makeStale(t, giteaPage+2)
	wantNoErrors(t, j.agent.call(t, "graphql_mutate", closeStaleCall()))
	j.wantChanged(t, before, stale, stale)
	for _, number := range stale {
		wantContains(t, j.comments(t, number), fmt.Sprintf("Closing #%d as stale.", number))
	}
}

// Gitea answers at once that the merge is scheduled, and a queue of its own then makes it.
func (j jobs) awaitMerge(t *testing.T) {
	j.send(t, "POST", appPath+"/contents/fix.txt", object{"content": "eA==", "new_branch": "fix"})
	pull := decode[giteaIssue](t, j.send(t, "POST", appPath+"/pulls", object{"title": "Fix", "head": "fix", "base": "main"})).Number
	got := j.mutate(t, fmt.Sprintf(`mutation {
		git { repository { repoMergePullRequest(%[1]s, input: {Do: "merge", merge_when_checks_succeed: true}) } }
		_read { git { repository {
			repoGetPullRequest(%[1]s) @until(where: {merged: true}, every: "250ms") { merged merge_commit_sha }
		} } }
	}`, fmt.Sprint(app, ", index: ", pull)))

	head := decode[struct{ Commit struct{ ID string } }](t, j.send(t, "GET", appPath+"/branches/main", nil)).Commit.ID
	wantContains(t, got, `{"merged":true,"merge_commit_sha":"`+head+`"}`)
	wantContains(t, j.send(t, "GET", fmt.Sprint(appPath, "/issues/", pull, "/timeline"), nil), `"pull_scheduled_merge"`)
}

func (j jobs) markDuplicate(t *testing.T) {
	// The title would be changed by any second reading of it, as a variable, a pattern or JSON.
	const title, original = `100% "${again}" \n {{n}} ✓`, 2
	j.send(t, "PATCH", fmt.Sprint(appPath, "/issues/", original), object{"title": title})
	again := decode[giteaIssue](t, j.send(t, "POST", appPath+"/issues", object{"title": title})).Number
	j.mutate(t, fmt.Sprintf(`mutation {
		_read { git { issue {
			issueGetIssue(%[1]s, index: %[2]d) { number @export(as: "again") title @export(as: "title") }
			issueListIssues(%[1]s, state: all) @filter(where: {title: $title}) @sort(by: ["number"]) @first(n: 1) { number @export(as: "n") }
		} } }
		git { issue { issueCreateComment(%[1]s, index: $again, input: {body: "Duplicate of #${n}: ${title}"}) { id } } }
	}`, app, again))
	wantEqual(t, j.comments(t, again), fmt.Sprintf("Duplicate of #%d: %s", original, title))
}

// closingRequests returns what closeStale must send.
func (j jobs) closingRequests(stale []int) string {
	var requests []string
	for _, number := range stale {
		issue := fmt.Sprint(j.gitea.URL, "/api/v1", appPath, "/issues/", number)
		requests = append(requests, "POST "+issue+"/comments", "PATCH "+issue)
	}
	return strings.Join(requests, "\n")
}

var shownRequest = regexp.MustCompile(`[A-Z]+ http://[^ "]+`)

func requestsIn(text string) string { return strings.Join(shownRequest.FindAllString(text, -1), "\n") }

func (j jobs) preview(t *testing.T) {
	stale, before := j.makeStale(t, 3)
	call := closeStaleCall()
	call["preview"] = true
	got := wantNoErrors(t, j.agent.call(t, "graphql_mutate", call))
	wantEqual(t, requestsIn(got), j.closingRequests(stale))
	for _, number := range stale {
		wantContains(t, got, fmt.Sprintf(`{"body":"Closing #%d as stale."}`, number))
	}
	wantNoneOf(t, got, strings.TrimPrefix(j.gitea.Authorization, "token "))
	j.wantChanged(t, before, nil, nil)
}

// acceptClosing calls closeStale and accepts its one question, after making any request
// that is given.
func (j jobs) acceptClosing(t *testing.T, l library, meanwhile object) (question, result string) {
	t.Helper()
	call := object{"name": "graphql_mutate", "arguments": closeStaleCall(), "action": "accept", "meanwhile": meanwhile}
	server := onStdio("serve", "--config", j.configFile, "--confirm-destructive")
	config, err := json.Marshal(object{"library": l.name, "command": server.Command, "calls": []object{call}})
	if err != nil {
		t.Fatal(err)
	}
	got := decode[[]struct {
		Asked []string
		Text  string
	}](t, output(t, node(t, "testdata/confirm.cjs", string(config))))[0]
	if len(got.Asked) != 1 {
		t.Fatalf("asked %q and gave %s", got.Asked, got.Text)
	}
	return got.Asked[0], got.Text
}

func (j jobs) confirmed(t *testing.T, l library) {
	stale, before := j.makeStale(t, 2)
	question, result := j.acceptClosing(t, l, nil)
	wantEqual(t, requestsIn(question), j.closingRequests(stale))
	wantNoErrors(t, result)
	j.wantChanged(t, before, stale, stale)
}

// Someone comments on a stale issue while the question is open, so it is stale no more.
func (j jobs) confirmedTooLate(t *testing.T, l library) {
	stale, before := j.makeStale(t, 2)
	question, result := j.acceptClosing(t, l, object{
		"method":  "POST",
		"url":     fmt.Sprint(j.gitea.URL, "/api/v1", appPath, "/issues/", stale[0], "/comments"),
		"headers": object{"Authorization": j.gitea.Authorization, "Content-Type": "application/json"},
		"body":    `{"body":"Still broken."}`,
	})
	wantEqual(t, requestsIn(question), j.closingRequests(stale))
	wantContains(t, result, "NOT_CONFIRMED")
	j.wantChanged(t, before, stale[:1], nil)
}

// The count goes up with each page that is read, and then by one for each write.
func (j jobs) progress(t *testing.T) {
	stale, before := j.makeStale(t, 3)
	read := len(j.issues(t, "open"))
	got := decode[[]int](t, j.agent.do(t, "callWithProgress", object{"name": "graphql_mutate", "arguments": closeStaleCall()}))
	var want []int
	for writes := range 2*len(stale) + 1 {
		want = append(want, read+writes)
	}
	if len(got) <= len(want) || !slices.IsSorted(got) || !slices.Equal(got[len(got)-len(want):], want) {
		t.Errorf("the progress was %v, want that of some pages and then %v", got, want)
	}
	j.wantChanged(t, before, stale, stale)
}

func (j jobs) named(t *testing.T) {
	stale, before := j.makeStale(t, 2)
	wantEqual(t, requestsIn(j.agent.call(t, "close_stale", object{"before": staleSince, "preview": true})), j.closingRequests(stale))
	j.wantChanged(t, before, nil, nil)
	wantNoErrors(t, j.agent.call(t, "close_stale", object{"before": staleSince}))
	j.wantChanged(t, before, stale, stale)
}

// Gitea refuses to close an issue that depends on an open one.
func (j jobs) failPartWay(t *testing.T) {
	stale, _ := j.makeStale(t, 5)
	j.send(t, "POST", fmt.Sprint(appPath, "/issues/", stale[2], "/dependencies"), object{"owner": "acme", "repo": "lib00", "index": 1})
	stale, before := j.makeStale(t, 5) // The dependency has made its issue fresh.

	got := j.agent.call(t, "graphql_mutate", closeStaleCall())
	wantContains(t, got, `"HTTP_412"`, "open dependencies")
	wantEqual(t, string(decode[struct {
		Extensions struct{ Writes json.RawMessage }
	}](t, got).Extensions.Writes),
		`{"git.issue.issueCreateComment":{"done":"0-2","not_done":"3-4"},"git.issue.issueEditIssue":{"done":"0-1","not_done":"2-4"}}`)
	j.wantChanged(t, before, stale[:3], stale[:2])
}
