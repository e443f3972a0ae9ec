package engine_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// slow answers after a second of the test's fake time, or when told to stop.
func slow(ctx context.Context, _ *graph.Call) graph.Result {
	select {
	case <-time.After(time.Second):
		return graph.Result{Data: []byte("true")}
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return graph.Result{Err: &graph.Error{Code: "CANCELLED", Message: "cancelled"}}
	}
	return graph.Result{Err: &graph.Error{Code: "TIMEOUT", Message: "late"}}
}

func TestReadsOverlapUpToTheBoundAndWritesDoNot(t *testing.T) {
	for query, want := range map[string]time.Duration{
		`{ shop { stock { ` + repeat(4, "a<n>: count(key: <n>) ") + `} } }`:                time.Second,
		`{ shop { stock { ` + repeat(9, "a<n>: count(key: <n>) ") + `} } }`:                3 * time.Second,
		`mutation { shop { a: drop(id: 1) b: drop(id: 2) } files { upload(input: "x") } }`: 3 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			r := execute(t, newEngine(t, &graphtest.Source{Answer: slow}, engine.Limits{InFlight: 4}), query, "")
			if took := time.Since(start); took != want || r.Errors != nil {
				t.Errorf("%s took %v of fake time, want %v: %+v", query, took, want, r.Errors)
			}
		})
	}
}

func TestTimeoutCountsQueueingAndWarnsOfWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEngine(t, &graphtest.Source{Answer: slow}, engine.Limits{InFlight: 1, Timeout: 1500 * time.Millisecond})
		r := execute(t, e, `{ shop { text old stock { count } } }`, "")
		if len(r.Errors) != 2 || r.Errors[0].Extensions.Code != "TIMEOUT" || r.Errors[1].Extensions.Code != "TIMEOUT" {
			t.Errorf("got %+v, want two of three to time out", r.Errors)
		}
		r.wantSaid(t, "Options.Limits.Timeout")

		e = newEngine(t, &graphtest.Source{Answer: slow}, engine.Limits{Timeout: time.Millisecond})
		r = execute(t, e, `mutation { shop { a: drop(id: 1) b: drop(id: 2) } }`, "")
		r.want(t, `{"shop":{"a":null,"b":null}}`, "TIMEOUT [shop a]", "SKIPPED [shop b]")
		r.wantSaid(t, "may have been applied", "1ms")
	})
}

func TestCancellationReachesTheSourceAndTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &graphtest.Source{Answer: slow}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		resp := newEngine(t, source, engine.Limits{InFlight: 1}).Execute(ctx, engine.Request{Query: `{ shop { a: text b: old } }`})
		parse(t, resp).want(t, `{"shop":{"a":null,"b":null}}`, "CANCELLED [shop a]", "CANCELLED [shop b]")
		if calls := source.Calls(); len(calls) != 1 {
			t.Errorf("got the calls %q, want only the one in flight", calls)
		}
	})
}

func TestAFailureCostsItsOwnField(t *testing.T) {
	var released atomic.Int32
	e := newEngine(t, &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		switch string(call.Args[0]) {
		case "1":
			return graph.Result{Err: &graph.Error{Code: "HTTP_404", Message: "no such item", Hint: "list them", Status: 404}}
		case "2":
			panic("secret")
		}
		return graph.Result{Data: []byte(`{"id":3}`), Release: func() { released.Add(1) }}
	}}, engine.Limits{InFlight: 1})

	resp := e.Execute(t.Context(), engine.Request{Query: `{ shop { a: item(id: 1) { id } b: item(id: 2) { id } c: item(id: 3) { id } } }`})
	r := parse(t, resp)
	r.want(t, `{"shop":{"a":null,"b":null,"c":{"id":3}}}`, "HTTP_404 [shop a]", "INTERNAL [shop b]")
	r.wantSaid(t, "no such item", "list them")
	if resp.Failed || r.Errors[0].Extensions.Status != 404 || r.Errors[0].Locations[0].Column != 10 || released.Load() != 1 || strings.Contains(string(resp.JSON), "secret") {
		t.Errorf("got %s, failed: %t, released: %d", resp.JSON, resp.Failed, released.Load())
	}
	if resp = e.Execute(t.Context(), engine.Request{Query: `{ __typename shop { item(id: 1) { id } } }`}); !resp.Failed {
		t.Errorf("every call failed, yet %s did not", resp.JSON)
	}
}

func TestWriteOrder(t *testing.T) {
	for query, says := range map[string]string{
		`mutation { shop { drop(id: 1) drop(id: 1) } }`:                                 "merge the two writes at shop.drop",
		`mutation { shop { drop(id: 1) drop(id: 2) } }`:                                 "merge the two writes at shop.drop",
		`mutation { ...W ...W } fragment W on Mutation { shop { drop(id: 1) } }`:        "merge the two writes",
		`mutation { shop { a: drop(id: 1) } files { upload } shop { b: drop(id: 2) } }`: "before files.upload",
	} {
		source := &graphtest.Source{}
		execute(t, newEngine(t, source, usual), query, "").wantRefusal(t, "WRITE_ORDER", says, "alias")
		wantCalls(t, source)
	}
	source := &graphtest.Source{Replies: map[string]string{"add": "<html>"}}
	r := execute(t, newEngine(t, source, usual), `mutation {
		shop { add(input: {name: "a"}) { id } __typename } shop { drop(id: 1) drop(id: 1) @skip(if: true) }
		files { upload } again: shop { drop(id: 2) } }`, "")
	// A write whose reply cannot be read has still happened, so the rest go on.
	r.wantSaid(t, "The write was applied")
	wantCalls(t, source, `add(input={"name":"a"})`, "drop(id=1)", "upload()", "drop(id=2)")
}

func TestAnAppliedWriteSaysSoAndHasNotFailed(t *testing.T) {
	for _, result := range []graph.Result{
		{Data: []byte(`[1]`)}, {Data: []byte(`{"id"`)},
		{Err: &graph.Error{Code: "TIMEOUT", Message: "the write was applied, but the reply stalled", Applied: true}},
	} {
		source := &graphtest.Source{Answer: func(context.Context, *graph.Call) graph.Result { return result }}
		resp := newEngine(t, source, usual).Execute(t.Context(), engine.Request{Query: `mutation { shop { a: add(input: {name: "a"}) { id } b: add(input: {name: "b"}) { id } } }`})
		if resp.Failed || len(source.Calls()) != 2 || strings.Count(string(resp.JSON), "applied") != 2 {
			t.Errorf("got %s, failed: %t", resp.JSON, resp.Failed)
		}
	}
}

func TestCallersKeepTheirOwnIdentityAndResultsAreNotCached(t *testing.T) {
	source := &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		return graph.Result{Data: []byte(`"` + call.Header.Get("Authorization") + call.Header.Get("Cookie") + `"`)}
	}}
	e := newEngine(t, source, usual)
	as := func(header http.Header) string {
		return string(e.Execute(t.Context(), engine.Request{Query: `{ shop { a: text b: text } }`, Header: header}).JSON)
	}
	var wg sync.WaitGroup
	for _, who := range strings.Fields(repeat(50, "user<n> ")) {
		wg.Go(func() {
			if got := as(http.Header{"Authorization": {who}, "Cookie": {"c"}}); got != `{"data":{"shop":{"a":"`+who+`","b":"`+who+`"}}}` {
				t.Errorf("%s got %s", who, got)
			}
		})
	}
	wg.Wait()
	if got := as(http.Header{"Authorization": {"x"}, "Connection": {"close, authorization"}}); strings.Contains(got, "x") {
		t.Errorf("a header for one hop was forwarded: %s", got)
	}
}

func TestHeadersDirective(t *testing.T) {
	e := newEngine(t, &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		if !call.WantHeader {
			return graph.Result{}
		}
		return graph.Result{Header: http.Header{"Location": {"/a"}, "Link": {"x", "y"}}}
	}}, usual)
	r := execute(t, e, `{ shop { a: text @headers b: text } }`, "")
	if want := `{"headers":{"shop.a":{"link":"x, y","location":"/a"}}}`; string(r.Extensions) != want {
		t.Errorf("got %s, want %s", r.Extensions, want)
	}
}

func TestExplainCallsNothing(t *testing.T) {
	source := &graphtest.Source{}
	e := newEngine(t, source, usual)
	for query, want := range map[string]string{
		`query A { shop { item(id: 1) { owner { id } } } } mutation B { shop { drop(id: 2) } }`: `{"valid":true,"depth":3,"fields":4,"calls":[` +
			`{"address":"shop.item","kind":"query","operation":"GET /shop/item","request":"item(id=1)"},` +
			`{"address":"shop.drop","kind":"mutation","operation":"POST /shop/drop","request":"drop(id=2)"}]}`,
		`{ shop { txet } }`: `{"valid":false,"errors":[{"message":"The domain shop has no txet.","locations":[{"line":1,"column":10}],` +
			`"extensions":{"code":"VALIDATION_FAILED","hint":"Did you mean text?"}}],"calls":[]}`,
	} {
		if got := e.Explain(engine.Request{Query: query}).JSON(); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	wantCalls(t, source)
}
