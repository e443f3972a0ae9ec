package resolvers_test

import (
	"context"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/source/resolvers"
)

func TestFaultsComeTogetherByName(t *testing.T) {
	type (
		post struct {
			ID    float64
			Tags  string
			Notes func()
		}
		draft  struct{ ID, Title string }
		filter struct{ After bool }
	)
	_, err := load(t, 0, `
		type Query { post(id: ID!, lang: String): Post  posts(where: Filter): [Post]  missing: Int  twice: Int  hit: Hit  nothing: Int  rooted: Int }
		type Post { id: ID!  title: String  tags: [String]  excerpt(n: Int): String  words: Int  likes: Int }
		input Filter { after: Int = "soon"  before: Int }
		union Hit = Post
		interface Named { name: String }`,
		resolvers.Root("Query.post", func(context.Context, struct{ ID, Locale string }) (*post, error) { return nil, nil }),
		resolvers.Root("Query.posts", func(context.Context, struct{ Where *filter }) (post, error) { return post{}, nil }),
		constant("Query.twice", 1), constant("Query.twice", 2), constant("Query.mising", 1), constant("Named.name", ""),
		constant("Query.hit", filter{}), constant("Post.likes", 1),
		resolvers.Root[none, int]("Query.nothing", nil),
		resolvers.Field("Query.rooted", func(context.Context, post, none) (int, error) { return 0, nil }),
		resolvers.Field("Post.words", func(context.Context, draft, int) (int, error) { return 0, nil }),
		resolvers.Type[post]("Pots"), resolvers.Resolver{},
	)
	if err == nil {
		t.Fatal("it loaded")
	}
	for _, want := range []string{
		"Query.missing: it has no resolver",
		"Query.mising: the schema has no such field; did you mean Query.missing",
		"Query.twice: it has two resolvers",
		"Query.nothing: its function is nil",
		"Query.rooted: a root field has no parent",
		"Post.likes: it is not a root field",
		"Named.name: Named is not an object type",
		"Post.excerpt: it takes arguments and has no resolver",
		"Post.title: resolvers_test.post has no such field",
		"Post.id: float64 does not fit ID!",
		"Post.tags: string does not fit [String]; use a slice",
		"Query.post(lang:): struct { ID string; Locale string } has no field for it",
		"Query.post: it has no argument for the Go field Locale",
		"Query.posts's result: resolvers_test.post does not fit [Post]",
		"Query.hit's result: resolvers_test.filter stands for no member of Hit",
		"Filter.after: bool does not fit Int",
		"Filter.before: resolvers_test.filter has no field for it",
		`Filter: the default of after is wrong: "soon" is not a value of Int`,
		"Post.words: its arguments are int",
		"Post.words: its parent is resolvers_test.draft, but Post is resolvers_test.post in Query.post's result",
		"Pots: the schema has no such object type",
		"it is the zero value",
	} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q", want)
		}
	}
	if t.Failed() {
		t.Log(err)
	}
}

func TestInvalidSchema(t *testing.T) {
	for sdl, want := range map[string]string{
		"type Query {\n a: }":                                 "schema:2:5: Expected Name",
		"type Query { a: Missing }":                           "Undefined type Missing",
		"type Other { a: Int }":                               "no root type",
		"type Query { m: Mutation } type Mutation { a: Int }": "Query.m: its type is the mutation root",
	} {
		if _, err := load(t, 0, sdl); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sdl, err, want)
		}
	}
}

func TestGraph(t *testing.T) {
	type note struct{ owner int }
	g, err := load(t, 0, `type Query { note: Note }  type Note { owner: Int }  type Subscription { notes: Note }`,
		constant("Query.note", note{}),
		resolvers.Field("Note.owner", func(_ context.Context, n note, _ none) (int, error) { return n.owner, nil }),
	)
	if err != nil {
		t.Fatal(err)
	}
	if !g.Owned || len(g.Operations) != 1 || len(g.Relations) != 1 || len(g.Skips) != 1 || g.Skips[0].Operation != "Subscription.notes" {
		t.Errorf("got %+v", g)
	}
}
