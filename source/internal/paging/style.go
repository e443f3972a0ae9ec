package paging

import (
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A style is how one field pages, as far as its arguments and its type tell.
type style struct {
	*envelope

	// ways are in order of preference. The last is of the kind unpaged.
	ways []way

	// positions has every argument that says where a page starts, even if no way uses it.
	positions, sizes []*param

	// mayTotalBeAmount reports that only a "total" or a "count" suggests pages. It may be a
	// price, so it is believed only beside as many items as a page would have.
	mayTotalBeAmount bool
}

// A way is a pair of arguments that take a list in parts. Either may be nil.
type way struct {
	kind           kind
	position, size *param
}

type kind uint8

const (
	// unpaged is for a list that no argument leads further into.
	unpaged kind = iota
	forward
	backward
	numbered
	offset

	// afterItem has the id of an item for its position.
	afterItem
	sizeOnly
)

func (k kind) hasCursor() bool { return k == forward || k == backward }

// detect returns nil for a field that has no pages.
func (p *Pager) detect(args []*graph.Field, result *graph.Type) *style {
	result = result.Nullable()
	if p.envelopes[result] == nil {
		p.envelopes[result] = findEnvelope(result)
	}
	s := &style{envelope: p.envelopes[result]}
	if len(s.lists) == 0 {
		return nil
	}
	s.findWays(findParams(p.schema, args, s.itemType()))
	if !s.isConvincing() && !s.findLoneTotal() {
		return nil
	}
	s.ways = append(s.ways, way{})
	return s
}

func (s *style) findWays(params params) {
	s.sizes = params.named(isNumber, slices.Concat(limitNames, pageSizeNames, backSizeNames)...)
	limit := first(params.named(isNumber, slices.Concat(limitNames, pageSizeNames)...))
	pageSize := first(params.named(isNumber, slices.Concat(pageSizeNames, limitNames)...))
	after := append(params.named(isCursor, afterNames...), params.named(isText, "page", "nextpage")...)
	before := params.named(isCursor, beforeNames...)
	pages := params.named(isNumber, pageNames...)
	offsets := params.named(isNumber, offsetNames...)
	if limit == nil {
		// Without a size, "page" may choose the notes on a page, and "from" the first year.
		pages = slices.DeleteFunc(pages, func(p *param) bool { return p.isItemField })
		offsets = slices.DeleteFunc(offsets, (*param).isVague)
	}
	if len(after)+len(pages)+len(offsets) == 0 {
		after = s.findFedParam(params)
	}
	hasEdgeCursors := s.signs[edgeCursor] != nil
	if len(after) > 0 && (s.signs[nextToken] != nil || s.signs[endCursor] != nil || hasEdgeCursors) {
		s.ways = append(s.ways, way{forward, after[0], limit})
	}
	if len(before) > 0 && (s.signs[startCursor] != nil || hasEdgeCursors) {
		s.ways = append(s.ways, way{backward, before[0], first(append(params.named(isNumber, backSizeNames...), limit))})
	}
	if len(pages) > 0 {
		s.ways = append(s.ways, way{numbered, pages[0], pageSize})
	}
	if len(offsets) > 0 {
		s.ways = append(s.ways, way{offset, offsets[0], limit})
	}
	if i := slices.IndexFunc(after, (*param).mayTakeID); i >= 0 && len(s.ways) == 0 && idField(s.itemType()) != nil {
		s.ways = append(s.ways, way{afterItem, after[i], limit})
	}
	for _, size := range s.sizes {
		s.ways = append(s.ways, way{sizeOnly, nil, size})
	}
	cursors := slices.Concat(after, before, params.named(isRecordKey, "cursor"))
	if s.wayOf(forward) < 0 && s.wayOf(backward) < 0 {
		cursors = slices.DeleteFunc(cursors, (*param).mayBeFilter)
	}
	for _, p := range slices.Concat(pages, offsets, cursors) {
		if !slices.Contains(s.positions, p) {
			s.positions = append(s.positions, p)
		}
	}
}

// findFedParam returns the argument, if any, whose next value a reply gives by name, as nextSeq
// does for seq. It takes that field for the cursor.
func (s *style) findFedParam(params params) []*param {
	for _, path := range s.leaves {
		name, isNext := strings.CutPrefix(names.Fold(path.last().Name), "next")
		fits := func(t *graph.Type) bool { return t.Nullable() == path.last().Type.Nullable() }
		if fed := params.named(fits, name); isNext && len(fed) > 0 && !isRequired(fed[0].Field) && !s.isRecord() {
			// Other fields share the envelope, and need not have the argument.
			own := *s.envelope
			own.signs = maps.Clone(own.signs)
			s.envelope, own.signs[nextToken] = &own, path
			return fed[:1]
		}
	}
	return nil
}

// findLoneTotal reports whether a total is of the items, in a value with no other sign of pages.
func (s *style) findLoneTotal() bool {
	count, list := s.signs[total], s.lists[0]
	if count == nil || count.last().Type.Nullable() == graph.Float || s.isRecord() || !s.areParallel || len(list) > 1 || len(list[0].Args) > 0 {
		return false
	}
	endsName := func(ending string) bool { return strings.HasSuffix(names.Fold(s.holder.Name), ending) }
	isVague := len(count) == 1 && isOneOf(count[0].Name, "total", "count")
	s.mayTotalBeAmount = isVague && !slices.ContainsFunc(pageTypeEndings, endsName)
	return !s.mayTotalBeAmount || s.isNamedAsItems || len(s.holder.Fields) == 2
}

// isConvincing tells a page from a record that happens to hold a list, such as an order
// with its items and its total.
func (s *style) isConvincing() bool {
	hasSizeAndPosition := slices.ContainsFunc(s.ways, func(w way) bool { return w.position != nil && w.size != nil })
	saysMore := s.signs[hasNext] != nil || s.signs[nextToken] != nil || s.signs[nextKey] != nil
	isConnection := s.signs[total] != nil && len(s.lists[0]) > 0 && isOneOf(s.lists[0][0].Name, "nodes", "edges")
	// The list of an inner object may be that object's own affair.
	if len(s.lists[0]) > 1 && s.lists[0][0].Name != "data" {
		return hasSizeAndPosition || saysMore && len(s.ways) > 0
	}
	return hasSizeAndPosition || saysMore || isConnection || len(s.ways)+len(s.positions) > 0 && (s.isNamedAsItems || len(s.signs) > 0)
}

func (s *style) paging() *graph.Paging {
	p := &graph.Paging{}
	for _, position := range s.positions {
		p.Positions = append(p.Positions, position.path)
	}
	for _, size := range s.sizes {
		p.Sizes = append(p.Sizes, size.path)
	}
	return p
}

func (s *style) wayOf(k kind) int {
	return slices.IndexFunc(s.ways, func(w way) bool { return w.kind == k })
}

func first[T any](list []T) (zero T) {
	if len(list) == 0 {
		return zero
	}
	return list[0]
}
