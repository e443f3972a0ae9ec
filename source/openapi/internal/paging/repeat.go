package paging

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"hash/maphash"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A request with no page number may get page 0, page 1 or the whole list. The
// next reply tells which.

const (
	mostMarks = 1000
	markBytes = 8
)

var markSeed = maphash.MakeSeed()

func appendMark(marks, item []byte) []byte {
	return binary.LittleEndian.AppendUint64(marks, maphash.Bytes(markSeed, item))
}

// withinFirst reports whether this page is a part of the first reply. Both ends
// must be, since an item added meanwhile pushes one over to the next page.
func (r *reading) withinFirst() bool {
	marked := func(item []byte) bool {
		want := appendMark(nil, item)
		for mark := range slices.Chunk(r.at.Marks, markBytes) {
			if bytes.Equal(mark, want) {
				return true
			}
		}
		return false
	}
	return len(r.at.Marks) > 0 && r.list.length > 0 && marked(r.list.first) && marked(r.list.last)
}

// repeatOfFirst returns the step to page 2 if page 1 turned out to be the first.
func (r *reading) repeatOfFirst() (*step, bool) {
	if r.at.Probe == 0 || r.at.Probe != r.fingerprint() {
		return nil, false
	}
	to := r.at
	to.Value, to.Probe, to.First = r.moved().typed([]byte("2")), 0, 1
	return &step{more: graph.PossiblyMore, to: to}, true
}

// fingerprint identifies a page by its ends: by their ids if they have any,
// since other members may change between two requests.
func (r *reading) fingerprint() uint64 {
	h := fnv.New64a()
	for _, item := range [...][]byte{r.list.first, r.list.last} {
		if id := jsonscan.Get(item, idMember); id != nil {
			item = id
		}
		h.Write(item)
	}
	return h.Sum64() | 1
}
