package wire

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein/graph"
)

// An api is a loopback upstream that records what it is sent.
type api struct {
	url *url.URL

	mu     sync.Mutex
	answer http.HandlerFunc
	seen   []seen
}

type seen struct {
	target, body string
	header       http.Header
}

func newAPI(t testing.TB, answer http.HandlerFunc) *api {
	t.Helper()
	a := &api{answer: answer}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	a.url = parse(t, server.URL)
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seen = append(a.seen, seen{r.RequestURI, string(body), r.Header})
	if a.answer != nil {
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		a.answer(w, r)
	}
}

// take returns the requests so far, and forgets them.
func (a *api) take() []seen {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := a.seen
	a.seen = nil
	return requests
}

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// setUp returns an executor of one endpoint at origin, and a call of it. An
// empty argument is omitted.
func setUp(t testing.TB, origin *url.URL, cfg Config, endpoint Endpoint, args ...string) (*Executor, *graph.Call) {
	t.Helper()
	call := &graph.Call{Operation: &graph.Operation{}}
	if endpoint.Method == "" {
		endpoint.Method, call.Effect = http.MethodGet, graph.Read
	}
	if endpoint.Server == nil {
		endpoint.Server = origin
	}
	for _, arg := range args {
		call.Args = append(call.Args, json.RawMessage(arg))
	}
	cfg.Origin, cfg.Endpoints = origin, map[*graph.Operation]*Endpoint{call.Operation: &endpoint}
	e, err := NewExecutor(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return e, call
}

// send makes a call that must succeed, and returns what arrived.
func (a *api) send(t *testing.T, e *Executor, call *graph.Call) seen {
	t.Helper()
	if result := e.Execute(t.Context(), call); result.Err != nil {
		t.Fatal(result.Err)
	}
	requests := a.take()
	if len(requests) != 1 {
		t.Fatalf("%d requests", len(requests))
	}
	return requests[0]
}

// refuse makes a call that must be refused unsent, as its preview must be.
func (a *api) refuse(t *testing.T, e *Executor, call *graph.Call) {
	t.Helper()
	err := e.Execute(t.Context(), call).Err
	if sent := a.take(); err == nil || err.Code != "BAD_ARGUMENT" || len(sent) > 0 {
		t.Fatalf("got %v, and sent %v", err, sent)
	}
	if _, previewed := e.Preview(call); previewed == nil || !reflect.DeepEqual(previewed, err) {
		t.Errorf("preview gave %v, want %v", previewed, err)
	}
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if "SKEIN_AUTH_"+pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

// refused stands in a table for a call that must be a BAD_ARGUMENT.
const refused = "refused"
