package issuer

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A document is fetched again in the background once it is older than fresh,
	// and while that fails it is used until it is older than stale. One that has lain
	// unused until it is older than idle may hold a withdrawn key, so callers wait.
	fresh = 5 * time.Minute
	idle  = 2 * fresh
	stale = 24 * time.Hour

	// Whatever callers send, a document is fetched burst times and then once a pause.
	burst = 4
	pause = 5 * time.Second
)

// A document is something that an issuer publishes, with our copy of it.
type document[T any] struct {
	fetch func(context.Context) (*T, error)
	limit *rate.Limiter

	mu       sync.Mutex
	value    *T
	fetched  time.Time
	failure  error         // of the last fetch
	fetching chan struct{} // closed when the running fetch ends
}

func newDocument[T any](fetch func(context.Context) (*T, error)) *document[T] {
	return &document[T]{fetch: fetch, limit: rate.NewLimiter(rate.Every(pause), burst)}
}

// get returns a copy other than rejected, which may be nil, if it can. It returns
// rejected itself only if the last fetch succeeded and it is too soon for another.
func (d *document[T]) get(ctx context.Context, rejected *T) (*T, error) {
	d.mu.Lock()
	value, age := d.value, time.Since(d.fetched)
	usable := value != nil && value != rejected && age < stale
	if (!usable || age > fresh) && d.fetching == nil && d.limit.Allow() {
		d.fetching = make(chan struct{})
		go d.refresh()
	}
	fetching, trusted := d.fetching, age <= idle || d.failure != nil
	d.mu.Unlock()
	if usable && trusted {
		return value, nil
	}
	if fetching != nil {
		select {
		case <-fetching:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure != nil && !usable {
		return nil, d.failure
	}
	return d.value, nil
}

// refresh serves every waiting caller, so has the context of none.
func (d *document[T]) refresh() {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	value, err := d.fetch(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure = err; err == nil {
		d.value, d.fetched = value, time.Now()
	}
	close(d.fetching)
	d.fetching = nil
}

// known returns the copy that we have, or nil.
func (d *document[T]) known() *T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.value
}
