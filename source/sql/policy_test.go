package sql_test

import (
	"context"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
	"github.com/skein-mcp/skein/source/sql"
)

func TestWhatIsExcludedIsNowhereInTheSchema(t *testing.T) {
	for _, c := range []struct {
		options    skein.Options
		gone, kept []string
	}{
		{skein.Options{Exclude: []string{"authors.password"}}, []string{"password"}, []string{"get_authors", "insert_authors"}},
		{skein.Options{Exclude: []string{"authors"}}, []string{"authors", "author:"}, []string{"list_books", "author_id"}},
		{skein.Options{Exclude: []string{"books.author_id"}}, []string{"author_id", "author:", " books("}, []string{"list_books", "mentor"}},
		{skein.Options{Exclude: []string{"books.id"}}, []string{"get_books", "update_books", "delete_books"}, []string{"list_books", "insert_books"}},
		{skein.Options{Include: []string{"books"}}, []string{"authors"}, []string{"get_books", "pages"}},
		{skein.Options{Include: []string{"books.title"}}, []string{"authors", "pages:", "books_numbers"}, []string{"list_books", "count_books"}},
	} {
		c.options.AllowWrite = true
		sdl := serve(t, library, &c.options).SDL()
		lacks(t, sdl, c.gone...)
		contains(t, sdl, c.kept...)
	}
}

func TestAnExcludedKeyStillPagesAndIsNotShown(t *testing.T) {
	s := serve(t, `CREATE TABLE sessions (token TEXT PRIMARY KEY, n); INSERT INTO sessions VALUES ('hunter2', 1), ('hunter3', 2), ('hunter4', 3)`,
		&skein.Options{Exclude: []string{"sessions.token"}})
	s.want(`{ list_sessions(limit: 1) @all { n } }`, `{"list_sessions":[{"n":1},{"n":2},{"n":3}]}`)
	lacks(t, s.ask(`{ a: list_sessions(limit: 1) { n } b: list_sessions(limit: 1) @all(max: 2) { n } }`), "hunter", "token")
}

func TestAScopeGuardsAColumnByEveryWay(t *testing.T) {
	s := serve(t, library, &skein.Options{Scopes: []skein.ScopeRule{{Match: "authors.password", Scopes: []string{"admin"}}}, Reveal: []string{"authors"}})
	admin := graph.WithIdentity(t.Context(), &graph.Identity{Subject: "ann", Scopes: []string{"admin"}})
	for _, query := range []string{
		`{ list_books { author { password } } }`, `{ list_authors(where: {not: {password: {like: "h%"}}}) { id } }`,
		`{ list_authors { authors_by_mentor(order_by: {password: asc}) { id } } }`, `{ count_authors(group_by: password) { count } }`,
		`{ count_authors { max { password } } }`,
	} {
		got := s.ask(query)
		contains(t, got, "FORBIDDEN")
		lacks(t, got, "hunter")
		lacks(t, strings.Join(s.statements, ""), "password")
		lacks(t, string(s.Execute(admin, skein.Request{Query: query}).JSON), "errors")
	}
}

type fan struct{ Likes *int }

// joined serves the library beside a source whose values refer to it.
func joined(t *testing.T, args map[string]string) ([]graph.Source, *skein.Options) {
	fans := resolvers.New(`type Query { fans(n: Int!): [Fan] }  type Fan { likes: Int }`,
		resolvers.Root("Query.fans", func(_ context.Context, args struct{ N int }) ([]fan, error) {
			all := make([]fan, args.N)
			for i := 1; i < len(all); i++ {
				all[i].Likes = new(i)
			}
			return all, nil
		}))
	return []graph.Source{fans, sql.New(database(t, library), nil)}, &skein.Options{OutputDir: t.TempDir(), Relations: []skein.RelationRule{
		{Type: "Fan", Field: "author", Operation: "get_authors", Args: map[string]string{"id": "likes"}},
		{Type: "Fan", Field: "books", Operation: "list_books", Args: args},
	}}
}

func TestARelationFromAnotherSourceIsOneStatementForAllItsRows(t *testing.T) {
	sources, opts := joined(t, map[string]string{"where.author_id.eq": "likes", "where.pages.gt": "likes"})
	s := serveSources(t, opts, sources...)
	s.wantParts(`{ fans(n: 5) { author { name } books(limit: 1, order_by: {title: desc}) { title } } }`,
		`[{"author":null,"books":null},{"author":{"name":"Ursula"},"books":[{"title":"Tehanu"}]},{"author":{"name":"Octavia"},"books":[{"title":"Kindred"}]},`+
			`{"author":{"name":"Iain"},"books":[]},{"author":null,"books":[]}]`, "There is more")
	s.wantStatements(2)
	if got := s.ask(`{ fans(n: 3000) { books { author { name } } } }`); strings.Count(got, "Ursula") != 3 || strings.Contains(got, "errors") {
		t.Errorf("got %.500s", got)
	}
	s.wantStatements(1)
}

func TestARelationGoesWithTheColumnThatItFiltersBy(t *testing.T) {
	sources, opts := joined(t, map[string]string{"where.pages.eq": "likes"})
	opts.Exclude = []string{"books.pages"}
	serveSources(t, opts, sources...).wantParts(`{ fans(n: 2) { books { id } } }`, "VALIDATION_FAILED")
	opts.Exclude, opts.Scopes = nil, []skein.ScopeRule{{Match: "books.pages", Scopes: []string{"admin"}}}
	serveSources(t, opts, sources...).wantParts(`{ fans(n: 2) { books { id } } }`, "FORBIDDEN")
}

func TestABadPathIntoAnArgumentIsRefused(t *testing.T) {
	for want, args := range map[string]map[string]string{
		`did you mean "author_id"`: {"where.autor_id.eq": "likes"},
		"not an input object":      {"limit.eq": "likes"},
		"is given whole":           {"where.id": "likes", "where.id.eq": "likes"},
	} {
		sources, opts := joined(t, args)
		if _, err := skein.New(t.Context(), sources, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", args, err)
		}
	}
}
