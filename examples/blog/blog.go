package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skein-mcp/skein/graph"
)

type user struct {
	ID   int
	Name string
}

// A writing is a post or a comment. Skein tells which from its Go type.
type writing interface{ author() int }

// An entry is what posts and comments have in common. AuthorID is not in the
// schema, so only resolvers see it.
type entry struct {
	ID, AuthorID int
	Body         string
	CreatedAt    time.Time
}

func (e entry) author() int { return e.AuthorID }

type post struct {
	entry
	Title, Status string
}

type comment struct {
	entry
	PostID int
}

const published = "PUBLISHED"

// A blog keeps everything in memory. An id is a place in its list, from 1.
type blog struct {
	mu       sync.RWMutex
	users    []user
	posts    []post
	comments []comment
}

func newBlog() *blog {
	day := func(n int) time.Time { return time.Date(2030, time.January, n, 9, 0, 0, 0, time.UTC) }
	return &blog{
		users: []user{{1, "Ada"}, {2, "Grace"}},
		posts: []post{
			{entry{1, 1, "A loom weaves patterns.", day(1)}, "Engines", published},
			{entry{2, 2, "We found a moth in the relay.", day(2)}, "Bugs", published},
			{entry{3, 1, "Still to be checked.", day(3)}, "Numbers", "DRAFT"},
		},
		comments: []comment{{entry{1, 2, "Could a loom compile?", day(4)}, 1}},
	}
}

func notFound(what string, id int) error {
	return &graph.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("there is no %s %d", what, id), Hint: "list the " + what + "s to find an id"}
}

// newest returns the posts that have a status, or any if it is empty.
func (b *blog) newest(status string, keep func(post) bool) []post {
	b.mu.RLock()
	defer b.mu.RUnlock()
	var found []post
	for _, p := range slices.Backward(b.posts) {
		if (status == "" || p.Status == status) && keep(p) {
			found = append(found, p)
		}
	}
	return found
}

func (b *blog) listPosts(_ context.Context, args struct {
	Status string
	First  uint
}) ([]post, error) {
	found := b.newest(args.Status, func(post) bool { return true })
	return found[:min(args.First, uint(len(found)))], nil
}

func (b *blog) getPost(_ context.Context, args struct{ ID int }) (post, error) {
	found := b.newest("", func(p post) bool { return p.ID == args.ID })
	if len(found) == 0 {
		return post{}, notFound("post", args.ID)
	}
	return found[0], nil
}

func (b *blog) listUsers(context.Context, struct{}) ([]user, error) { return b.users, nil }

func (b *blog) search(_ context.Context, args struct{ Text string }) ([]writing, error) {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(args.Text)) }
	var found []writing
	for _, p := range b.newest(published, func(p post) bool { return has(p.Title) || has(p.Body) }) {
		found = append(found, p)
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, c := range b.comments {
		if has(c.Body) && b.posts[c.PostID-1].Status == published {
			found = append(found, c)
		}
	}
	return found, nil
}

func (b *blog) postsOf(_ context.Context, u user, args struct{ Status string }) ([]post, error) {
	return b.newest(args.Status, func(p post) bool { return p.AuthorID == u.ID }), nil
}

// commentsOn reads the comments once, however many posts there are.
func (b *blog) commentsOn(_ context.Context, posts []post, _ struct{}) ([][]comment, error) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	byPost := map[int][]comment{}
	for _, c := range b.comments {
		byPost[c.PostID] = append(byPost[c.PostID], c)
	}
	lists := make([][]comment, len(posts))
	for i, p := range posts {
		lists[i] = byPost[p.ID]
	}
	return lists, nil
}

func authors[W writing](b *blog) func(context.Context, []W, struct{}) ([]user, error) {
	return func(_ context.Context, writings []W, _ struct{}) ([]user, error) {
		users := make([]user, len(writings))
		for i, w := range writings {
			users[i] = b.users[w.author()-1]
		}
		return users, nil
	}
}

type newPost struct {
	AuthorID            int
	Title, Body, Status string
}

func (b *blog) createPost(_ context.Context, args struct{ Input newPost }) (post, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	in := args.Input
	if in.AuthorID < 1 || in.AuthorID > len(b.users) {
		return post{}, notFound("user", in.AuthorID)
	}
	p := post{entry{len(b.posts) + 1, in.AuthorID, in.Body, time.Now()}, in.Title, in.Status}
	b.posts = append(b.posts, p)
	return p, nil
}

func (b *blog) addComment(_ context.Context, args struct {
	PostID, AuthorID int
	Body             string
}) (comment, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if args.PostID < 1 || args.PostID > len(b.posts) {
		return comment{}, notFound("post", args.PostID)
	}
	if args.AuthorID < 1 || args.AuthorID > len(b.users) {
		return comment{}, notFound("user", args.AuthorID)
	}
	c := comment{entry{len(b.comments) + 1, args.AuthorID, args.Body, time.Now()}, args.PostID}
	b.comments = append(b.comments, c)
	return c, nil
}
