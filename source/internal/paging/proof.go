package paging

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// These bound what a cursor remembers, so that it does not grow with the list.
const (
	maxSeen    = 32
	maxOpening = 4
)

const (
	repeatsItself = "The server repeats items when asked for the next page."
	doesNotJoin   = "The next page does not join on to the last, so the list changed meanwhile or the server does not heed the position."
)

// checkJoin makes sure that a later page goes on where the one before it stopped. It returns
// why not, or what to ask in order to find out, or neither if all is well.
func (r *reading) checkJoin() (fault string, ask *progress) {
	at, n := r.at, len(r.marks)
	isRepeat := n > 0 && slices.Contains(at.Seen, r.whole)
	shared := min(n, len(at.Opening))
	mayIgnorePosition := r.kind != sizeOnly && (isRepeat || shared > 0 && slices.Equal(r.marks[:shared], at.Opening[:shared]))
	// After a page of one item there is no overlap, so that item must not come again.
	repeatsOnlyItem := r.kind == offset && at.Overlap == 0 && n > 0 && r.marks[0] == at.Last
	// An offset that counts from 1 gives one item more of those that were read.
	isOneBehind := r.kind == offset && at.Pages == 1 && r.areDistinct && n > at.Overlap && r.marks[at.Overlap] == at.Last
	endsWithNull := r.kind == numbered && !at.Promised && jsonscan.IsNull(r.value)
	switch {
	case r.isMissing && !endsWithNull:
		return "The next page has no list.", nil
	case isOneBehind && !at.FromOne:
		start, _ := number(at.Position)
		at.Position, at.FromOne = numeral(start+1), true
		return "", &at
	case at.MayBeFirstAgain && at.Read > 0 && (n > 0 || string(at.Position) == "0"):
		return r.align()
	case at.Overlap > 0 && (n < at.Overlap || r.marks[at.Overlap-1] != at.Last), repeatsOnlyItem:
		return doesNotJoin, nil
	case r.newItems() > 0 && r.sumsUpPage(at.place):
		return "The aggregate beside this list would cover only one page of it, so ask for that separately.", nil
	case r.haveIDs && r.areDistinct && at.Read > 0 && r.kind != sizeOnly:
		if isRepeat || slices.Contains(r.marks[at.Overlap:], at.Last) {
			return repeatsItself, nil
		}
	case isRepeat && r.kind.hasCursor() && (r.areDistinct || slices.Contains(at.Seen, r.tokenMark())):
		return repeatsItself, nil
	case mayIgnorePosition && !at.Heeded:
		// Items with no ids may rightly be equal, but then another position gives another reply.
		at.doubted = r.replyMark()
		return "", &at
	}
	return "", nil
}

// align looks for the page that starts as the reply to no page number did, and returns how to
// ask for the first item past that reply. The reply need not be as long as a page: some servers
// give their whole list until a page is named.
func (r *reading) align() (fault string, ask *progress) {
	at, n := r.at, len(r.marks)
	base, _ := number(at.Position)
	shared := min(n, len(at.Opening))
	opensList := n > 0 && slices.Equal(r.marks[:shared], at.Opening[:shared]) && (n < at.Read || markAll(r.marks[:at.Read]) == at.Seen[0])
	declared, isDeclared := r.position.declared()
	countsFromZero := isDeclared && declared == 0 && !r.areDistinct && at.Read <= cmp.Or(r.sizeAsked(), graph.AllItems)
	// If this is a second page just like the first, only a total would show its loss.
	wasShort := !isRound(at.Read) && at.Read != r.ownSize()
	switch {
	case base == 1 && (!opensList || countsFromZero):
		at.Position = numeral(0)
		return "", &at
	case !opensList:
		return doesNotJoin, nil
	case base == 1 && !r.areDistinct && !wasShort && at.Total <= at.Read:
		return "The first two pages are alike, and nothing says whether the server numbers them from 0 or from 1.", nil
	}
	at.Position, at.Overlap, at.Ahead, at.MayBeFirstAgain = numeral(base+at.Read/n), at.Read%n, at.Read/n-1, false
	if n != at.Read && r.size != nil {
		at.Size = n
	}
	return "", &at
}

// ownSize is the size that the caller or the schema gave, or zero.
func (r *reading) ownSize() int {
	size, _ := number(r.size.effective(r.Args))
	return size
}

// A verdict says whether a list goes on, and either how or why that is out of reach.
type verdict struct {
	more     graph.More
	next     *progress
	obstacle string
}

func (r *reading) judge() verdict {
	switch {
	case r.hasFailed:
		return verdict{more: graph.PossiblyMore, obstacle: "The server gave an error in place of a page's items."}
	case r.filled > 1 && !r.style.areParallel:
		return verdict{more: r.more(), obstacle: "The same arguments page several lists here, so select one at a time."}
	case r.style.isWindow(r.Args):
		return verdict{more: graph.PossiblyMore, obstacle: "Both first and last are given, so the pages have no direction."}
	}
	v := verdict{more: r.more()}
	if v.more == graph.NoMore {
		return v
	}
	v.next, v.obstacle = r.advance()
	goesOn, isSaid := r.saysMore()
	saysEnd := isSaid && !goesOn
	if r.isShortOfTotal() && !goesOn && (r.newItems() == 0 && !r.hasFreshToken() || saysEnd && v.next == nil) {
		return verdict{more: v.more, obstacle: fmt.Sprintf("The server ends the list after %d items, but gives its total as %d.", r.read(), r.total())}
	}
	if saysEnd && v.next == nil {
		return verdict{more: graph.NoMore}
	}
	if v.next != nil {
		v.next.Promised = v.more == graph.SurelyMore
	}
	return v
}

func (r *reading) more() graph.More {
	goesOn, isSaid := r.saysMore()
	isFirst := r.at.Pages == 0
	// A total that is only the page's length is no total.
	isTotalSure := !isFirst || r.at.Read > 0 || r.kind != offset && !r.isFull() && (r.kind == sizeOnly || !r.mayBeCapped())
	switch {
	case goesOn, r.isShortOfTotal():
		return graph.SurelyMore
	case isSaid && isFirst && r.sizeAsked() > 0 && r.mayBeCapped() && r.total() == 0 && r.position != nil && r.Items > 0:
		// A server may say "no more" of any page that is shorter than was asked, even one
		// that it cut itself.
		return graph.PossiblyMore
	case isSaid:
		return graph.NoMore
	case r.kind.hasCursor() && r.hasFreshToken() && (r.newItems() == 0 || r.signs[nextToken] != nil):
		return graph.LikelyMore
	case r.lacksFlag() && (r.kind == unpaged || r.newItems() == 0), r.at.Promised && r.isMissing:
		return graph.PossiblyMore
	case r.kind == unpaged && len(r.style.positions) > 0 && r.mayBeCapped():
		return graph.PossiblyMore
	case r.kind == unpaged, r.total() > 0 && r.read() == r.total() && isTotalSure:
		return graph.NoMore
	case r.isFull() && len(r.marks) > 0:
		return graph.LikelyMore
	case r.kind == afterItem && isFirst && !r.mayBeCapped():
		// The argument is only presumed to take an item's id, so it is kept for real doubts.
		return graph.NoMore
	case r.kind == sizeOnly && !r.mayBeCapped(), r.kind != sizeOnly && r.newItems() == 0:
		return graph.NoMore
	}
	return graph.PossiblyMore
}

func (r *reading) flag() sign {
	if r.kind == backward {
		return hasPrevious
	}
	return hasNext
}

// lacksFlag reports that the field which would say whether there is more failed or is withheld.
func (r *reading) lacksFlag() bool {
	tells := func(s sign) bool { return r.style.signs[s] != nil && r.sign(s) == nil }
	return !r.isMissing && (tells(r.flag()) || tells(nextToken))
}

// saysMore returns the server's own word on whether there is a next page, if it gives one.
func (r *reading) saysMore() (goesOn, isSaid bool) {
	if flag := r.sign(r.flag()); !jsonscan.IsNull(flag) {
		return string(flag) == "true", true
	}
	if path := r.signs[nextKey]; path != nil && !r.isMissing {
		// A key that failed is null too, and is no sign of the end.
		return !jsonscan.IsNull(jsonscan.Get(r.value, path[0])) || len(below(r.failures, path[:1])) > 0, true
	}
	token, isNone := r.token()
	switch {
	case r.kind.hasCursor():
		// Beside a flag that failed, a page with items and no cursor is no sign of the end.
		return false, isNone && (r.style.signs[r.flag()] == nil || len(r.marks) == 0)
	case r.sign(nextToken) != nil:
		return token != nil, true
	case r.kind != numbered:
		return false, false
	}
	if next := r.sign(nextPage); next != nil {
		n, _ := number(next)
		return n > 0, true
	}
	count, isCounted := number(r.sign(pageCount))
	ordinal := r.at.Pages + r.at.Ahead + 1
	if r.at.Midway {
		// If pages count from 0, this takes one empty page more to reach the end.
		ordinal, _ = r.pageNumber()
	}
	return ordinal < count, isCounted && (count > 0 || len(r.marks) == 0)
}

func (r *reading) isShortOfTotal() bool { return !r.at.Midway && r.read() < r.total() }

func (r *reading) hasFreshToken() bool {
	token, _ := r.token()
	if token == nil || !r.kind.hasCursor() {
		return false
	}
	return !slices.Contains(r.at.Seen, markText(token)) && string(token) != string(r.position.given(r.sent.Args))
}

// pageNumber returns this page's number, and whether that is sure. A server that counts from
// 1 takes 0, or none, for 1.
func (r *reading) pageNumber() (n int, isSure bool) {
	n, _ = number(r.position.effective(r.sent.Args))
	if n <= 0 {
		n, _ = number(r.sign(currentPage))
	}
	return max(n, 0), n > 0
}

// advance returns the progress of the next page, or why there is no way to it.
func (r *reading) advance() (*progress, string) {
	n := len(r.marks)
	next := r.at
	next.Pages, next.Read, next.Total, next.Overlap, next.MayBeFirstAgain = r.at.Pages+1, r.read(), r.total(), 0, false
	if n > 0 {
		next.Last, next.Seen = r.marks[n-1], remember(next.Seen, r.whole)
	}
	if len(next.Opening) == 0 {
		next.Opening = r.marks[:min(n, maxOpening)]
	}
	switch r.kind {
	case forward, backward:
		token, _ := r.token()
		if token == nil {
			return nil, "The server gives no cursor for the next page, or none that this caller may read."
		}
		if !r.hasFreshToken() {
			return nil, "The server gives the cursor of an earlier page for the next one."
		}
		next.Position, next.Seen = slices.Clone(token), remember(next.Seen, markText(token))
		if r.kind == backward {
			next.Last = first(r.marks)
		}
	case numbered:
		current, isSure := r.pageNumber()
		if said, _ := number(r.sign(nextPage)); said > current {
			current, isSure = said-1, true
		}
		next.Position, next.MayBeFirstAgain = numeral(current+1), !isSure
		// A server that cuts a page short may still reckon the next one's start from the size asked.
		isCut := n > 0 && n < cmp.Or(r.sizeAsked(), graph.AllItems)
		if r.at.Pages == 0 && !r.at.Midway && r.size != nil && isCut {
			next.Size = n
		}
	case offset:
		if r.newItems() == 0 {
			return nil, "The server gives an empty page, and does not say that it is the last."
		}
		start, _ := number(r.position.effective(r.sent.Args))
		next.Overlap = min(1, n-1)
		next.Position = numeral(start + n - next.Overlap)
	case afterItem:
		next.Overlap = min(1, n-1)
		if next.Position = r.idAt(n - 1 - next.Overlap); r.newItems() == 0 || next.Position == nil {
			return nil, "There may be more, and the page has no id to go on from."
		}
	case sizeOnly:
		if !r.canGrow() || n != r.sizeAsked() {
			return nil, "The reply may have been cut short, and the field has no argument that Skein can use to get the rest."
		}
		next.Size, next.Overlap = max(10*n, usualSize), n
	default:
		return nil, "There may be more, and the field has no argument that Skein can use to get it."
	}
	return &next, ""
}

// remember keeps the first page's marks, since a server that loses its place starts again.
func remember(seen []mark, m mark) []mark {
	const ofFirstPage = 2
	seen = append(slices.Clone(seen), m)
	if len(seen) > maxSeen {
		seen = slices.Delete(seen, ofFirstPage, ofFirstPage+1)
	}
	return seen
}

// nextArguments returns what a caller could change to get the next page themselves.
func (r *reading) nextArguments(next *progress) map[string]json.RawMessage {
	if r.position == nil || next.MayBeFirstAgain {
		return nil
	}
	at := place{Way: next.Way, Position: next.Position}
	if start, _ := number(at.Position); r.kind == offset {
		at.Position = numeral(start + next.Overlap)
	}
	if r.kind == afterItem {
		at.Position = r.idAt(len(r.marks) - 1)
	}
	if r.kind == numbered {
		at.Size = next.Size
	}
	changed := map[string]json.RawMessage{}
	for i, value := range r.style.arguments(r.Args, at) {
		if value != nil && string(value) != string(r.Args[i]) {
			changed[r.Field.Args[i].Name] = value
		}
	}
	return changed
}
