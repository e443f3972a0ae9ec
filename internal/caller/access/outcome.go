package access

import (
	"context"
	"slices"
	"sync"
	"time"
)

// An Outcome is what an HTTP response should say of its request, beside the body.
type Outcome struct {
	mu     sync.Mutex
	scopes []string
	wait   time.Duration
	batch  bool
}

type outcomeKey struct{}

// WithOutcome returns a context for one request, and its outcome.
func WithOutcome(ctx context.Context) (context.Context, *Outcome) {
	o := &Outcome{}
	return context.WithValue(ctx, outcomeKey{}, o), o
}

// Read returns what [NeedScopes] and [RetryAfter] have noted.
func (o *Outcome) Read() (scopes []string, wait time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.batch {
		return nil, o.wait
	}
	return slices.Clone(o.scopes), o.wait
}

// Batch notes that the request is several. It then needs no scopes, since a client
// that came back with them would repeat the parts that ran.
func Batch(ctx context.Context) { note(ctx, func(o *Outcome) { o.batch = true }) }

// NeedScopes notes that nothing of the request could run for want of these scopes.
func NeedScopes(ctx context.Context, scopes []string) {
	note(ctx, func(o *Outcome) { o.scopes = append(o.scopes, scopes...) })
}

// RetryAfter notes that a rate limit refused some of the request, and ends in wait.
func RetryAfter(ctx context.Context, wait time.Duration) {
	note(ctx, func(o *Outcome) { o.wait = max(o.wait, wait) })
}

func note(ctx context.Context, change func(*Outcome)) {
	if o, ok := ctx.Value(outcomeKey{}).(*Outcome); ok {
		o.mu.Lock()
		defer o.mu.Unlock()
		change(o)
	}
}
