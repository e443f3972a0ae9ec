package discover

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// withRelations returns a guide to a type Repo with many fields, and with relations of which
// the last is issues.
func withRelations(t *testing.T, fields, relations int) *Guide {
	t.Helper()
	var sdl strings.Builder
	for i := range fields {
		fmt.Fprintf(&sdl, "field%d: String ", i)
	}
	g := graphtest.Graph(t, "type Query { repo: Repo issues(state: String): [Issue] } type Issue { id: Int } type Repo { "+sdl.String()+"}", nil)
	for i := range relations {
		g.Relations = append(g.Relations, &graph.Relation{On: g.Operations[0].Result, Name: fmt.Sprint("rare_list", i), Operation: g.Operations[1]})
	}
	g.Relations[relations-1].Name = "issues"
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	return New(s, true)
}

func TestASliceShowsRelations(t *testing.T) {
	const want = `# Used by repo
# A name such as Repo.issues shows a relation's optional arguments.
type Repo { field0: String
# Relations:
issues: [Issue] }
`
	if got := describe(t, withRelations(t, 1, 1), "Repo"); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, relations := range []int{1, 500} {
		for _, name := range []string{"Repo", "Repo/2", "repo"} {
			if got := describe(t, withRelations(t, 1000, relations), name); !strings.Contains(got, "# Relations among them: issues") || cost(got) > sliceBudget {
				t.Errorf("%s costs %d:\n%s", name, cost(got), got)
			}
		}
	}
}
