package watch

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skein-mcp/skein/graph"
)

func TestAGraphIsClosedOnceNobodyHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loads int
		var closed []int
		source := sourceFunc(func(context.Context) (*graph.Graph, error) {
			loads++
			number := loads
			return &graph.Graph{Close: func() error { closed = append(closed, number); return nil }}, nil
		})
		set := NewSet(t.Context(), Options{Poll: time.Hour})
		load := func() *graph.Graph {
			g, err := set.Begin().Source(Spec{Source: source, Opaque: true}).Load(t.Context(), graph.Env{})
			if err != nil {
				t.Fatal(err)
			}
			return g
		}
		want := func(when string, numbers ...int) {
			t.Helper()
			synctest.Wait()
			if !slices.Equal(closed, numbers) {
				t.Fatalf("%s, %v are closed, want %v", when, closed, numbers)
			}
		}
		_ = load().Close()
		want("after a reload that failed")
		served := load()
		set.Refresh()
		want("while the first is served")
		set.Refresh()
		want("once the second is replaced unserved", 2)
		_ = served.Close()
		want("once the server lets go", 2, 1)
		set.Keep()
		want("once the source is dropped", 2, 1, 3)
	})
}
