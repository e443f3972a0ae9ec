package engine_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
)

func TestIdenticalReadsAreMadeOnceAndANullKeyNotAtAll(t *testing.T) {
	b := newBlog(t, blogOptions{})
	b.run(t, `{ user(id: 7) { id } again: user(id: 7) { name } posts { user { name } comments { user { name } } } }`).want(t,
		`{"user":{"id":7},"again":{"name":"ash"},"posts":[`+
			`{"user":{"name":"ash"},"comments":[{"user":{"name":"ash"}},{"user":{"name":"birch"}}]},{"user":{"name":"birch"},"comments":[]},`+
			`{"user":{"name":"ash"},"comments":[{"user":{"name":"ash"}}]},{"user":null,"comments":[]}]}`)
	b.wantCalls(t, "posts()", "user(id=7)", "user(id=8)", "comments(post=1)", "comments(post=2)", "comments(post=3)", "comments(post=9007199254740993)")
}

func TestARelationTakesItsOtherArguments(t *testing.T) {
	b := newBlog(t, blogOptions{})
	execute(t, b.Engine, `query ($a: Int) { posts @first(n: 1) { comments(author: $a) { id } } }`, `{"a": 8}`).want(t, `{"posts":[{"comments":[{"id":12}]}]}`)
	b.run(t, `{ posts { comments(post: 2) { id } } }`).wantRefusal(t, "VALIDATION_FAILED", "no argument post")
}

func TestAFailedRelationCostsOnlyItsField(t *testing.T) {
	b := newBlog(t, blogOptions{replies: map[string]graph.Result{
		"posts()": data(`[{"user_id":7},{"user_id":5},{"user_id":6},{"user_id":"x"},{"user_id":"8"}]`), "user(id=6)": data(`{"name":`),
	}})
	b.run(t, `{ posts { user { name } } }`).want(t, `{"posts":[{"user":{"name":"ash"}},{"user":null},{"user":null},{"user":null},{"user":{"name":"birch"}}]}`,
		"HTTP_404 [posts 1 user]", "BAD_REPLY [posts 2 user]", "UNBOUND_ARGUMENT [posts 3 user]")
}

func TestABareIDIsFetchedOnlyWhenMoreIsWanted(t *testing.T) {
	b := newBlog(t, blogOptions{})
	b.run(t, `{ posts @first(n: 2) { editor { id } } }`).want(t, `{"posts":[{"editor":{"id":8}},{"editor":{"id":7}}]}`)
	b.run(t, `{ posts @first(n: 2) { editor { name } } }`).want(t, `{"posts":[{"editor":{"name":"birch"}},{"editor":{"name":"inline"}}]}`)
	b.wantCalls(t, "posts()", "posts()", "user(id=8)")

	endless := newBlog(t, blogOptions{replies: map[string]graph.Result{"user(id=8)": data(`8`)}})
	endless.run(t, `{ posts @first(n: 1) { editor { name } } }`).want(t, `{"posts":[{"editor":{"name":null}}]}`, "NOT_EXPANDED [posts 0 editor name]")
}

func TestAnExcludedOperationIsOutOfEveryRelationsReach(t *testing.T) {
	b := newBlog(t, blogOptions{policy: schema.Policy{Exclude: []string{"user"}}})
	b.run(t, `{ posts { user { name } } }`).wantRefusal(t, "VALIDATION_FAILED", "no field user")
	b.run(t, `{ posts @filter(where: {user: {name: "ash"}}) { id } }`).wantRefusal(t, "BAD_ARGUMENT", "no field user")
	b.run(t, `{ posts @first(n: 1) { editor { name } } }`).want(t, `{"posts":[{"editor":{"name":null}}]}`, "NOT_EXPANDED [posts 0 editor name]")
	b.wantCalls(t, "posts()")
}

func TestFanOutPastTheBudgetIsAnErrorAndIsNotSent(t *testing.T) {
	b := newBlog(t, blogOptions{limits: engine.Limits{Calls: 4}})
	r := b.run(t, `{ posts { comments { id } } }`)
	r.want(t, `{"posts":[{"comments":null},{"comments":null},{"comments":null},{"comments":null}]}`, "TOO_MANY_CALLS [posts 0 comments]")
	r.wantSaid(t, "needs 4 more calls", "3 more values", "@first", "Options.Limits.Calls")
	b.run(t, `{ posts @filter(where: {comments: {count: 0}}) { id } }`).want(t, `{"posts":null}`, "TOO_MANY_CALLS [posts]")
	b.wantCalls(t, "posts()", "posts()")

	if r = b.run(t, `{ posts @first(n: 3) { comments { id } } }`); r.Errors != nil {
		t.Errorf("a fan-out that just fits gave %+v", r.Errors)
	}
}

func TestReadsAfterAWriteAreFresh(t *testing.T) {
	b := newBlog(t, blogOptions{})
	b.run(t, `mutation { a: edit(id: 1) { user { id } } b: edit(id: 1) { user { id } } }`).want(t, `{"a":{"user":{"id":7}},"b":{"user":{"id":7}}}`)
	wantCalls(t, b.Source, "edit(id=1)", "user(id=7)", "edit(id=1)", "user(id=7)")
}

func TestABatchIsMatchedByKey(t *testing.T) {
	b := newBlog(t, blogOptions{
		policy: schema.Policy{Batches: []schema.BatchRule{{Operation: "user", With: "users", Argument: "ids", Size: 3}}},
		replies: map[string]graph.Result{
			"posts()":            data(`[{"user_id":1},{"user_id":2},{"user_id":1},{"user_id":3},{"user_id":7}]`),
			"users(ids=[1,2,3])": data(`[{"id":"2","name":"two"},{"id":1,"name":"one"}]`),
		},
	})
	b.run(t, `{ posts { user { name } } }`).want(t,
		`{"posts":[{"user":{"name":"one"}},{"user":{"name":"two"}},{"user":{"name":"one"}},{"user":null},{"user":{"name":"ash"}}]}`, "HTTP_404 [posts 3 user]")
	b.wantCalls(t, "posts()", "users(ids=[1,2,3])", "user(id=7)", "user(id=3)")
}

func TestRelationsThatLoopCannotRunForEver(t *testing.T) {
	loop := data("[" + strings.Repeat(`{"id":1,"pad":"`+strings.Repeat("x", 1000)+`"},`, 99) + `{"id":1}]`)
	b := newBlog(t, blogOptions{limits: engine.Limits{ResultBytes: 1 << 20}, replies: map[string]graph.Result{"comments(post=1)": loop}})
	b.run(t, `{ comments(post: 1) @filter(where: `+strings.Repeat("{siblings: ", 8)+`{id: 0}`+strings.Repeat("}", 8)+`) { id } }`).
		want(t, `{"comments":null}`, "TOO_COMPLEX [comments]")
	b.run(t, `{ comments(post: 1) `+strings.Repeat("{ siblings ", 8)+`{ id }`+strings.Repeat("}", 8)+` }`).
		want(t, `{"comments":null}`, "RESULT_TOO_LARGE [comments]")
}

func TestExplainListsWhatRepeats(t *testing.T) {
	x := newBlog(t, blogOptions{}).Explain(engine.Request{Query: `{ posts @all @sort(by: "comments") { user { id } } }`})
	var got []string
	for _, call := range x.Calls {
		got = append(got, call.Address+" for each "+call.Each)
	}
	if want := "posts for each page, user for each Post, comments for each Post"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
