package relate_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/skein-mcp/skein/graph"
)

// refuses reports whether a relation takes a reply for that of another key.
func refuses(t *testing.T, g *graph.Graph, relation, key, reply string) bool {
	t.Helper()
	i := slices.IndexFunc(g.Relations, func(r *graph.Relation) bool { return r.On.Name+"."+r.Name == relation })
	if i < 0 {
		t.Fatalf("there is no %s", relation)
	}
	verify := g.Relations[i].Verify
	return verify != nil && verify([]json.RawMessage{json.RawMessage(key)}, json.RawMessage(reply)) != nil
}

func TestARecordMustHaveTheIDThatWasAskedFor(t *testing.T) {
	g := load(t, describe(`/orders -> [Order]
		/customers/{id} -> {data:Customer}
		/shops/{id} -> {id}
		Order = {customer_id}
		Customer = {id number legacy_id merged_ids:[int] shop_id visits:int}`))
	const uuid = "0a1b2c3d-0000-4000-8000-00000000000"
	for _, c := range []struct {
		key, customer string
		isAnother     bool
	}{
		{`"7"`, `{"id":8}`, true},
		{`"9007199254740993"`, `{"id":9007199254740992}`, true},
		{`"7"`, `{"id":"8","visits":7,"shop_id":7}`, true},
		{`"cus_9f2"`, `{"id":"cus_4k1"}`, true},
		{`"C-7"`, `{"id":"C-12"}`, true},
		{`"7"`, `{"id":"customers/8"}`, true},
		{`"` + uuid + `1"`, `{"id":"` + uuid + `2"}`, true},

		{`"7"`, `{"id":7}`, false},
		{`"007"`, `{"id":7.0}`, false},
		{`"7"`, `{"id":null}`, false},
		{`"7"`, `null`, false},
		{`"me"`, `{"id":7}`, false},
		{`"0"`, `{"id":7}`, false},
		{`"-1"`, `{"id":7}`, false},
		{`"ann"`, `{"id":"bea"}`, false},
		{`"cus_default"`, `{"id":"cus_4k1x9z2"}`, false},
		{`"7"`, `{"id":"` + uuid + `1"}`, false},
		{`"7"`, `{"id":90,"number":"7"}`, false},
		{`"7"`, `{"id":90,"legacy_id":7}`, false},
		{`"7"`, `{"id":90,"merged_ids":[6,7]}`, false},
		{`"7"`, `{"id":"shops/1/customers/7"}`, false},
		{`"C-7"`, `{"id":"c-7"}`, false},
		{`"0A1B2C3D000040008000000000000001"`, `{"id":"` + uuid + `1"}`, false},
		{`"model-4"`, `{"id":"model-4-0613"}`, false},
	} {
		if got := refuses(t, g, "Order.customer", c.key, `{"data":`+c.customer+`}`); got != c.isAnother {
			t.Errorf("%s for %s: refused is %t", c.customer, c.key, got)
		}
	}
}

func TestChildrenMustNameNoOtherParent(t *testing.T) {
	g := load(t, describe(`/users/{id:int} -> User
		/users/{id:int}/posts -> {items:[Post]}
		/users/{id:int}/followers -> [{id:int user_id:int}]
		/users/{id:int}/projects -> [{id:int user_id:int}]
		/posts/{id:int} -> Post
		/posts/{id:int}/comments -> [{id:int post:{id:int}}]
		/posts/{id:int}/links -> [{id:int post_id:int}]
		/posts/{id:int}/quotes -> [{id:int post_id:int quoted_post_id:int}]
		/spaces/{id:int} -> Space
		/spaces/{id:int}/pages -> [{id:int space_id:int}]
		/repos/{name} -> Repo
		/repos/{name}/builds -> [{id:int repo_name}]
		User = {id:int}
		Post = {id:int user_id:int}
		Space = {id:int parent_id:int}
		Repo = {name}`))
	for _, c := range []struct {
		relation, key, reply string
		isAnothers           bool
	}{
		{"User.posts", `7`, `{"items":[{"user_id":7},{"user_id":8}]}`, true},
		{"Post.comments", `7`, `[{"post":{"id":8}}]`, true},

		{"User.posts", `7`, `{"items":[{"user_id":"7"},{"user_id":null},{}]}`, false},
		{"User.followers", `7`, `[{"user_id":8}]`, false},
		{"User.projects", `7`, `[{"user_id":8}]`, false},
		{"Post.links", `7`, `[{"post_id":8}]`, false},
		{"Post.quotes", `7`, `[{"post_id":8,"quoted_post_id":7}]`, false},
		{"Space.pages", `7`, `[{"space_id":8}]`, false},
		{"Repo.builds", `"app-1"`, `[{"repo_name":"app-2"}]`, false},
	} {
		if got := refuses(t, g, c.relation, c.key, c.reply); got != c.isAnothers {
			t.Errorf("%s of %s gave %s: refused is %t", c.relation, c.key, c.reply, got)
		}
	}
}
