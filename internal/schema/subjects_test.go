package schema_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const librarySDL = `
type Query {
  list_books(where: BookWhere, order_by: [BookColumn!]! = [id], limit: Int): [Book] @of(subjects: "books")
  get_books(id: Int! @of(subjects: "books.id")): Book @of(subjects: "books")
  list_authors: [Author] @of(subjects: "authors")
  audit__list_log: [Log] @of(subjects: "audit/log")
}
type Mutation {
  insert_books(input: NewBook!): Book @of(subjects: "books")
  update_books(id: Int! @of(subjects: "books.id"), set: BookChange!): Book @of(subjects: "books")
  delete_books(id: Int! @of(subjects: "books.id")): Book @of(subjects: "books")
}
type Book {
  id: Int @of(subjects: "books.id") title: String @of(subjects: "books.title") cost: Int @of(subjects: "books.cost")
  author: Author @of(subjects: "authors") @via(read: "list_authors")
}
type Author { name: String @of(subjects: "authors.name") books(where: BookWhere): [Book] @via(read: "list_books") }
type Log { line: String @of(subjects: "audit/log.line") }
input BookWhere { title: String @of(subjects: "books.title") cost: Range @of(subjects: "books.cost") not: BookWhere }
input Range { gt: Int }
input NewBook { title: String! @of(subjects: "books.title") cost: Int @of(subjects: "books.cost") }
input BookChange { title: String @of(subjects: "books.title") cost: Int @of(subjects: "books.cost") }
enum BookColumn { id @of(subjects: "books.id") title @of(subjects: "books.title") cost @of(subjects: "books.cost") }`

// outline writes the source's types as Type{members}.
func outline(s *schema.Schema) string {
	var all []string
	for _, t := range s.Types {
		if t.Def == nil || s.IsOwn(t) {
			continue
		}
		names := schema.Names(t.AllFields())
		for _, v := range t.Values {
			names = append(names, v.Name)
		}
		all = append(all, t.Name+"{"+strings.Join(names, " ")+"}")
	}
	return strings.Join(all, " ")
}

func TestFiltersMatchSubjects(t *testing.T) {
	const (
		reads   = "list_books:q get_books:q list_authors:q audit.list_log:q"
		filters = "BookColumn{id title cost} BookWhere{title cost not} "
	)
	globs := strings.Fields
	for _, c := range []struct {
		policy           schema.Policy
		ops, types, skip string
	}{
		{
			schema.Policy{Exclude: globs("books.cost")}, reads,
			"Author{name books} Book{id title author} BookColumn{id title} BookWhere{title not} Log{line}", "writes are off",
		},
		{
			schema.Policy{Exclude: globs("books audit.*"), AllowWrite: true}, "list_authors:q",
			"Author{name}", `books is excluded by "books"`,
		},
		{
			schema.Policy{Exclude: globs("*.id books.title *.line"), AllowWrite: true}, "list_books:q list_authors:q",
			"Author{name books} Book{cost author} BookColumn{cost} BookWhere{cost not} Range{gt}", `audit.log.line is excluded by "*.line"`,
		},
		{
			schema.Policy{Include: globs("books")}, "list_books:q get_books:q",
			"Book{id title cost} " + filters + "Range{gt}", "matches no Options.Include",
		},
		{schema.Policy{Include: globs("list_books")}, "list_books:q", "Book{id title cost} " + filters + "Range{gt}", "matches no Options.Include"},
		{
			schema.Policy{Include: globs("books.title authors")}, "list_books:q list_authors:q",
			"Author{name books} Book{title author} BookColumn{title} BookWhere{title not}", "books.id matches no Options.Include",
		},
		{
			schema.Policy{Include: globs("books authors"), MarkWrite: globs("list_authors"), AllowWrite: true, WriteInclude: globs("authors")},
			"list_books:q get_books:q list_authors:m", "Author{name books} Book{id title cost} " + filters + "Range{gt}", "matches no Options.WriteInclude",
		},
		{
			schema.Policy{Include: globs("*te_books insert_books"), AllowWrite: true, WriteInclude: globs("books.cost")}, "update_books:m",
			"Book{id title cost} BookChange{cost}", "books.title matches no Options.WriteInclude",
		},
		{schema.Policy{Include: globs("audit.log"), Exclude: globs("audit.log.*")}, "", "", `audit.log is excluded by "audit.log.*"`},
	} {
		s := compile(t, graphtest.Graph(t, librarySDL, nil), c.policy)
		hasReason := slices.ContainsFunc(s.Skips, func(skip graph.Skip) bool { return skip.Reason == c.skip })
		if addresses(s) != c.ops || outline(s) != c.types || !hasReason || len(s.Operations)+len(s.Skips) != 7 {
			t.Errorf("%+v\n got %s\n     %s\n     %v\nwant %s\n     %s\n     %q", c.policy, addresses(s), outline(s), s.Skips, c.ops, c.types, c.skip)
		}
	}
}

func TestADefaultDoesNotNameWhatIsGone(t *testing.T) {
	g := graphtest.Graph(t, librarySDL, nil)
	wantSDL(t, compile(t, g, schema.Policy{Exclude: []string{"books.id"}}), "order_by: [BookColumn!], limit")
	wantSDL(t, compile(t, g, schema.Policy{Exclude: []string{"books.cost"}}), "order_by: [BookColumn!]! = [id], limit")
}

func TestSubjectsOfAMount(t *testing.T) {
	g, other := graphtest.Graph(t, librarySDL, nil), graphtest.Graph(t, librarySDL, nil)
	mounts := map[*graph.Graph]*schema.Mount{
		g:     {Name: "db", Policy: schema.Policy{Include: []string{"books"}, Exclude: []string{"books.title"}}},
		other: {Name: "copy"},
	}
	s, err := schema.Compile([]*graph.Graph{g, other}, schema.Policy{Mounts: mounts, Exclude: []string{"db.books.cost"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(s); !strings.Contains(got, "db_Book{id} ") || !strings.Contains(got, "copy_Book{id title cost author}") {
		t.Errorf("got %s", got)
	}
	_, err = schema.Compile([]*graph.Graph{g}, schema.Policy{Mounts: mounts, Exclude: []string{"books.cost"}, MarkRead: []string{"db.books"}})
	for _, want := range []string{`"books.cost" matches no operation, table or column; did you mean "db.books.cost"?`, `Options.MarkRead "db.books" matches no operation;`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADeclaredRelationGoesWithItsKey(t *testing.T) {
	rule := schema.RelationRule{Type: "Book", Field: "same", Operation: "list_books", Args: map[string]string{"limit": "cost"}}
	for exclude, want := range map[string]int{"books.title": 1, "books.cost": 0} {
		s := compile(t, graphtest.Graph(t, librarySDL, nil), schema.Policy{Exclude: []string{exclude}, Relations: []schema.RelationRule{rule}})
		if got := len(s.Relations()); got != want {
			t.Errorf("without %s there are %d relations", exclude, got)
		}
	}
}

func TestAnyExclusionLeavesAValidSchema(t *testing.T) {
	subjects := strings.Fields("books books.id books.title books.cost authors authors.name audit.log audit.log.line")
	rng := rand.New(rand.NewPCG(9, 9))
	for range 100 {
		policy := schema.Policy{AllowWrite: rng.IntN(2) == 0}
		for range 1 + rng.IntN(4) {
			policy.Exclude = append(policy.Exclude, subjects[rng.IntN(len(subjects))])
		}
		s := compile(t, graphtest.Graph(t, librarySDL, nil), policy)
		for _, glob := range policy.Exclude {
			if column, ok := strings.CutPrefix(glob, "books."); ok && strings.Contains(outline(s), column) {
				t.Fatalf("%v leaves %s", policy.Exclude, outline(s))
			}
		}
		if s.Root.Reads+s.Root.Writes != len(s.Operations) || (s.Root.Mutation != nil) != (s.Root.Writes > 0) {
			t.Fatalf("%v: the root counts %d and %d of %s", policy.Exclude, s.Root.Reads, s.Root.Writes, addresses(s))
		}
	}
}

func TestWithholdingEveryColumnWithholdsTheTable(t *testing.T) {
	g := graphtest.Graph(t, `
		type Query { list_books: [Book] @of(subjects: "books") count_books: Int @of(subjects: "books") ping: Int }
		type Book { id: Int @of(subjects: "books.id") cost: Int @of(subjects: "books.cost") }`, nil)
	for glob, want := range map[string]string{"books.*": "ping:q", "b*.*": "ping:q", "books.c*": "list_books:q count_books:q ping:q"} {
		for _, policy := range []schema.Policy{{Exclude: []string{glob}}, {Unmet: []schema.ScopeRule{{Match: glob, Scopes: []string{"a"}}}}} {
			if got := addresses(compile(t, g, policy)); got != want {
				t.Errorf("%+v leaves %s, want %s", policy, got, want)
			}
		}
	}
}

func TestTheTwinsThatARuleLeavesOpenAreNoted(t *testing.T) {
	g := graphtest.Graph(t, `
		type Query { me(like: UserInput): User all: [SimpleUser] }
		type User { id: Int email: String } type SimpleUser { id: Int email: String } input UserInput { id: Int email: String }`, nil)
	s := compile(t, g, schema.Policy{Scopes: []schema.ScopeRule{{Match: "User.email", Scopes: []string{"a"}}}})
	if notes := strings.Join(s.Notes, "\n"); !strings.Contains(notes, "does not guard SimpleUser.email, UserInput.email;") {
		t.Errorf("got %q", notes)
	}
}

func TestAnInterfaceAndItsMembersAgreeWhenADefaultGoes(t *testing.T) {
	g := graphtest.Graph(t, `
		type Query { all: [Box] } input Like { a: Int b: Int }
		interface Box { size(like: Like! = {a: 1}): Int }
		type Bag implements Box { size(like: Like! = {a: 1}): Int }
		type Tin implements Box { size(like: Like! = {b: 1}): Int }`, nil)
	for _, match := range []string{"Like.a", "Like.b"} {
		sdl := compile(t, g, schema.Policy{Unmet: []schema.ScopeRule{{Match: match, Scopes: []string{"a"}}}}).SDL(0)
		if strings.Contains(sdl, "Like!") || strings.Count(sdl, "size(like: Like") != 3 {
			t.Errorf("without %s: %s", match, sdl)
		}
	}
}
