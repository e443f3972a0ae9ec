package watch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skein-mcp/skein/graph"
)

type sourceFunc func(context.Context) (*graph.Graph, error)

func (f sourceFunc) Load(ctx context.Context, _ graph.Env) (*graph.Graph, error) { return f(ctx) }

func TestAURLIsLoadedAgainOnlyWhenItChanges(t *testing.T) {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		var title atomic.Value
		title.Store("one")
		looks, stale := make(chan struct{}), make(chan error, 100)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			signal(looks)
			text := title.Load().(string)
			w.Header().Set("ETag", `"`+text+`"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		}))
		t.Cleanup(site.Close)
		var loads atomic.Int32
		source := sourceFunc(func(ctx context.Context) (*graph.Graph, error) {
			loads.Add(1)
			req, _ := http.NewRequestWithContext(ctx, method, site.URL, strings.NewReader("question"))
			resp, err := Transport(site.Client().Transport).RoundTrip(req)
			if err != nil {
				return nil, err
			}
			text, err := io.ReadAll(resp.Body)
			if string(text) == "broken" {
				err = errors.New("it is broken")
			}
			return &graph.Graph{Title: string(text)}, errors.Join(err, resp.Body.Close())
		})
		set := NewSet(t.Context(), Options{Poll: time.Millisecond, Refetch: time.Millisecond, Stale: func(_ string, err error) { stale <- err }})
		want := func(title string, count int32) {
			t.Helper()
			g, err := set.Begin().Source(Spec{Source: source}).Load(t.Context(), graph.Env{})
			for range 4 {
				<-looks
			}
			if err != nil || g.Title != title || loads.Load() != count || len(stale) > 0 {
				t.Fatalf("%s gave %+v and %v after %d loads, want %q after %d", method, g, err, loads.Load(), title, count)
			}
		}
		want("one", 1)
		title.Store("broken")
		<-stale
		want("one", 2)
		title.Store("two")
		<-set.Changed()
		want("two", 3)
	}
}

func TestAnOpaqueSourceIsLoadedUntilItIsUpAndThenOnRequest(t *testing.T) {
	var loads atomic.Int32
	database := sourceFunc(func(context.Context) (*graph.Graph, error) {
		if loads.Add(1) < 3 {
			return nil, errors.New("it is down")
		}
		return &graph.Graph{}, nil
	})
	set := NewSet(t.Context(), Options{Poll: time.Millisecond, Refetch: time.Millisecond})
	source := set.Begin().Source(Spec{Source: database, Opaque: true})
	if _, err := source.Load(t.Context(), graph.Env{}); err != nil {
		<-set.Changed()
	}
	time.Sleep(20 * time.Millisecond) // The looks at URLs must leave it alone.
	set.Refresh()
	if <-set.Changed(); loads.Load() != 4 {
		t.Errorf("it was loaded %d times, want 4", loads.Load())
	}
}

func TestASlowSourceArrivesLater(t *testing.T) {
	release := make(chan bool)
	slow := sourceFunc(func(context.Context) (*graph.Graph, error) { <-release; return &graph.Graph{}, nil })
	set := NewSet(t.Context(), Options{Poll: time.Hour})
	source := set.Begin().Source(Spec{Source: slow, Patience: time.Nanosecond})
	if _, err := source.Load(t.Context(), graph.Env{}); err == nil || !strings.Contains(err.Error(), "has not arrived") {
		t.Errorf("got %v", err)
	}
	close(release)
	<-set.Changed()
	if _, err := source.Load(t.Context(), graph.Env{}); err != nil {
		t.Error(err)
	}
	if set.Keep(set.Begin()); len(set.followers) > 0 {
		t.Error("a source that no pass uses is still followed")
	}
}

func TestAReferencedFileCountsOnceItHasSettled(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("api.json", `{"a": {"$ref": "#/b"}, "b": {"$ref": "my%20types.yaml#/B"}}`)
	write("my types.yaml", "B: {$ref: ./last.yaml}\nC: {$ref: 'api.json'}")
	files := NewFiles(withReferences(filepath.Join(dir, "api.json"))...)
	got := []bool{files.Changed()}
	write("last.yaml", "type:")
	got = append(got, files.Changed())
	write("last.yaml", "type: string")
	got = append(got, files.Changed(), files.Changed(), files.Changed())
	if want := []bool{false, false, false, true, false}; !slices.Equal(got, want) || len(files.taken) != 3 {
		t.Errorf("got %v among %v, want %v", got, files.taken, want)
	}
}

func TestAGraphIsClosedWhenNeitherAServerNorItsFollowerHasIt(t *testing.T) {
	var open atomic.Int32
	spec := Spec{Opaque: true, Source: sourceFunc(func(context.Context) (*graph.Graph, error) {
		open.Add(1)
		return &graph.Graph{Close: func() error { open.Add(-1); return nil }}, nil
	})}
	set := NewSet(t.Context(), Options{Poll: time.Hour})
	load := func() *graph.Graph {
		t.Helper()
		g, err := set.Begin().Source(spec).Load(t.Context(), graph.Env{})
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	wantOpen := func(when string, want int32) {
		t.Helper()
		if got := open.Load(); got != want {
			t.Fatalf("%s, %d graphs are open, want %d", when, got, want)
		}
	}
	_ = load().Close()
	wantOpen("after a reload that failed", 1)

	served := load()
	set.Refresh()
	<-set.Changed()
	wantOpen("while the old graph is served", 2)
	_ = served.Close()
	wantOpen("once it is not", 1)

	set.Refresh()
	<-set.Changed()
	wantOpen("after a graph that no server took", 1)
	set.Keep()
	wantOpen("at the end", 0)
}
