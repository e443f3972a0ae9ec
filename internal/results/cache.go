package results

import (
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cacheBytes bounds a contentCache, unless one content alone is larger.
const cacheBytes = 64 << 20

// A contentCache holds the large contents that were last fetched from a shared store,
// so that reading one in parts fetches it once.
type contentCache struct {
	*lru.Cache[string, []byte]
	bytes atomic.Int64
}

func newContentCache() *contentCache {
	c := &contentCache{}
	evicted := func(_ string, content []byte) { c.bytes.Add(-int64(len(content))) }
	c.Cache, _ = lru.NewWithEvict(cacheBytes/chunkBytes, evicted) // Only a size below one fails.
	return c
}

func (c *contentCache) put(key string, content []byte) {
	if len(content) <= chunkBytes {
		return
	}
	if known, _ := c.ContainsOrAdd(key, content); !known {
		c.bytes.Add(int64(len(content)))
	}
	for c.bytes.Load() > cacheBytes && c.Len() > 1 {
		c.RemoveOldest()
	}
}
