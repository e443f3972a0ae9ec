package skein

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/results"
	"github.com/skein-mcp/skein/internal/schema"
)

// A loading gathers sources, with what the schema and the engine must know of each.
type loading struct {
	opts *Options
	env  graph.Env

	graphs   []*graph.Graph
	policy   schema.Policy
	config   engine.Config
	warnings []string

	// twoCredentials is as in a [snapshot].
	twoCredentials bool
}

func newLoading(opts *Options, store *results.Store, logger *slog.Logger) *loading {
	l := &loading{opts: opts, env: opts.Limits.env(), policy: opts.policy()}
	l.env.Files, l.env.Workspace, l.env.Logger = store, store, logger
	l.policy.Own, l.policy.Mounts = store.Graph(), map[*graph.Graph]*schema.Mount{}
	for _, rule := range opts.Scopes {
		l.policy.Scopes = append(l.policy.Scopes, schema.ScopeRule(rule))
	}
	l.config = engine.Config{Limits: opts.Limits.engine(), Logger: logger, Audit: opts.Audit, Confirm: opts.ConfirmDestructive}
	l.config.Names = diag.NewNames(opts.SettingNames)
	opts.hooks(&l.config)
	return l
}

// load adds one of a number of sources.
func (l *loading) load(ctx context.Context, source graph.Source, sources int) error {
	m, isMounted := source.(*mounted)
	var named []string
	if isMounted {
		if inner, twice := m.Source.(*mounted); twice {
			return fmt.Errorf("source %s is mounted again as %s; mount it once, with all its options", inner.name, m.name)
		}
		named = m.ForwardHeaders
	}
	forward, err := l.opts.forwarding(named, sources)
	var loaded *graph.Graph
	if err == nil {
		env := l.env
		env.Forwarded = forward.names
		loaded, err = source.Load(ctx, env)
	}
	if err != nil && isMounted {
		return fmt.Errorf("source %s: %w", m.name, err)
	} else if err != nil {
		return err
	}
	// A graph is told apart by its address, and a source may return one twice.
	g := new(*loaded)
	l.graphs, l.warnings = append(l.graphs, g), union(l.warnings, forward.warnings)
	if forward.byDefault && g.HoldsCredentials && !g.IgnoresHeaders {
		l.twoCredentials = true
	}
	if l.config.Forward = union(l.config.Forward, forward.names); sources > 1 {
		if l.config.ForwardTo == nil {
			l.config.ForwardTo = map[*graph.Graph][]string{}
		}
		l.config.ForwardTo[g] = forward.names
	}
	if isMounted {
		l.policy.Mounts[g] = m.mount(l.opts.AllowWrite)
	}
	return nil
}

func union(all, more []string) []string {
	for _, s := range more {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}
