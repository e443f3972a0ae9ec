package graphql_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
)

func TestDocuments(t *testing.T) {
	for _, c := range []struct {
		name, query, reply, data string
		opts                     skein.Options
		sent                     []string
	}{{
		name:  "siblings go as one",
		query: `query($skipped: ID = 3) { a: user(id: 1) { age } b: user(id: 2, size: 1) { age } c: user(id: $skipped) @skip(if: true) { id } count }`,
		sent:  []string{`query($id: ID!, $id_2: ID!, $size: Int!) { user(id: $id) { age } user_2: user(id: $id_2, size: $size) { age } count } {"id":"1","id_2":"2","size":1}`},
		reply: `{"user":{"age":1},"user_2":{"age":2},"count":9007199254740993}`,
		data:  `{"a":{"age":1},"b":{"age":2},"count":9007199254740993}`,
	}, {
		name:  "aliases, and an empty selection",
		query: `{ user(id: "u") { loud: name(upper: true) name friends { __typename } } }`,
		sent:  []string{`query($id: ID!, $upper: Boolean) { user(id: $id) { _skein_loud: name(upper: $upper) name friends { __typename } } } {"id":"u","upper":true}`},
		reply: `{"user":{"_skein_loud":"A","name":"a","friends":[{"__typename":"User"}]}}`,
		data:  `{"user":{"loud":"A","name":"a","friends":[{"__typename":"User"}]}}`,
	}, {
		name:  "a filter's fields are fetched",
		query: `{ user(id: "u") { friends @filter(where: {age: 2}) { id } } }`,
		sent:  []string{`query($id: ID!) { user(id: $id) { friends { id age } } } {"id":"u"}`},
		reply: `{"user":{"friends":[{"id":"a","age":1},{"id":"b","age":2}]}}`,
		data:  `{"user":{"friends":[{"id":"b"}]}}`,
	}, {
		name:  "an interface is asked once",
		query: `{ node { id ... on User { age } } }`,
		sent:  []string{`query { node { __typename id ... on User { age } } }`},
		reply: `{"node":{"__typename":"User","id":"u","age":3}}`,
		data:  `{"node":{"id":"u","age":3}}`,
	}, {
		name:  "members differ on a field's type",
		query: `{ owners { email } }`,
		sent:  []string{`query { owners { __typename ... on User { email } ... on Org { _skeinAlias1: email } } }`},
		reply: `{"owners":[{"__typename":"User","email":"_skeinAlias1"},{"__typename":"Org","_skeinAlias1" : "o"}]}`,
		data:  `{"owners":[{"email":"_skeinAlias1"},{"email":"o"}]}`,
	}, {
		name:  "a repeated selection is a fragment",
		query: `{ relay { user(id: "u") { ...U } } user(id: "u") { ...U } } fragment U on User { friends { id } }`,
		sent:  []string{`query($id: ID!) { relay { _skein_user: user(id: $id) { ...F1 } } user(id: $id) { ...F1 } } fragment F1 on User { friends { id } } {"id":"u"}`},
		reply: `{"relay":{"_skein_user":{"friends":[]}},"user":null}`,
		data:  `{"relay":{"user":{"friends":[]}},"user":null}`,
	}, {
		name:  "writes go alone",
		query: `mutation { add(input: {name: null, kind: B}) { query { count } } wipe }`,
		sent:  []string{`mutation($input: Change!) { add(input: $input) { query { count } } } {"input":{"name":null,"kind":"B"}}`, `mutation { wipe }`},
		reply: `{"add":{"query":{"count":1}},"wipe":true}`,
		data:  `{"add":{"query":{"count":1}},"wipe":true}`,
	}, {
		name:  "a mutation that is marked as a read",
		opts:  skein.Options{MarkRead: []string{"wipe"}},
		query: `{ wipe count }`,
		sent:  []string{`mutation { wipe }`, `query { count }`},
		reply: `{"wipe":true,"count":1}`,
		data:  `{"wipe":true,"count":1}`,
	}} {
		t.Run(c.name, func(t *testing.T) {
			remote := validating(t, sdl, http.StatusOK, `{"data":`+c.reply+`}`)
			expect(t, serve(t, remote.URL, sdl, c.opts), c.query, c.data)
			if got := remote.sent(); !slices.Equal(got, c.sent) {
				t.Errorf("sent %q\nwant %q", got, c.sent)
			}
		})
	}
}

func TestWideTypesStayShort(t *testing.T) {
	wide := `type Query { node: Node }  interface Node { id: ID!  parent: Node }  interface Named { name: String }`
	for i := range 200 {
		wide += fmt.Sprintf("\ntype N%d implements Node & Named { id: ID!  parent: Node  name: String }  type P%[1]d implements Node { id: ID!  parent: Node }", i)
	}
	remote := validating(t, wide, http.StatusOK, `{"data":{"node":null}}`)
	expect(t, serve(t, remote.URL, wide, skein.Options{}), `{ node { parent { parent { id ... on Named { name } } } } }`, `{"node":null}`)
	want := []string{`query { node { __typename parent { __typename parent { __typename id ... on Named { name } } } } }`}
	if got := remote.sent(); !slices.Equal(got, want) {
		t.Errorf("sent %.500q", got)
	}
}

func TestSharedSelectionsStayShort(t *testing.T) {
	const linked = `type Query { n: N }  type N { a: N  b: N }`
	g, err := graphql.New("http://127.0.0.1:1", &graphql.Options{Schema: file(t, linked)}).Load(t.Context(), graph.Env{})
	if err != nil {
		t.Fatal(err)
	}
	n := g.Operations[0].Result
	var sub []graph.Selection
	for range 25 {
		sub = []graph.Selection{{On: n, Fields: []graph.Selected{{Key: "a", Field: n.Fields[0], Sub: sub}, {Key: "b", Field: n.Fields[1], Sub: sub}}}}
	}
	line, failure := g.Executor.Preview(&graph.Call{Operation: g.Operations[0], Effect: graph.Read, Selection: sub})
	if failure != nil || strings.Count(line, "fragment") != 24 || !strings.HasSuffix(line, "{ a { __typename } b { __typename } }") {
		t.Errorf("got %s, %v", line, failure)
	}
}

func TestRootTypesDoNotBypassPolicy(t *testing.T) {
	remote := validating(t, sdl, http.StatusOK, `{"data":{}}`)
	server := serve(t, remote.URL, sdl, skein.Options{Exclude: []string{"secret"}})
	resp := server.Execute(t.Context(), skein.Request{Query: `{ relay { relay { secret } } }`})
	if !strings.Contains(string(resp.JSON), "Root has no field secret") || strings.Contains(server.SDL(), "secret") {
		t.Errorf("got %s from\n%s", resp.JSON, server.SDL())
	}
	expect(t, server, `{ admin { wipe } }`, `{"admin":null}`, "[admin] UNSUPPORTED The selection reaches Writes.wipe")
	if sent := remote.sent(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestRootThatIsANode(t *testing.T) {
	const relay = `type Query implements Node { id: ID!  node: Node }  interface Node { id: ID! }  type User implements Node { id: ID! }`
	remote := validating(t, relay, http.StatusOK, `{"data":{"node":{"__typename":"Query","id":"q"}}}`)
	expect(t, serve(t, remote.URL, relay, skein.Options{Include: []string{"node"}}), `{ node { id } }`, `{"node":{"id":"q"}}`)
}
