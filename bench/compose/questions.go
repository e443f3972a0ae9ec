package main

import (
	"fmt"
	"slices"
	"strings"
)

// A question has one query, and one or more ways to get its answer by direct
// calls, each with the best filters and the largest pages that Gitea has.
type question struct {
	title, query string

	// answer takes from Skein's response what the ways return.
	answer func(response any) any
	ways   []func(*api) any
}

func data(path string) func(any) any {
	return func(response any) any { return at(response, "data."+path) }
}

func ways(list ...func(*api) any) []func(*api) any { return list }

const (
	apiRepo    = "/repos/acme/api"
	openIssues = `issue { issueListIssues(owner: "acme", repo: "api", state: open, type: issues) @all `
	openPulls  = `repository { repoListPullRequests(owner: "acme", repo: "api", state: open) @all `
)

var questions = []question{
	{
		"Open issues with no reply but the author's, and who wrote them",
		`{ ` + openIssues + `@filter(where: {comments_list: {none: {user: {login: {ne: {field: "user.login"}}}}}}) { number title user { login } } } }`,
		data("issue.issueListIssues"), ways(unanswered(commentsByIssue), unanswered(commentsAtOnce)),
	},
	{
		"The five most discussed open issues, and who spoke last",
		`{ ` + openIssues + `@sort(by: ["-comments", "number"]) @first(n: 5) { number title comments_list @sort(by: ["-id"]) @first(n: 1) { user { login } } } } }`,
		data("issue.issueListIssues"), ways(mostDiscussed(commentsByIssue), mostDiscussed(commentsAtOnce)),
	},
	{
		"Issues blocked from another repository, and the comments there",
		`{ issue { issueListIssues(owner: "acme", repo: "web", state: open, type: issues) @all ` +
			`@filter(where: {dependencies: {some: {state: "open", repository: {name: {ne: "web"}}}}}) ` +
			`{ number dependencies { number repository { name } comments_list { body } } } } }`,
		data("issue.issueListIssues"), ways(blockedElsewhere),
	},
	{
		"Open issues by label, across the organization",
		`{ issue { issueSearchIssues(owner: "acme", state: open, type: issues) @all @count(by: ["labels.name"]) @first(n: 0) { id } } }`,
		labelCounts, ways(countByLabel),
	},
	{
		"Who has the open bugs of a milestone, and their repositories",
		`{ issue { issueListIssues(owner: "acme", repo: "api", state: open, type: issues, labels: "bug", milestones: "v2") @all ` +
			`@filter(where: {assignee: {is_null: false}}) { number assignee { login repos { name } } } } }`,
		data("issue.issueListIssues"), ways(bugOwners),
	},
	{
		"Open pull requests that no one has approved",
		`{ ` + openPulls + `@filter(where: {reviews: {none: {state: "APPROVED"}}}) { number title user { login } } } }`,
		data("repository.repoListPullRequests"), ways(unapproved),
	},
	{
		"Open pull requests that touch db/, and their files",
		`{ ` + openPulls + `@filter(where: {files: {some: {filename: {like: "db/%"}}}}) { number title files { filename additions } } } }`,
		data("repository.repoListPullRequests"), ways(touchingDatabase),
	},
	{
		"Open pull requests with a commit whose checks fail",
		`{ ` + openPulls + `@filter(where: {commits: {some: {status: {state: "failure"}}}}) { number title user { login } } } }`,
		data("repository.repoListPullRequests"), ways(failingChecks),
	},
	{
		"Each repository's latest release, and its downloads",
		`{ organization { orgListRepos(org: "acme") @all { name releases_latest { tag_name assets { name } } } } }`,
		data("organization.orgListRepos"), ways(latestReleases),
	},
	{
		"Each team's members and repositories",
		`{ organization { orgListTeams(org: "acme") @all { name members { login } repos { name } } } }`,
		data("organization.orgListTeams"), ways(teamAccess),
	},
}

// A commentReader returns a function that gives the comments on an issue of acme/api.
type commentReader func(*api) func(issue object) []object

func commentsByIssue(a *api) func(object) []object {
	return func(issue object) []object { return commentsOn(a, issue) }
}

func commentsAtOnce(a *api) func(object) []object {
	all := a.list(apiRepo + "/issues/comments")
	return func(issue object) []object {
		return where(all, func(comment object) bool { return comment["issue_url"] == issue["html_url"] })
	}
}

// commentsOn makes no call for an issue that says that it has no comments.
func commentsOn(a *api, issue object) []object {
	if number(issue, "comments") == 0 {
		return nil
	}
	return asObjects(a.get("/repos/%s/issues/%v/comments", text(issue, "repository.full_name"), issue["number"]))
}

func where(objects []object, keep func(object) bool) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !keep(o) })
}

func has(objects []object, path, value string) bool {
	return slices.ContainsFunc(objects, func(o object) bool { return text(o, path) == value })
}

func unanswered(read commentReader) func(*api) any {
	return func(a *api) any {
		comments := read(a)
		return pickEach(where(a.list(apiRepo+"/issues?state=open&type=issues"), func(issue object) bool {
			return !slices.ContainsFunc(comments(issue), func(c object) bool { return text(c, "user.login") != text(issue, "user.login") })
		}), "number", "title", "user.login")
	}
}

func mostDiscussed(read commentReader) func(*api) any {
	return func(a *api) any {
		issues, comments := a.list(apiRepo+"/issues?state=open&type=issues"), read(a)
		slices.SortFunc(issues, func(x, y object) int { return number(x, "number") - number(y, "number") })
		slices.SortStableFunc(issues, func(x, y object) int { return number(y, "comments") - number(x, "comments") })
		var answer []object
		for _, issue := range issues[:min(len(issues), 5)] {
			all := comments(issue)
			slices.SortFunc(all, func(x, y object) int { return number(y, "id") - number(x, "id") })
			answer = append(answer, with(pick(issue, "number", "title"), "comments_list", pickEach(all[:min(len(all), 1)], "user.login")))
		}
		return answer
	}
}

func blockedElsewhere(a *api) any {
	var answer []object
	for _, issue := range a.list("/repos/acme/web/issues?state=open&type=issues") {
		blockers := a.list("/repos/acme/web/issues/%v/dependencies", issue["number"])
		if !slices.ContainsFunc(blockers, func(b object) bool { return b["state"] == "open" && text(b, "repository.name") != "web" }) {
			continue
		}
		for i, b := range blockers {
			blockers[i] = with(pick(b, "number", "repository.name"), "comments_list", pickEach(commentsOn(a, b), "body"))
		}
		answer = append(answer, with(pick(issue, "number"), "dependencies", blockers))
	}
	return answer
}

func countByLabel(a *api) any {
	counts := map[string]int{}
	for _, issue := range a.list("/repos/issues/search?owner=acme&state=open&type=issues") {
		for _, label := range asObjects(issue["labels"]) {
			counts[text(label, "name")]++
		}
	}
	return counts
}

func labelCounts(response any) any {
	groups, _ := at(asObject(at(response, "extensions.counts"))["issue.issueSearchIssues"], "by").([]any)
	counts := object{}
	for _, group := range groups {
		if pair, _ := group.([]any); len(pair) == 2 {
			counts[fmt.Sprint(pair[0])] = pair[1]
		}
	}
	return counts
}

func bugOwners(a *api) any {
	var answer []object
	repos := map[string][]object{}
	for _, issue := range a.list(apiRepo + "/issues?state=open&type=issues&labels=bug&milestones=v2") {
		if issue["assignee"] == nil {
			continue
		}
		login := text(issue, "assignee.login")
		if repos[login] == nil {
			repos[login] = pickEach(a.list("/users/%s/repos", login), "name")
		}
		answer = append(answer, with(pick(issue, "number"), "assignee", object{"login": login, "repos": repos[login]}))
	}
	return answer
}

func unapproved(a *api) any {
	return pickEach(where(a.list(apiRepo+"/pulls?state=open"), func(pull object) bool {
		return !has(a.list(apiRepo+"/pulls/%v/reviews", pull["number"]), "state", "APPROVED")
	}), "number", "title", "user.login")
}

func touchingDatabase(a *api) any {
	var answer []object
	for _, pull := range a.list(apiRepo + "/pulls?state=open") {
		files := a.list(apiRepo+"/pulls/%v/files", pull["number"])
		if slices.ContainsFunc(files, func(f object) bool { return strings.HasPrefix(text(f, "filename"), "db/") }) {
			answer = append(answer, with(pick(pull, "number", "title"), "files", pickEach(files, "filename", "additions")))
		}
	}
	return answer
}

// failingChecks is spared listing the commits, since each pull request has one.
func failingChecks(a *api) any {
	return pickEach(where(a.list(apiRepo+"/pulls?state=open"), func(pull object) bool {
		return has(a.list(apiRepo+"/commits/%s/statuses", text(pull, "head.sha")), "status", "failure")
	}), "number", "title", "user.login")
}

func latestReleases(a *api) any {
	var answer []object
	for _, repo := range a.list("/orgs/acme/repos") {
		release := asObject(a.get("/repos/acme/%v/releases/latest", repo["name"]))
		latest := with(pick(release, "tag_name"), "assets", pickEach(asObjects(release["assets"]), "name"))
		answer = append(answer, with(pick(repo, "name"), "releases_latest", latest))
	}
	return answer
}

func teamAccess(a *api) any {
	var answer []object
	for _, team := range a.list("/orgs/acme/teams") {
		answer = append(answer, object{
			"name":    team["name"],
			"members": pickEach(a.list("/teams/%v/members", team["id"]), "login"),
			"repos":   pickEach(a.list("/teams/%v/repos", team["id"]), "name"),
		})
	}
	return answer
}
