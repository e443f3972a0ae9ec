package skein_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// A closable is a source that returns one graph, and fails the test if that is used
// once closed. If it has a gate, its calls wait there, cancelled or not.
type closable struct {
	graphtest.Source
	t      *testing.T
	graph  *graph.Graph
	gate   chan struct{}
	closes atomic.Int32
}

func newClosable(t *testing.T) *closable {
	c := &closable{t: t}
	c.graph = graphtest.Graph(t, `type Query { word: String, guarded: String }`, c)
	c.graph.Close = func() error { c.closes.Add(1); return nil }
	return c
}

func (c *closable) Load(context.Context, graph.Env) (*graph.Graph, error) { return c.graph, nil }

func (c *closable) Execute(context.Context, *graph.Call) graph.Result {
	if c.gate != nil {
		<-c.gate
	}
	if c.closes.Load() > 0 {
		c.t.Error("a closed graph was called")
	}
	return graph.Result{Data: []byte(`"hello"`)}
}

// wantCloses must run in a synctest bubble.
func (c *closable) wantCloses(want int32, when string) {
	c.t.Helper()
	synctest.Wait()
	if got := c.closes.Load(); got != want {
		c.t.Errorf("%s, the graph was closed %d times, want %d", when, got, want)
	}
}

func reload(t *testing.T, server *skein.Server, sources ...graph.Source) {
	t.Helper()
	if err := server.Reload(t.Context(), sources, nil); err != nil {
		t.Error(err)
	}
}

func TestAReplacedGraphIsClosedOnceItsRequestHasEnded(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_query","arguments":{"query":"{ word }"}}}`
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	post := func(path, body string) func(context.Context, *skein.Server) {
		return func(ctx context.Context, server *skein.Server) {
			handler, _ := server.Handler(nil)
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+path, strings.NewReader(body))
			r.Header.Set("Content-Type", "application/json")
			handler.ServeHTTP(httptest.NewRecorder(), r)
		}
	}
	for face, ask := range map[string]func(context.Context, *skein.Server){
		"Execute":      func(ctx context.Context, server *skein.Server) { server.Execute(ctx, skein.Request{Query: "{ word }"}) },
		"GraphQL":      post("/graphql", `{"query":"{ word }"}`),
		"a plain call": post("/mcp", call),
		"the SDK":      post("/mcp", "["+call+"]"),
		"stdio": func(ctx context.Context, server *skein.Server) {
			_ = server.ServeStdio(ctx, strings.NewReader(hello+"\n"+call+"\n"), io.Discard)
		},
	} {
		// A caller who lacks a scope is served from a view.
		for _, scopes := range [][]skein.ScopeRule{nil, {{Match: "guarded", Scopes: []string{"admin"}}}} {
			t.Run(fmt.Sprint(face, len(scopes)), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					old, next := newClosable(t), newClosable(t)
					old.gate = make(chan struct{})
					server, err := skein.New(t.Context(), []graph.Source{old}, &skein.Options{OutputDir: t.TempDir(), Scopes: scopes})
					if err != nil {
						t.Fatal(err)
					}
					ctx, leave := context.WithCancel(t.Context())
					go ask(ctx, server)
					synctest.Wait()
					reload(t, server, next)
					old.wantCloses(0, "during a call")
					leave()
					old.wantCloses(0, "during a call whose caller has left")
					close(old.gate)
					old.wantCloses(1, "after the call")
					next.wantCloses(0, "while it is served")
				})
			})
		}
	}
}

func TestAGraphThatIsReturnedAgainStaysOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kept := newClosable(t)
		server := reloadable(t, []graph.Source{kept})
		reload(t, server, skein.Mount("a", kept, nil), skein.Mount("b", kept, nil))
		if server.Reload(t.Context(), []graph.Source{kept}, &skein.Options{Exclude: []string{"typo"}}) == nil {
			t.Error("a glob that matches nothing was taken")
		}
		kept.wantCloses(0, "after a reload and a failed one")
		reload(t, server, newClosable(t))
		kept.wantCloses(1, "once it is left out")
	})
}

type failing struct{ panics bool }

func (f failing) Load(context.Context, graph.Env) (*graph.Graph, error) {
	if f.panics {
		panic("a bug")
	}
	return nil, errors.New("it is down")
}

func TestWhatALoadThatFailsHasOpenedIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		serving := newClosable(t)
		server := reloadable(t, []graph.Source{serving})
		if _, err := server.Handler(nil); err != nil {
			t.Fatal(err)
		}
		for when, try := range map[string]func(*closable) error{
			"New fails": func(c *closable) error {
				_, err := skein.New(t.Context(), []graph.Source{c, failing{}}, nil)
				return err
			},
			"the options are wrong": func(c *closable) error {
				return server.Reload(t.Context(), []graph.Source{c}, &skein.Options{Named: skein.NamedOperations{Only: true}})
			},
			"the reload is unsafe": func(c *closable) error {
				c.graph.HoldsCredentials = true
				return server.Reload(t.Context(), []graph.Source{c}, nil)
			},
			"a source panics": func(c *closable) (err error) {
				defer func() { err = fmt.Errorf("%v", recover()) }()
				return server.Reload(t.Context(), []graph.Source{c, failing{panics: true}}, nil)
			},
		} {
			c := newClosable(t)
			if try(c) == nil {
				t.Errorf("no error when %s", when)
			}
			c.wantCloses(1, "when "+when)
		}
		serving.wantCloses(0, "after failed reloads")
	})
}

func TestCloseWaitsForRequestsAndRefusesLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, stuck := newClosable(t), errors.New("stuck")
		source.gate = make(chan struct{})
		source.graph.Close = func() error { source.closes.Add(1); return stuck }
		server := reloadable(t, []graph.Source{source})
		ask := func() string { return string(server.Execute(t.Context(), skein.Request{Query: "{ word }"}).JSON) }
		early, closed := make(chan string), make(chan error)
		go func() { early <- ask() }()
		synctest.Wait()
		go func() { closed <- server.Close() }()
		source.wantCloses(0, "during a call")
		wantContains(t, ask(), "UNAVAILABLE")
		close(source.gate)
		wantContains(t, <-early, "hello")
		if first, second := <-closed, server.Close(); !errors.Is(first, stuck) || second != nil {
			t.Errorf("Close gave %v, and then %v", first, second)
		}
		wantContains(t, ask(), "UNAVAILABLE")
		source.wantCloses(1, "after Close")
		if server.Reload(t.Context(), []graph.Source{newClosable(t)}, nil) == nil {
			t.Error("a closed server was reloaded")
		}
	})
}

func TestReloadsUnderLoadCloseEachGraphOnceAndNoneInUse(t *testing.T) {
	sources := []*closable{newClosable(t)}
	server := reloadable(t, []graph.Source{sources[0]})
	ctx, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for ctx.Err() == nil {
				wantContains(t, string(server.Execute(t.Context(), skein.Request{Query: "{ word }"}).JSON), "hello")
			}
		})
	}
	for i := range 200 {
		sources = append(sources, newClosable(t))
		reload(t, server, sources[i+1])
	}
	stop()
	callers.Wait()
	if err := server.Close(); err != nil {
		t.Error(err)
	}
	for i, source := range sources {
		if n := source.closes.Load(); n != 1 {
			t.Errorf("graph %d was closed %d times", i, n)
		}
	}
}
