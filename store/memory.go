package store

import (
	"bytes"
	"context"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Memory returns a store that lasts as long as the process.
func Memory() Store { return &memory{entries: map[string]entry{}} }

type memory struct {
	mu      sync.Mutex
	entries map[string]entry

	// sweepAt is the number of entries at which the expired are next removed.
	sweepAt int
}

type entry struct {
	value   []byte
	expires time.Time // zero for never
}

func (e entry) expired(now time.Time) bool { return !e.expires.IsZero() && !now.Before(e.expires) }

func (m *memory) get(key string) entry {
	if e := m.entries[key]; !e.expired(time.Now()) {
		return e
	}
	return entry{}
}

func (m *memory) set(key string, value []byte, ttl time.Duration) {
	if len(value) == 0 {
		delete(m.entries, key)
		return
	}
	now := time.Now()
	if len(m.entries) >= m.sweepAt {
		maps.DeleteFunc(m.entries, func(_ string, e entry) bool { return e.expired(now) })
		m.sweepAt = 2*len(m.entries) + 64
	}
	e := entry{value: bytes.Clone(value)}
	if ttl > 0 {
		e.expires = now.Add(ttl)
	}
	m.entries[key] = e
}

func (m *memory) Get(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return bytes.Clone(m.get(key).value), nil
}

func (m *memory) Set(_ context.Context, key string, value []byte, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.set(key, value, ttl)
	return nil
}

func (m *memory) Swap(_ context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !bytes.Equal(m.get(key).value, old) {
		return false, nil
	}
	m.set(key, value, ttl)
	return true, nil
}

func (m *memory) Add(_ context.Context, key string, n int64, ttl time.Duration) (int64, time.Duration, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.get(key)
	if e.value == nil {
		m.set(key, strconv.AppendInt(nil, n, 10), ttl)
		return n, ttl, nil
	}
	sum, _ := strconv.ParseInt(string(e.value), 10, 64) // Anything else counts as zero.
	m.entries[key] = entry{strconv.AppendInt(nil, sum+n, 10), e.expires}
	return sum + n, max(time.Until(e.expires), 1), nil
}

func (m *memory) Keys(_ context.Context, prefix string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var keys []string
	now := time.Now()
	for key, e := range m.entries {
		if strings.HasPrefix(key, prefix) && !e.expired(now) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (*memory) Shared() bool { return false }
func (*memory) Close() error { return nil }
