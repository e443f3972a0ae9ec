package main

import "fmt"

// A ledger says where each seeded object lives. It is made by listing each
// repository's own contents, and owes nothing to inference or to objects' URLs.
type ledger map[entry]string

// An entry is an object's type in Gitea's description, and its id or hash.
type entry struct{ kind, id string }

func readLedger(a *api) (ledger, error) {
	l := ledger{}
	for _, u := range a.list("/admin/users") {
		l.add("User", u, "/users/%v", u["login"])
	}
	for _, org := range a.list("/orgs") {
		l.add("Organization", org, "/orgs/%v", org["name"])
		l.add("User", org, "/users/%v", org["name"]) // As a repository's owner.
		for _, t := range a.list("/orgs/%v/teams", org["name"]) {
			l.add("Team", t, "/teams/%v", t["id"])
		}
		for _, p := range a.list("/packages/%v", org["name"]) {
			l.add("Package", p, "/packages/%v/%v/%v/%v", org["name"], p["type"], p["name"], p["version"])
		}
	}
	for _, r := range asObjects(at(a.get("/repos/search?limit=%d", largestPage), "data")) {
		repo := "/repos/" + text(r, "full_name")
		l.add("Repository", r, "%s", repo)
		l.add("RepositoryMeta", r, "%s", repo)
		if r["empty"] != true {
			l.addContents(a, repo)
		}
	}
	return l, a.err
}

func (l ledger) addContents(a *api, repo string) {
	for _, issue := range a.list("%s/issues?state=all", repo) {
		l.add("Issue", issue, "%s/issues/%v", repo, issue["number"])
		for _, event := range a.list("%s/issues/%v/timeline", repo, issue["number"]) {
			l.add("Comment", event, "%s/issues/comments/%v", repo, event["id"])
		}
	}
	for _, pull := range a.list("%s/pulls?state=all", repo) {
		l.add("PullRequest", pull, "%s/pulls/%v", repo, pull["number"])
		for _, review := range a.list("%s/pulls/%v/reviews", repo, pull["number"]) {
			l.add("PullReview", review, "%s/pulls/%v/reviews/%v", repo, pull["number"], review["id"])
		}
	}
	for _, release := range a.list("%s/releases", repo) {
		l.add("Release", release, "%s/releases/%v", repo, release["id"])
	}
	for _, branch := range a.list("%s/branches", repo) {
		for _, commit := range a.list("%s/commits?sha=%v", repo, branch["name"]) {
			l.add("Commit", commit, "%s/commits/%v", repo, commit["sha"])
		}
	}
	for _, run := range asObjects(at(a.get("%s/actions/runs", repo), "workflow_runs")) {
		l.add("ActionWorkflowRun", run, "%s/actions/runs/%v", repo, run["id"])
	}
	for _, job := range asObjects(at(a.get("%s/actions/jobs", repo), "jobs")) {
		l.add("ActionWorkflowJob", job, "%s/actions/jobs/%v", repo, job["id"])
	}
}

func (l ledger) add(kind string, o object, format string, args ...any) {
	l[entryOf(kind, o)] = fmt.Sprintf(format, args...)
}

func entryOf(kind string, o object) entry {
	if o["id"] == nil {
		return entry{kind, text(o, "sha")}
	}
	return entry{kind, text(o, "id")}
}
