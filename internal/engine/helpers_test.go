package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const shopSDL = `
type Query {
  "List items." shop__items(state: State, tags: [String], page_size: Int @wire(name: "page[size]")): [Item]
  shop__item(id: Int!): Item
  shop__strict: Strict
  shop__must: Strict!
  shop__old: Int @deprecated(reason: "Use item.")
  shop__find: [Found]
  shop__node: Node
  shop__text: String
  shop__stock__count(day: Date, price: Decimal, ratio: Float, key: ID, on: Boolean, filter: JSON): Int
  people__me: Person
}
type Mutation {
  shop__add(input: ItemInput!): Item
  shop__drop(id: Int!): Boolean
  files__upload(input: Upload): Boolean
}
interface Node { id: Int }
"A thing for sale."
type Item implements Node {
  id: Int name: String state: State meta: JSON tags: [String] owner: Person parent: Item grid: [[Int]]
  plus_1: Int @wire(name: "+1") sku: String @deprecated(reason: "Gone.")
}
type Person implements Node { id: Int @id name: String }
type Strict { name: String! rows: [Strict!] }
union Found = Item | Person
enum State { open "Sold out." closed on_hold @wire(name: "on hold") }
input ItemInput { name: String! unit_price: Decimal @wire(name: "unit-price") state: State parts: [ItemInput!] meta: JSON file: Upload }
input Upload { text: String @id base64: String }
`

var usual = engine.Limits{Depth: 10, Fields: 500, Calls: 200, InFlight: 16, DocumentBytes: 256 << 10, ResultBytes: 64 << 20}

func newEngine(tb testing.TB, source *graphtest.Source, limits engine.Limits) *engine.Engine {
	tb.Helper()
	return engine.New(graphtest.Schema(tb, shopSDL, source), engine.Config{Limits: limits, Forward: []string{"Authorization"}})
}

type reply struct {
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Locations  []struct{ Line, Column int }
		Path       []any
		Extensions struct {
			Code, Hint string
			Status     int
		}
	}
	Extensions json.RawMessage
}

func parse(t *testing.T, resp engine.Response) reply {
	t.Helper()
	var r reply
	if err := json.Unmarshal(resp.JSON, &r); err != nil {
		t.Fatalf("%v in %.300s", err, resp.JSON)
	}
	if resp.HasErrors != (len(r.Errors) > 0) || (resp.Refusal != "") != (r.Data == nil) {
		t.Errorf("the flags %t and %q do not fit %.300s", resp.HasErrors, resp.Refusal, resp.JSON)
	}
	return r
}

func execute(t *testing.T, e *engine.Engine, query, variables string) reply {
	t.Helper()
	return parse(t, e.Execute(t.Context(), engine.Request{Query: query, Variables: []byte(variables)}))
}

// want checks the data, and each error as "CODE [path]".
func (r reply) want(t *testing.T, data string, errs ...string) {
	t.Helper()
	var got []string
	for _, e := range r.Errors {
		got = append(got, fmt.Sprintf("%s %v", e.Extensions.Code, e.Path))
	}
	if string(r.Data) != data || !slices.Equal(got, errs) {
		t.Errorf("got  %.400s %q\nwant %s %q\n%+v", r.Data, got, data, errs, r.Errors)
	}
}

// wantRefusal checks that nothing ran, and what the first error says.
func (r reply) wantRefusal(t *testing.T, code string, phrases ...string) {
	t.Helper()
	if r.Data != nil || len(r.Errors) == 0 || r.Errors[0].Extensions.Code != code || r.Errors[0].Extensions.Hint == "" {
		t.Fatalf("got %.200s %+v, want a refusal with %s and a hint", r.Data, r.Errors, code)
	}
	r.wantSaid(t, phrases...)
}

func (r reply) wantSaid(t *testing.T, phrases ...string) {
	t.Helper()
	said := r.Errors[0].Message + " " + r.Errors[0].Extensions.Hint
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Errorf("%q does not say %q", said, phrase)
		}
	}
}

func wantCalls(t *testing.T, source *graphtest.Source, want ...string) {
	t.Helper()
	if got := source.Calls(); !slices.Equal(got, want) {
		t.Errorf("got the calls %q, want %q", got, want)
	}
}

// repeat joins n copies of format, with <n> and <next> filled in.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("<n>", fmt.Sprint(i), "<next>", fmt.Sprint(i+1)).Replace(format))
	}
	return b.String()
}
