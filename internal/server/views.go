package server

import (
	"context"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
)

// mostViews bounds the views that a snapshot keeps. Each takes about as much
// memory as the snapshot's own schema.
const mostViews = 32

// views makes and keeps the snapshots of callers who lack scopes. A view's schema
// is compiled without what they are denied, so nothing that is built on it, from
// the search index to the cache of documents, needs a check of its own.
type views struct {
	graphs []*graph.Graph
	rules  []schema.ScopeRule
	policy schema.Policy

	// kept is keyed by the rules that a caller does not meet, a byte for each.
	kept *lru.Cache[string, func() *Snapshot]
}

// newViews returns nil if there is no scope rule.
func newViews(l *loaded) *views {
	if len(l.policy.Scopes) == 0 {
		return nil
	}
	v := &views{graphs: l.graphs, policy: l.policy.Clone()}
	v.rules, v.policy.Scopes = v.policy.Scopes, nil
	v.kept, _ = lru.New[string, func() *Snapshot](mostViews) // It fails only for a size below one.
	return v
}

// viewFor returns the snapshot as the caller of ctx may see it. One with no
// identity has no scopes.
func (g *Snapshot) viewFor(ctx context.Context) *Snapshot {
	v := g.views
	if v == nil {
		return g
	}
	var held []string
	if id := graph.IdentityOf(ctx); id != nil {
		held = id.Scopes
	}
	unmet := make([]byte, len(v.rules))
	for i, rule := range v.rules {
		if slices.ContainsFunc(rule.Scopes, func(scope string) bool { return !slices.Contains(held, scope) }) {
			unmet[i] = 1
		}
	}
	if !slices.Contains(unmet, 1) {
		return g
	}
	view, ok := v.kept.Get(string(unmet))
	if !ok {
		view = sync.OnceValue(func() *Snapshot { return v.build(g, unmet) })
		if first, raced, _ := v.kept.PeekOrAdd(string(unmet), view); raced {
			view = first
		}
	}
	return view()
}

func (v *views) build(whole *Snapshot, unmet []byte) *Snapshot {
	policy := v.policy
	for i, rule := range v.rules {
		if unmet[i] == 1 {
			policy.Unmet = append(policy.Unmet, rule)
		}
	}
	compiled, err := schema.Compile(v.graphs, policy)
	if err != nil {
		// The same graphs compiled before, so a source has changed its own. Show nothing.
		whole.server.logger.Error("a graph has changed since it was loaded", "error", err)
		compiled, _ = schema.Compile(nil, schema.Policy{}) // There is nothing in it to fail.
	}
	g := new(*whole)
	g.Schema, g.Engine, g.views = compiled, whole.View(compiled), nil
	g.addFaces()
	return g
}
