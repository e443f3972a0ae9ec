package cobramcp

import (
	"slices"

	"github.com/skein-mcp/skein"
)

// adjust lets the program change the options that the flags have set, but not lift
// a guard that its user gave. It returns the allow-lists that the program replaced,
// which must hold beside its own, or nil.
func adjust(opts *skein.Options, change func(*skein.Options)) *skein.MountOptions {
	given := *opts
	opts.Include, opts.Exclude, opts.WriteInclude = slices.Clone(given.Include), slices.Clone(given.Exclude), slices.Clone(given.WriteInclude)
	change(opts)

	opts.Exclude = slices.Concat(opts.Exclude, missing(given.Exclude, opts.Exclude))
	opts.ConfirmDestructive = opts.ConfirmDestructive || given.ConfirmDestructive
	replaced := &skein.MountOptions{Root: true}
	if len(missing(given.Include, opts.Include)) > 0 {
		replaced.Include = given.Include
	}
	if len(missing(given.WriteInclude, opts.WriteInclude)) > 0 {
		replaced.WriteInclude = given.WriteInclude
	}
	if replaced.Include == nil && replaced.WriteInclude == nil {
		return nil
	}
	return replaced
}

// missing returns the globs that kept lacks.
func missing(globs, kept []string) []string {
	return slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return slices.Contains(kept, glob) })
}
