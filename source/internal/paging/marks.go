package paging

import (
	"bytes"
	"hash/maphash"

	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A mark is a hash that stands for an item, a page or a cursor. It means nothing in another process.
type mark uint64

var markSeed = maphash.MakeSeed()

func markText(text []byte) mark { return mark(maphash.Bytes(markSeed, text)) }

func markAll(marks []mark) mark {
	var h maphash.Hash
	h.SetSeed(markSeed)
	for _, m := range marks {
		maphash.WriteComparable(&h, m)
	}
	return mark(h.Sum64())
}

// markItems returns a mark for each item, and whether all have ids.
func markItems(items [][]byte) (marks []mark, haveIDs bool) {
	marks, haveIDs = make([]mark, len(items)), len(items) > 0
	var text []byte
	for i, item := range items {
		var hasID bool
		text, hasID = appendIdentity(text[:0], item)
		marks[i], haveIDs = markText(text), haveIDs && hasID
	}
	return marks, haveIDs
}

// appendIdentity appends the id of an item or of an edge's node, or else what the item holds.
// Lists within it are left out, since their pages may be of another size the next time.
func appendIdentity(out, item []byte) (_ []byte, hasID bool) {
	if jsonscan.Peek(item, 0) != '{' {
		return append(append(out, item...), 0), false
	}
	for _, holder := range [][]byte{item, jsonscan.Get(item, "node")} {
		if id := idOf(holder); id != nil {
			return append(append(out, jsonscan.Get(holder, "__typename")...), id...), true
		}
	}
	for name, value := range jsonscan.Members(item) {
		if value[0] != '[' && !bytes.HasPrefix(name, []byte("__")) && !bytes.HasPrefix(name, []byte(unseenPrefix)) {
			out, _ = appendIdentity(out, value)
		}
	}
	return out, false
}

// idOf returns an object's id, whether the caller or Skein asked for it, or nil.
func idOf(object []byte) []byte {
	for name, value := range jsonscan.Members(object) {
		isID := string(name) == "id" || string(name) == idKey
		if isID && !jsonscan.IsNull(value) {
			return value
		}
	}
	return nil
}
