package skein_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/store"
)

func TestRequestsAreCountedForEachCallerAcrossServers(t *testing.T) {
	opts := skein.Options{Store: store.Memory(), Rates: skein.Rates{Requests: skein.Rate{Count: 2, Per: time.Hour}}}
	one, other, guarded := newDesk(t, opts), newDesk(t, opts), &skein.HTTPOptions{Guard: nameGuard{}}
	one.ask(guarded, "ann:use", "{ note }")
	other.ask(guarded, "ann:use", "{ note }")
	w := one.ask(guarded, "ann:use", "{ note }")
	if wait, _ := time.ParseDuration(w.Header().Get("Retry-After") + "s"); w.Code != http.StatusTooManyRequests || wait <= 0 || wait > time.Hour {
		t.Errorf("the third request got %d with %v", w.Code, w.Header())
	}
	wantContains(t, w.Body.String(), "RATE_LIMITED", "Options.Rates.Requests")
	if w := one.ask(guarded, "bo:use", "{ note }"); w.Code != http.StatusOK {
		t.Errorf("another caller got %d", w.Code)
	}
	for i, addr := range []string{"192.0.2.1:1", "192.0.2.1:2", "192.0.2.2:1", "192.0.2.1:3"} {
		if w := one.ask(nil, "", "{ note }", func(r *http.Request) { r.RemoteAddr = addr }); (w.Code == http.StatusOK) != (i < 3) {
			t.Errorf("with no credentials, %s got %d", addr, w.Code)
		}
	}
}

func TestEverySpellingOfATokenIsOneCaller(t *testing.T) {
	var log syncBuffer
	d := newDesk(t, skein.Options{
		Rates: skein.Rates{Requests: skein.Rate{Count: 1, Per: time.Hour}}, Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	for i, spelling := range []string{"Bearer key", "bearer key", "BEARER    key"} {
		w := d.ask(&skein.HTTPOptions{BearerToken: "key"}, "", "{ note }", func(r *http.Request) { r.Header.Set("Authorization", spelling) })
		if (w.Code == http.StatusTooManyRequests) != (i > 0) {
			t.Errorf("%q got %d", spelling, w.Code)
		}
	}
	wantContains(t, log.String(), "status=429")
}

func TestEachMessageOfABatchIsARequest(t *testing.T) {
	d := newDesk(t, skein.Options{Rates: skein.Rates{Requests: skein.Rate{Count: 3, Per: time.Hour}}})
	two := batchOf("graphql_query", "{ note }", "{ note }")
	first, second := d.tell(nil, "k", two), d.tell(nil, "k", two)
	if first.Code != http.StatusOK || second.Code != http.StatusTooManyRequests || second.Header().Get("Retry-After") == "" || len(d.source.Calls()) != 2 {
		t.Errorf("got %d, then %d with %v, and the calls %v", first.Code, second.Code, second.Header(), d.source.Calls())
	}
}

func TestTheRateOfCallsNeverLeavesAMutationHalfDone(t *testing.T) {
	d := newDesk(t, skein.Options{Rates: skein.Rates{Calls: skein.Rate{Count: 3, Per: time.Hour}}})
	const two = `mutation { a: add(text: "a") b: add(text: "b") }`
	wantContains(t, d.ask(nil, "k", `{ a: note(id: 1) b: note(id: 2) c: note(id: 3) d: note(id: 4) }`).Body.String(), "Split the document")
	d.ask(nil, "k", two)
	if w := d.ask(nil, "k", two); w.Code != http.StatusTooManyRequests || w.Header().Get("Retry-After") == "" || len(d.source.Calls()) != 2 {
		t.Errorf("got %d with %v after the calls %v", w.Code, w.Header(), d.source.Calls())
	}
	wantContains(t, d.ask(nil, "k", "{ note }").Body.String(), `"text"`)
	wantContains(t, d.ask(nil, "k", "{ note }").Body.String(), "RATE_LIMITED")
}

func TestPagesCountAgainstTheRateOfCalls(t *testing.T) {
	d := newDesk(t, skein.Options{Rates: skein.Rates{Calls: skein.Rate{Count: 3, Per: time.Hour}}},
		func(g *graph.Graph) { g.Operations[0].Result = graph.ListOf(graph.String) })
	d.source.Answer = func(_ context.Context, call *graph.Call) graph.Result {
		return graph.Result{Data: []byte(`["` + call.Cursor + `"]`), Page: &graph.Page{More: graph.SurelyMore, Cursor: call.Cursor + "x"}}
	}
	w := d.ask(nil, "k", "{ note @all }")
	if wantContains(t, w.Body.String(), "INCOMPLETE", "items read: 3", "each caller may make 3 calls"); w.Code != http.StatusOK || w.Header().Get("Retry-After") == "" {
		t.Errorf("got %d with %v", w.Code, w.Header())
	}
}

type brokenStore struct{ store.Store }

var errStoreDown = errors.New("store.internal:6379 refuses")

func (brokenStore) Shared() bool                                { return true }
func (brokenStore) Get(context.Context, string) ([]byte, error) { return nil, errStoreDown }
func (brokenStore) Add(context.Context, string, int64, time.Duration) (int64, time.Duration, error) {
	return 0, 0, errStoreDown
}

func TestAStoreThatIsDownRefusesAndIsNotReady(t *testing.T) {
	hourly := skein.Rate{Count: 9, Per: time.Hour}
	get := func(path string) func(*http.Request) {
		return func(r *http.Request) { r.Method, r.URL.Path = http.MethodGet, path }
	}
	for _, rates := range []skein.Rates{{Requests: hourly}, {Calls: hourly}} {
		d := newDesk(t, skein.Options{Store: brokenStore{store.Memory()}, Rates: rates})
		w, ready := d.ask(nil, "", "{ note }"), d.ask(nil, "", "", get("/readyz"))
		if w.Code != 503 || w.Header().Get("Retry-After") == "" || ready.Code != 503 || len(d.source.Calls()) > 0 || strings.Contains(w.Body.String()+ready.Body.String(), "store.internal") {
			t.Errorf("got %d %s, and from /readyz %d %s", w.Code, w.Body, ready.Code, ready.Body)
		}
		if w := d.ask(nil, "", "", get("/healthz")); w.Code != 200 {
			t.Errorf("/healthz gave %d, which would have the process restarted", w.Code)
		}
	}
	if w := newDesk(t, skein.Options{}).ask(nil, "", "", get("/readyz")); w.Code != 200 {
		t.Errorf("a sound server's /readyz gave %d", w.Code)
	}
}
