package resolvers_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/source/resolvers"
)

const pagedSDL = `
type Query {
	rows(limit: Int = 10, offset: Int): [Row!]!
	numbered(page: Int = 1, perPage: Int = 10): [Row!]
	eager(first: Int = 10, after: String): Eager!
	lazy(first: Int = 10, after: String): Lazy!
	top(first: Int = 10): [Row!]!
}
type Row { id: Int!  kids(limit: Int = 10, offset: Int): [Row!]! }
type Eager { nodes: [Row!]!  pageInfo: Info!  totalCount: Int! }
type Lazy { edges: [Edge!]!  pageInfo: Info! }
type Edge { node: Row! }
type Info { hasNextPage: Boolean!  endCursor: String }`

type (
	record   struct{ ID int }
	edge     struct{ Node record }
	pageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	eagerPage struct {
		Nodes      []record
		PageInfo   pageInfo
		TotalCount int
	}
	lazyPage   struct{ page eagerPage }
	offsetArgs struct{ Limit, Offset int }
	cursorArgs struct {
		First int
		After string
	}
)

// A table has rows with the ids from 0, and each of those has as many kids as its id.
type table struct {
	length, cap                   int
	ignoresPosition, failsPartWay bool
}

func (tb *table) slice(length, start, size int) ([]record, error) {
	if tb.failsPartWay && start > 0 {
		return nil, errors.New("out of order")
	}
	if tb.ignoresPosition {
		start = 0
	}
	var rows []record
	for id := start; id < min(length, start+min(size, tb.cap)); id++ {
		rows = append(rows, record{id})
	}
	return rows, nil
}

func (tb *table) connection(_ context.Context, args cursorArgs) (eagerPage, error) {
	start, _ := strconv.Atoi(args.After)
	rows, err := tb.slice(tb.length, start, args.First)
	if len(rows) == 0 {
		return eagerPage{}, err
	}
	end := rows[len(rows)-1].ID + 1
	return eagerPage{rows, pageInfo{end < tb.length, strconv.Itoa(end)}, tb.length}, err
}

func (tb *table) serve(t *testing.T) *skein.Server {
	return serve(t, pagedSDL,
		resolvers.Root("Query.rows", func(_ context.Context, args offsetArgs) ([]record, error) {
			return tb.slice(tb.length, args.Offset, args.Limit)
		}),
		resolvers.Root("Query.numbered", func(_ context.Context, args struct{ Page, PerPage int }) ([]record, error) {
			return tb.slice(tb.length, (args.Page-1)*args.PerPage, args.PerPage)
		}),
		resolvers.Root("Query.top", func(_ context.Context, args struct{ First int }) ([]record, error) {
			return tb.slice(tb.length, 0, args.First)
		}),
		resolvers.Root("Query.eager", tb.connection),
		resolvers.Root("Query.lazy", func(ctx context.Context, args cursorArgs) (lazyPage, error) {
			page, err := tb.connection(ctx, args)
			return lazyPage{page}, err
		}),
		resolvers.Field("Lazy.pageInfo", func(_ context.Context, p lazyPage, _ none) (pageInfo, error) { return p.page.PageInfo, nil }),
		resolvers.Field("Lazy.edges", func(_ context.Context, p lazyPage, _ none) (edges []edge, _ error) {
			for _, r := range p.page.Nodes {
				edges = append(edges, edge{r})
			}
			return edges, nil
		}),
		resolvers.Field("Row.kids", func(_ context.Context, parent record, args offsetArgs) ([]record, error) {
			return tb.slice(parent.ID, args.Offset, args.Limit)
		}),
	)
}

func answer(t *testing.T, server *skein.Server, query string) (string, bool) {
	response := server.Execute(t.Context(), skein.Request{Query: query})
	return string(response.JSON), response.HasErrors
}

func TestACountIsExactOrIncomplete(t *testing.T) {
	tb := &table{}
	server := tb.serve(t)
	random := rand.New(rand.NewPCG(1, 6))
	for range 150 {
		*tb = table{length: random.IntN(330), cap: []int{7, 25, 1000}[random.IntN(3)], ignoresPosition: random.IntN(5) == 0, failsPartWay: random.IntN(5) == 0}
		for query, key := range map[string]string{
			`{ rows @count { id } }`: "rows", `{ numbered @count { id } }`: "numbered",
			`{ eager { nodes @count { id } } }`: "eager.nodes", `{ lazy { edges @count { node { id } } } }`: "lazy.edges",
		} {
			got, hasErrors := answer(t, server, query)
			isExact := !hasErrors && strings.Contains(got, `"`+key+`":`+strconv.Itoa(tb.length)+"}")
			isExcused := (tb.ignoresPosition || tb.failsPartWay) && strings.Contains(got, "INCOMPLETE")
			// A nil slice is null where the list may be, and null has no count.
			isNull := key == "numbered" && tb.length == 0
			if !isExact && !isExcused && !isNull {
				t.Fatalf("%+v: %s gave %s", *tb, query, got[max(0, len(got)-400):])
			}
		}
	}
}

func TestShortListsOfManyParentsFitTheAllowance(t *testing.T) {
	server := (&table{length: 300, cap: 1000}).serve(t)
	got, hasErrors := answer(t, server, `{ rows @all { kids(limit: 400) @filter(where: {id: 298}) { id } } }`)
	if hasErrors || strings.Count(got, `{"id":298}`) != 1 {
		t.Errorf("got %s", got[max(0, len(got)-400):])
	}
}

func TestASizeAloneIsRaisedUntilTheListEnds(t *testing.T) {
	tb := &table{length: 137, cap: 1000}
	server := tb.serve(t)
	expect(t, server, `{ top @sort(by: "-id") @first(n: 1) { id } }`, `{"top":[{"id":136}]}`)
	tb.cap = 50
	expect(t, server, `{ top @count { id } }`, `null`, "[top] INCOMPLETE")
}

func TestPagesThatCannotBeFollowedAreNotCounted(t *testing.T) {
	const sdl = `type Query { box: Box  paged(limit: Int, offset: Int): Shared }  type Box { held: Eager  shared: Shared }
		type Shared { items: [Row] }  type Row { id: Int! }
		type Eager { nodes: [Row!]!  pageInfo: Info!  totalCount: Int! }  type Info { hasNextPage: Boolean!  endCursor: String }`
	type box struct {
		Held   eagerPage
		Shared lazyPage
	}
	server := serve(t, sdl,
		constant("Query.box", box{Held: eagerPage{[]record{{1}}, pageInfo{HasNextPage: true}, 2}}),
		resolvers.Root("Query.paged", func(context.Context, offsetArgs) (lazyPage, error) { return lazyPage{}, nil }),
		resolvers.Field("Shared.items", func(context.Context, lazyPage, none) ([]record, error) { return []record{{1}}, nil }),
	)
	expect(t, server, `{ box { held { nodes { id } } } }`, `{"box":{"held":{"nodes":[{"id":1}]}}}`)
	for _, query := range []string{`{ box { held { nodes @count { id } } } }`, `{ paged { items @count { id } } }`, `{ paged @all { items { id } } }`} {
		if got, _ := answer(t, server, query); !strings.Contains(got, "INCOMPLETE") {
			t.Errorf("%s gave %s", query, got)
		}
	}
}
