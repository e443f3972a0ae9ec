// Blog serves a hand-written schema with Go resolvers, over MCP on stdio.
//
//	go run ./examples/blog
//
// The schema is in schema.graphql, and the resolvers are in blog.go.
package main

import (
	"context"
	_ "embed"
	"log"
	"os"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
)

//go:embed schema.graphql
var sdl string

func main() {
	ctx := context.Background()
	server, err := newServer(ctx, newBlog())
	if err != nil {
		log.Fatal(err)
	}
	if err := server.ServeStdio(ctx, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func newServer(ctx context.Context, b *blog) (*skein.Server, error) {
	source := resolvers.New(sdl,
		resolvers.Root("Query.posts", b.listPosts),
		resolvers.Root("Query.post", b.getPost),
		resolvers.Root("Query.users", b.listUsers),
		resolvers.Root("Query.search", b.search),
		resolvers.Root("Mutation.createPost", b.createPost),
		resolvers.Root("Mutation.addComment", b.addComment),
		resolvers.Field("User.posts", b.postsOf),
		resolvers.Batch("Post.comments", b.commentsOn),
		resolvers.Batch("Post.author", authors[post](b)),
		resolvers.Batch("Comment.author", authors[comment](b)),
	)
	return skein.New(ctx, []graph.Source{source}, &skein.Options{AllowWrite: true})
}
