package results

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A disk is the shelf in the output directory. Beside the files that the local
// user named, it has:
//
//	.skein/v1/OWNER/ID.meta   a record, as JSON
//	.skein/v1/OWNER/ID.EXT    its content, or
//	.skein/v1/OWNER/ID/NAME   that of a file which a remote caller named
//
// Content is created exclusively and never changed, so processes share a
// directory without locks. Only what has a record is ever read or removed.
type disk struct {
	ledger
	given string // Config.Dir

	mu  sync.Mutex
	dir string // absolute, once it is known to exist
}

// open opens the output directory, which the caller must release.
func (d *disk) open(create bool) (*os.Root, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	dir, err := d.locate()
	if err == nil && create {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil && create && d.given == "" {
		dir, err = os.MkdirTemp("", "skein-results-")
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		d.dir = dir
	}
	return root, err
}

// release closes a directory, which has nothing to flush.
func release(dir io.Closer) { _ = dir.Close() }

func (d *disk) locate() (string, error) {
	switch {
	case d.dir != "":
		return d.dir, nil
	case d.given != "":
		return filepath.Abs(d.given)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "skein", "results"), err
}

// visit does nothing if there is no directory.
func (d *disk) visit(work func(*os.Root)) {
	if root, err := d.open(false); err == nil {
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
	if err := item.write(root, content); err != nil {
		return err
	}
	item.locate(root)
	return nil
}

func (d *disk) list(_ context.Context, who owner) (items []*Item, _ error) {
	d.visit(func(root *os.Root) { items, _ = scan(root, who) })
	return items, nil
}

func (d *disk) remove(_ context.Context, items []*Item) error {
	d.visit(func(root *os.Root) {
		for _, item := range items {
			item.remove(root)
		}
	})
	return nil
}

func (d *disk) sweep(_ context.Context, now time.Time) (kept []*Item, _ error) {
	d.visit(func(root *os.Root) { kept = sweep(root, now) })
	return kept, nil
}

func sweep(root *os.Root, now time.Time) (kept []*Item) {
	for _, name := range readDir(root, home) {
		who := owner(name)
		if who != local && who != anonymous && !idPattern().MatchString(name) {
			continue
		}
		present, gone := scan(root, who)
		for _, item := range gone {
			_ = root.Remove(item.recordPath())
		}
		for _, item := range present {
			if item.expired(now) && !item.Named {
				item.remove(root)
			} else {
				kept = append(kept, item)
			}
		}
		if info, err := inspect(root, path.Join(home, name)); err == nil && info.IsDir() {
			_ = root.Remove(path.Join(home, name)) // only if it is empty
		}
	}
	return kept
}

// scan returns an owner's items, and the records whose content is gone.
func scan(root *os.Root, who owner) (present, gone []*Item) {
	for _, name := range readDir(root, path.Join(home, string(who))) {
		id, isRecord := strings.CutSuffix(name, recordSuffix)
		if !isRecord || !idPattern().MatchString(id) {
			continue
		}
		item, err := readRecord(root, who, id)
		if err != nil {
			continue
		}
		switch info, err := inspect(root, item.contentPath()); {
		case errors.Is(err, fs.ErrNotExist):
			gone = append(gone, item)
		case err == nil && info.Mode().IsRegular():
			if item.Named { // the user may have edited it
				item.Size = info.Size()
			}
			present = append(present, item)
		}
	}
	return present, gone
}

func readDir(root *os.Root, dir string) []string {
	if info, err := inspect(root, dir); err != nil || !info.IsDir() {
		return nil
	}
	f, err := root.Open(dir)
	if err != nil {
		return nil
	}
	defer release(f)
	names, _ := f.Readdirnames(0) // what could be read is still worth sweeping
	return names
}
