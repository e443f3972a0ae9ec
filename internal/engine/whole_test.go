package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const depotSDL = `
type Query {
  crates(page: Int, size: Int): [Crate]
  box(input: BoxInput): Box
  loose: JSON
  rows(limit: Int): [Crate]
  owner(id: Int!): Owner
  shelves: [Shelf]
}
type Mutation { search: [Crate] }
input BoxInput { cursor: String }
type Box { total: Int items: [Crate] }
type Shelf { id: Int crates(after: String): [Crate] }
type Crate { id: Int weight: Int owner_id: Int tags: JSON note: String }
type Owner { id: Int name: String }`

// A depot gives its crates in pages, by every operation. With a size of zero they come in one reply.
type depot struct {
	crates int
	crate  func(i int) string
	size   func(start int) int

	// failsAt is the start of a page that fails, unless it is zero.
	failsAt int
	onPage  func()
}

func (*depot) Preview(*graph.Call) (string, *graph.Error) { return "", nil }

func (d *depot) Execute(_ context.Context, call *graph.Call) graph.Result {
	if call.Operation.Name == "owner" {
		return data(fmt.Sprintf(`{"id":%s,"name":"o%[1]s"}`, call.Args[0]))
	}
	start, _ := strconv.Atoi(call.Cursor)
	if start > 0 && start >= d.failsAt && d.failsAt > 0 {
		return graph.Result{Err: &graph.Error{Code: "HTTP_500", Status: 500, Message: "broken"}}
	}
	list, page := d.page(start)
	switch name := call.Operation.Name; {
	case name == "box" || name == "loose":
		page.Items = []string{"items"}
		return graph.Result{Data: fmt.Appendf(nil, `{"total":%d,"items":%s}`, d.crates, list), Page: &page}
	case name == "shelves" && call.Cursor == "":
		key := call.Selection[0].Fields[slices.IndexFunc(call.Selection[0].Fields, func(f graph.Selected) bool { return f.Field.Name == "crates" })].Key
		return graph.Result{
			Data:   fmt.Appendf(nil, `[{"id":1,%q:%s},{"id":2,%[1]q:[]}]`, key, list),
			Nested: []graph.NestedPage{{Path: []string{"0", key}, Page: page}},
		}
	}
	return graph.Result{Data: list, Page: &page}
}

func (d *depot) page(start int) (list []byte, page graph.Page) {
	if d.onPage != nil {
		d.onPage()
	}
	end := min(start+cmp.Or(d.size(start), d.crates), d.crates)
	list = []byte("[")
	for i := start; i < end; i++ {
		list = append(jsonscan.Separate(list), d.crate(i)...)
	}
	if end < d.crates {
		page = graph.Page{More: graph.SurelyMore, Cursor: strconv.Itoa(end)}
	}
	return append(list, ']'), page
}

func (d *depot) engine(tb testing.TB) *engine.Engine {
	tb.Helper()
	g := graphtest.Graph(tb, depotSDL, d)
	g.Selective = true
	g.Operations[0].Paging = &graph.Paging{Positions: [][]string{{"page"}}, Sizes: [][]string{{"size"}}}
	g.Operations[1].Paging = &graph.Paging{Positions: [][]string{{"input", "cursor"}}}
	g.Operations[3].Paging = &graph.Paging{Limit: "limit", DefaultLimit: 3}
	g.Operations[5].Result.Of.Fields[1].Paging = &graph.Paging{Positions: [][]string{{"after"}}}
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{AllowWrite: true, Relations: []schema.RelationRule{
		{Type: "Crate", Field: "owner", Operation: "owner", Args: map[string]string{"id": "owner_id"}},
	}})
	if err != nil {
		tb.Fatal(err)
	}
	return engine.New(s, engine.Config{Limits: engine.Limits{ResultBytes: 64 << 20}})
}

func crateOf(seed, padding int) func(int) string {
	return func(i int) string {
		n := (i + seed) * 7919 % 1009
		weight := cmp.Or(strings.TrimLeft(strconv.Itoa(n%50), "0"), "null")
		return fmt.Sprintf(`{"id":%d,"weight":%s,"owner_id":%d,"tags":{"a.b":"t%d"},"note":"%s"}`, i, weight, n%7, n%3, strings.Repeat("x", padding))
	}
}

func pagesOf(n int) func(int) int { return func(int) int { return n } }

// However a list is cut into pages, and whether or not they are large enough to be folded, the
// answer is the one for a single reply. If a page that is needed fails, there is no answer.
func TestPagesNeverChangeAnAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	oneOf := func(options ...string) string { return options[random.IntN(len(options))] }
	for round := range 300 {
		untyped := oneOf(``, `@filter(where: {weight: {gt: 20}})`, `@filter(where: {tags: {eq: null}})`, `@filter(where: {id: {gt: 9}})`)
		rest := oneOf(``, ` @sort(by: ["-weight"])`, ` @sort(by: ["tags.a.b", "weight"])`) +
			oneOf(``, ` @count`, ` @count(by: ["tags.a.b"])`, ` @aggregate(by: "tags.a.b", avg: "weight", max: "id", distinct: "owner_id")`) + oneOf(` @all`, ` @first(n: 0)`, ` @first(n: 3)`, ` @first(n: 40)`)
		typed := oneOf(untyped+rest, `@filter(where: {owner: {name: ["o1", "o2"]}})`+rest, `@sort(by: ["owner.name"]) @first(n: 9)`)
		query := oneOf(
			`{ crates `+typed+` { id owner { name } } }`,
			`{ box @all { total items `+strings.TrimSuffix(typed, " @all")+` { id } } }`,
			`{ loose `+untyped+rest+` @pick(paths: ["items", "total"]) }`,
			`{ shelves { id crates `+typed+` { id } } }`,
			`{ shelves @filter(where: {crates: {count: {gt: 30}}}) { id } }`,
		)
		d := &depot{crates: random.IntN(90), crate: crateOf(round, 0), size: pagesOf(0)}
		if round%15 == 0 && !strings.Contains(query, "loose") {
			d.crate = crateOf(round, 50<<10)
		}
		e := d.engine(t)
		want := e.Execute(t.Context(), engine.Request{Query: query})
		d.size = func(start int) int { return 1 + (start*31+round)%17 }
		if got := e.Execute(t.Context(), engine.Request{Query: query}); want.HasErrors || !bytes.Equal(got.JSON, want.JSON) {
			t.Fatalf("%s\nin pages %.600s\nat once  %.600s", query, got.JSON, want.JSON)
		}
		d.failsAt = 1 + random.IntN(40)
		got := e.Execute(t.Context(), engine.Request{Query: query})
		isRefused := got.Code == code.Incomplete && !bytes.Contains(got.JSON, []byte(`"owner"`)) && !regexp.MustCompile(`counts":\{"(crates|box|loose|shelves\[0)`).Match(got.JSON)
		if !isRefused && !bytes.Equal(got.JSON, want.JSON) {
			t.Fatalf("%s\nwith a failure %.600s\nwithout %.600s", query, got.JSON, want.JSON)
		}
	}
}

func TestAPositionMustSayWhichListIsMeant(t *testing.T) {
	e := (&depot{crates: 5, crate: crateOf(0, 0), size: pagesOf(2)}).engine(t)
	execute(t, e, `{ crates(page: 2) @count { id } }`, "").wantRefusal(t, "BAD_ARGUMENT", "is given page", "@page or @all")
	execute(t, e, `query($p: Int) { crates(page: $p) @sort(by: "id") { id } }`, `{"p": 1}`).wantRefusal(t, "BAD_ARGUMENT", "is given page")
	execute(t, e, `{ box(input: {cursor: "c"}) { items @count { id } } }`, "").wantRefusal(t, "BAD_ARGUMENT", "input.cursor")
	execute(t, e, `{ shelves { crates(after: "c") @count { id } } }`, "").wantRefusal(t, "BAD_ARGUMENT", "is given after")
	execute(t, e, `{ crates @all @page { id } }`, "").wantRefusal(t, "VALIDATION_FAILED", "both")
	for query, want := range map[string]string{
		`query($p: Int) { crates(page: $p, size: 2) @count @first(n: 0) { id } }`: `{"counts":{"crates":5}}`,
		`{ crates(page: 1) @all @count @first(n: 0) { id } }`:                     `{"counts":{"crates":5}}`,
		`{ crates(page: 1) @page @count { id } }`:                                 `{"counts":{"crates":2},"more":{"crates":{"hint":"There is more: add @all."}}}`,
		`{ shelves { crates { id } } }`:                                           `{"more":{"shelves.crates":{"hint":"Some of these lists have more: add @all to this field, or page with its own arguments."}}}`,
	} {
		if r := execute(t, e, query, ""); string(r.Extensions) != want || r.Errors != nil {
			t.Errorf("%s: got %s %v", query, r.Extensions, r.Errors)
		}
	}
}

func TestADefaultLimitCapsOnlyWhatIsShown(t *testing.T) {
	e := (&depot{crates: 9, crate: crateOf(0, 0), size: pagesOf(4)}).engine(t)
	const more = `"hint":"There is more than the 3 shown: add @all, or @first(n:)."}}`
	for _, c := range []struct{ written, ids, extensions string }{
		{` @count @sort(by: "-id")`, "8 7 6", `{"counts":{"rows":9},"more":{"rows":{"total":9,` + more + `}`},
		{` @filter(where: {id: {gt: 3}})`, "4 5 6", `{"more":{"rows":{` + more + `}`},
		{` @filter(where: {id: {gt: 5}})`, "6 7 8", ""},
		{` @filter(where: {id: {gt: 3}}) @all`, "4 5 6 7 8", ""},
		{` @sort(by: "-id") @first(n: 4)`, "8 7 6 5", ""},
		{`(limit: 4) @sort(by: "-id")`, "3 2 1 0", `{"more":{"rows":{"hint":"There is more: add @all."}}}`},
		{`(limit: 4) @all @sort(by: "-id") @first(n: 1)`, "8", ""},
	} {
		r := execute(t, e, `{ posts: rows`+c.written+` { id } }`, "")
		if r.want(t, ids(c.ids)); string(r.Extensions) != strings.ReplaceAll(c.extensions, "rows", "posts") {
			t.Errorf("%s: got %s", c.written, r.Extensions)
		}
	}
}

func TestAWriteIsNotSentAgainForItsPages(t *testing.T) {
	sent := 0
	e := (&depot{crates: 5, crate: crateOf(0, 0), size: pagesOf(2), onPage: func() { sent++ }}).engine(t)
	r := execute(t, e, `mutation { search @count { id } }`, "")
	r.want(t, `{"search":null}`, "INCOMPLETE [search]")
	if r.wantSaid(t, "was applied", "not sent again"); sent != 1 {
		t.Errorf("it was sent %d times", sent)
	}
}

func TestOutputBesideAFailureIsShownAndNeverCounted(t *testing.T) {
	failed := graph.Result{Data: []byte(`[{"id":1}]`), Err: &graph.Error{Code: "EXIT_1", Message: "it failed"}}
	b := newBlog(t, blogOptions{replies: map[string]graph.Result{"posts()": failed, "edit(id=2)": {Data: []byte(`{"id":2}`), Err: failed.Err}}})
	b.run(t, `{ posts { id } }`).want(t, ids("1"), "EXIT_1 [posts]")
	b.run(t, `{ posts @count { id } }`).want(t, `{"posts":null}`, "EXIT_1 [posts]", "INCOMPLETE [posts]")
	b.run(t, `mutation { a: edit(id: 2) { id } b: edit(id: 1) { id } }`).want(t, `{"a":{"id":2},"b":null}`, "EXIT_1 [a]", "SKIPPED [b]")
}

func TestListsGroupedInAMapAreJoinedByKey(t *testing.T) {
	first, last := data(`{"items":{"n":{"disks":[1,2]},"s":{"disks":[3]}}}`), data(`{"items":{"s":{"disks":[4]},"w":{"disks":[5]}}}`)
	first.Page, last.Page = &graph.Page{Items: []string{"items"}, More: graph.SurelyMore, Cursor: "b"}, &graph.Page{Items: []string{"items"}}
	newBlog(t, blogOptions{replies: map[string]graph.Result{"raw()": first, "raw()b": last}}).run(t, `{ raw @all }`).
		want(t, `{"raw":{"items":{"n":{"disks":[1,2]},"s":{"disks":[3,4]},"w":{"disks":[5]}}}}`)
}

// BenchmarkLongList reports the most memory that is live as the pages of a list go by.
func BenchmarkLongList(b *testing.B) {
	for _, job := range []struct{ name, directives string }{
		{"count", `@count(by: "owner_id") @first(n: 0)`},
		{"top-ten", `@filter(where: {owner_id: 3}) @sort(by: "-weight") @first(n: 10)`},
	} {
		for _, items := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", job.name, items), func(b *testing.B) {
				var pages int
				var peak uint64
				e := (&depot{crates: items, crate: crateOf(0, 100), size: pagesOf(1000), onPage: func() {
					if pages++; pages%7 == 0 {
						b.StopTimer()
						peak = max(peak, liveBytes())
						b.StartTimer()
					}
				}}).engine(b)
				for b.Loop() {
					if resp := e.Execute(b.Context(), engine.Request{Query: `{ crates ` + job.directives + ` { id } }`}); resp.HasErrors {
						b.Fatalf("%s", resp.JSON)
					}
				}
				b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			})
		}
	}
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
