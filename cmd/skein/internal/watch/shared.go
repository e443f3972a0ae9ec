package watch

import (
	"sync"
	"sync/atomic"

	"github.com/skein-mcp/skein/graph"
)

// A sharedGraph stays open while its follower or any server holds it. A server closes
// what it was given when a reload fails, and the follower will offer it to the next.
type sharedGraph struct {
	graph   *graph.Graph
	holders atomic.Int32
}

// share returns g with one holder.
func share(g *graph.Graph) *sharedGraph {
	s := &sharedGraph{graph: g}
	s.holders.Store(1)
	return s
}

// lend returns the graph for one more holder, whose Close gives up only that hold.
func (s *sharedGraph) lend() *graph.Graph {
	s.holders.Add(1)
	lent := *s.graph
	lent.Close = sync.OnceValue(s.release)
	return &lent
}

func (s *sharedGraph) release() error {
	if s.holders.Add(-1) > 0 || s.graph.Close == nil {
		return nil
	}
	return s.graph.Close()
}
