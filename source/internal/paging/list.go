package paging

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// A place is what Skein puts in the paging arguments of a field. A zero part leaves the
// caller's own.
type place struct {
	// Way is an index in [style.ways].
	Way      int             `json:",omitempty"`
	Position json.RawMessage `json:",omitempty"`
	Size     int             `json:",omitempty"`
}

// progress is what the pages so far have shown, and where the next one is.
type progress struct {
	place

	// Pages counts those that were read. Read counts the items before this page's new ones,
	// from the start of the list unless it was begun Midway, at an unknown distance.
	Pages, Read int
	Midway      bool `json:",omitempty"`

	// Total is the greatest that a page has claimed, and Promised reports that the last
	// page was sure of more.
	Total    int  `json:",omitempty"`
	Promised bool `json:",omitempty"`

	// Overlap is how many items at the start of this page were read already. The last of
	// them shows that the page joins on to the one before.
	Overlap int `json:",omitempty"`

	// Opening has the marks of the first few items that were read, and Last that of the
	// latest. Seen has those of recent pages and of their cursors.
	Opening, Seen []mark
	Last          mark

	// MayBeFirstAgain reports that the only reply so far was to no page number. This page is
	// 1, or else 0, and is to show what pages count from and how long they are.
	MayBeFirstAgain bool `json:",omitempty"`

	// Ahead is how many more pages that reply stood for than one.
	Ahead int `json:",omitempty"`

	// FromOne reports that offsets have turned out to count from 1.
	FromOne bool `json:",omitempty"`

	// Heeded reports that the server has been seen to heed the position. While that is being
	// tried, doubted is the mark of the page that raised the doubt.
	Heeded  bool `json:",omitempty"`
	doubted mark
}

// farPosition is an offset or a page number past the end of any list that Skein could read,
// yet small enough for a page's offset to fit in 32 bits.
const farPosition = 1 << 21

// placeToAsk is the place of the next page or, while that page is in doubt, another to compare
// it with: the start of a list that has cursors, or far past the end of any other.
func (s *style) placeToAsk(at progress) place {
	switch {
	case at.doubted == 0:
	case s.ways[at.Way].kind.hasCursor():
		at.Position = nil
	default:
		at.Position = numeral(farPosition)
	}
	return at.place
}

// begin returns the progress of a list before its first page, which starts where the
// caller's arguments say.
func (s *style) begin(args []json.RawMessage, items int) progress {
	at := progress{place: place{Way: s.chooseWay(args, items)}}
	w := s.ways[at.Way]
	at.Midway = slices.ContainsFunc(s.positions, func(p *param) bool { return p != w.position && p.given(args) != nil })
	start, _ := number(w.position.effective(args))
	base, _ := w.position.declared()
	switch w.kind {
	case forward, backward, afterItem:
		at.Midway = at.Midway || w.position.given(args) != nil
	case numbered:
		at.Midway = at.Midway || start > base
	case offset:
		at.Read = max(0, start-base)
	}
	return at
}

// chooseWay goes by the arguments that the caller gave, since servers refuse a mixture.
func (s *style) chooseWay(args []json.RawMessage, items int) int {
	if s.isWindow(args) {
		return len(s.ways) - 1
	}
	chosen, best := 0, 0
	for i, w := range s.ways {
		score := 0
		if w.position.given(args) != nil {
			score += 2
		}
		if w.size.given(args) != nil {
			score += 3
		}
		if score > best {
			chosen, best = i, score
		}
	}
	// The whole of a list is the same from either end, and only forwards does it come in order.
	w, ahead := s.ways[chosen], s.wayOf(forward)
	if w.kind == backward && ahead >= 0 && items == graph.AllItems && w.position.given(args) == nil && w.size.Default == "" && !isRequired(w.size.Field) {
		return ahead
	}
	return chosen
}

// isWindow reports whether both first and last are given, which take the end of a start.
func (s *style) isWindow(args []json.RawMessage) bool {
	ahead, back := s.wayOf(forward), s.wayOf(backward)
	if ahead < 0 || back < 0 || s.ways[ahead].size == s.ways[back].size {
		return false
	}
	return s.ways[ahead].size.given(args) != nil && s.ways[back].size.given(args) != nil
}

// arguments returns the caller's arguments, changed to ask for a place.
func (s *style) arguments(own []json.RawMessage, at place) []json.RawMessage {
	args, w := slices.Clone(own), s.ways[at.Way]
	if back := s.wayOf(backward); w.kind == forward && back >= 0 {
		if last := s.ways[back].size; last != w.size && last.given(args) != nil {
			last.set(args, nil)
		}
	}
	if at.Position != nil {
		w.position.set(args, at.Position)
	}
	if at.Size > 0 {
		w.size.set(args, numeral(at.Size))
	}
	return args
}

// canResize reports whether Skein may choose the size of the page at some progress.
func (s *style) canResize(own []json.RawMessage, at progress) bool {
	w := s.ways[at.Way]
	if w.size == nil {
		return false
	}
	size, _ := number(w.size.effective(own))
	isFirst := at.Pages == 0
	// An input object that must have a position cannot be sent for its size alone.
	lacksPosition := isFirst && w.position != nil && isRequired(w.position.Field) && w.position.given(own) == nil
	switch {
	case size < 0, lacksPosition: // To some servers -1 is no limit, and to others it counts from the end.
		return false
	case w.kind == numbered:
		return isFirst && !at.Midway
	case w.kind == sizeOnly:
		return isFirst && w.canGrow()
	}
	return true
}

// canGrow reports whether a larger size surely gives the same list with more at its end.
func (w way) canGrow() bool {
	return w.kind == sizeOnly && !w.size.isVague() && !isOneOf(w.size.Name, backSizeNames...)
}
