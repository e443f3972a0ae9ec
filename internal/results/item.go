package results

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"mime"
	"strings"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/lazy"
)

const uriPrefix = "skein://results/"

var idPattern = lazy.Regexp(`^[0-9a-f]{32}$`)

// An Item describes something saved. Its JSON is the record that is kept with it.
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

func (i *Item) expired(now time.Time) bool { return !i.Expires.IsZero() && !now.Before(i.Expires) }

// idIn returns the id in one of our own URIs.
func idIn(uri string) (string, bool) {
	id, ok := strings.CutPrefix(uri, uriPrefix)
	return id, ok && idPattern().MatchString(id)
}
