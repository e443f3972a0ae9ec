package results

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/skein-mcp/skein/internal/system/userdir"
)

// A disk is the shelf in the output directory. An item comes and goes by one rename,
// and never changes, so processes share a directory without waiting for each other.
// Only what has a record is ever read or removed.
type disk struct {
	ledger
	place
	keys keyring

	// sealing reports that programs are known to run in the directory.
	sealing atomic.Bool

	// searched reports that the output directories inside this one have been sealed.
	searched atomic.Bool
}

// A place is a directory that is made when it is first needed.
type place struct {
	// given is its path. If that is empty, it is this folder of the user's cache.
	given, cacheFolder string

	mu  sync.Mutex
	dir string // absolute, once it is known to exist
}

// open opens the directory, which the caller must release.
func (p *place) open(create bool) (*os.Root, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	dir, err := p.locate()
	if err == nil && create {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil && create && p.given == "" {
		dir, err = os.MkdirTemp("", "skein-"+p.cacheFolder+"-")
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		p.dir = dir
	}
	return root, err
}

// release closes a directory, which has nothing to flush.
func release(dir io.Closer) { _ = dir.Close() }

func (p *place) locate() (string, error) {
	switch {
	case p.dir != "":
		return p.dir, nil
	case p.given != "":
		return filepath.Abs(p.given)
	}
	return userdir.Cache(p.cacheFolder)
}

// opened returns the directory's path, or "" if it has not been opened yet.
func (p *place) opened() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dir
}

// visit does nothing if there is no directory.
func (p *place) visit(work func(*os.Root)) {
	if root, err := p.open(false); err == nil {
		defer release(root)
		work(root)
	}
}

func (d *disk) write(_ context.Context, item *Item, content []byte) error {
	root, err := d.open(true)
	if err != nil {
		return err
	}
	defer release(root)
	return retrying(func() error {
		switch {
		case item.ordinary():
			return writeOrdinary(root, item, func(dr *draft) error { return dr.place(item, content) })
		case d.mustSeal(root):
			if err := writeSealed(root, item, content); err != nil {
				return err
			}
			item.Path = d.keys.add(item, content)
			return nil
		}
		return d.writePlain(root, item, content)
	})
}

// retrying writes again when another process has taken a draft or an empty folder away.
func retrying(write func() error) (err error) {
	for range 5 {
		if err = write(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (d *disk) writePlain(root *os.Root, item *Item, content []byte) error {
	dr, err := newDraft(root, plain)
	if err != nil {
		return err
	}
	defer dr.close()
	// Whoever starts to seal after this look finds the draft, and discards it.
	if d.mustSeal(root) {
		return fs.ErrNotExist
	}
	kept := item.in(plain)
	if err := dr.addRecord(kept); err != nil {
		return err
	}
	if err := dr.add(path.Base(kept.contentPath()), content, kept.Named); err != nil {
		return err
	}
	if err := dr.publish(kept); err != nil {
		return err
	}
	kept.locate(root)
	item.Path = kept.Path
	return nil
}

func (d *draft) addRecord(item *Item) error {
	record, err := json.Marshal(item)
	if err != nil {
		return err
	}
	return d.add(recordName, record, item.Named && !item.ordinary())
}

// writeOrdinary records an ordinary file, which place puts where it belongs.
func writeOrdinary(root *os.Root, item *Item, place func(*draft) error) error {
	dr, err := newDraft(root, named)
	if err != nil {
		return err
	}
	defer dr.close()
	if err := dr.addRecord(item); err != nil {
		return err
	}
	if err := place(dr); err != nil {
		return err
	}
	// An earlier file of this name, which the user has deleted, may have left its record.
	item.in(layout1).forget(root)
	item.in(named).forget(root)
	err = retrying(func() error { return dr.publish(item.in(named)) })
	if errors.Is(err, fs.ErrExist) { // Another call has just linked the same file.
		err = nil
	}
	item.locate(root)
	return err
}
