package results

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
)

// A diskShelf keeps items in the output directory. An item comes and goes by one
// rename, and never changes, so processes share a directory without waiting for each
// other. Only what has a record is ever read or removed.
type diskShelf struct {
	ledger
	lazyDir
	keys keyring

	// sealing reports that programs are known to run in the directory.
	sealing atomic.Bool

	// searched reports that the output directories inside this one have been sealed.
	searched atomic.Bool
}

func (d *diskShelf) write(_ context.Context, item *Item, content []byte) error {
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
		err = write()
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (d *diskShelf) writePlain(root *os.Root, item *Item, content []byte) error {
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
	if err := dr.publishWith(kept, content); err != nil {
		return err
	}
	kept.locate(root)
	item.Path = kept.Path
	return nil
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
