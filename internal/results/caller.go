package results

import (
	"context"
	"slices"
	"sync"

	"github.com/skein-mcp/skein/internal/caller/access"
)

// An owner names a caller, and the folder that holds what they saved.
type owner string

const (
	// local alone is told paths, and may name files by them.
	local owner = access.Local

	// anonymous callers cannot be told apart, so they list nothing and only an id's
	// secrecy protects its file.
	anonymous owner = access.Anonymous
)

func ownerOf(ctx context.Context) owner { return owner(access.Caller(ctx)) }

// A Trail records what one request did with the store.
type Trail struct {
	mu       sync.Mutex
	files    []*Item
	readPart bool
}

type trailKey struct{}

// WithTrail returns a context for one request, and its trail.
func WithTrail(ctx context.Context) (context.Context, *Trail) {
	t := &Trail{}
	return context.WithValue(ctx, trailKey{}, t), t
}

// Files returns the files that the request's calls replied with.
func (t *Trail) Files() []*Item {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.files)
}

func updateTrail(ctx context.Context, change func(*Trail)) {
	if t, ok := ctx.Value(trailKey{}).(*Trail); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		change(t)
	}
}
