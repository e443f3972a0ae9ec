package resolvers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"testing"
	"time"

	"github.com/skein-mcp/skein/source/resolvers"
)

func TestLeavesAndLists(t *testing.T) {
	type base struct{ Serial uint64 }
	type thing struct {
		*base
		Label           string `json:"name"`
		Made            time.Time
		Address         netip.Addr
		Meta            map[string]any
		Needed, Perhaps []int
		Grid            [][]string
		Shade, Unset    string
		Big             int64
	}
	server := serve(t, `
		scalar DateTime  scalar IP  scalar JSON  enum Shade { DARK }
		type Query { things: [Thing] }
		type Thing { serial: ID  name: String  made: DateTime  address: IP  meta: JSON  needed: [Int]!  perhaps: [Int]
			grid: [[String!]!]  shade: Shade  unset: Shade  big: Int }`,
		constant("Query.things", []*thing{nil, {
			base: &base{7}, Label: "a", Made: time.Unix(0, 0).UTC(), Address: netip.MustParseAddr("127.0.0.1"),
			Meta: map[string]any{"k": 1}, Grid: [][]string{nil, {"x"}}, Shade: "DARK", Big: math.MaxInt64,
		}, {}}))
	expect(t, server, `{ things { serial } }`, `{"things":[null,{"serial":"7"},{"serial":null}]}`)
	expect(t, server, `{ things @first(n: 2) { name made address meta needed perhaps grid shade unset big } }`,
		`{"things":[null,{"name":"a","made":"1970-01-01T00:00:00Z","address":"127.0.0.1","meta":{"k":1},"needed":[],"perhaps":null,`+
			`"grid":[[],["x"]],"shade":"DARK","unset":null,"big":9223372036854775807}]}`)
}

func TestNullsPropagate(t *testing.T) {
	type item struct {
		Name  *string
		Shade string
		Size  float64
	}
	server := serve(t, `
		enum Shade { DARK }
		type Query { loose: [Item]  tight: [Item!]  odd: Item  must: Item!  one: Int }
		type Item { name: String!  shade: Shade  size: Float  fails: Int! }`,
		constant("Query.loose", []item{{Name: new("a")}, {}}), constant("Query.tight", []item{{Name: new("a")}, {}}),
		constant("Query.odd", item{new("a"), "PALE", math.NaN()}), constant("Query.must", (*item)(nil)), constant("Query.one", 1),
		resolvers.Field("Item.fails", func(context.Context, item, none) (int, error) { return 0, fmt.Errorf("no") }))
	expect(t, server, `{ loose { name } }`, `{"loose":[{"name":"a"},null]}`, "[loose 1 name]")
	expect(t, server, `{ tight { name } one }`, `{"tight":null,"one":1}`, "[tight 1 name]")
	expect(t, server, `{ must { name } one }`, `null`, "[must]")
	expect(t, server, `{ tight @first(n: 1) { fails } one }`, `{"tight":null,"one":1}`, "[tight 0 fails] RESOLVER_ERROR no")
	expect(t, server, `{ odd { name shade size } }`, `{"odd":{"name":"a","shade":null,"size":null}}`,
		`[odd shade] BAD_REPLY The resolver's result does not fit the schema: "PALE" is not a value of Shade`, "[odd size] BAD_REPLY")
}

type (
	pet interface{ sound() string }
	dog struct {
		Name   string
		Friend pet
		Chip   int `json:"-"`
	}
	feline struct{ Name string }
	fish   struct{ Fins int }
	rock   struct{}
)

func (dog) sound() string     { return "woof" }
func (*feline) sound() string { return "purr" }

func TestAbstractTypes(t *testing.T) {
	server := serve(t, `
		type Query { pets: [[Pet]]  any: [Any]  cat: Pet }
		interface Pet { name: String! }
		type Dog implements Pet { name: String!  friend: Pet  story: String }
		type Cat implements Pet { name: String! }
		type Fish { fins: Int }
		union Any = Dog | Fish`,
		constant("Query.pets", [][]pet{{dog{"Rex", dog{"Bo", &feline{"Tom"}, 2}, 1}, nil}}),
		constant("Query.any", []any{fish{3}, &dog{Name: "Rex"}, rock{}}),
		constant("Query.cat", feline{"Kit"}),
		resolvers.Type[feline]("Cat"),
		resolvers.Field("Dog.story", func(_ context.Context, d *dog, _ none) (string, error) {
			return fmt.Sprintf("%d %T %s", d.Chip, d.Friend, d.Friend.sound()), nil
		}))
	expect(t, server, `{ pets { name ... on Dog { story friend { ... on Dog { story friend { __typename name } } } } } }`,
		`{"pets":[[{"name":"Rex","story":"1 resolvers_test.dog woof","friend":{"story":"2 *resolvers_test.feline purr",`+
			`"friend":{"__typename":"Cat","name":"Tom"}}},null]]}`)
	expect(t, server, `{ cat { __typename } any { __typename ... on Fish { fins } } }`,
		`{"cat":{"__typename":"Cat"},"any":[{"__typename":"Fish","fins":3},{"__typename":"Dog"},null]}`,
		"[any 2] BAD_REPLY The resolver's result does not fit the schema: the value: resolvers_test.rock stands for no member of Any")
}

func TestArguments(t *testing.T) {
	type (
		page struct {
			Size  int8
			Order []string
		}
		args struct {
			ID    int
			Pages []page
			Note  **string
			Since *time.Time
			By    map[string]any
			Raw   json.RawMessage
		}
	)
	server := serve(t, `
		scalar DateTime  scalar Blob  enum Order { UP DOWN }
		input Page { size: Int! = 10  order: [Order!] = UP }
		input By @oneOf { id: ID  name: String }
		type Query { echo(id: ID = 5, pages: [Page!] = {size: 1}, note: String, since: DateTime, by: By, raw: Blob): String }`,
		resolvers.Root("Query.echo", func(_ context.Context, a args) (string, error) {
			note := "omitted"
			if a.Note != nil && *a.Note == nil {
				note = "null"
			} else if a.Note != nil {
				note = **a.Note
			}
			return fmt.Sprintf("%d %v %s %v %v %s", a.ID, a.Pages, note, a.Since, a.By, a.Raw), nil
		}))
	expect(t, server, `{ echo }`, `{"echo":"5 [{1 [UP]}] omitted <nil> map[] "}`)
	expect(t, server, `{ echo(id: null, pages: [{}, {order: null}], note: null) }`, `{"echo":"0 [{10 [UP]} {10 []}] null <nil> map[] "}`)
	expect(t, server, `{ echo(id: "8", note: "hi", since: "2030-01-01T00:00:00Z", by: {id: 3}, raw: [1.50]) }`,
		`{"echo":"8 [{1 [UP]}] hi 2030-01-01 00:00:00 +0000 UTC map[id:3] [1.50]"}`)
	for given, want := range map[string]string{
		`id: "x"`:                `id: "x" is not a value of ID`,
		`id: "null"`:             `id: "null" is not a value of ID`,
		`pages: {size: 300}`:     "pages: item 0: size: 300 is not a value of Int",
		`since: "now"`:           "since: parsing time",
		`by: {id: 1, name: "a"}`: "By takes exactly one field",
	} {
		expect(t, server, `{ echo(`+given+`) }`, `{"echo":null}`, "[echo] BAD_ARGUMENT Query.echo: "+want)
	}
}

func TestValueThatHoldsItself(t *testing.T) {
	type node struct{ Next []*node }
	loop, shared := &node{}, &node{}
	loop.Next = []*node{loop, loop}
	server := serve(t, `type Query { loop: Node  twice: Node }  type Node { next: [Node!]! }`,
		constant("Query.loop", loop), constant("Query.twice", node{[]*node{shared, shared}}))
	expect(t, server, `{ loop { __typename } twice { next { next { __typename } } } }`, `{"loop":null,"twice":{"next":[{"next":[]},{"next":[]}]}}`,
		"[loop] BAD_REPLY The resolver's result does not fit the schema: a Node holds itself")
}

func TestQueryRootAsAField(t *testing.T) {
	type payload struct{ Query struct{} }
	server := serve(t, `schema { query: Root  mutation: Writes }  type Root { count: Int }  type Writes { add: Payload }  type Payload { query: Root! }`,
		constant("Root.count", 3), constant("Writes.add", payload{}))
	expect(t, server, `mutation { add { query { count } } }`, `{"add":{"query":{"count":3}}}`)
}

func TestTypeOfResolversOnly(t *testing.T) {
	type circle struct{ Radius int }
	server := serve(t, `
		type Query { shape: Shape }  type Mutation { shape: Shape }
		interface Shape { width(scale: Int = 2): Int! }
		type Circle implements Shape { "Across it." width(scale: Int = 2): Int! }`,
		constant("Query.shape", circle{1}), constant("Mutation.shape", circle{2}),
		resolvers.Field("Circle.width", func(_ context.Context, c circle, args struct{ Scale int }) (int, error) {
			return c.Radius * args.Scale, nil
		}))
	expect(t, server, `{ shape { width wide: width(scale: 5) } }`, `{"shape":{"width":2,"wide":5}}`)
	expect(t, server, `mutation { shape { width } }`, `{"shape":{"width":4}}`)
	expect(t, server, `{ __type(name: "Circle") { fields { name description args { name defaultValue } type { kind } } } }`,
		`{"__type":{"fields":[{"name":"width","description":"Across it.","args":[{"name":"scale","defaultValue":"2"}],"type":{"kind":"NON_NULL"}}]}}`)
}

func TestAResolverGetsAllOfItsParent(t *testing.T) {
	type job struct {
		Name string
		cost int
		run  func() int
	}
	jobs := []job{{"a", 2, func() int { return 10 }}, {"b", 3, func() int { return 20 }}}
	server := serve(t, `type Query { jobs: [Job] }  type Job { name: String  total: Int }`, constant("Query.jobs", jobs),
		resolvers.Field("Job.total", func(_ context.Context, j *job, _ none) (int, error) {
			j.cost += j.run()
			return j.cost, nil
		}))
	for range 2 {
		expect(t, server, `{ jobs { name total } }`, `{"jobs":[{"name":"a","total":12},{"name":"b","total":23}]}`)
	}
}
