package resolvers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
)

type row struct{ N int }

const rowsSDL = `type Query { rows: [Row!]! }  type Row { n: Int  times(by: Int!): Int }`

var rows = constant("Query.rows", []row{{1}, {2}, {3}})

func TestBatch(t *testing.T) {
	var mu sync.Mutex
	var batches []string
	server := serve(t, rowsSDL, rows, resolvers.Batch("Row.times", func(_ context.Context, parents []row, args struct{ By int }) ([]int, error) {
		mu.Lock()
		defer mu.Unlock()
		batches = append(batches, fmt.Sprint(parents, args.By))
		switch args.By {
		case 0:
			return []int{1, 0, 3}, resolvers.Errors{nil, errors.New("not two"), nil}
		case -1:
			return []int{1}, nil
		}
		return []int{parents[0].N * args.By, parents[1].N * args.By, parents[2].N * args.By}, nil
	}))
	expect(t, server, `{ rows { a: times(by: 2) b: times(by: 3) } }`, `{"rows":[{"a":2,"b":3},{"a":4,"b":6},{"a":6,"b":9}]}`)
	if slices.Sort(batches); !slices.Equal(batches, []string{"[{1} {2} {3}] 2", "[{1} {2} {3}] 3"}) {
		t.Errorf("batches: %q", batches)
	}
	expect(t, server, `{ rows { times(by: 0) } }`, `{"rows":[{"times":1},{"times":null},{"times":3}]}`, "[rows 1 times] RESOLVER_ERROR not two")
	got := server.Execute(t.Context(), skein.Request{Query: `{ rows { times(by: -1) } }`}).JSON
	if !strings.Contains(string(got), "Row.times returned 1 results and 0 errors for 3 parents") {
		t.Errorf("got %s", got)
	}
}

func TestFailureCostsOneField(t *testing.T) {
	fail := func(field string, how func() error) resolvers.Resolver {
		return resolvers.Root(field, func(context.Context, none) (int, error) { return 0, how() })
	}
	server := serve(t, `type Query { plain: Int  coded: Int  panics: Int  exits: Int  fine: Int }`,
		fail("Query.plain", func() error { return errors.New("no luck") }),
		fail("Query.coded", func() error { return fmt.Errorf("wrapped: %w", &graph.Error{Code: "GONE", Message: "it left"}) }),
		fail("Query.panics", func() error { panic("a secret") }),
		fail("Query.exits", func() error { runtime.Goexit(); return nil }),
		constant("Query.fine", 1))
	expect(t, server, `{ plain coded panics exits fine }`, `{"plain":null,"coded":null,"panics":null,"exits":null,"fine":1}`,
		"[plain] RESOLVER_ERROR no luck", "[coded] GONE it left", "[panics] INTERNAL The resolver of Query.panics panicked", "[exits] INTERNAL")
}

func TestHeader(t *testing.T) {
	server := serve(t, `type Query { who: String }`, resolvers.Root("Query.who", func(ctx context.Context, _ none) (string, error) {
		return fmt.Sprint(resolvers.Header(ctx)), nil
	}))
	got := server.Execute(t.Context(), skein.Request{Query: `{ who }`, Header: http.Header{"Authorization": {"ada"}, "X-Other": {"1"}}}).JSON
	if want := `{"data":{"who":"map[Authorization:[ada]]"}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestResolversThatIgnoreTheirContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const bound = 3
		var running atomic.Int32
		stuck := make(chan none)
		g, err := load(t, bound, `type Query { quick: Int  slow: Int }`, constant("Query.quick", 1),
			resolvers.Root("Query.slow", func(context.Context, none) (int, error) { running.Add(1); <-stuck; return 2, nil }))
		if err != nil {
			t.Fatal(err)
		}
		slow := &graph.Call{Operation: g.Operations[1]}
		batch := func() []graph.Result {
			ctx, cancel := context.WithCancel(t.Context())
			results := make(chan []graph.Result)
			calls := []*graph.Call{{Operation: g.Operations[0]}, slow, slow, slow, slow, slow}
			go func() { results <- g.Executor.(graph.BatchExecutor).ExecuteBatch(ctx, calls) }()
			synctest.Wait()
			cancel()
			return <-results
		}
		if got := batch(); string(got[0].Data) != "1" || got[1].Err.Code != "CANCELLED" || got[5].Err.Code != "CANCELLED" {
			t.Errorf("got %+v", got)
		}
		if batch(); running.Load() != bound {
			t.Errorf("%d resolvers are running, want %d", running.Load(), bound)
		}
		close(stuck)
		if got := g.Executor.Execute(t.Context(), slow); string(got.Data) != "2" {
			t.Errorf("afterwards: %+v", got)
		}
	})
}
