// Package cli turns a [manifest.Manifest] into a graph, and runs its commands.
//
// Start with [New]. Each call is a child process with an argument vector and no
// shell. It runs in the output directory, and no argument can name a path outside it.
package cli

import (
	"context"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/manifest"
)

// Options adjusts a source. The zero value exposes the manifest's default set.
type Options struct {
	// Capabilities picks the groups of commands to expose.
	Capabilities []string

	// Getenv reads the variables that are passed on. Nil means [os.Getenv].
	Getenv func(string) string

	// Dir is where the manifest's relative paths start: those of the program, its
	// arguments, grants and pinned paths. Empty means the working directory.
	Dir string

	// Name is what the program is called in origins and errors. Empty means the
	// last part of its path.
	Name string

	// Owned is [graph.Graph.Owned].
	Owned bool
}

// New returns the source for m, which must not change afterwards. Its values are
// taken as they are: see [manifest.Manifest.Expand].
func New(m *manifest.Manifest, opts Options) graph.Source { return &source{m, opts} }

type source struct {
	manifest *manifest.Manifest
	opts     Options
}

func (s *source) Load(context.Context, graph.Env) (*graph.Graph, error) {
	return &graph.Graph{}, s.manifest.Check()
}
