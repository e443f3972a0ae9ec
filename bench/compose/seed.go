package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
)

var (
	people = []string{"ann", "bob", "cho", "dev", "eva", "finn"}

	// projects are the organization's repositories. The largest comes last, so
	// that no number of its issues is also their id.
	projects = []struct {
		name          string
		issues, pulls int
	}{{"docs", 6, 0}, {"infra", 8, 2}, {"web", 18, 2}, {"api", 70, 8}}

	labelNames = []string{"bug", "feature", "question", "security", "performance"}
	parts      = []string{"login", "search", "export", "billing", "upload", "the session cache", "the audit log", "pagination"}
	troubles   = []string{"times out under load", "ignores the locale", "needs clearer errors", "breaks on empty input", "is slow to start"}
	remarks    = []string{
		"I can reproduce this on the latest release.", "It started after the last deployment.",
		"The logs show nothing unusual.", "A retry works about half of the time.",
		"Could you share the request that you sent?", "This affects two customers so far.",
	}
)

const workflow = "on: push\njobs:\n  test:\n    runs-on: linux\n    steps:\n      - run: make test\n"

// A seeder fills a Gitea with the same small company every time.
type seeder struct {
	*api
	random *rand.Rand
}

func seed(a *api) error {
	s := &seeder{a, rand.New(rand.NewPCG(1, 2))}
	s.addPeople()
	for _, p := range projects {
		repo := "/repos/acme/" + p.name
		s.post("", "/orgs/acme/repos", object{"name": p.name, "description": "The company's " + p.name, "auto_init": true})
		s.addIssues(repo, p.issues)
		s.addPulls(repo, p.pulls)
		s.addReleases(repo, min(1+p.pulls, 2))
	}
	s.addTeams()
	s.addDependencies()
	s.addOddments()
	if s.err != nil {
		return s.err
	}
	return a.server.Await(func() bool {
		return a.err != nil || number(a.get("/repos/acme/infra/actions/runs"), "total_count") > 0
	})
}

func (s *seeder) one(of []string) string { return of[s.random.IntN(len(of))] }

func (s *seeder) prose(sentences int) string {
	var list []string
	for range sentences {
		list = append(list, s.one(remarks))
	}
	return strings.Join(list, " ")
}

func (s *seeder) addPeople() {
	s.post("", "/orgs", object{"username": "acme", "full_name": "Acme Ltd"})
	staff := s.post("", "/orgs/acme/teams", team("staff", true))
	for i, name := range people {
		s.post("", "/admin/users", object{
			"username": name, "email": name + "@example.com", "password": "only-for-" + name, "must_change_password": false,
		})
		s.put("", fmt.Sprintf("/teams/%v/members/%s", staff["id"], name))
		for _, repo := range []string{"dotfiles", "notes"}[:i%3] {
			s.post(name, "/user/repos", object{"name": repo})
		}
	}
}

func team(name string, hasAllRepositories bool) object {
	return object{
		"name": name, "permission": "write", "includes_all_repositories": hasAllRepositories,
		"units": []string{"repo.code", "repo.issues", "repo.pulls", "repo.releases"},
	}
}

func (s *seeder) addTeams() {
	for i, name := range []string{"writers", "operations", "frontend", "backend"} {
		id := s.post("", "/orgs/acme/teams", team(name, false))["id"]
		s.put("", fmt.Sprintf("/teams/%v/repos/acme/%s", id, projects[i].name))
		for _, member := range people[i : i+2] {
			s.put("", fmt.Sprintf("/teams/%v/members/%s", id, member))
		}
	}
}

func (s *seeder) addIssues(repo string, count int) {
	var labels []any
	for _, name := range labelNames {
		labels = append(labels, s.post("", repo+"/labels", object{"name": name, "color": "#336699"})["id"])
	}
	milestones := []any{0, s.post("", repo+"/milestones", object{"title": "v2"})["id"]}
	for range count {
		author, first := s.one(people), s.random.IntN(len(labels))
		issue := s.post(author, repo+"/issues", object{
			"title": s.one(parts) + " " + s.one(troubles), "body": s.prose(3), "closed": s.random.IntN(5) == 0,
			"labels": labels[first:min(len(labels), first+1+s.random.IntN(2))], "milestone": milestones[s.random.IntN(2)],
			"assignees": []string{s.one(people)}[:s.random.IntN(2)],
		})
		for range []int{0, 1, 1, 1, 2, 2, 3, 5}[s.random.IntN(8)] {
			commenter := s.one(append([]string{author}, people...))
			s.post(commenter, fmt.Sprintf("%s/issues/%v/comments", repo, issue["number"]), object{"body": s.prose(2)})
		}
	}
}

// commit adds a file, on a new branch if one is named, and returns the commit's hash.
func (s *seeder) commit(author, repo, path, content, newBranch string) string {
	return text(s.post(author, repo+"/contents/"+path, object{
		"content": base64.StdEncoding.EncodeToString([]byte(content)), "message": "Add " + path, "new_branch": newBranch,
	}), "commit.sha")
}

func (s *seeder) addPulls(repo string, count int) {
	for i := range count {
		author, reviewer := people[i%len(people)], people[(i+1)%len(people)]
		branch, path := fmt.Sprint("change-", i), fmt.Sprintf("%s/change_%d.txt", []string{"db", "server", "client"}[i%3], i)
		sha := s.commit(author, repo, path, s.prose(4), branch)
		pull := s.post(author, repo+"/pulls", object{"title": "Fix " + s.one(parts), "body": s.prose(2), "head": branch, "base": "main"})
		s.post("", repo+"/statuses/"+sha, object{"context": "tests", "state": []string{"success", "failure", "success", "pending"}[i%4]})
		if event := []string{"APPROVED", "REQUEST_CHANGES", "APPROVED", "", "COMMENT"}[i%5]; event != "" {
			s.post(reviewer, fmt.Sprintf("%s/pulls/%v/reviews", repo, pull["number"]), object{
				"event": event, "body": s.prose(1), "comments": []object{{"path": path, "new_position": 1, "body": s.prose(1)}},
			})
		}
	}
}

func (s *seeder) addReleases(repo string, count int) {
	for i := range count {
		tag := fmt.Sprintf("v1.%d.0", i)
		release := s.post("", repo+"/releases", object{"tag_name": tag, "name": tag, "body": s.prose(3), "target_commitish": "main"})
		s.attach(fmt.Sprintf("%s/releases/%v", repo, release["id"]), "build-"+tag+".zip")
	}
}

// addDependencies makes issues of acme/web wait for others, some of them in
// repositories that have an issue of the same number.
func (s *seeder) addDependencies() {
	for i := 1; i <= 12; i++ {
		s.post("", fmt.Sprintf("/repos/acme/web/issues/%d/dependencies", i),
			object{"owner": "acme", "repo": []string{"api", "web", "infra"}[i%3], "index": []int{i + 2, i + 3, i/2 + 1}[i%3]})
	}
}

// addOddments gives the less common relations something to return.
func (s *seeder) addOddments() {
	const repo, issue = "/repos/acme/api", "/repos/acme/api/issues/5"
	comment := fmt.Sprint(repo, "/issues/comments/", s.post("bob", issue+"/comments", object{"body": "See acme/web#2."})["id"])
	for _, path := range []string{issue, comment} {
		s.post("ann", path+"/reactions", object{"content": "heart"})
		s.attach(path, "trace.txt")
	}
	s.post("ann", issue+"/times", object{"time": 3600})
	s.post("", issue+"/pin", nil)
	for _, path := range []string{"/user/following/bob", "/user/starred/acme/api", "/orgs/acme/public_members/ann"} {
		s.put("ann", path)
	}
	s.put("", repo+"/topics/go")
	s.put("", repo+"/collaborators/finn")
	s.post("", "/orgs/acme/labels", object{"name": "roadmap", "color": "#993366"})
	s.post("", repo+"/branch_protections", object{"rule_name": "release/*"})
	s.post("", repo+"/wiki/new", object{"title": "Home", "content_base64": base64.StdEncoding.EncodeToString([]byte("Welcome."))})
	for _, owner := range []string{repo, "/orgs/acme"} {
		s.post("", owner+"/actions/variables/REGION", object{"value": "north"})
	}
	s.send("", http.MethodPut, "/api/packages/acme/generic/tool/1.0.0/tool.txt", "text/plain", []byte("A tool."))
	s.commit("", "/repos/acme/infra", ".gitea/workflows/test.yml", workflow, "")
}
