package results

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// Open implements [graph.Files]. The local user may also give the name of a
// file that they named. The file of another caller or another server is as if it did
// not exist.
func (s *Store) Open(ctx context.Context, uri string) (graph.File, *graph.Error) {
	who := ownerOf(ctx)
	item, content := s.memory.get(who, strings.TrimSpace(uri))
	var err error
	if item == nil {
		item, content, err = s.read(ctx, who, strings.TrimSpace(uri))
	}
	if errors.Is(err, errStore) {
		return graph.File{}, s.unavailable(err)
	}
	if err == nil && !item.expired(s.now()) {
		return graph.File{Name: path.Base(item.Name), MediaType: item.MediaType, Content: content}, nil
	}
	message := fmt.Sprintf("nothing of yours is saved at %q", clip.Excerpt(uri))
	if errors.Is(err, errSymlink) || errors.Is(err, errOtherHost) {
		message += ": " + err.Error()
	}
	return graph.File{}, &graph.Error{Code: code.NotFound, Message: message,
		Hint: "Give the uri exactly as it was returned. If it has expired, read the data again; do not repeat a write."}
}

func (s *Store) read(ctx context.Context, who owner, uri string) (item *Item, content []byte, err error) {
	ids, err := s.idsOf(ctx, who, uri)
	for _, id := range ids {
		if item, content, err = s.shelfOf(who).read(ctx, who, id, s.server.reaches); err == nil {
			break
		}
	}
	return item, content, err
}

var (
	errOtherHost = errors.New("the URI names another host")
	errNotOurs   = errors.New("not the URI of anything saved")
)

// unavailable explains that the shared store failed, without saying where it is.
func (s *Store) unavailable(cause error) *graph.Error {
	s.config.Logger.Error("reading saved results failed", "error", cause)
	return &graph.Error{Code: code.Unavailable, Message: "the store that holds saved results is unavailable",
		Hint: "Try again shortly, and do not repeat a write. If this lasts, the operator should check Options.Store."}
}

// List returns up to most of the caller's items, newest first.
func (s *Store) List(ctx context.Context, most int) ([]*Item, *graph.Error) {
	who := ownerOf(ctx)
	if who == anonymous {
		return nil, nil
	}
	items, err := s.shelfOf(who).list(ctx, who)
	if err != nil {
		return nil, s.unavailable(err)
	}
	now := s.now()
	items = slices.DeleteFunc(append(items, s.memory.list(who)...), func(i *Item) bool { return i.expired(now) || !s.server.lists(i) })
	slices.SortFunc(items, func(a, b *Item) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.id, b.id)) })
	items = slices.CompactFunc(items, func(a, b *Item) bool { return a.id == b.id }) // one that is leaving memory, or being sealed
	return items[:min(most, len(items))], nil
}

// IsText reports whether a file can be given as text, with every byte kept.
func IsText(file graph.File) bool {
	mediaType := file.MediaType
	textual := strings.HasPrefix(mediaType, "text/") ||
		slices.ContainsFunc([]string{"json", "xml", "yaml"}, func(s string) bool { return strings.HasSuffix(mediaType, s) })
	return textual && isUTF8(file.Content)
}

func isUTF8(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }
