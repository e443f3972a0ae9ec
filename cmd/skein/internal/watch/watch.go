// Package watch keeps the graphs of sources current.
//
// Start with [NewSet], and wrap each source with [Pass.Source]. A wrapped source
// is loaded once and then followed in the background: it is loaded again only
// when what it read has changed, or until a load that failed succeeds. The
// package swaps nothing itself; [Set.Changed] says when that is worth doing.
package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skein-mcp/skein/graph"
)

// Options adjusts a [Set].
type Options struct {
	// Poll is the time between looks at files, and the first wait after a failure.
	Poll time.Duration

	// Refetch is the time between looks at URLs. Zero is never.
	Refetch time.Duration

	// Stale is told why a source keeps an earlier graph, once for each reason.
	// Missing, if set, is told when one that has no graph fails for a new reason.
	Stale, Missing func(name string, cause error)
}

// A Spec is a source, with what is needed to follow it.
type Spec struct {
	graph.Source

	// Name is what messages call the source. Key is the same for two sources
	// only if they load alike.
	Name, Key string

	// File is the description, if it is on disk. One that is fetched is followed
	// if the source has a [Transport].
	File string

	// Overlays are the files that change the description.
	Overlays []string

	// Opaque reports that only a load shows what the source has, as with a database.
	// It is loaded at each [Set.Refresh], and after a failure until a load succeeds.
	Opaque bool

	// Patience, if not zero, bounds the wait for the first load, which goes on
	// in the background.
	Patience time.Duration
}

// A Set holds the sources that are followed. It is safe for concurrent use.
type Set struct {
	ctx     context.Context
	opts    Options
	changed chan struct{}

	mu        sync.Mutex
	followers map[string]*follower
}

// NewSet returns a set that follows sources until ctx ends.
func NewSet(ctx context.Context, opts Options) *Set {
	return &Set{ctx: ctx, opts: opts, changed: make(chan struct{}, 1), followers: map[string]*follower{}}
}

// Changed receives when a source has a graph that no load has returned yet.
func (s *Set) Changed() <-chan struct{} { return s.changed }

// Refresh makes every source look for a change now.
func (s *Set) Refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.followers {
		signal(f.refresh)
	}
}

// Keep forgets the sources that none of the passes loaded. With no pass, it forgets all.
func (s *Set) Keep(passes ...*Pass) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, f := range s.followers {
		if !slices.ContainsFunc(passes, func(p *Pass) bool { return p.used[key] }) {
			f.stop()
			delete(s.followers, key)
		}
	}
}

// A Pass is one attempt to build a graph from sources.
type Pass struct {
	set  *Set
	used map[string]bool // guarded by set.mu
}

// Begin starts a pass.
func (s *Set) Begin() *Pass { return &Pass{set: s, used: map[string]bool{}} }

// Source returns a source whose Load gives the last good graph of spec, or the
// error of the latest try if there has been none. Its caller closes the graph.
func (p *Pass) Source(spec Spec) graph.Source { return followed{p, spec} }

type followed struct {
	pass *Pass
	spec Spec
}

func (f followed) Load(ctx context.Context, env graph.Env) (*graph.Graph, error) {
	return f.pass.follower(f.spec, env).result(ctx)
}

func (p *Pass) follower(spec Spec, env graph.Env) *follower {
	values := env
	values.Files, values.Logger = nil, nil // These last as long as the server.
	key := fmt.Sprintf("%q %q %v", spec.Name, spec.Key, values)
	s := p.set
	s.mu.Lock()
	defer s.mu.Unlock()
	p.used[key] = true
	if s.followers[key] == nil {
		s.followers[key] = s.follow(spec, env)
	}
	return s.followers[key]
}

// signal fills a channel of one, unless it is full already.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
