package store_test

import (
	"testing"

	"github.com/skein-mcp/skein/internal/testkit/storetest"
	"github.com/skein-mcp/skein/store"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) (a, b store.Store) {
		s := store.Memory()
		return s, s
	})
}
