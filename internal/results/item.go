package results

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"mime"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/skein-mcp/skein/graph"
)

const (
	// home holds everything of this version of the layout.
	home = ".skein/v1"

	recordSuffix = ".meta"
	uriPrefix    = "skein://results/"
)

var idPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

// An Item describes something saved. Its JSON is the record on disk.
type Item struct {
	// Name is the caller's name for the file if Named is set, or else a label.
	Name      string    `json:"name"`
	Named     bool      `json:"named,omitempty"`
	MediaType string    `json:"media_type"`
	Size      int64     `json:"size"`
	Created   time.Time `json:"created"`

	// Expires is zero for never.
	Expires time.Time `json:"expires,omitzero"`

	URI string `json:"-"`

	// Path is where the content is on disk. Only the local user is told.
	Path string `json:"-"`

	// InMemory reports that the item lasts only as long as this process.
	InMemory bool `json:"-"`

	owner owner
	id    string
}

func (s *Store) newItem(who owner, file graph.File, name string) (*Item, *graph.Error) {
	var random [16]byte
	_, _ = rand.Read(random[:]) // it never fails
	item := &Item{MediaType: cleanMediaType(file.MediaType), Size: int64(len(file.Content)), Created: s.now().UTC(), owner: who}
	item.id = hex.EncodeToString(random[:])
	if name == "" {
		item.Name = cmp.Or(cleanLabel(file.Name), "file"+extension(item.MediaType))
		if s.config.Expiry > 0 {
			item.Expires = item.Created.Add(s.config.Expiry)
		}
	} else {
		var err error
		if item.Name, err = cleanName(name); err != nil {
			return nil, badName(name, err)
		}
		if item.Named = true; who == local {
			item.id = idOfName(item.Name)
		}
	}
	item.URI = uriPrefix + item.id
	return item, nil
}

// idOfName finds the record of a file that the local user named.
func idOfName(name string) string {
	digest := sha256.Sum256([]byte(name))
	return hex.EncodeToString(digest[:16])
}

func cleanMediaType(given string) string {
	const longest = 127
	mediaType, _, _ := mime.ParseMediaType(given)
	if !strings.Contains(mediaType, "/") || len(mediaType) > longest {
		return "application/octet-stream"
	}
	return mediaType
}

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

func (i *Item) expired(now time.Time) bool { return !i.Expires.IsZero() && !now.Before(i.Expires) }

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
