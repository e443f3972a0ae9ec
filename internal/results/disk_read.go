package results

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func (d *disk) list(_ context.Context, who owner) (items []*Item, _ error) {
	d.visit(func(root *os.Root) {
		for _, s := range []section{plain, sealed, named} {
			present, _, _ := scan(root, s, who, abandoned)
			if s == sealed && present != nil {
				keys := d.keys.of(who)
				present = slices.DeleteFunc(present, func(item *Item) bool { return item.unseal(keys[item.entry].id) != nil })
			}
			items = append(items, present...)
		}
	})
	return items, nil
}

func (d *disk) read(_ context.Context, who owner, id string, reaches func(*Item) bool) (*Item, []byte, error) {
	root, err := d.open(false)
	if err != nil {
		return nil, nil, err
	}
	defer release(root)
	for _, s := range sections {
		item := Item{owner: who, id: id}.in(s)
		if err = item.readRecord(root); err == nil && s == sealed {
			err = item.unseal(id)
		}
		if err == nil && !reaches(item) {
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
		return nil, errNotOurs
	}
	return content, nil
}

// idsOf returns the ids that a caller may mean, the likeliest first. The local user
// may also give a file's URI or the name that they gave it.
func (s *Store) idsOf(ctx context.Context, who owner, uri string) (ids []string, err error) {
	if id, ok := idIn(uri); ok {
		return []string{id}, nil
	}
	if who != local {
		return nil, errNotOurs
	}
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return s.idsOfName(ctx, uri)
	}
	if u.Host != "" && !strings.EqualFold(u.Host, "localhost") {
		return nil, errOtherHost
	}
	if name, ok := s.disk.relative(u.Path); ok && !strings.HasPrefix(name, home+"/") {
		return []string{idOfName(name)}, nil
	}
	// The path of an unnamed file has its id after its owner, also in a copy's.
	if found := idInPath().FindAllStringSubmatch(u.Path, -1); found != nil {
		return []string{found[len(found)-1][1]}, nil
	}
	return nil, errNotOurs
}

func (s *Store) idsOfName(ctx context.Context, given string) ([]string, error) {
	name, err := cleanName(given)
	if err != nil {
		return nil, err
	}
	folder := s.ownFolder()
	ids := []string{idOfName(path.Join(folder, name))}
	if folder != "" { // A server that has gained a source has another folder.
		items, _ := s.List(ctx, unbounded) // The local user's are on disk, which never fails.
		for _, item := range items {
			if item.Named && item.Name == name {
				ids = append(ids, item.id)
			}
		}
		ids = append(ids, idOfName(name)) // Layout 1 had no folders.
	}
	return ids, nil
}

// relative returns the name that the path of a file URI has in the directory.
func (p *place) relative(uriPath string) (name string, inside bool) {
	p.visit(func(root *os.Root) {
		resolved, _ := filepath.EvalSymlinks(root.Name())
		for _, dir := range []string{root.Name(), resolved} {
			prefix := strings.TrimSuffix(path.Join("/", filepath.ToSlash(dir)), "/") + "/"
			if rest, ok := strings.CutPrefix(uriPath, prefix); ok && dir != "" && !slices.Contains(strings.Split(rest, "/"), "..") {
				name, inside = path.Clean(rest), true
				return
			}
		}
	})
	return name, inside
}
