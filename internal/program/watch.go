package program

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/graph"
)

// A claim is what tells one call's files from those of another that runs with it.
type claim struct {
	dir   string
	named []string
	read  bool
}

// A watch finds the files that one call makes.
type watch struct {
	*claim
	changes *changeFinder

	// peers are the calls that have run in the directory meanwhile.
	peers []*claim
}

// watches holds those of every source, since they share their directories.
var watches struct {
	sync.Mutex
	open []*watch
}

func startWatch(in *invocation) *watch {
	w := &watch{claim: &claim{dir: in.dir, named: in.named, read: in.call.Effect == graph.Read}}
	watches.Lock()
	for _, other := range watches.open {
		if other.dir == w.dir {
			w.peers = append(w.peers, other.claim)
			other.peers = append(other.peers, w.claim)
		}
	}
	watches.open = append(watches.open, w)
	watches.Unlock()
	w.changes = findChanges(in.dir, in.named)
	return w
}

func (w *watch) stop() {
	watches.Lock()
	defer watches.Unlock()
	watches.open = slices.DeleteFunc(watches.open, func(other *watch) bool { return other == w })
}

// closeness is the length of the longest named path that holds a file, or zero.
func (c *claim) closeness(name string) (longest int) {
	for _, path := range c.named {
		if path != "." && under(name, path) {
			longest = max(longest, len(path))
		}
	}
	return longest
}

// owns reports whether a file is the call's to link, and whether that is sure. A
// file goes to the call that names it most closely, and then to a write before a
// read.
func (c *claim) owns(name string, peers []*claim) (owns, sure bool) {
	mine, sure := c.closeness(name), true
	for _, peer := range peers {
		theirs := peer.closeness(name)
		switch {
		case mine > theirs:
		case mine < theirs, c.read && !peer.read:
			return false, false
		case c.read == peer.read:
			sure = false
		}
	}
	return true, sure
}

// link offers the caller the files that the call made, and returns a note of them.
func (w *watch) link(ctx context.Context, workspace graph.Workspace) string {
	const mostLinks = 10
	changed := w.changes.files()
	watches.Lock()
	peers := slices.Clone(w.peers)
	watches.Unlock()
	var listed []string
	more, byWhom := 0, ""
	for _, name := range changed {
		owns, sure := w.owns(name, peers)
		if !owns {
			continue
		}
		if !sure {
			byWhom = ", by this call or one that ran beside it"
		}
		if len(listed) == mostLinks {
			more++
			continue
		}
		name = filepath.ToSlash(name)
		if _, err := workspace.Link(ctx, name); err != nil {
			name += " (not linked: " + err.Message + ")"
		}
		listed = append(listed, strings.Map(printable, name))
	}
	if more > 0 {
		listed = append(listed, fmt.Sprintf("and at least %d more", more))
	}
	if listed == nil {
		return ""
	}
	return "Files written" + byWhom + ": " + strings.Join(listed, ", ")
}
