package engine

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A syntax tree takes up to a hundred times the memory of its text, so the
// cache is bounded by the length of the text that it holds.
const (
	cacheBytes   = 512 << 10
	largestEntry = 32 << 10

	// entryOverhead stands for the plan, which a short text can make large.
	entryOverhead = 1 << 10
)

type cacheKey struct{ query, operationName string }

func (k cacheKey) cost() int { return len(k.query) + len(k.operationName) + entryOverhead }

// A cache keeps the documents most recently prepared. It never holds a result,
// a variable or a header.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, prepared]
	cost    int
}

func newCache() *cache {
	c := &cache{}
	// NewLRU fails only for a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key cacheKey, _ prepared) { c.cost -= key.cost() })
	return c
}

func (c *cache) get(key cacheKey) (prepared, bool) {
	if key.cost() > largestEntry {
		return prepared{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

func (c *cache) add(key cacheKey, ready prepared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if key.cost() > largestEntry || c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, ready)
	for c.cost += key.cost(); c.cost > cacheBytes; {
		c.entries.RemoveOldest()
	}
}
