package schema_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
	"github.com/skein-mcp/skein/internal/text/names"
)

// compile also checks that another implementation accepts the SDL.
func compile(t *testing.T, g *graph.Graph, policy schema.Policy) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]*graph.Graph{g}, policy)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := gqlparser.LoadSchema(&ast.Source{Input: s.SDL(0)}); err != nil {
		t.Fatalf("%v in\n%s", err, s.SDL(0))
	}
	return s
}

func addresses(s *schema.Schema) string {
	var all []string
	for _, op := range s.Operations {
		all = append(all, op.Address+":"+op.Kind()[:1])
	}
	return strings.Join(all, " ")
}

func wantSDL(t *testing.T, s *schema.Schema, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if sdl := s.SDL(0); !strings.Contains(sdl, part) {
			t.Errorf("no %q in\n%s", part, sdl)
		}
	}
}

const shopSDL = `
type Query { shop__catalog__list: [Item] shop__token: String admin__users: Secret }
type Mutation { shop__add: Item shop__search: [Item] admin__wipe: Boolean }
type Item { id: Int }
type Secret { key: String }`

func TestPolicy(t *testing.T) {
	for _, c := range []struct {
		policy     schema.Policy
		want, skip string
	}{
		{schema.Policy{}, "shop.catalog.list:q shop.token:q admin.users:q", "writes are off"},
		{schema.Policy{WriteInclude: []string{"shop.add"}}, "shop.catalog.list:q shop.token:q admin.users:q", "writes are off"},
		{schema.Policy{Include: []string{"shop.*"}, Exclude: []string{"*.token"}}, "shop.catalog.list:q", `excluded by "*.token"`},
		{schema.Policy{Include: []string{"/s*/*log/*", "/admin/wipe"}, AllowWrite: true}, "shop.catalog.list:q admin.wipe:m", "matches no Options.Include"},
		{schema.Policy{Exclude: []string{"/shop/*"}, AllowWrite: true, WriteInclude: []string{"shop.add"}}, "admin.users:q", "matches no Options.WriteInclude"},
		{schema.Policy{Include: []string{"shop.*"}, MarkRead: []string{"*search", "*token"}, MarkWrite: []string{"*token"}}, "shop.catalog.list:q shop.search:q", "writes are off"},
	} {
		s := compile(t, graphtest.Graph(t, shopSDL, nil), c.policy)
		hasReason := slices.ContainsFunc(s.Skips, func(skip graph.Skip) bool { return skip.Reason == c.skip })
		if got := addresses(s); got != c.want || !hasReason || len(s.Operations)+len(s.Skips) != 6 {
			t.Errorf("%+v\n got %s with the skips %v\nwant %s and %q", c.policy, got, s.Skips, c.want, c.skip)
		}
		if (s.Type("Secret") != nil) != strings.Contains(c.want, "admin.users") {
			t.Errorf("%+v: a type must be exposed just when an operation reaches it", c.policy)
		}
	}
}

func TestOnlyItsAddressMakesADestructiveWriteARead(t *testing.T) {
	g := graphtest.Graph(t, shopSDL, nil)
	g.Operations[5].Effect = graph.Destructive
	for glob, want := range map[string]bool{"/admin/wipe": false, "admin.*": false, "admin.wipe": true} {
		if got := compile(t, g, schema.Policy{MarkRead: []string{glob}}).Operation("admin.wipe") != nil; got != want {
			t.Errorf("%s makes it a read: %t", glob, got)
		}
	}
}

func TestAGlobThatMatchesNothingIsAnError(t *testing.T) {
	_, err := schema.Compile([]*graph.Graph{graphtest.Graph(t, shopSDL, nil)},
		schema.Policy{Exclude: []string{"admin", "/shop/tokn"}, WriteInclude: []string{""}, MarkWrite: []string{"shop.token*n"}})
	for _, want := range []string{`Options.Exclude "admin" matches no operation; did you mean "admin.*"?`, `"/shop/token"`, `Options.WriteInclude ""`, "Options.MarkWrite"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCollisionsDoNotDependOnOrderOrFilters(t *testing.T) {
	g := graphtest.Graph(t, `
		type Query { a__x: A @wire(name: "get-it") a__y: B @wire(name: "get_it") a__b: Int a__b__c: C _skein__z: Int }
		type Mutation { a__w: Int @wire(name: "get_it") }
		type A @wire(name: "Thing") { p: Int @wire(name: "a-b") q: Int @wire(name: "a_b") }
		type B @wire(name: "Thing") { e: E }
		type C @wire(name: "Query") { n: Int }
		enum E { t @wire(name: "true") u @wire(name: "a b") v @wire(name: "a_b") }`, nil)
	want := map[string]string{
		"GET /a/x": "a.get_it_" + names.Suffix("GET /a/x") + " Thing", "GET /a/y": "a.get_it Thing_" + names.Suffix("B"),
		"POST /a/w": "a.get_it_" + names.Suffix("POST /a/w") + " Int", "GET /a/b": "a.b_" + names.Suffix("GET /a/b") + " Int",
		"GET /a/b/c": "a.b.c QueryType", "GET /_skein/z": "_skein_" + names.Suffix("_skein") + ".z Int",
	}
	rng := rand.New(rand.NewPCG(7, 8))
	for range 20 {
		rng.Shuffle(len(g.Operations), func(i, j int) { g.Operations[i], g.Operations[j] = g.Operations[j], g.Operations[i] })
		s := compile(t, g, schema.Policy{AllowWrite: true, Exclude: []string{g.Operations[0].Path}})
		for _, op := range s.Operations {
			if got := op.Address + " " + op.Field.Type.Name; got != want[op.Def.Origin] {
				t.Fatalf("%s is %s, want %s", op.Def.Origin, got, want[op.Def.Origin])
			}
		}
		if all := strings.Join(s.Warnings, "\n"); len(s.Warnings) != 3 || !strings.Contains(all, "GET /a/y and GET /a/x both become a.get_it") {
			t.Fatalf("got the warnings %s", all)
		}
	}
	wantSDL(t, compile(t, g, schema.Policy{}), "a_b_"+names.Suffix("a-b")+": Int\n  a_b: Int", "_true\n  a_b_"+names.Suffix("a b")+"\n  a_b\n")
}

func TestWhatGraphQLForbidsIsRepaired(t *testing.T) {
	s := compile(t, graphtest.Graph(t, `
		type Mutation { add("Which one" old: Int! @deprecated(reason: "Use input."), input: A!): Int }
		input A { b: B! list: [A!]! }
		input B { a: A! }`, nil), schema.Policy{AllowWrite: true})
	wantSDL(t, s, "_skein: _SkeinQuery", `"Which one. Deprecated: Use input."`+"\n    old: Int!\n", "b: B!\n  list: [A!]!", "a: A\n")
}

func TestDescriptionsSurviveTheSDL(t *testing.T) {
	for _, text := range []string{`say "hi" \`, "two\n\n  lines with \"\"\" and \\", "bell\a\nand\rreturn", "ends in a quote\n\""} {
		g := graphtest.Graph(t, `type Query { a: Int }`, nil)
		g.Operations[0].Summary = text
		parsed := gqlparser.MustLoadSchema(&ast.Source{Input: compile(t, g, schema.Policy{}).SDL(0)})
		if got := parsed.Query.Fields[0].Description; got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}

func TestOwnOperationsAreCallableButNotListed(t *testing.T) {
	own := graphtest.Graph(t, `type Query { saved: Item } type Item { size: Int }`, nil)
	s := compile(t, graphtest.Graph(t, shopSDL, nil), schema.Policy{Own: own, Include: []string{"*.list"}})
	wantSDL(t, s, "_skein: _SkeinQuery", "saved: _SkeinItem")
	if addresses(s) != "shop.catalog.list:q" || s.Root.Reads != 1 || s.Operation("_skein.saved") == nil || !s.IsOwn(s.Type("_SkeinItem")) || s.IsOwn(s.Type("Item")) {
		t.Errorf("got %s with %d reads", addresses(s), s.Root.Reads)
	}
}
