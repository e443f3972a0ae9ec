package paging

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
)

// byNumber counts on from this page's number or offset.
func (r *reading) byNumber() *step {
	p := r.pager
	byPage, byOffset := r.counts(p.page), r.counts(p.offset)
	switch {
	case !byPage && !byOffset, p.rule.Style == ByLink:
		return nil
	case r.list.length == 0 && !r.promised:
		return &step{}
	case r.list.length == 0 && !byPage:
		return nil
	case byOffset && r.list.length > 0 && (!byPage || r.sent(p.page) == nil):
		return r.numbered(ByOffset, p.offset, r.offset()+r.list.length)
	}
	return r.nextPage()
}

// counts reports whether p can be counted on. Text may be a cursor or a title,
// so it needs a second sign.
func (r *reading) counts(p *param) bool {
	if p == nil {
		return false
	}
	if sent := r.sent(p); sent != nil {
		return numberOf(sent).known
	}
	if p.numeric() || r.pager.rule.Style != "" || p.usual.known || r.number(thisPage).known || r.number(thisOffset).known {
		return true
	}
	return (r.pager.size != nil || r.total.known) && !saysCursor().MatchString(p.field.Description)
}

func (r *reading) numbered(style string, p *param, n int) *step {
	s := r.move(style, p, strconv.AppendInt(nil, int64(n), 10), r.fullness())
	s.to.Size = max(r.at.Size, r.list.length)
	if before := r.itemsBefore(); before.known {
		s.to.Before = before.n + r.list.length
	}
	return s
}

func (r *reading) nextPage() *step {
	p, n := r.pager.page, r.pageNumber()
	s := r.numbered(ByPage, p, n+1)
	s.to.First = r.firstPage()
	earlier := n - s.to.First
	if pages := r.number(totalPages); pages.n > 0 && !r.promised {
		if s.more = graph.SurelyMore; earlier+1 >= pages.n {
			s.more = graph.NoMore
		}
	} else if r.total.known && !r.itemsBefore().known && !r.promised {
		s.more = r.moreByTotal(earlier)
	}
	if s.more == graph.PossiblyMore && !r.total.known {
		s.to.Marks = r.list.marks
	}
	// Unless pages surely count from 1, page 1 is tried: to skip it would lose
	// items silently, and to get the first page again costs only a request.
	if r.at.Style == "" && earlier == 0 && (n == 0 || r.sent(p) == nil && !p.first.known && !r.number(thisPage).known) {
		s.to.Value, s.to.Probe = p.typed([]byte("1")), r.fingerprint()
		s.to.First = 0
	}
	return s
}

// moreByTotal judges a page that follows others which were not seen. They were
// at least as long as this one, and at most as long as was asked for.
func (r *reading) moreByTotal(earlier int) graph.More {
	n, size := r.list.length, r.pageSize()
	rest := r.total.n - n
	switch {
	case earlier < 1:
		return r.fullness()
	case rest < earlier*n: // The total is too small to be true.
		r.total = number{}
		return r.fullness()
	case rest == earlier*n, size.known && rest == earlier*size.n:
		return graph.NoMore
	case rest%earlier != 0, size.known && rest > earlier*size.n:
		return graph.SurelyMore
	}
	return graph.PossiblyMore
}

func (r *reading) pageNumber() int {
	p := r.pager.page
	return cmp.Or(numberOf(r.sent(p)), r.number(thisPage), p.first, known(1)).n
}

// firstPage returns 0 or 1.
func (r *reading) firstPage() int {
	p := r.pager.page
	switch n := r.pageNumber(); {
	case r.at.Style == ByPage:
		return r.at.First
	case n == 0, r.sent(p) == nil:
		return min(n, 1)
	}
	return cmp.Or(p.first, known(1)).n
}

func (r *reading) offset() int {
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
func (r *reading) itemsBefore() number {
	if r.at.Before > 0 {
		return known(r.at.Before)
	}
	before := known(0)
	if r.at.Style != "" {
		before = number{}
	}
	for _, p := range r.pager.params {
		if !p.movesPage() && p.name != "after" {
			continue
		}
		switch sent := r.sent(p); {
		case sent == nil, p.role == pageNumber && numberOf(sent).known && r.at.Style == "" && r.pageNumber() <= r.firstPage():
		case p.role == itemOffset && numberOf(sent).known:
			before = known(max(r.offset()-p.first.n, 0))
		default:
			return number{}
		}
	}
	return before
}

func (r *reading) askedSize() number { return numberOf(r.sent(r.pager.size)) }

// pageSize returns the length of a full page, as far as it can be told.
func (r *reading) pageSize() number {
	if r.at.Size > 0 {
		return known(r.at.Size)
	}
	size := cmp.Or(r.number(thisSize), r.askedSize())
	if p := r.pager.size; p != nil {
		if size = cmp.Or(size, p.usual); p.most.known && size.n > p.most.n {
			size = p.most
		}
	}
	size.known = size.n > 0
	return size
}

// usualCaps are the lengths at which servers tend to cut a page without saying.
var usualCaps = []int{10, 20, 25, 30, 50, 100, 200, 250, 500, 1000}

// fullness is what the length of the page says by itself. One that is longer
// than a page can be was not cut at all.
func (r *reading) fullness() graph.More {
	size, length := r.pageSize(), r.list.length
	if size.known && length == size.n || (!size.known || length < size.n) && slices.Contains(usualCaps, length) {
		return graph.LikelyMore
	}
	return graph.PossiblyMore
}
