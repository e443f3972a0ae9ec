package paging

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/listcap"
)

// A reading is one page of a list, as it came.
type reading struct {
	*asked
	way
	value []byte

	// failures have paths that start at the value.
	failures []*graph.Error

	// items has those of the overlap too. marks has one for each, and whole stands for them all.
	items [][]byte
	marks []mark
	whole mark

	// haveIDs reports that every item has an id, and areDistinct that no two are alike.
	haveIDs, areDistinct bool

	// filled counts the fields that have items. isMissing reports that the value has no
	// list, not even a null one, and hasFailed that an error took the place of its items.
	filled               int
	isMissing, hasFailed bool
}

func newReading(a *asked, value []byte, failures []*graph.Error) *reading {
	r := &reading{asked: a, way: a.style.ways[a.at.Way], value: value, failures: failures, isMissing: true}
	filled := map[string]bool{}
	for _, l := range a.lists {
		list := jsonscan.Get(value, l.keys...)
		these := slices.Collect(jsonscan.Items(list))
		r.isMissing = r.isMissing && (len(list) == 0 || jsonscan.IsNull(value))
		r.hasFailed = r.hasFailed || len(these) == 0 && r.failedAt(l.keys)
		if len(these) > 0 {
			filled[l.field] = true
		}
		if len(these) > len(r.items) {
			r.items = these
		}
	}
	r.filled = len(filled)
	r.marks, r.haveIDs = markItems(r.items)
	r.whole = markAll(r.marks)
	r.areDistinct = len(slices.Compact(slices.Sorted(slices.Values(r.marks)))) == len(r.marks) && (r.haveIDs || len(r.marks) > 1)
	return r
}

// failedAt reports whether an error is about the value at a path, or about one that holds it.
func (r *reading) failedAt(path []string) bool {
	return slices.ContainsFunc(r.failures, func(err *graph.Error) bool { return hasPrefix(path, err.Path) })
}

// sign returns nil for one that was not asked for or could not be had, and null only where
// the server means it.
func (r *reading) sign(s sign) []byte {
	path := r.signs[s]
	if path == nil {
		return nil
	}
	value := jsonscan.Get(r.value, path...)
	if len(value) == 0 || jsonscan.IsNull(value) && r.failedAt(path) {
		return nil
	}
	return value
}

// edgeCursors returns the cursor of each item, if those were asked for.
func (r *reading) edgeCursors() [][]byte {
	path := r.signs[edgeCursor]
	if path == nil {
		return nil
	}
	var cursors [][]byte
	for edge := range jsonscan.Items(jsonscan.Get(r.value, path[0])) {
		cursors = append(cursors, jsonscan.Get(edge, path[1]))
	}
	return cursors
}

// token returns the cursor of the next page, or nil. isNone reports that the server
// gives none on purpose.
func (r *reading) token() (token []byte, isNone bool) {
	cursors := r.edgeCursors()
	if r.kind == backward {
		token = r.sign(startCursor)
	} else {
		slices.Reverse(cursors)
		if token = r.sign(nextToken); token == nil {
			token = r.sign(endCursor)
		}
	}
	if isBlank(token) && !isBlank(first(cursors)) {
		return cursors[0], false
	}
	if isBlank(token) {
		return nil, token != nil
	}
	return token, false
}

// idAt returns the id of one of the page's items, or nil.
func (r *reading) idAt(index int) []byte {
	if index < 0 || index >= len(r.items) {
		return nil
	}
	return slices.Clone(idOf(r.items[index]))
}

func (r *reading) tokenMark() mark {
	token, _ := r.token()
	return markText(token)
}

// replyMark stands for the page's items and, if it pages by one, its cursor.
func (r *reading) replyMark() mark {
	if !r.kind.hasCursor() {
		return r.whole
	}
	return markAll([]mark{r.whole, r.tokenMark()})
}

func isBlank(value []byte) bool { return jsonscan.IsNull(value) || string(value) == `""` }

// sizeAsked is the size that the server was to use, or zero if that is unknown.
func (r *reading) sizeAsked() int {
	size, _ := number(r.size.effective(r.sent.Args))
	return max(size, 0)
}

func (r *reading) newItems() int { return max(0, len(r.marks)-r.at.Overlap) }
func (r *reading) read() int     { return r.at.Read + r.newItems() }

// total goes by the greatest claim, since some servers count only what is left.
func (r *reading) total() int {
	greatest := r.at.Total
	if n := len(r.marks); r.style.mayTotalBeAmount && !isRound(n) && (n < 10 || n%5 != 0) {
		return greatest
	}
	for s := total; r.style.signs[s] != nil; s++ {
		claimed, _ := number(r.sign(s))
		greatest = max(greatest, claimed)
	}
	return greatest
}

// isFull reports whether the page has as many items as it could.
func (r *reading) isFull() bool {
	if r.sizeAsked() == 0 {
		return isRound(len(r.marks))
	}
	return len(r.marks) == r.sizeAsked()
}

// mayBeCapped reports whether a short page has a length at which servers cut theirs unasked.
func (r *reading) mayBeCapped() bool {
	n := len(r.marks)
	byDefault, _ := r.size.declared()
	isShort := n < cmp.Or(r.sizeAsked(), graph.AllItems)
	isCap := isRound
	// With no position to settle it, a doubt is an error.
	if r.kind == sizeOnly && r.sizeAsked() > 0 {
		isCap = listcap.IsUsual
	}
	return isShort && n > 0 && (n == byDefault || n > byDefault && isCap(n))
}

// isRound reports whether n is a length that servers choose for a page.
func isRound(n int) bool {
	isPowerOfTwo := n&(n-1) == 0
	return n >= 10 && (n%10 == 0 || n%25 == 0) || n >= 32 && isPowerOfTwo
}

// page returns all that the engine is told of the reading but its cursor.
func (r *reading) page(v verdict) *graph.Page {
	page := &graph.Page{Items: r.lists[0].keys, More: v.more, Obstacle: v.obstacle}
	for _, list := range r.lists[1:] {
		page.Also = append(page.Also, list.keys)
	}
	if r.total() > r.read() || v.more == graph.NoMore && r.total() == r.read() {
		page.Total = r.total()
	}
	return page
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
