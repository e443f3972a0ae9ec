package results

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
)

func (d *diskShelf) list(_ context.Context, who owner) (items []*Item, _ error) {
	d.visit(func(root *os.Root) {
		for _, s := range []section{plain, sealed, named} {
			present, _, _ := scan(root, s, who, abandonedAfter)
			if s == sealed && present != nil {
				keys := d.keys.of(who)
				present = slices.DeleteFunc(present, func(item *Item) bool { return item.unseal(keys[item.entry].id) != nil })
			}
			items = append(items, present...)
		}
	})
	return items, nil
}

func (d *diskShelf) read(_ context.Context, who owner, id string, mayOpen func(*Item) bool) (*Item, []byte, error) {
	root, err := d.open(false)
	if err != nil {
		return nil, nil, err
	}
	defer release(root)
	for _, s := range sections {
		item := Item{owner: who, id: id}.in(s)
		err = item.readRecord(root)
		if err == nil && s == sealed {
			err = item.unseal(id)
		}
		if err == nil && !mayOpen(item) {
			return nil, nil, errNotOurs
		}
		var content []byte
		if err == nil {
			content, err = item.readContent(root)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return item, content, err
		}
	}
	return nil, nil, err
}

func (i *Item) readContent(root *os.Root) ([]byte, error) {
	content, err := readFile(root, i.contentPath())
	switch {
	case err != nil:
		return nil, err
	case i.section == sealed:
		return i.open(content, forContent)
	case i.Named && !i.isWhole(root), !i.Named && int64(len(content)) != i.Size:
		// Another process may have moved it since it was read.
		_, gone := inspect(root, i.contentPath())
		return nil, cmp.Or(gone, errNotOurs)
	}
	return content, nil
}
