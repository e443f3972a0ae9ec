//go:build unix

package main

import (
	"bytes"
	"context"
	"database/sql"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	_ "modernc.org/sqlite"

	"github.com/skein-mcp/skein/e2e/programs"
)

var (
	//go:embed books.sql
	booksSeed string
	//go:embed history.sql
	history string
)

type systems struct {
	gitea, postgres *programs.Server

	// giteaDB is Gitea's own database, and books is the one in PostgreSQL.
	giteaDB *sql.DB
	books   *pgx.Conn

	closers []func()
}

func (s *systems) start(ctx context.Context) (err error) {
	if s.postgres, err = programs.StartPostgres(ctx, "trial", "jit=off", "timezone=UTC"); err != nil {
		return err
	}
	s.closers = append(s.closers, s.postgres.Close)
	if s.books, err = pgx.Connect(ctx, s.postgres.URL+"?default_query_exec_mode=simple_protocol"); err != nil {
		return err
	}
	if _, err := s.books.Exec(ctx, booksSeed); err != nil {
		return err
	}
	// The default indexer would not find issues that were written to the database.
	if s.gitea, err = programs.StartGitea(ctx, "[indexer]", "ISSUE_INDEXER_TYPE = db"); err != nil {
		return err
	}
	s.closers = append(s.closers, s.gitea.Close)
	if s.giteaDB, err = sql.Open("sqlite", filepath.Join(s.gitea.Dir, "data", "gitea.db")+"?_pragma=busy_timeout(30000)&_pragma=synchronous(off)"); err != nil {
		return err
	}
	return (&seeder{ctx: ctx, systems: s, Rand: rand.New(rand.NewPCG(3, 4))}).seed()
}

func (s *systems) close() {
	for _, closer := range s.closers {
		closer()
	}
}

var (
	people = []string{"ann", "bob", "cho", "dev", "eva", "finn", "gus", "hana"}

	// The tickets in books.sql name issues of the first three. Pull requests are few,
	// since each takes Gitea seconds.
	repositories = []struct {
		name                    string
		issues, pulls, releases int
	}{{"api", 110, 2, 1}, {"web", 70, 1, 3}, {"mobile", 45, 0, 0}, {"infra", 30, 0, 0}, {"docs", 25, 0, 0}, {"legacy", 30, 0, 0}}

	parts = []string{
		"Login", "Search", "Export", "Checkout", "Upload", "The dashboard", "The audit log", "Paging",
		"Import", "The calendar", "Signup", "Sync",
	}
	troubles = []string{
		"times out under load", "ignores the locale", "needs clearer errors", "breaks on empty input", "is slow to start",
		"loses its settings", "shows stale data", "leaks memory", "fails behind a proxy", "rounds badly",
	}
)

type object = map[string]any

// A seeder fills Gitea with the same company every time. After its first failure its calls do nothing.
type seeder struct {
	*rand.Rand
	*systems
	ctx context.Context
	err error
}

// send acts as a user, or with "" as the administrator, and returns the id in the reply.
func (s *seeder) send(as, method, path string, body object) int {
	if s.err != nil {
		return 0
	}
	req, err := http.NewRequestWithContext(s.ctx, method, s.gitea.URL+"/api/v1"+path, bytes.NewReader(encode(body)))
	if s.err = err; err != nil {
		return 0
	}
	req.Header = http.Header{"Authorization": {s.gitea.Authorization}, "Content-Type": {"application/json"}, "Sudo": {as}}
	resp, err := http.DefaultClient.Do(req)
	if s.err = err; err != nil {
		return 0
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if s.err = err; resp.StatusCode >= http.StatusMultipleChoices {
		s.err = fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, reply)
	}
	var made struct{ ID int }
	_ = json.Unmarshal(reply, &made) // Some replies are empty.
	return made.ID
}

func (s *seeder) post(as, path string, body object) int {
	return s.send(as, http.MethodPost, path, body)
}

// person favours the first few, so that rankings have clear leaders.
func (s *seeder) person() string { return people[min(s.IntN(len(people)), s.IntN(2*len(people)))] }

func (s *seeder) seed() error {
	s.post("", "/orgs", object{"username": "acme", "full_name": "Acme Ltd"})
	staff := s.post("", "/orgs/acme/teams", object{
		"name": "staff", "permission": "write", "includes_all_repositories": true,
		"units": []string{"repo.code", "repo.issues", "repo.pulls", "repo.releases"},
	})
	for _, name := range people {
		s.post("", "/admin/users", object{"username": name, "email": name + "@acme.example", "password": "only-for-" + name, "must_change_password": false})
		s.send("", http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", staff, name), nil)
	}
	for _, r := range repositories {
		id := s.post("", "/orgs/acme/repos", object{"name": r.name, "description": "Acme's " + r.name, "auto_init": r.releases > 0})
		repo := "/repos/acme/" + r.name
		s.addIssues(id, r.issues)
		for i := range r.pulls {
			author, branch := people[i], fmt.Sprint("change-", i)
			s.post(author, repo+"/contents/"+branch+".txt", object{"content": base64.StdEncoding.EncodeToString([]byte(branch)), "new_branch": branch})
			s.post(author, repo+"/pulls", object{"title": "Rework: " + parts[i], "head": branch, "base": "main"})
		}
		for i := range r.releases {
			tag := fmt.Sprintf("v1.%d.0", i)
			s.post("", repo+"/releases", object{"tag_name": tag, "name": tag, "target_commitish": "main"})
		}
	}
	s.exec(history)
	return s.err
}

// exec writes to Gitea's database, and returns the id of a new row.
func (s *seeder) exec(statement string, args ...any) (id int64) {
	if s.err != nil {
		return 0
	}
	var result sql.Result
	if result, s.err = s.giteaDB.ExecContext(s.ctx, statement, args...); s.err == nil {
		id, s.err = result.LastInsertId()
	}
	return id
}

// addIssues writes to the database, since the API takes minutes over so many.
func (s *seeder) addIssues(repo, count int) {
	var labels []int64
	for _, name := range []string{"bug", "feature", "question", "performance", "security", "customer", "stale"} {
		labels = append(labels, s.exec(`INSERT INTO label (repo_id, org_id, name, exclusive, description, color, archived_unix)
			VALUES (?, 0, ?, false, '', '#336699', 0)`, repo, name))
	}
	milestones := []int64{0}
	for _, title := range []string{"v1.5", "v2.0", "Backlog"} {
		milestones = append(milestones, s.exec(`INSERT INTO milestone (repo_id, name, content, is_closed, deadline_unix, closed_date_unix)
			VALUES (?, ?, '', false, 0, 0)`, repo, title))
	}
	for i, title := range s.Perm(len(parts) * len(troubles))[:count] {
		issue := s.exec(`INSERT INTO issue (repo_id, "index", name, is_closed, milestone_id, poster_id, content,
			original_author, original_author_id, priority, is_pull, ref, deadline_unix, closed_unix)
			SELECT ?, ?, ?, ?, ?, id, 'Seen on the latest release.', '', 0, 0, false, '', 0, 0 FROM user WHERE name = ?`,
			repo, i+1, parts[title%len(parts)]+" "+troubles[title/len(parts)], s.IntN(5) < 2, milestones[s.IntN(len(milestones))], s.person())
		for _, label := range []int{max(0, s.IntN(4)-1), 3 + s.IntN(2)}[:[]int{0, 1, 1, 1, 2, 2}[s.IntN(6)]] {
			s.exec("INSERT INTO issue_label (issue_id, label_id) VALUES (?, ?)", issue, labels[label])
		}
		for _, person := range s.Perm(len(people))[:[]int{0, 0, 1, 1, 1, 2}[s.IntN(6)]] {
			s.exec("INSERT INTO issue_assignees (issue_id, assignee_id) SELECT ?, id FROM user WHERE name = ?", issue, people[person])
		}
	}
	s.exec("INSERT OR REPLACE INTO issue_index (group_id, max_index) VALUES (?, ?)", repo, count)
}
