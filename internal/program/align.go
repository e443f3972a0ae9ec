package program

import (
	"bytes"
	"strconv"

	"github.com/skein-mcp/skein/graph"
)

// readAligned reads on from a part that was printed with no page number. The page that starts
// as that part did shows what pages count from, and how long they are.
func (p *pager) readAligned() graph.Result {
	bases := []int{1, 0}
	if base, isKnown := p.number.FirstNumber(); isKnown {
		bases = []int{base}
	}
	p.at.IsUnaligned, p.at.IsGuess = false, false
	for _, base := range bases {
		items, err := p.itemsOfPage(base)
		if err != nil && !pastTheEnd().MatchString(err.Quote) {
			return graph.Result{Err: err}
		}
		if p.at.opensWith(items) {
			return p.readPastSeen(base, items)
		}
	}
	return p.startOver()
}

// readPastSeen reads from the page that has the first new item, given the first page and its number.
func (p *pager) readPastSeen(base int, first [][]byte) graph.Result {
	at, n := &p.at, len(first)
	if n != at.Seen {
		at.First, at.Longest = digest(nil, first), n
		p.fitSize(at, n)
	}
	next := base + at.Seen/n
	at.Position, at.Overlap = strconv.Itoa(next), at.Seen%n
	if n < at.Seen && at.Overlap == 0 {
		// The next page has no item to join on by, and may be the last one again.
		last, err := p.itemsOfPage(next - 1)
		if err != nil {
			return graph.Result{Err: err}
		}
		if len(last) != n || !bytes.Equal(digest(nil, last[n-1:]), at.Closing) {
			return p.startOver()
		}
		at.Last = digest(nil, last)
	}
	return p.readPart()
}

func (p *pager) itemsOfPage(number int) ([][]byte, *graph.Error) {
	at := p.at
	at.Position = strconv.Itoa(number)
	result := p.run(p.callAt(at))
	if result.Err != nil {
		return nil, result.Err
	}
	l, _ := readPrintout(result.Data, at.Path, p.pagingFlags, unknownLimit)
	return l.items, nil
}

// opensWith reports whether a page starts as the items given so far do.
func (b *bookmark) opensWith(items [][]byte) bool {
	if len(items) >= b.Seen {
		return bytes.Equal(digest(nil, items[:b.Seen]), b.All)
	}
	return len(items) > 0 && bytes.Equal(digest(nil, items[:1]), b.Opening)
}
