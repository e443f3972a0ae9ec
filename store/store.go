// Package store is where a server keeps what outlasts a request: logins, rate
// counts, confirmations and, among replicas, saved results.
//
// [Memory] lasts as long as the process. Package embedded survives a restart, and
// package valkey is shared among machines.
package store

import (
	"context"
	"time"
)

// A Store maps keys to values that expire. Each method is atomic, and safe for
// concurrent use. A ttl of zero is for good, and a value is never empty. An error
// means that the store could not be asked or did not answer, so a change may or may
// not have been made. It holds no secret, but may say where the store is.
type Store interface {
	// Get returns nil if there is no such key.
	Get(ctx context.Context, key string) ([]byte, error)

	// Set removes the key if value is nil.
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error

	// Swap is Set if the key holds old, and reports whether it did. A nil old
	// stands for no such key.
	Swap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error)

	// Add adds n to a counter, which it starts at zero for ttl if there is none. It
	// returns the sum and the time that the counter has left. ttl must be positive,
	// and the key must be used for nothing but a counter.
	Add(ctx context.Context, key string, n int64, ttl time.Duration) (sum int64, left time.Duration, err error)

	// Keys returns the keys that start with prefix, in any order.
	Keys(ctx context.Context, prefix string) ([]string, error)

	// Shared reports that other machines may use the same store.
	Shared() bool

	Close() error
}
