package results

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// maxLinkedBytes bounds a linked file, since a resource is read whole.
const maxLinkedBytes = 64 << 20

// Dir implements [graph.Workspace].
func (s *Store) Dir() (string, *graph.Error) {
	root, err := s.disk.open(true)
	if err != nil {
		return "", s.notSaved(local, err)
	}
	defer release(root)
	return root.Name(), nil
}

// Link implements [graph.Workspace]. The local user gets the file itself, as if
// they had named it. Any other caller gets a copy, which no later call can change.
func (s *Store) Link(ctx context.Context, name string) (string, *graph.Error) {
	root, err := s.disk.open(false)
	if err != nil {
		return "", s.notSaved(local, err)
	}
	defer release(root)
	f, size, err := openMade(root, name)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return "", &graph.Error{Code: code.NotSaved, Message: err.Error()}
	}
	defer release(f)
	head := make([]byte, 512)
	n, _ := f.ReadAt(head, 0) // a short file is no fault
	file := graph.File{Name: name, MediaType: mediaTypeOf(name, head[:n])}
	if _, unfit := cleanName(name); unfit != nil || ownerOf(ctx) != local {
		if file.Content, err = io.ReadAll(io.LimitReader(f, size)); err != nil {
			return "", s.notSaved(local, err)
		}
		return s.Save(ctx, file, graph.Read)
	}
	item, refusal := s.newItem(local, file, name)
	if refusal != nil {
		return "", refusal
	}
	item.Size = size
	if err := item.adopt(root); err != nil {
		return "", s.notSaved(local, err)
	}
	mark(ctx, func(t *Trail) { t.files = append(t.files, item) })
	return item.URI, nil
}

// openMade opens a regular file that is not one of the store's own.
func openMade(root *os.Root, name string) (*os.File, int64, error) {
	info, err := inspect(root, name)
	switch first, _, _ := strings.Cut(path.Clean(name), "/"); {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular() || strings.EqualFold(first, path.Dir(home)):
		return nil, 0, errors.New("it is not a program's file")
	case info.Size() > maxLinkedBytes:
		return nil, 0, fmt.Errorf("it is larger than %s", diag.Size(maxLinkedBytes))
	}
	f, err := root.Open(name)
	return f, info.Size(), err
}

// mediaTypeOf believes the content, and lets the name say what kind of text it is.
func mediaTypeOf(name string, head []byte) string {
	sniffed := http.DetectContentType(head)
	for _, textual := range []string{"application/json", "text/csv"} {
		if strings.HasPrefix(sniffed, "text/plain") && strings.EqualFold(path.Ext(name), extensions[textual]) {
			return textual
		}
	}
	return sniffed
}

// adopt writes the record of content that is in its place already.
func (i *Item) adopt(root *os.Root) error {
	record, err := json.Marshal(i)
	if err != nil {
		return err
	}
	i.locate(root)
	_ = root.Remove(i.recordPath()) // that of an earlier file of this name
	f, err := create(root, i.recordPath())
	if errors.Is(err, os.ErrExist) { // another call has just linked it
		return nil
	}
	if err != nil {
		return err
	}
	_, err = f.Write(record)
	return cmp.Or(err, f.Close())
}
