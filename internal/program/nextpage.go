package program

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/listcap"
	"github.com/skein-mcp/skein/internal/program/manifest"
)

// pageAfter says whether the list goes on after a part, of which fresh are the new items, and how.
func (p *pager) pageAfter(l printout, fresh [][]byte) *graph.Page {
	call := p.callAt(p.at)
	limit := p.size.limit(call)
	next := bookmark{
		Size: p.at.Size, Path: l.path, Seen: p.at.Seen + len(fresh), Longest: max(p.at.Longest, len(l.items)),
		First: p.at.First, FromOne: p.at.FromOne,
	}
	if n := len(l.items); n > 0 {
		next.Closing = digest(nil, l.items[n-1:])
	}
	// After a position of the caller's, a total also counts the items before it.
	if cmp.Or(p.number.passed(p.call), p.offset.passed(p.call), p.cursor.passed(p.call)) == "" {
		next.Total = max(p.at.Total, l.total)
	}
	page := &graph.Page{Items: l.path}
	if next.Total > next.Seen {
		page.Total = next.Total
	}
	page.More = p.moreAfter(l, len(fresh), call, page.Total > 0)
	switch {
	case page.More == graph.NoMore:
		return page
	case !p.mayRunAgain():
		page.Obstacle = "The command counts as a write, so it is not run again for the rest."
		return page
	case l.hasRival && len(l.items) > 0:
		page.Obstacle = "The output has several lists, and any of them may go on."
		return page
	}
	next.WasShort = page.More == graph.PossiblyMore && limit > 0 || page.More != graph.SurelyMore && len(l.items) < next.Longest
	switch {
	case p.moveOn(&next, l, len(fresh), limit):
	case next.WasShort && page.More == graph.PossiblyMore:
		page.More = graph.NoMore // It is as sure as for a program that has only a limit.
		return page
	default:
		page.Obstacle = p.obstacle(l, limit)
		return page
	}
	page.Next = p.nextArguments(next)
	if p.call.Items > 0 {
		next.All = digest(p.at.All, fresh)
		if next.First == nil {
			next.First = next.All
		}
		cursor, _ := json.Marshal(next) // It has only plain values.
		page.Cursor = string(cursor)
	}
	return page
}

func (p *pager) moreAfter(l printout, fresh int, call *graph.Call, isShortOfTotal bool) graph.More {
	n, limit := len(l.items), p.size.limit(call)
	hasPosition := p.number.isSettable() || p.offset.isSettable()
	followsPosition := p.at.By == manifest.PageNumber || p.at.By == manifest.PageOffset
	// Many programs leave the cursor out of the last page's envelope.
	lacksCursor := p.cursor != nil && l.path != nil && (l.hasTokenKey || !l.hasOtherText && n != limit)
	switch {
	case isShortOfTotal, l.saysMore, l.token != "" && !l.saysEnd:
		return graph.SurelyMore
	case l.saysEnd, lacksCursor, n == 0, p.at.By == manifest.PageCursor, followsPosition && fresh == 0:
		return graph.NoMore
	case p.mayBeFull(n, call):
		return graph.LikelyMore
	case hasPosition && p.at.By != manifest.PageSize && limit != noLimit && p.mayRunAgain():
		return graph.PossiblyMore
	case limit != unknownLimit, p.every.passed(call) == "true":
		return graph.NoMore
	case p.mayResize(), p.every.isSettable() && p.mayRunAgain(), p.cursor != nil && (l.path == nil || l.hasOtherText):
		// Nothing says where the program stops by itself.
		return graph.PossiblyMore
	}
	return graph.NoMore
}

// mayBeFull reports whether n items may be all that the program would print, of more.
func (p *pager) mayBeFull(n int, call *graph.Call) bool {
	limit := p.size.limit(call)
	switch {
	case n == limit, slices.ContainsFunc(p.otherSizes, func(f *pagingFlag) bool { return f.limit(call) == n }):
		return true
	case limit == noLimit, p.every.passed(call) == "true":
		return false
	case p.size != nil:
		// A doubt costs little where a position can settle it.
		if limit == unknownLimit || p.hasPosition() {
			return p.size.mayCapAt(n, isRound)
		}
		return p.size.mayCapAt(n, listcap.IsUsual)
	}
	return p.hasAny() && isRound(n)
}

// moveOn fills in the way to the next part, and reports whether there is one.
func (p *pager) moveOn(next *bookmark, l printout, fresh, limit int) bool {
	if l.token != "" && p.cursor.isSettable() {
		next.By, next.Position = manifest.PageCursor, l.token
		return l.token != p.cursor.passed(p.callAt(p.at))
	}
	// A cursor's pages cannot be mixed with others, and a position that failed once is not tried again.
	mayUsePosition := p.at.By != manifest.PageSize && p.at.By != manifest.PageCursor
	if mayUsePosition && fresh > 0 && (p.byOffset(next, l.items) || p.byNumber(next, l.items)) {
		return true
	}
	// A larger limit cannot help if the program has just printed less than it was allowed.
	wasCapped := p.at.By != "" && fresh == 0 || len(l.items) < limit
	next.By, next.Size = manifest.PageSize, p.largerSize(next.Seen)
	return next.Size > 0 && !wasCapped
}

// byOffset asks for the last item again, which shows whether the offset means what it
// seems to, and whether the list has moved.
func (p *pager) byOffset(next *bookmark, items [][]byte) bool {
	if !p.offset.isSettable() || p.number.passed(p.call) != "" || p.at.By == manifest.PageNumber {
		return false
	}
	start, isKnown := p.start(p.offset)
	if !isKnown && p.at.By == "" && !areDistinct(items) {
		return false
	}
	next.Overlap, next.IsGuess = min(1, len(items)-1), !isKnown && p.at.By == ""
	next.By, next.Position = manifest.PageOffset, strconv.Itoa(start+next.Seen-next.Overlap)
	next.Last = digest(nil, items[len(items)-1:])
	return true
}

func (p *pager) byNumber(next *bookmark, items [][]byte) bool {
	if !p.number.isSettable() || p.at.By == manifest.PageOffset {
		return false
	}
	number, isKnown := p.start(p.number)
	if p.at.By == manifest.PageNumber {
		number, _ = strconv.Atoi(p.at.Position) // This function wrote it.
	} else if !isKnown && !areDistinct(items) {
		return false
	}
	isFirst := p.at.By == ""
	if isFirst {
		next.IsGuess, next.IsUnaligned = !isKnown, p.number.passed(p.call) == ""
		next.Opening = digest(nil, items[:1])
		p.fitSize(next, len(items))
	}
	next.By, next.Position, next.Last = manifest.PageNumber, strconv.Itoa(number+1), digest(nil, items)
	return true
}

// fitSize asks for pages of n items where more were asked for. A program that caps a size may
// still work out where a page starts from the size that it was given.
func (p *pager) fitSize(at *bookmark, n int) {
	if n < p.size.limit(p.callAt(p.at)) && p.mayResize() && p.size.within(n) == n {
		at.Size = n
	}
}

// start returns the position of the first part, or zero if that is not known.
func (p *pager) start(f *pagingFlag) (int, bool) {
	if n, err := strconv.Atoi(f.passed(p.call)); err == nil {
		return n, true
	}
	if p.at.FromOne {
		return 1, true
	}
	return f.FirstNumber()
}

// areDistinct reports whether items differ, so that one can be known when it comes again.
func areDistinct(items [][]byte) bool {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		seen[string(item)] = true
	}
	return len(seen) == len(items)
}

func (p *pager) nextArguments(next bookmark) map[string]json.RawMessage {
	f, value := p.flag(next.By), next.Position
	switch {
	case next.By == manifest.PageSize:
		f, value = p.size, strconv.Itoa(next.Size)
	case next.IsGuess, next.By == manifest.PageNumber && next.Size > 0:
		return nil
	case next.By == manifest.PageOffset:
		start, _ := p.start(f)
		value = strconv.Itoa(start + next.Seen)
	}
	return map[string]json.RawMessage{p.call.Operation.Args[f.arg].Name: f.argument(value)}
}

func (p *pager) obstacle(l printout, limit int) string {
	n := len(l.items)
	switch {
	case l.saysMore || l.token != "" || l.total > p.at.Seen+n:
		return "The program says that there is more, and no flag leads to it."
	case p.size == nil:
		return "The program prints its list in pages, and no flag leads to the next."
	case n < limit && p.size.mayCapAt(n, isRound):
		return fmt.Sprintf("The program printed %d items for a %s of %d, which may be a cap of its own; if it has none, the operator can give %[2]s a max in %[4]s.", n, p.size.Name, limit, p.place)
	}
	return fmt.Sprintf("The program printed %d items, and %s cannot be raised to show whether there are more.", n, p.size.Name)
}
