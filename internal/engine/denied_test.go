package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const staffSDL = `
type Query {
  staff(pay: Int @of(subjects: "staff.pay"), where: Where, by: Column, after: String): [Person]
  person(id: Int!): Person  people(ids: [Int]): [Person]  team(id: Int!): Team
  nodes: [Node]  found: [Found]  admin__vault(lock: Lock): Vault!
}
type Mutation { hire: Person  admin__fire(id: Int): Boolean! }
interface Node { id: Int email: String }
type Person implements Node {
  id: Int @id name: String email: String! pay: Int @of(subjects: "staff.pay") team_id: Int meta: JSON tags: [String] boss: Person
}
type Team implements Node { id: Int email: String lead: Person }
type Vault implements Node { id: Int email: String code: String }
union Found = Person | Vault
input Where { name: String pay: Int @of(subjects: "staff.pay") not: Where }
input Lock { pin: Int }
enum Column { name pay @of(subjects: "staff.pay") }`

var staffReplies = map[string]string{
	"staff":  `[{"id":1,"name":"ash","email":"a@x","pay":5,"team_id":3,"boss":2},{"id":2,"name":"elm","email":"e@x","pay":9,"team_id":3,"boss":4}]`,
	"person": `{"id":2,"name":"elm"}`, "people": `[{"id":2,"name":"elm"},{"id":4,"name":"oak"}]`, "team": `{"id":3}`, "hire": `{"id":5}`,
	"nodes": `[{"__typename":"Team","id":3,"email":"t@x"},{"__typename":"Vault","id":7,"code":"c"}]`,
}

// staff returns the engine of a caller who lacks the scope that guards each match.
func staff(t *testing.T, source *graphtest.Source, config engine.Config, matches ...string) *engine.Engine {
	t.Helper()
	g := graphtest.Graph(t, staffSDL, source)
	person := g.Operations[1]
	g.Relations = []*graph.Relation{{On: person.Result, Operation: person, Bound: []int{0}, Bind: func(p graph.Parent) ([]json.RawMessage, *graph.Error) {
		return []json.RawMessage{p.Data}, nil
	}}, {
		// It does not declare its key.
		On: person.Result, Name: "peer", Operation: person, Bound: []int{0}, Bind: func(p graph.Parent) ([]json.RawMessage, *graph.Error) {
			if key := jsonscan.Get(p.Data, "pay"); len(key) > 0 {
				return []json.RawMessage{key}, nil
			}
			return nil, nil
		},
	}}
	policy := schema.Policy{
		AllowWrite: true,
		Relations:  []schema.RelationRule{{Type: "Person", Field: "team", Operation: "team", Args: map[string]string{"id": "team_id"}}},
		Batches:    []schema.BatchRule{{Operation: "person", With: "people", Argument: "ids"}},
	}
	for _, match := range matches {
		policy.Scopes = append(policy.Scopes, schema.ScopeRule{Match: match, Scopes: []string{"hr"}})
	}
	policy.Unmet = policy.Scopes
	s, err := schema.Compile([]*graph.Graph{g}, policy)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := gqlparser.LoadSchema(&ast.Source{Input: s.SDL(0)}); err != nil {
		t.Fatalf("%v: %v in\n%s", matches, err, s.SDL(0))
	}
	return engine.New(s, config)
}

func TestWhatIsDeniedIsNullAndTheRestRuns(t *testing.T) {
	for _, c := range []struct{ match, query, data, errs, calls string }{
		{"Person.email", `{ person(id: 2) { name e: email } }`, `{"person":{"name":"elm","e":null}}`, "person e", "person(id=2)"},
		{"admin.*", `{ admin { vault { id } } team(id: 3) { id } }`, `{"admin":{"vault":null},"team":{"id":3}}`, "admin vault", "team(id=3)"},
		{
			"/admin/*", `query ($l: Lock) { admin { ... on AdminQuery { vault(lock: $l) { nothing { deeper } } } } }`,
			`{"admin":{"vault":null}}`, "admin vault", "",
		},
		{"team", `{ person(id: 2) { team { ...T } } } fragment T on Team { id }`, `{"person":{"team":null}}`, "person team", "person(id=2)"},
		{"Person.team_id", `{ staff @first(n: 1) { team { id } } }`, `{"staff":[{"team":null}]}`, "staff 0 team", "staff()"},
		{"person", `{ staff @first(n: 1) { boss { id name } } }`, `{"staff":[{"boss":{"id":2,"name":null}}]}`, "staff 0 boss name", "staff()"},
		{"person", `{ staff @sort(by: "boss.name") { id } }`, `{"staff":null}`, "staff", "staff()"},
		{"Person.id", `{ staff @first(n: 1) { boss { name } } }`, `{"staff":[{"boss":{"name":null}}]}`, "staff 0 boss name", "staff()"},
		{"Person.email", `{ staff @first(n: 1) { boss { email } } }`, `{"staff":[{"boss":{"email":null}}]}`, "staff 0 boss email", "staff()"},
		{"Person.email", `{ nodes @first(n: 1) { email ... on Team { own: email } } }`, `{"nodes":[{"email":null,"own":"t@x"}]}`, "nodes 0 email", "nodes()"},
		{"Node.email", `{ nodes @first(n: 1) { ... on Team { email } } }`, `{"nodes":[{"email":null}]}`, "nodes 0 email", "nodes()"},
		{"Vault.*", `{ nodes { id ... on Vault { code } } }`, `{"nodes":[{"id":3},null]}`, "nodes 1", "nodes()"},
		{"Vault.*", `{ admin { vault { id } } }`, `{"admin":{"vault":null}}`, "admin vault", ""},
		{"Node.*", `{ person(id: 2) { name ... on Node { id } } }`, `{"person":{"name":"elm","id":null}}`, "person id", "person(id=2)"},
		{"*", `{ team(id: 3) { id } }`, `{"team":null}`, "team", ""},
	} {
		source := &graphtest.Source{Replies: staffReplies}
		r := execute(t, staff(t, source, engine.Config{}, c.match), c.query, `{"l": {"pin": 1}}`)
		r.want(t, c.data, "FORBIDDEN ["+c.errs+"]")
		if len(r.Errors) > 0 {
			r.wantSaid(t, "needs the scope hr")
		}
		wantCalls(t, source, strings.Fields(c.calls)...)
	}
}

func TestWhatIsDeniedCannotBeProbed(t *testing.T) {
	source := &graphtest.Source{Replies: staffReplies}
	e := staff(t, source, engine.Config{}, "Person.pay", "Person.meta", "team")
	for query, variables := range map[string]string{
		`{ staff @filter(where: {pay: {gt: 6}}) { id } }`:                    "",
		`{ staff @filter(where: {or: [{boss: {pay: 1}}]}) { id } }`:          "",
		`{ staff @filter(where: {id: {lt: {field: "pay"}}}) { id } }`:        "",
		`{ staff @filter(where: {team: {id: 3}}) { id } }`:                   "",
		`{ staff @filter(where: {meta: {a: 1}}) { id } }`:                    "",
		`{ staff @sort(by: "-pay") { id } }`:                                 "",
		`{ staff @count(by: "pay") { id } }`:                                 "",
		`query ($w: JSON!) { staff @filter(where: $w) { id } }`:              `{"w": {"pay": 5}}`,
		`{ staff(pay: 5) { id } }`:                                           "",
		`{ staff(where: {not: {pay: 5}}) { id } }`:                           "",
		`{ staff(by: pay) { id } }`:                                          "",
		`query ($w: Where) { staff(where: $w) { id } }`:                      `{"w": {"not": {"pay": 5}}}`,
		`query ($by: Column) { staff(by: $by) { id } }`:                      `{"by": "pay"}`,
		`query ($by: Column = pay) { staff(by: $by) { id } }`:                "",
		`query ($n: Int) { staff(where: {name: "ash", pay: $n}) { id } }`:    `{"n": 5}`,
		`query ($p: String!) { staff @sort(by: ["name", $p]) { id name } } `: `{"p": "boss.pay"}`,
	} {
		execute(t, e, query, variables).wantRefusal(t, "FORBIDDEN", "needs the scope hr")
	}
	wantCalls(t, source)

	// The arguments that are left keep their places.
	execute(t, e, `{ staff(after: "a", by: name) @encode(paths: "after") { id peer { id } } }`, "").want(t, `{"staff":[{"id":1,"peer":null},{"id":2,"peer":null}]}`)
	wantCalls(t, source, `staff(by="name" after="YQ==")`)
}

func TestHintsAndIntrospectionLeaveOutWhatIsDenied(t *testing.T) {
	e := staff(t, &graphtest.Source{}, engine.Config{}, "Person.pay", "admin.*", "Vault.*")
	for _, query := range []string{
		`{ staff { pa } }`, `{ staff { zzzzz } }`, `{ staff }`, `{ staff(pa: 1) { id } }`, `{ staff(where: {zzzzz: 1}) { id } }`, `{ staff(by: z) { id } }`,
		`{ staff @sort(by: "pa") { id } }`, `{ admi { x } }`, `{ vaul }`, `{ found { zzzzz } }`, `{ found { ... on Vaul { id } } }`, `{ nodes { cod } }`,
		`{ __schema { types { name fields { name args { name } } inputFields { name } enumValues { name } possibleTypes { name } } } }`,
		`{ a: __type(name: "Vault") { name } b: __type(name: "Lock") { name } }`,
	} {
		got := strings.ToLower(string(e.Execute(t.Context(), engine.Request{Query: query}).JSON))
		for _, word := range []string{"pay", "admin", "vault", `"lock"`, "fire", " code"} {
			if strings.Contains(got, word) {
				t.Errorf("%s shows %s: %.400s", query, word, got)
			}
		}
	}
}

func TestADeniedWriteStopsTheWholeMutation(t *testing.T) {
	var log bytes.Buffer
	source := &graphtest.Source{Replies: staffReplies}
	e := staff(t, source, engine.Config{Audit: slog.New(slog.NewTextHandler(&log, nil))}, "admin.*")
	req := engine.Request{Query: `mutation { hire { id } admin { fire(id: 1) } }`}
	ctx, outcome := access.WithOutcome(t.Context())
	resp := e.Execute(ctx, req)
	parse(t, resp).want(t, `{"hire":null,"admin":{"fire":null}}`, "SKIPPED [hire]", "FORBIDDEN [admin fire]")
	wantCalls(t, source)
	if scopes, _ := outcome.Read(); !resp.Failed || len(scopes) != 1 || !strings.Contains(log.String(), "address=admin.fire") || !strings.Contains(log.String(), "outcome=FORBIDDEN") {
		t.Errorf("failed is %t, the scopes needed are %q, and the log is %s", resp.Failed, scopes, &log)
	}
	if x := e.Explain(req); x.Valid || len(x.Calls) > 0 || x.Errors[0].Code != "FORBIDDEN" || !e.Denies(req) || e.Denies(engine.Request{Query: `mutation { hire { id } }`}) {
		t.Errorf("got %s", x.JSON())
	}
	execute(t, staff(t, source, engine.Config{}, "admin.*", "hire"), req.Query, "").want(t, `{"hire":null,"admin":{"fire":null}}`, "FORBIDDEN [hire]", "FORBIDDEN [admin fire]")
}

func TestABatchIsNotUsedIfItsReadIsDenied(t *testing.T) {
	for match, want := range map[string]int{"team": 2, "people": 3} {
		source := &graphtest.Source{Replies: staffReplies}
		execute(t, staff(t, source, engine.Config{}, match), `{ staff { boss { name } } }`, "")
		if calls := source.Calls(); len(calls) != want {
			t.Errorf("with %s denied the calls are %q", match, calls)
		}
	}
}

func TestACallCannotAmountToOneThatIsDeniedOrGuarded(t *testing.T) {
	g := graphtest.Graph(t, `type Query { file: JSON open: Int shut: Int user: User } type User { id: Int email: String }`, nil)
	g.Executor = &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		allowed, _ := json.Marshal([]bool{call.Allows(g.Operations[1]), call.Allows(g.Operations[2]), call.Allows(g.Operations[3])})
		return graph.Result{Data: allowed}
	}}
	execute(t, lacking(t, g, "shut", "User.email"), `{ file }`, "").want(t, `{"file":[true,false,false]}`)
}

func lacking(t *testing.T, g *graph.Graph, matches ...string) *engine.Engine {
	t.Helper()
	var policy schema.Policy
	for _, match := range matches {
		policy.Unmet = append(policy.Unmet, schema.ScopeRule{Match: match, Scopes: []string{"hr"}})
	}
	s, err := schema.Compile([]*graph.Graph{g}, policy)
	if err != nil {
		t.Fatal(err)
	}
	return engine.New(s, engine.Config{})
}

func TestWhatIsDeniedIsNotPushedDown(t *testing.T) {
	var asked string
	g := graphtest.Graph(t, `
		type Query { books: [Book] @of(subjects: "books") authors: [Author] @of(subjects: "authors") }
		type Book { id: Int cost: Int @of(subjects: "books.cost") author: Author @via(read: "authors") notes(cost: Int @of(subjects: "books.cost"), n: Int): String }
		type Author { name: String }`,
		&graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
			for _, f := range call.Selection[0].Fields {
				args, _ := json.Marshal(f.Args)
				asked += f.Field.Name + string(args) + " "
			}
			return data(`[{"id":1}]`)
		}})
	g.Selective = true
	execute(t, lacking(t, g, "books.cost", "authors"), `{ books @sort(by: "notes") { cost author { name } notes(n: 2) } }`, "").
		want(t, `{"books":[{"cost":null,"author":null,"notes":null}]}`, "FORBIDDEN [books 0 cost]", "FORBIDDEN [books 0 author]")
	if asked != "notes[null,2] notes[null,null] " {
		t.Errorf("the source was asked for %s", asked)
	}
}

func TestEachDeniedFieldHasAnErrorHoweverLongTheList(t *testing.T) {
	source := &graphtest.Source{Replies: map[string]string{"staff": "[" + strings.Repeat(`{"id":1},`, 12) + `{"id":2,"boss":{"id":3}}]`}}
	r := execute(t, staff(t, source, engine.Config{}, "Person.pay", "Person.email"), `{ staff { pay boss { email } } }`, "")
	if n := len(r.Errors); n != 11 || !strings.Contains(r.Errors[n-1].Message, "Person.email. 3 more values") {
		t.Errorf("got %+v", r.Errors)
	}
}

func TestAnErrorDoesNotQuoteARecordAtAnyDepthOfEscaping(t *testing.T) {
	body := `{"pay":12345}`
	for range 3 {
		source := &graphtest.Source{Answer: func(context.Context, *graph.Call) graph.Result {
			return graph.Result{Err: &graph.Error{Code: "HTTP_409", Message: "the API answered 409 Conflict", Quote: body}}
		}}
		got := staff(t, source, engine.Config{}, "Person.pay").Execute(t.Context(), engine.Request{Query: `{ staff { id } }`}).JSON
		if bytes.Contains(got, []byte("12345")) || !bytes.Contains(got, []byte("409 Conflict")) {
			t.Errorf("got %s", got)
		}
		body = `{"cause":` + schema.Quote(body) + `}`
	}
}

func TestAPartialErrorAboutADeniedFieldIsNotShown(t *testing.T) {
	source := &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		record := `{"__typename":"Person","id":1,"team_id":3,"lead":{"pay":null}}`
		paths := []string{"pay", "lead pay"}
		if call.Operation.Name != "team" {
			record, paths = "["+record+"]", []string{"0 pay", "0 boss pay"}
		} else {
			paths = paths[1:]
		}
		result := data(record)
		for _, path := range paths {
			result.Partial = append(result.Partial, &graph.Error{Code: "BAD_REPLY", Message: "12345 does not fit", Path: strings.Fields(path)})
		}
		return result
	}}
	for _, query := range []string{`{ staff { id } }`, `{ nodes { id } }`, `{ staff @filter(where: {team: {id: 1}}) { id } }`} {
		for match, shown := range map[string]bool{"Person.pay": false, "Person.name": true} {
			got := staff(t, source, engine.Config{}, match).Execute(t.Context(), engine.Request{Query: query}).JSON
			if bytes.Contains(got, []byte("12345")) != shown {
				t.Errorf("with %s denied, %s gives %s", match, query, got)
			}
		}
	}
}
