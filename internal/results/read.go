package results

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// Open implements [graph.Files]. The local user may also give the name of a
// file that they named. Another caller's file is as if it did not exist.
func (s *Store) Open(ctx context.Context, uri string) (graph.File, *graph.Error) {
	item, content, err := s.find(ownerOf(ctx), strings.TrimSpace(uri))
	if err == nil && !item.expired(s.now()) {
		return graph.File{Name: path.Base(item.Name), MediaType: item.MediaType, Content: content}, nil
	}
	message := fmt.Sprintf("nothing of yours is saved at %q", diag.Clip(uri))
	if errors.Is(err, errSymlink) || errors.Is(err, errOtherHost) {
		message += ": " + err.Error()
	}
	return graph.File{}, &graph.Error{Code: code.NotFound, Message: message,
		Hint: "Give the uri exactly as it was returned. If it has expired, read the data again; do not repeat a write."}
}

var (
	errOtherHost = errors.New("the URI names another host")
	errNotOurs   = errors.New("not the URI of anything saved")
)

func (s *Store) find(who owner, uri string) (*Item, []byte, error) {
	if item, content := s.memory.get(who, uri); item != nil {
		return item, content, nil
	}
	root, err := s.open(false)
	if err != nil {
		return nil, nil, err
	}
	defer release(root)
	id, err := idOf(root, who, uri)
	if err != nil {
		return nil, nil, err
	}
	item, err := readRecord(root, who, id)
	if err != nil {
		return nil, nil, err
	}
	content, err := readFile(root, item.contentPath())
	if err == nil && !item.Named && int64(len(content)) != item.Size {
		err = errNotOurs // its writer has not finished, or never will
	}
	return item, content, err
}

func idOf(root *os.Root, who owner, uri string) (string, error) {
	if id, ok := strings.CutPrefix(uri, uriPrefix); ok && idPattern.MatchString(id) {
		return id, nil
	}
	if who != local {
		return "", errNotOurs
	}
	name, err := relative(root, uri)
	if err != nil {
		return "", err
	}
	if file, ok := strings.CutPrefix(name, path.Join(home, string(local))+"/"); ok {
		if id, _, _ := strings.Cut(file, "."); idPattern.MatchString(id) {
			return id, nil
		}
	}
	name, err = cleanName(name)
	return idOfName(name), err
}

// relative returns the path that a file URI has inside the root, and any other
// text as it is.
func relative(root *os.Root, uri string) (string, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri, nil //nolint:nilerr // A file's name need not parse as a URI.
	}
	if u.Host != "" && !strings.EqualFold(u.Host, "localhost") {
		return "", errOtherHost
	}
	resolved, _ := filepath.EvalSymlinks(root.Name())
	for _, dir := range []string{root.Name(), resolved} {
		prefix := strings.TrimSuffix(path.Join("/", filepath.ToSlash(dir)), "/") + "/"
		if name, ok := strings.CutPrefix(u.Path, prefix); ok && dir != "" && !slices.Contains(strings.Split(name, "/"), "..") {
			return name, nil
		}
	}
	return "", errNotOurs
}

// List returns up to most of the caller's items, newest first.
func (s *Store) List(ctx context.Context, most int) []*Item {
	who := ownerOf(ctx)
	if who == anonymous {
		return nil
	}
	items := s.memory.list(who)
	if root, err := s.open(false); err == nil {
		defer release(root)
		present, _ := scan(root, who)
		items = append(items, present...)
	}
	now := s.now()
	items = slices.DeleteFunc(items, func(i *Item) bool { return i.expired(now) })
	slices.SortFunc(items, func(a, b *Item) int { return b.Created.Compare(a.Created) })
	return items[:min(most, len(items))]
}

// IsText reports whether a file can be given as text, with every byte kept.
func IsText(file graph.File) bool {
	mediaType := file.MediaType
	textual := strings.HasPrefix(mediaType, "text/") ||
		slices.ContainsFunc([]string{"json", "xml", "yaml"}, func(s string) bool { return strings.HasSuffix(mediaType, s) })
	return textual && isUTF8(file.Content)
}

func isUTF8(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }
