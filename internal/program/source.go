// Package program turns a [manifest.Manifest] into a graph, and runs its commands.
//
// Start with [New]. Each call is a child process with an argument vector and no
// shell. It runs in the output directory, and no argument can name a path outside it.
package program

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// Options adjusts a source. The zero value exposes the manifest's default set.
type Options struct {
	// Capabilities picks the groups of commands to expose.
	Capabilities []string

	// Getenv reads the variables that are passed on. Nil means [os.Getenv].
	Getenv func(string) string

	// File is the manifest's, if it has one. The relative paths of the program, its
	// arguments, grants and pins start at its folder, or else at the working directory.
	File string

	// Name is what the program is called in origins and errors. Empty means the
	// last part of its path.
	Name string

	// Terms are for a manifest that is made from something else. Nil means the file's.
	Terms *Terms

	// Owned is [graph.Graph.Owned].
	Owned bool
}

// Terms are the words in which advice tells the operator what to edit.
type Terms struct {
	// Place is where the program is described. The others are settings there.
	Place, Effect, Path, Pattern, Allow string
}

var manifestTerms = &Terms{
	Place: "the manifest", Pattern: `"pattern"`, Allow: `"allow: true"`,
	Effect: `"effect: read", write or destructive`, Path: `"path: value", another place, or "path: no"`,
}

// New returns the source for m, which must not change afterwards. Variables are
// expanded only in its grants: see [manifest.Manifest.Expand] for the rest.
func New(m *manifest.Manifest, opts Options) graph.Source { return &source{m, opts} }

type source struct {
	manifest *manifest.Manifest
	opts     Options
}

func (s *source) Load(_ context.Context, env graph.Env) (*graph.Graph, error) {
	m, opts := s.manifest, s.opts
	if err := m.Check(); err != nil {
		return nil, err
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	opts.Name = cmp.Or(opts.Name, strings.TrimSuffix(filepath.Base(m.Program), ".exe"))
	chosen, err := chooseCapabilities(m, opts)
	if err != nil {
		return nil, err
	}
	p, err := newProgram(m, opts)
	if err != nil {
		return nil, err
	}
	e := &executor{program: p, env: env, commands: map[*graph.Operation]*command{}}
	g := &graph.Graph{Title: p.name, Description: m.Description, Owned: opts.Owned, Personal: true, HoldsCredentials: true, IgnoresHeaders: true, Executor: e}
	for _, group := range m.Groups {
		g.Domains = append(g.Domains, graph.Domain{Path: strings.Fields(group.Name), Description: group.Summary})
	}
	b := newBuilder(m, p)
	for i := range m.Commands {
		def := &m.Commands[i]
		c, reason := b.command(def, chosen)
		if c == nil {
			g.Skips = append(g.Skips, graph.Skip{Operation: b.origin(def), Reason: reason})
			continue
		}
		g.Operations = append(g.Operations, c.op)
		e.commands[c.op] = c
		g.Selective = g.Selective || c.json != nil && c.json.FieldsFlag != ""
	}
	g.Warnings = slices.Concat(
		listing("commands with no declared effect count as writes (%s); give each "+p.terms.Effect, b.unclassified),
		listing("parameters that look like paths are confined on a guess (%s); give each "+p.terms.Path, b.guessedPaths))
	g.Notes = slices.Concat(
		listing("parameters that look like credentials or commands are hidden (%s); pin each, or expose it with "+p.terms.Allow, b.hiddenCredentials),
		listing("parameters that look like hosts are hidden, since a host may get the program's login (%s); pin each, restrict it with "+p.terms.Pattern+", or expose it with "+p.terms.Allow, b.hiddenHosts),
		listing("grants that hold Skein's private files reach only the other entries that are in them already (%s); grant the program's own folder instead", p.narrowedGrants(env.Workspace)),
		[]string{p.sandboxNote()})
	g.Backend = p.backend(m, opts)
	return g, nil
}

// listing returns one line about all the names, or none if there are none.
func listing(format string, names []string) []string {
	const most = 8
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(format, suggest.List(names, most))}
}
