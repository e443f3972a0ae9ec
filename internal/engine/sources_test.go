package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const selectiveSDL = `
type Query { repos(first: Int! = 10): [Repo] repo(id: Int): Repo node: Node must: Repo! }
type Mutation { repo: Repo must: Repo! }
interface Node { id: Int }
type Repo implements Node { id: Int name: String parent_id: Int owner: User issues(first: Int): [Issue] }
type User implements Node { id: Int login: String }
type Issue { title: String }`

func spell(selections []graph.Selection) string {
	var parts []string
	for _, s := range selections {
		var fields []string
		for _, f := range s.Fields {
			text := f.Key
			if f.Key != f.Field.Name {
				text += fmt.Sprintf(":%s%s", f.Field.Name, f.Args)
			}
			fields = append(fields, text+spell(f.Sub))
		}
		parts = append(parts, "<"+s.On.Name+" "+strings.Join(fields, " ")+">")
	}
	return strings.Join(parts, "")
}

// selective returns an engine over a source that answers by operation, and the
// selections that the source has been sent.
func selective(t *testing.T, replies map[string]graph.Result) (*engine.Engine, *[]string) {
	t.Helper()
	var sent []string
	g := graphtest.Graph(t, selectiveSDL, &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		sent = append(sent, call.Operation.Name+spell(call.Selection))
		return replies[call.Operation.Name]
	}})
	g.Selective = true
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{AllowWrite: true, Relations: []schema.RelationRule{
		{Type: "Repo", Field: "parent", Operation: "repo", Args: map[string]string{"id": "parent_id"}},
	}})
	if err != nil || len(s.Warnings) > 0 {
		t.Fatal(err, s.Warnings)
	}
	return engine.New(s, engine.Config{}), &sent
}

func TestASelectiveSourceIsAskedForAllThatIsRead(t *testing.T) {
	replies := map[string]graph.Result{
		"repos": data(`[{"id":1,"parent_id":5,"owner":{"login":"a"},"_skein_name":[{"title":"t"}],"name":"real"}]`),
		"repo":  data(`{"id":5,"name":"up"}`), "node": data(`{"__typename":"User","login":"a"}`),
	}
	for _, c := range []struct{ query, sent, want string }{
		{
			`query ($n: Int, $f: Int) { repos(first: $f) @sort(by: "name") { __typename name: issues(first: $n) { title } } }`,
			`repos<Repo _skein_name:issues[2]<Issue title> name>`, `{"repos":[{"__typename":"Repo","name":[{"title":"t"}]}]}`,
		},
		{
			`{ repos @filter(where: {owner: {login: "a"}, parent: {name: {ne: {field: "name"}}}}) { parent { id } } }`,
			`repos<Repo parent_id owner<User login> parent_id name> repo<Repo name> repo<Repo id>`, `{"repos":[{"parent":{"id":5}}]}`,
		},
		{`{ node { ... on User { login } } }`, `node<User login>`, `{"node":{"login":"a"}}`},
		{`mutation { repo { id } }`, `repo<Repo id>`, `{"repo":{"id":5}}`},
	} {
		e, sent := selective(t, replies)
		if execute(t, e, c.query, `{"n": 2}`).want(t, c.want); strings.Join(*sent, " ") != c.sent {
			t.Errorf("%s\nsent %s\nwant %s", c.query, *sent, c.sent)
		}
	}
}

func TestPartialErrorsKeepTheirPaths(t *testing.T) {
	failure := []*graph.Error{{Code: "FORBIDDEN", Message: "no", Path: []string{"0", "_skein_who"}}}
	e, _ := selective(t, map[string]graph.Result{
		"repos": {Data: []byte(`[{"id":1,"_skein_who":null}]`), Partial: failure},
		"must":  {Partial: []*graph.Error{{Code: "FORBIDDEN", Path: []string{"id"}}}},
	})
	execute(t, e, `{ r: repos { id who: owner { id } } }`, "").want(t, `{"r":[{"id":1,"who":null}]}`, "FORBIDDEN [r 0 who]")
	execute(t, e, `{ must { id } }`, "").want(t, `null`, "FORBIDDEN [must id]")

	e, _ = selective(t, map[string]graph.Result{"repos": {
		Data:    []byte(`[{"id":1,"name":"a","owner":null},{"id":2,"name":null,"owner":{"id":7}}]`),
		Partial: []*graph.Error{{Code: "A", Path: []string{"0", "owner", "id"}}, {Code: "B", Path: []string{"1", "name"}}},
	}})
	execute(t, e, `{ repos @sort(by: "-id") { name owner { id } } }`, "").
		want(t, `{"repos":[{"name":null,"owner":{"id":7}},{"name":"a","owner":null}]}`, "B [repos 0 name]", "A [repos 1 owner id]")
	execute(t, e, `{ repos @filter(where: {id: 1}) { name } }`, "").want(t, `{"repos":[{"name":"a"}]}`)
	execute(t, e, `{ repos @filter(where: {name: null}) { id } }`, "").want(t, `{"repos":null}`, "B [repos]")
}

func TestAWriteErasedByANullSaysThatItWasApplied(t *testing.T) {
	e, _ := selective(t, map[string]graph.Result{"repo": data(`{"id":1}`), "must": {Err: &graph.Error{Code: "NO"}}})
	r := execute(t, e, `mutation { repo { id } must { id } }`, "")
	if r.want(t, `null`, "NO [must]", "BAD_REPLY [repo]"); !strings.Contains(r.Errors[1].Message, "was applied") {
		t.Errorf("got %+v", r.Errors)
	}
}

// resolving returns an engine in which Post.author is a non-null resolver.
func resolving(t *testing.T, config engine.Config) (*engine.Engine, *graphtest.Together) {
	t.Helper()
	source := &graphtest.Together{}
	source.Answer = func(_ context.Context, call *graph.Call) graph.Result {
		switch line, _ := source.Preview(call); {
		case call.Operation.Name == "posts":
			return data(`[{"id":1},{"id":2},{"id":3},{"id":4}]`)
		case strings.Contains(line, "3"):
			return graph.Result{Err: &graph.Error{Code: "GONE"}}
		case strings.Contains(line, "4"):
			return graph.Result{}
		}
		return data(`{"name":"n"}`)
	}
	g := graphtest.Graph(t, `type Query { posts(n: Int): [Post] author(parent: JSON): Author! } type Post { id: Int } type Author { name: String }`, source)
	g.Relations = []*graph.Relation{{
		On: g.Operations[0].Result.Of, Name: "author", Operation: g.Operations[1], Bound: []int{0},
		Bind: func(p graph.Parent) ([]json.RawMessage, *graph.Error) { return []json.RawMessage{p.Data}, nil },
	}}
	g.Operations = g.Operations[:1]
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	return engine.New(s, config), source
}

const authors = `{"author":{"name":"n"}},{"author":{"name":"n"}}`

func TestResolversRunTogetherAndMayBeNonNull(t *testing.T) {
	e, source := resolving(t, engine.Config{Limits: engine.Limits{Calls: 3}})
	execute(t, e, `{ posts { author { name } } other: posts(n: 1) @first(n: 0) { id } }`, "").
		want(t, `{"posts":[`+authors+`,null,null],"other":[]}`, "GONE [posts 2 author]", "BAD_REPLY [posts 3 author]")
	if !slices.Equal(source.Batches, []int{2, 4}) {
		t.Errorf("got batches of %v", source.Batches)
	}
}

func TestMiddlewareSeesEachCallOfABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, source := resolving(t, engine.Config{Around: func(ctx context.Context, address string, call *graph.Call, next engine.Next) graph.Result {
			switch {
			case address != "Post.author":
			case string(call.Args[0]) == `{"id":3}`:
				panic("bug")
			case string(call.Args[0]) == `{"id":4}`:
				return data(`{"name":"stand-in"}`)
			case string(call.Args[0]) == `{"id":2}`:
				next(ctx, call)
			}
			return next(ctx, call)
		}})
		execute(t, e, `{ posts { author { name } } }`, "").want(t, `{"posts":[`+authors+`,null,{"author":{"name":"stand-in"}}]}`, "INTERNAL [posts 2 author]")
		if !slices.Equal(source.Batches, []int{2}) || len(source.Calls()) != 4 {
			t.Errorf("got batches of %v and the calls %q", source.Batches, source.Calls())
		}
	})
}

func TestMiddlewareThatCannotBeBatchedStillWorks(t *testing.T) {
	var mu sync.Mutex
	for name, around := range map[string]func(context.Context, string, *graph.Call, engine.Next) graph.Result{
		"lock": func(ctx context.Context, _ string, call *graph.Call, next engine.Next) graph.Result {
			mu.Lock()
			defer mu.Unlock()
			return next(ctx, call)
		},
		"header": func(ctx context.Context, _ string, call *graph.Call, next engine.Next) graph.Result {
			own := *call
			own.Header = map[string][]string{"Authorization": {"own"}}
			return next(ctx, &own)
		},
		"context": func(ctx context.Context, _ string, call *graph.Call, next engine.Next) graph.Result {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			return next(ctx, call)
		},
	} {
		e, source := resolving(t, engine.Config{Around: around})
		if execute(t, e, `{ posts @first(n: 2) { author { name } } }`, "").want(t, `{"posts":[`+authors+`]}`); source.Batches != nil {
			t.Errorf("%s: got batches of %v", name, source.Batches)
		}
	}
}
