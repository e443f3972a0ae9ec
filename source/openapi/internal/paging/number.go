package paging

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
)

// byNumber counts on from this page's number or offset.
func (r *pageReader) byNumber() *step {
	p := r.pager
	hasPage, hasOffset := r.isCounter(p.page), r.isCounter(p.offset)
	usesPage := hasPage && r.sent(p.page) != nil
	switch {
	case !hasPage && !hasOffset, p.rule.Style == ByLink:
		return nil
	case r.isEmptyEnd():
		return endOfList()
	case hasOffset && !usesPage && r.list.length > 0:
		return r.counterStep(ByOffset, p.offset, r.offset()+r.list.length)
	case hasPage:
		return r.pageStep()
	}
	return nil
}

// isCounter reports whether p takes a number. If it is declared as text it may take
// a cursor or a title instead, so that needs a second sign.
func (r *pageReader) isCounter(p *param) bool {
	switch {
	case p == nil:
		return false
	case r.sent(p) != nil:
		return numberOf(r.sent(p)).known
	case p.numeric(), p.byDefault.known, r.rule.Style != "", r.number(thisPage).known, r.number(thisOffset).known:
		return true
	}
	return (r.pager.size != nil || r.total.known) && !saysCursor().MatchString(p.field.Description)
}

func (r *pageReader) counterStep(style string, p *param, n int) *step {
	s := r.move(style, p, strconv.AppendInt(nil, int64(n), 10), r.moreByLength())
	s.to.Size = max(r.at.Size, r.list.length)
	if r.before.known {
		s.to.Before = r.before.n + r.list.length
	}
	return s
}

// pageStep returns the step to the next page number.
func (r *pageReader) pageStep() *step {
	p, current := r.pager.page, r.pageNumber()
	s := r.counterStep(ByPage, p, current+1)
	s.to.First = r.firstPage()
	earlier, pages := current-s.to.First, r.number(totalPages).n
	switch {
	case r.saysMore: // That overrules any count.
	case earlier+1 < pages && pages > 0:
		s.more = graph.SurelyMore
	case pages > 0:
		s.more = graph.NoMore
	case r.total.known && !r.before.known:
		s.more = r.moreByTotal(earlier)
	}
	if !r.isFirst() {
		return s
	}
	isUnnumbered := r.sent(p) == nil
	if isUnnumbered && s.more == graph.PossiblyMore && !r.total.known {
		s.to.FirstItems = r.itemHashes()
	}
	// Unless pages surely count from 1, page 1 is tried: to skip it would lose
	// items silently, and to get the first page again costs only a request.
	isGuess := isUnnumbered && !p.first.known && !r.number(thisPage).known
	if earlier == 0 && (current == 0 || isGuess) {
		s.to.Value = p.typed([]byte("1"))
		s.to.First, s.to.FirstReply = 0, r.pageHash()
	}
	return s
}

// moreByTotal judges a page that follows others which were not seen. They were
// at least as long as this one, and at most as long as was asked for.
func (r *pageReader) moreByTotal(earlier int) graph.More {
	n, size := r.list.length, r.pageSize()
	rest := r.total.n - n
	switch {
	case earlier < 1:
		return r.moreByLength()
	case rest < earlier*n: // The total is too small to be true.
		r.total = number{}
		return r.moreByLength()
	case rest == earlier*n, size.known && rest == earlier*size.n:
		return graph.NoMore
	case rest%earlier != 0, size.known && rest > earlier*size.n:
		return graph.SurelyMore
	}
	return graph.PossiblyMore
}

func (r *pageReader) pageNumber() int {
	p := r.pager.page
	return cmp.Or(numberOf(r.sent(p)), r.number(thisPage), p.first, known(1)).n
}

// firstPage returns 0 or 1.
func (r *pageReader) firstPage() int {
	p := r.pager.page
	switch n := r.pageNumber(); {
	case r.at.Style == ByPage:
		return r.at.First
	case n == 0, r.sent(p) == nil:
		return min(n, 1)
	}
	return cmp.Or(p.first, known(1)).n
}

func (r *pageReader) offset() int {
	p := r.pager.offset
	if sent := numberOf(r.sent(p)); sent.known {
		return sent.n
	}
	// A greater number in the reply would be the next offset, not this one.
	if echoed := r.number(thisOffset); echoed.known && echoed.n <= 1 && echoed.n != r.list.length {
		return echoed.n
	}
	return p.first.n
}

// itemsBefore returns how many items of the whole list come before this page.
func (r *pageReader) itemsBefore() number {
	if r.at.Before > 0 {
		return known(r.at.Before)
	}
	before := known(0)
	if !r.isFirst() {
		before = number{}
	}
	for _, p := range r.pager.params {
		if !p.role.movesPage() && p.name != "after" {
			continue
		}
		sent := r.sent(p)
		isNumber := numberOf(sent).known
		switch {
		case sent == nil:
		case p.role == pageNumber && isNumber && r.isFirst() && r.pageNumber() <= r.firstPage():
			// The caller asked for the first page by its number.
		case p.role == itemOffset && isNumber:
			before = known(max(r.offset()-p.first.n, 0))
		default:
			return number{}
		}
	}
	return before
}

func (r *pageReader) askedSize() number { return numberOf(r.sent(r.pager.size)) }

// pageSize returns the length of a full page, as far as it can be told.
func (r *pageReader) pageSize() number {
	if r.at.Size > 0 {
		return known(r.at.Size)
	}
	size := cmp.Or(r.number(thisSize), r.askedSize())
	if p := r.pager.size; p != nil {
		size = cmp.Or(size, p.byDefault)
		if p.maximum.known && size.n > p.maximum.n {
			size = p.maximum
		}
	}
	size.known = size.n > 0
	return size
}

// usualCaps are the lengths at which servers tend to cut a page without saying.
var usualCaps = []int{10, 20, 25, 30, 50, 100, 200, 250, 500, 1000}

// moreByLength is what the length of the page says by itself. One that is longer
// than a page can be was not cut at all.
func (r *pageReader) moreByLength() graph.More {
	size, length := r.pageSize(), r.list.length
	isFull := size.known && length == size.n
	mayBeCapped := (!size.known || length < size.n) && slices.Contains(usualCaps, length)
	if isFull || mayBeCapped {
		return graph.LikelyMore
	}
	return graph.PossiblyMore
}
