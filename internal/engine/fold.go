package engine

import (
	"maps"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/fetch"
	"github.com/skein-mcp/skein/internal/engine/project"
)

// A folder applies the directives on one list to its pages, and fetches the relations that
// they need. Lists are folded at once, so each has a follower of its own.
type folder struct {
	*project.Folding
	follower follower
}

// newFolder returns [fetch.Request.NewFolder] for a use, which is nil unless a node selects the value.
func (f *follower) newFolder(use project.Use) func(*fetch.Reply) fetch.Folder {
	if use.Node == nil || !use.Node.NeedsWhole() {
		return nil
	}
	return func(first *fetch.Reply) fetch.Folder {
		own := &folder{follower: follower{run: f.run, spent: f.spent}}
		if own.Folding = project.NewFolding(f.run.schema, use, first, &own.follower); own.Folding == nil {
			return nil
		}
		return own
	}
}

// Fold implements [fetch.Folder].
func (f *folder) Fold(pages *fetch.Reply) *diag.Error {
	// The bound on work is for reading the same replies over, and these are new.
	f.follower.spent.Add(-fetch.WorkPerByte * int64(len(pages.Data)))
	if err := f.Add(pages, f.follower.fetchWanted); err != nil {
		return f.follower.tooMuchWork()
	}
	// The nested lists of these pages will not be met again.
	maps.DeleteFunc(f.follower.known, func(key relatedKey, _ *related) bool { return key.rest != nil })
	return nil
}
