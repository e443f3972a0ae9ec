package paging

import (
	"hash/maphash"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A request with no page number may get page 0, page 1 or the whole list. Only the
// next reply tells which, so the cursor carries hashes of the first.

// mostHashedItems bounds the size of a cursor.
const mostHashedItems = 1000

var hashSeed = maphash.MakeSeed()

func hash(data []byte) uint64 { return maphash.Bytes(hashSeed, data) }

// itemHashes gives [position.FirstItems].
func (r *pageReader) itemHashes() []uint64 {
	var hashes []uint64
	for item := range jsonscan.Items(r.data[r.list.start:r.list.end]) {
		if len(hashes) == mostHashedItems {
			break
		}
		hashes = append(hashes, hash(item))
	}
	return hashes
}

// isWithinFirstReply reports whether the first reply had this page's items already. Both
// ends must be there, since an item added meanwhile pushes one over to the next page.
func (r *pageReader) isWithinFirstReply() bool {
	had := func(item []byte) bool { return slices.Contains(r.at.FirstItems, hash(item)) }
	return len(r.at.FirstItems) > 0 && r.list.length > 0 && had(r.list.first) && had(r.list.last)
}

// pageHash gives [position.FirstReply], and is never zero. It goes by the ids of the
// first and last item if they have any, since other members may change meanwhile.
func (r *pageReader) pageHash() uint64 {
	identity := func(item []byte) []byte {
		if id := jsonscan.Get(item, idMember); id != nil {
			return id
		}
		return item
	}
	return hash(slices.Concat(identity(r.list.first), identity(r.list.last))) | 1
}

// secondPage returns the step to take once page 1 has turned out to be the first.
func (r *pageReader) secondPage() *step {
	to := r.at
	to.Value = r.pager.params[to.Param].typed([]byte("2"))
	to.First, to.FirstReply = 1, 0
	return &step{more: graph.PossiblyMore, to: to}
}
