package main

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

// The steps share one blog, so later ones see the writes of earlier ones.
func TestBlog(t *testing.T) {
	server, err := newServer(t.Context(), newBlog())
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ query, want string }{
		{
			`{ posts { title author { name } comments { body author { name } } } }`,
			`{"data":{"posts":[{"title":"Bugs","author":{"name":"Grace"},"comments":[]},` +
				`{"title":"Engines","author":{"name":"Ada"},"comments":[{"body":"Could a loom compile?","author":{"name":"Grace"}}]}]}}`,
		},
		{
			`{ search(text: "loom") { __typename createdAt author { name } ... on Post { title } } }`,
			`{"data":{"search":[{"__typename":"Post","createdAt":"2030-01-01T09:00:00Z","author":{"name":"Ada"},"title":"Engines"},` +
				`{"__typename":"Comment","createdAt":"2030-01-04T09:00:00Z","author":{"name":"Grace"}}]}}`,
		},
		{
			`mutation { createPost(input: {authorId: 2, title: "Ships", body: "Sail."}) { id status }
				addComment(postId: 4, authorId: "1", body: "Where to?") { author { name } } }`,
			`{"data":{"createPost":{"id":"4","status":"DRAFT"},"addComment":{"author":{"name":"Ada"}}}}`,
		},
		{
			`{ users { name posts(status: DRAFT) { title comments { body } } } }`,
			`{"data":{"users":[{"name":"Ada","posts":[{"title":"Numbers","comments":[]}]},` +
				`{"name":"Grace","posts":[{"title":"Ships","comments":[{"body":"Where to?"}]}]}]}}`,
		},
		{`{ post(id: 9) { title } }`, `"code":"NOT_FOUND"`},
	} {
		if got := string(server.Execute(t.Context(), skein.Request{Query: step.query}).JSON); !strings.Contains(got, step.want) {
			t.Errorf("%s\ngot  %s\nwant %s", step.query, got, step.want)
		}
	}
}
