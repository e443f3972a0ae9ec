package search_test

import (
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover/search"
)

func TestFinder(t *testing.T) {
	list := graph.ListOf(object("Record", "id", "name"))
	described := &graph.Field{Name: "project", Description: "The ID of the project.", Type: graph.NonNullOf(graph.String)}
	for _, c := range []struct {
		why string
		// The last argument of op is the one to find.
		op     *graph.Operation
		others []string
		want   string
	}{
		{"the collection", endpoint("GET /projects/{id}", ""), []string{"/projects", "/projects/search"}, "/projects"},
		{"a nested collection", endpoint("GET /a/{x}/tasks/{id}", ""), []string{"/tasks", "/a/{y}/tasks"}, "/a/{y}/tasks"},
		{"a search", endpoint("GET /project/{project_id}", ""), []string{"/search/tasks", "/search/projects"}, "/search/projects"},
		{"the caller's own", endpoint("GET /teams/{team_id}", ""), []string{"/me/teams"}, "/me/teams"},
		{"an id in the query", endpoint("GET /report", "", required("projectId")), []string{"/projects"}, "/projects"},
		{"an id by description", endpoint("GET /report", "", described), []string{"/projects"}, "/projects"},
		{"a procedure", endpoint("GET /files.info", "", required("file_id")), []string{"/files.list"}, "/files.list"},
		{"the only list", endpoint("GET /lanes/{lane_id}", ""), []string{"/boards/{id}/lanes"}, "/boards/{id}/lanes"},

		{"two lists", endpoint("GET /lanes/{lane_id}", ""), []string{"/boards/{id}/lanes", "/roads/{id}/lanes"}, ""},
		{"a list that needs it", endpoint("GET /tasks/{task_id}", ""), []string{"/tasks/{id}/tasks"}, ""},
		{"no member", endpoint("GET /projects/{owner}", ""), []string{"/projects"}, ""},
		{"another part's noun", endpoint("GET /a/{x}/keys/{key_id}", ""), []string{"/keys", "/me/keys"}, ""},
		{"another noun of the verb", endpoint("GET /assignments/{id}", ""), []string{"/assignees"}, ""},
		{"no id", endpoint("GET /report", "", required("status")), []string{"/statuses"}, ""},
		{"what is being added", endpoint("PUT /members/{name}", "Add a member"), []string{"/members"}, ""},
	} {
		ops := []*graph.Operation{c.op}
		for _, path := range c.others {
			ops = append(ops, returning(list, endpoint("GET "+path, "")))
		}
		s := compile(t, ops...)
		op, got := s.Operations[0], ""
		if finder := search.New(s.Operations).Finder(op, op.Field.Args[len(op.Field.Args)-1]); finder != nil {
			got = finder.Def.Path
		}
		if got != c.want {
			t.Errorf("%s: %s is found by %q, want %q", c.why, c.op.Origin, got, c.want)
		}
	}
}
