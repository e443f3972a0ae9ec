package engine

import (
	"strconv"
	"strings"
	"testing"
)

func TestCacheKeepsRecentDocumentsWithinItsBound(t *testing.T) {
	c := newCache()
	hot, huge := cacheKey{query: "hot"}, cacheKey{query: strings.Repeat(" ", largestEntry)}
	c.add(hot, prepared{})
	for i := range 5000 {
		c.add(cacheKey{query: strconv.Itoa(i) + strings.Repeat(" ", i)}, prepared{})
		if _, kept := c.get(hot); !kept || c.cost > cacheBytes {
			t.Fatalf("after %d documents the cache costs %d, and keeps the one in use: %t", i, c.cost, kept)
		}
	}
	c.add(huge, prepared{})
	for _, key := range []cacheKey{huge, {query: "0"}, {query: "hot", operationName: "other"}} {
		if _, kept := c.get(key); kept {
			t.Errorf("the cache has %.20q, %q", key.query, key.operationName)
		}
	}
}
