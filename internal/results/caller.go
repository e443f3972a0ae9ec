package results

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// An owner names a caller, and the folder that holds what they saved.
type owner string

const (
	// local is the user who runs the process.
	local owner = "local"

	// anonymous is everyone who presents no credentials. They cannot be told
	// apart, so they list nothing and only an id's secrecy protects its file.
	anonymous owner = "anonymous"
)

type ownerKey struct{}

// AsLocal returns a context whose calls are those of the user who runs the
// process. Only that user is told paths, and may name files by them.
func AsLocal(ctx context.Context) context.Context { return context.WithValue(ctx, ownerKey{}, local) }

// perRequest lists headers that are often forwarded, and differ between the
// requests of one caller.
var perRequest = []string{"Baggage", "Idempotency-Key", "Traceparent", "Tracestate", "X-Correlation-Id", "X-Request-Id"}

// AsRemote returns a context whose calls are those of whoever presents this
// Authorization and these values of the forwarded headers.
func AsRemote(ctx context.Context, header http.Header, forwarded []string) context.Context {
	names := append([]string{"Authorization"}, forwarded...)
	slices.Sort(names)
	var presented []byte
	for _, name := range slices.Compact(names) {
		for _, value := range header[name] {
			if value != "" && !slices.Contains(perRequest, name) {
				presented = fmt.Appendf(presented, "%s:%q\n", name, value)
			}
		}
	}
	who := anonymous
	if presented != nil {
		digest := sha256.Sum256(append([]byte("skein caller\n"), presented...))
		who = owner(hex.EncodeToString(digest[:16]))
	}
	return context.WithValue(ctx, ownerKey{}, who)
}

func ownerOf(ctx context.Context) owner {
	if who, ok := ctx.Value(ownerKey{}).(owner); ok {
		return who
	}
	return anonymous
}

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

func mark(ctx context.Context, change func(*Trail)) {
	if t, ok := ctx.Value(trailKey{}).(*Trail); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		change(t)
	}
}
