package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	// home holds everything of this version of the layout.
	home = ".skein/v1"

	recordSuffix = ".meta"
)

// extensions is part of the layout, and so does not come from the system.
var extensions = map[string]string{
	"application/json": ".json", "application/pdf": ".pdf", "application/zip": ".zip", "application/gzip": ".gz",
	"image/gif": ".gif", "image/jpeg": ".jpg", "image/png": ".png", "image/webp": ".webp",
	"text/csv": ".csv", "text/plain": ".txt",
}

func extension(mediaType string) string { return cmp.Or(extensions[mediaType], ".bin") }

func (i *Item) stem() string       { return path.Join(home, string(i.owner), i.id) }
func (i *Item) recordPath() string { return i.stem() + recordSuffix }

func (i *Item) contentPath() string {
	switch {
	case !i.Named:
		return i.stem() + extension(i.MediaType)
	case i.owner == local:
		return i.Name
	default:
		return path.Join(i.stem(), i.Name)
	}
}

// locate tells the local user where the item is.
func (i *Item) locate(root *os.Root) {
	if i.owner != local {
		return
	}
	i.Path = filepath.Join(root.Name(), filepath.FromSlash(i.contentPath()))
	if i.Named {
		i.URI = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(i.Path), "/")}).String()
	}
}

// write claims the content's path, then writes the record and the content. In
// that order a crash leaves no bytes that clean-up does not know of, and no
// record of a file that is not ours.
func (i *Item) write(root *os.Root, content []byte) error {
	record, err := json.Marshal(i)
	if err != nil {
		return err
	}
	f, err := create(root, i.contentPath())
	if err != nil {
		return err
	}
	_ = root.Remove(i.recordPath()) // that of a named file which the user has deleted
	r, err := create(root, i.recordPath())
	if err == nil {
		_, err = r.Write(record)
		err = cmp.Or(err, r.Close())
	}
	if err == nil {
		_, err = f.Write(content)
	}
	if err = cmp.Or(err, f.Close()); err != nil {
		i.remove(root)
	}
	return err
}

// create makes a file that does not exist yet, with its folders.
func create(root *os.Root, name string) (f *os.File, err error) {
	if _, err := inspect(root, name); errors.Is(err, errSymlink) {
		return nil, err
	}
	for range 3 { // another process may sweep an empty folder away in between
		if err = root.MkdirAll(path.Dir(name), 0o700); err == nil {
			f, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return f, err
}

// remove keeps the record of content that will not go, for the next sweep.
func (i *Item) remove(root *os.Root) {
	if err := root.Remove(i.contentPath()); err == nil || errors.Is(err, fs.ErrNotExist) {
		_ = root.Remove(i.recordPath())
	}
}

func readRecord(root *os.Root, who owner, id string) (*Item, error) {
	item := &Item{owner: who, id: id, URI: uriPrefix + id}
	record, err := readFile(root, item.recordPath())
	if err == nil {
		err = json.Unmarshal(record, item)
	}
	if err == nil && item.Named {
		item.Name, err = cleanName(item.Name)
	}
	if err != nil {
		return nil, err
	}
	item.locate(root)
	return item, nil
}

// readFile reads a regular file that is reached through no symbolic link.
func readFile(root *os.Root, name string) ([]byte, error) {
	info, err := inspect(root, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.ReadFile(name)
}
