package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein/store"
)

type storeOfReplicas struct{ store.Store }

func (storeOfReplicas) Shared() bool { return true }

func TestTheSecretKey(t *testing.T) {
	env := map[string]string{"XDG_STATE_HOME": t.TempDir()}
	p := process{getenv: func(name string) string { return env[name] }}
	refused := func(kept store.Store, want string) {
		t.Helper()
		if _, err := defaultSecretKey(p, kept); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	refused(storeOfReplicas{}, "the same key on every replica")

	keys := make([]string, 8)
	var servers sync.WaitGroup
	for i := range keys {
		servers.Go(func() { keys[i], _ = defaultSecretKey(p, store.Memory()) })
	}
	if servers.Wait(); len(slices.Compact(keys)) != 1 || len(keys[0]) < 32 {
		t.Errorf("servers that started together got %q", keys)
	}

	path := filepath.Join(env["XDG_STATE_HOME"], "skein", "secret.key")
	_ = os.Truncate(path, 0)
	refused(store.Memory(), "holds no key")
	if runtime.GOOS != "windows" {
		_ = os.Chmod(path, 0o644)
		refused(store.Memory(), "chmod 600")
	}
}
