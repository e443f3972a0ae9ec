// Package results keeps the results and files that do not fit in a reply, each
// for the caller who made it.
//
// Start with [New]. A [Store] is also the [graph.Files] of the sources, and
// [Store.Graph] reads its contents in parts. A context says who is calling: see
// [AsLocal] and [AsRemote]. The package knows no MCP.
//
// On disk, beside the files that the local user named:
//
//	.skein/v1/OWNER/ID.meta   a record, as JSON
//	.skein/v1/OWNER/ID.EXT    its content, or
//	.skein/v1/OWNER/ID/NAME   that of a file which a remote caller named
//
// Content is created exclusively and never changed, so processes share a
// directory without locks. Only what has a record is ever read or removed.
package results

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// Config configures a [Store]. A zero bound is no bound.
type Config struct {
	// Dir is the output directory. Empty means a folder in the user's cache, or
	// a temporary one if there is no cache to write to.
	Dir string

	// InlineBytes bounds a result that is returned whole, and so each part.
	InlineBytes int64

	// Quota bounds the bytes saved in Dir, by all callers together.
	Quota int64

	// Expiry is how long a file lasts unless its caller named it.
	Expiry time.Duration
}

// A Store is safe for concurrent use.
type Store struct {
	config Config
	now    func() time.Time
	memory memory
	ledger ledger

	mu  sync.Mutex
	dir string // absolute, once it is known to exist
}

// New returns a store. It does not touch the disk.
func New(config Config) *Store {
	return &Store{config: config, now: time.Now, memory: memory{room: memoryBytes}}
}

// open opens the output directory, which the caller must release.
func (s *Store) open(create bool) (*os.Root, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir, err := s.locate()
	if err == nil && create {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil && create && s.config.Dir == "" {
		dir, err = os.MkdirTemp("", "skein-results-")
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		s.dir = dir
	}
	return root, err
}

// release closes a directory, which has nothing to flush.
func release(dir io.Closer) { _ = dir.Close() }

func (s *Store) locate() (string, error) {
	switch {
	case s.dir != "":
		return s.dir, nil
	case s.config.Dir != "":
		return filepath.Abs(s.config.Dir)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "skein", "results"), err
}

// Put saves a file for the caller. If name is not empty, the file has that name
// for good. Otherwise it expires, and if it came from a write and the disk will
// not take it, it is held in memory.
func (s *Store) Put(ctx context.Context, file graph.File, name string, effect graph.Effect) (*Item, *graph.Error) {
	item, err := s.newItem(ownerOf(ctx), file, name)
	if err != nil {
		return nil, err
	}
	cause := s.write(item, file.Content)
	if cause == nil || name == "" && effect != graph.Read && s.memory.hold(item, file.Content, s.now()) {
		return item, nil
	}
	return nil, s.notSaved(cause)
}

func (s *Store) write(item *Item, content []byte) error {
	root, err := s.open(true)
	if err != nil {
		return err
	}
	defer release(root)
	if err := s.reserve(root, item); err != nil {
		return err
	}
	if err := item.write(root, content); err != nil {
		return err
	}
	item.locate(root)
	return nil
}

// notSaved explains a failure without the server's paths.
func (s *Store) notSaved(cause error) *graph.Error {
	err := &graph.Error{Code: code.NotSaved, Hint: "The operator should check that --output-dir can be written to and has space."}
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	err.Message = "saving to the output directory failed: " + cause.Error()
	switch {
	case errors.Is(cause, errQuota):
		err.Message = fmt.Sprintf("saving would take the output directory past its quota of %s", diag.Size(s.config.Quota))
		err.Hint = "Ask for less, or have the operator delete named files or raise --max-output-bytes."
	case errors.Is(cause, errSymlink):
		err.Hint = "The operator should remove the link from --output-dir."
	}
	return err
}

// Save implements [graph.Files].
func (s *Store) Save(ctx context.Context, file graph.File, effect graph.Effect) (string, *graph.Error) {
	item, err := s.Put(ctx, file, "", effect)
	if err != nil {
		return "", err
	}
	mark(ctx, func(t *Trail) { t.files = append(t.files, item) })
	return item.URI, nil
}

// InlineBytes returns the size of the largest result that a request may return
// whole, or zero for any. However low the limit, a part is not saved again.
func (s *Store) InlineBytes(t *Trail) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if limit := s.config.InlineBytes; limit == 0 || !t.readPart {
		return limit
	}
	return int64(s.partBytes()) + envelopeBytes
}
