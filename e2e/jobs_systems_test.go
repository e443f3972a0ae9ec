//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein/e2e/programs"
)

const (
	// giteaPage is the most items that this Gitea gives in one reply. It is set low, since
	// Gitea is slow to seed.
	giteaPage = 10

	appPath    = "/repos/acme/app"
	appIssues  = 52
	staleSince = "2021-01-01"
)

var staff = []string{"ada", "bob", "cyd"}

// A company has an organization in Gitea, and its accounts in PostgreSQL. The test
// reaches both without Skein.
type company struct {
	gitea    *programs.Server
	accounts *sqlDatabase

	// giteaTables is Gitea's own database, since its API cannot backdate an issue.
	giteaTables *sqlDatabase
}

// Each table is longer than the 1,024 rows that Skein reads first. The customers with
// the most invoices do not have the largest totals, and no float holds those exactly.
const accountsScript = `
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE invoices (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, issued timestamptz NOT NULL, amount numeric(12, 2));
CREATE TABLE tickets (id int PRIMARY KEY, issue_number int);
SELECT setseed(0.17);
INSERT INTO customers SELECT n, 'Customer ' || n FROM generate_series(1, 1100) n;
INSERT INTO invoices SELECT n, 1 + floor(random() * 1100), timestamptz '2024-01-01Z' + random() * interval '730 days',
	CASE WHEN n % 97 > 0 THEN random() * 9000 END FROM generate_series(1, 3000) n;
INSERT INTO tickets SELECT n, CASE WHEN n % 3 = 0 THEN 1 + n % 52 END FROM generate_series(1, 1100) n;`

func startCompany(t *testing.T) *company {
	t.Helper()
	gitea, err := programs.StartGitea(t.Context(), "[api]", fmt.Sprint("MAX_RESPONSE_ITEMS = ", giteaPage), fmt.Sprint("DEFAULT_PAGING_NUM = ", giteaPage-3))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(gitea.Close)
	logOnFailure(t, gitea.Process)
	postgres, err := programs.StartPostgres(t.Context(), sqlPassword, "timezone=UTC")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(postgres.Close)
	logOnFailure(t, postgres.Process)

	c := &company{
		gitea:       gitea,
		accounts:    openSQL(t, "pgx", postgres.URL+"/postgres?sslmode=disable"),
		giteaTables: openSQL(t, "sqlite", filepath.Join(gitea.Dir, "data", "gitea.db")+"?_pragma=busy_timeout(30000)"),
	}
	c.accounts.exec(t, accountsScript)
	c.seedGitea(t)
	return c
}

// seedGitea makes more than a page of repositories and, in the first, of logged times
// and of issues that are open, assigned and unassigned.
func (c *company) seedGitea(t *testing.T) {
	t.Helper()
	c.send(t, "POST", "/orgs", object{"username": "acme"})
	for _, name := range staff {
		c.send(t, "POST", "/admin/users", object{"username": name, "email": name + "@example.com", "password": "s3cret-" + name, "must_change_password": false})
		c.send(t, "PUT", "/teams/1/members/"+name, nil)
	}
	c.send(t, "POST", "/orgs/acme/repos", object{"name": "app", "private": true, "auto_init": true, "default_branch": "main"})
	for n := 1; n <= appIssues; n++ {
		issue := object{"title": fmt.Sprint("Fault ", n), "closed": n%13 == 0}
		if n%2 == 0 {
			issue["assignees"] = []string{"tester"}
		}
		c.send(t, "POST", appPath+"/issues?sudo="+staff[n%3], issue)
	}
	for n := range giteaPage + 5 {
		c.send(t, "POST", appPath+"/issues/1/times", object{"time": 60 * (n + 1), "user_name": staff[n%2]})
	}
	for n := range giteaPage + 1 {
		name := fmt.Sprintf("lib%02d", n)
		c.send(t, "POST", "/orgs/acme/repos", object{"name": name, "private": true})
		if n%2 == 0 {
			c.send(t, "POST", "/repos/acme/"+name+"/issues", object{"title": "Upkeep"})
			c.send(t, "POST", "/repos/acme/"+name+"/issues/1/times", object{"time": 3600 + n, "user_name": staff[n%3]})
		}
	}
}

// config writes the one file that serves both systems, and returns its path.
func (c *company) config(t *testing.T, operations string) string {
	t.Helper()
	dir := t.TempDir()
	config := fmt.Sprintf(`version: 1
allow-write: true
operations: tools.graphql
sources:
  git:
    openapi: %s/swagger.v1.json
    header: {Authorization: %s}
  db:
    sql: %s
`, c.gitea.URL, c.gitea.Authorization, c.accounts.dsn)
	for name, text := range map[string]string{"skein.yaml": config, "tools.graphql": operations} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "skein.yaml")
}

// send makes a request of Gitea's API, which must succeed, and returns the reply.
func (c *company) send(t *testing.T, method, path string, body object) string {
	t.Helper()
	content, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, c.gitea.URL+"/api/v1"+path, bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {c.gitea.Authorization}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s %s %v", method, path, response.Status, reply, err)
	}
	return string(reply)
}

// giteaList reads every page of a list. The path must have a query, if only an empty one.
func giteaList[T any](t *testing.T, c *company, path string) (all []T) {
	t.Helper()
	for page := 1; ; page++ {
		items := decode[[]T](t, c.send(t, "GET", fmt.Sprintf("%s&limit=%d&page=%d", path, giteaPage, page), nil))
		if all = append(all, items...); len(items) < giteaPage {
			return all
		}
	}
}

type giteaUser struct{ Login string }

type giteaIssue struct {
	Number    int
	Title     string
	State     string
	Comments  int
	Updated   time.Time `json:"updated_at"`
	User      giteaUser
	Assignees []giteaUser
	Milestone struct{ Title string }
	Labels    []struct{ Name string }
}

// issues returns those of the app in a state, newest first.
func (c *company) issues(t *testing.T, state string) []giteaIssue {
	t.Helper()
	issues := giteaList[giteaIssue](t, c, appPath+"/issues?type=issues&state="+state)
	wantOverAPage(t, state+" issues", len(issues))
	return issues
}

// comments returns the texts of an issue's comments, a line for each.
func (c *company) comments(t *testing.T, number int) string {
	t.Helper()
	var texts []string
	for _, comment := range decode[[]struct{ Body string }](t, c.send(t, "GET", fmt.Sprint(appPath, "/issues/", number, "/comments"), nil)) {
		texts = append(texts, comment.Body)
	}
	return strings.Join(texts, "\n")
}

// makeStale leaves n open issues stale, spread from the first page to the last. It returns
// their numbers, newest first, and every issue as it then is.
func (c *company) makeStale(t *testing.T, n int) (stale []int, all []giteaIssue) {
	t.Helper()
	open := c.issues(t, "open")
	script := `UPDATE issue SET updated_unix = created_unix;`
	for i := range n {
		number := open[i*(len(open)-1)/(n-1)].Number
		stale = append(stale, number)
		script += fmt.Sprintf(`UPDATE issue SET updated_unix = unixepoch('2020-06-01') WHERE "index" = %d;`, number)
	}
	c.giteaTables.exec(t, script)
	return stale, c.issues(t, "all")
}

// wantChanged requires that since before, Gitea's issues have changed in just these ways:
// some have one more comment, and some are closed.
func (c *company) wantChanged(t *testing.T, before []giteaIssue, commented, closed []int) {
	t.Helper()
	after := c.issues(t, "all")
	if len(after) != len(before) {
		t.Fatalf("there were %d issues, and are %d", len(before), len(after))
	}
	for i, want := range before {
		if slices.Contains(commented, want.Number) {
			want.Comments, want.Updated = want.Comments+1, after[i].Updated
		}
		if slices.Contains(closed, want.Number) {
			want.State, want.Updated = "closed", after[i].Updated
		}
		wantEqual(t, fmt.Sprintf("%+v", after[i]), fmt.Sprintf("%+v", want))
	}
}

func wantOverAPage(t *testing.T, what string, n int) {
	t.Helper()
	if n <= giteaPage {
		t.Fatalf("the %d %s fit in one page", n, what)
	}
}
