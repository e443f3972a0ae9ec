package results

import (
	"slices"
	"sync"
)

// A recent holds the large contents that were last fetched from a shared store,
// so that reading one in parts fetches it once.
type recent struct {
	mu      sync.Mutex
	entries []recentEntry // the last used is last
	size    int
}

// recentBytes bounds a recent, unless one content alone is larger.
const recentBytes = 64 << 20

type recentEntry struct {
	key     string
	content []byte
}

func (r *recent) find(key string) int {
	return slices.IndexFunc(r.entries, func(e recentEntry) bool { return e.key == key })
}

func (r *recent) get(key string) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := r.find(key)
	if i < 0 {
		return nil
	}
	e := r.entries[i]
	r.entries = append(slices.Delete(r.entries, i, i+1), e)
	return e.content
}

func (r *recent) put(key string, content []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(content) <= chunkBytes || r.find(key) >= 0 {
		return
	}
	for r.size += len(content); r.size > recentBytes && len(r.entries) > 0; r.entries = slices.Delete(r.entries, 0, 1) {
		r.size -= len(r.entries[0].content)
	}
	r.entries = append(r.entries, recentEntry{key, content})
}

func (r *recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries, r.size = nil, 0
}
