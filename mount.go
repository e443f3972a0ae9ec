package skein

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
)

// MountOptions gives one source a policy of its own, beside the server's. Its
// globs are matched as if the source were alone at the root.
type MountOptions struct {
	// Root keeps the source's domains and types under their own names, as for a
	// source that is not mounted.
	Root bool

	// Include and Exclude hide operations as those of [Options] do.
	Include, Exclude []string

	// AllowWrite, if set, replaces [Options.AllowWrite] for this source. A write
	// must match both this WriteInclude and the server's, where they have any.
	AllowWrite   *bool
	WriteInclude []string

	MarkRead, MarkWrite []string

	// Reveal shows the secrets of more operations, tables and columns.
	Reveal []string

	// ForwardHeaders names the caller's headers that this source gets.
	ForwardHeaders []string
}

// Mount returns source under a domain of the given name, with that name before
// each of its types, so that adding another source renames nothing. opts may be
// nil.
func Mount(name string, source graph.Source, opts *MountOptions) graph.Source {
	m := &mounted{Source: source, name: name}
	if opts != nil {
		m.MountOptions = *opts
	}
	return m
}

type mounted struct {
	graph.Source
	MountOptions
	name string
}

func (m *mounted) mount(allowWrite bool) *schema.Mount {
	if m.AllowWrite != nil {
		allowWrite = *m.AllowWrite
	}
	return &schema.Mount{Name: m.name, Root: m.Root, Policy: schema.Policy{
		Include: m.Include, Exclude: m.Exclude, AllowWrite: allowWrite, WriteInclude: m.WriteInclude,
		MarkRead: m.MarkRead, MarkWrite: m.MarkWrite, Reveal: m.Reveal,
	}}
}
