package paging_test

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A style is one way in which servers page a list of T.
type style struct {
	name, args, result, types string

	// items is the selection of the list, with a directive and the items' fields to fill in.
	// shape is the same in the reply.
	items, shape string

	by   position
	base int
}

type position int

const (
	byCursor position = iota
	byOffset
	byNumber
	bySize
	byItem
	byNothing
)

const (
	connectionArgs = "first: Int, after: String, last: Int, before: String"
	connection     = `type P { nodes: [T] edges: [E] pageInfo: Info! totalCount: Int! } type E { cursor: String! node: T }
		type Info { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }`
)

var styles = []style{
	{"nodes", connectionArgs, "P", connection, "{ nodes %s { %s } }", `{"nodes":%s}`, byCursor, 0},
	{"no total", "first: Int = 10, after: String", "P", "type P { nodes: [T] pageInfo: Info } type Info { hasNextPage: Boolean endCursor: String }", "{ all: nodes %s { %s } }", `{"all":%s}`, byCursor, 0},
	{"edges' cursors", "first: Int, after: String", "P", "type P { nodes: [T] edges: [E] pageInfo: Info! } type E { cursor: String! node: T } type Info { hasNextPage: Boolean! }", "{ nodes %s { %s } }", `{"nodes":%s}`, byCursor, 0},
	{"token", "limit: Int, nextToken: String", "P", "type P { items: [T] nextToken: String }", "{ items %s { %s } }", `{"items":%s}`, byCursor, 0},
	{"cursor alone", "cursor: String", "P", "type P { things: [T] next_cursor: String }", "{ things %s { %s } }", `{"things":%s}`, byCursor, 0},
	{"limit and offset", "limit: Int, offset: Int", "[T]", "", "%s { %s }", "%s", byOffset, 0},
	{"first and skip", "first: Int = 100, skip: Int = 0", "[T]", "", "%s { %s }", "%s", byOffset, 0},
	{"take with a total", "take: Int, skip: Int", "P", "type P { items: [T] total: Int }", "{ items %s { %s } }", `{"items":%s}`, byOffset, 0},
	{"pages from 0", "page: Int, perPage: Int", "[T]", "", "%s { %s }", "%s", byNumber, 0},
	{"pages from 1", "page: Int, perPage: Int", "[T]", "", "%s { %s }", "%s", byNumber, 1},
	{"pages from a default", "page: Int = 0, pageSize: Int = 20", "[T]", "", "%s { %s }", "%s", byNumber, 0},
	{"pages in an input", "pagination: In = {}", "P", `input In { page: Int pageSize: Int start: Int limit: Int }
		type P { data: [T] meta: Meta } type Meta { pagination: Info } type Info { total: Int page: Int pageCount: Int }`, "{ data %s { %s } }", `{"data":%s}`, byNumber, 1},
	{"info and results", "page: Int", "P", "type P { info: Info results: [T] } type Info { next: Int pages: Int count: Int }", "{ results %s { %s } }", `{"results":%s}`, byNumber, 1},
	{"paginator", "first: Int! = 15, page: Int", "P", "type P { data: [T] paginatorInfo: Info! } type Info { hasMorePages: Boolean currentPage: Int lastPage: Int total: Int }", "{ data %s { %s } }", `{"data":%s}`, byNumber, 1},
	{"key", "limit: Int, exclusiveStartKey: String", "P", "type P { items: [T] lastEvaluatedKey: String }", "{ items %s { %s } }", `{"items":%s}`, byCursor, 0},
	{"fed by name", "seq: String", "P", "type P { items: [T] nextSeq: String }", "{ items %s { %s } }", `{"items":%s}`, byCursor, 0},
	{"after an id", "first: Int, after: ID", "[T]", "", "%s { %s }", "%s", byItem, 0},
	{"index from 1", "count: Int, startIndex: Int", "[T]", "", "%s { %s }", "%s", byOffset, 1},
	{"total alone", "unused: Int", "P", "type P { items: [T] totalCount: Int }", "{ items %s { %s } }", `{"items":%s}`, byNothing, 0},
	{"size alone", "limit: Int = 10", "[T]", "", "%s { %s }", "%s", bySize, 0},
}

type fault int

// A server with one of the first few still lets its whole list be read.
const (
	sound fault = iota
	capsSilently
	refusesLargePages
	totalIsPageLength
	givesEmptyPages
	wholeUnlessNamed
	longerUnlessNamed

	ignoresPosition
	givesNoCursor
	startsAgain
	failsPartWay
	infoFailsPartWay
	endsEarly
	offsetCountsPages
	offsetCountsFromOne
	faultCount
)

// A simulator serves lists in one style, with one fault.
type simulator struct {
	style
	fault           fault
	cap             int
	hasIDs, hasNode bool

	byID map[string]object
}

func (s *simulator) sdl() string {
	field := fmt.Sprintf("(%s): %s", s.args, s.result)
	item := "type T {"
	if s.hasIDs {
		item = "interface Node { id: ID! } type T implements Node { id: ID!"
	}
	lookup := ""
	if s.hasIDs && s.hasNode {
		lookup = "node(id: ID!): Node"
	}
	return fmt.Sprintf("type Query { things%s %s } %s n: Int parity: Int kids%[1]s } %[4]s", field, lookup, item, s.types)
}

// root returns the query root, given how many items each list has at each depth.
func (s *simulator) root(lengths ...int) object {
	s.byID = map[string]object{}
	return object{"things": s.list("t", lengths), "node": func(args object) any { return s.byID[fmt.Sprint(args["id"])] }}
}

func (s *simulator) list(parent string, lengths []int) resolver {
	var items []object
	for i := range lengths[0] {
		item := object{"__typename": "T", "id": fmt.Sprint(parent, ".", i), "n": i, "parity": i % 2}
		if len(lengths) > 1 {
			item["kids"] = s.list(fmt.Sprint(item["id"]), append([]int{lengths[1] + i}, lengths[2:]...))
		}
		items, s.byID[fmt.Sprint(item["id"])] = append(items, item), item
	}
	return func(args object) any { return s.page(items, args) }
}

func numberIn(args object, names ...string) (int, bool) {
	for _, name := range names {
		if args[name] != nil {
			n, _ := strconv.Atoi(strings.Trim(encode(args[name]), `"c+`))
			return n, true
		}
	}
	return 0, false
}

func (s *simulator) page(all []object, args object) any {
	if inner, ok := args["pagination"].(object); ok {
		args = inner
	}
	asked, isSized := numberIn(args, "first", "last", "limit", "take", "perPage", "pageSize", "count")
	if !isSized && s.args == connectionArgs || s.fault == refusesLargePages && asked > 50 && !strings.Contains(s.args, "= 100") {
		return errors.New("give a size of at most 50")
	}
	size := cmp.Or(asked, 20)
	if s.fault == capsSilently {
		size = min(size, s.cap)
	}
	if page, isNamed := numberIn(args, "page"); s.by == byNumber && s.result == "[T]" {
		// A default of 0 stands for no page where pages count from 1.
		isNamed = isNamed && page >= s.base
		switch {
		case s.fault == wholeUnlessNamed && !isNamed:
			return all
		case s.fault == wholeUnlessNamed, s.fault == longerUnlessNamed && isNamed:
			size = min(size, s.cap)
		}
	}
	start := s.start(args, size)
	end := min(start+size, len(all))
	if args["last"] != nil || args["before"] != nil {
		end = len(all)
		if before, ok := numberIn(args, "before"); ok {
			end = before - 1
		}
		start = max(0, end-size)
	}
	isLater := start > 0
	if s.fault == failsPartWay && isLater || s.name == "info and results" && isLater && start >= len(all) {
		return errBroken
	}
	start = min(start, end)
	next := "c" + strconv.Itoa(end)
	if s.fault == givesEmptyPages && s.by == byCursor && isLater && !strings.Contains(encode(args), "+") {
		end, next = start, "c"+strconv.Itoa(start)+"+"
	}
	if s.result == "[T]" {
		return all[start:end]
	}
	return s.envelope(all, start, end, size, next)
}

func (s *simulator) start(args object, size int) int {
	start, _ := numberIn(args, "after", "nextToken", "cursor", "offset", "skip", "exclusiveStartKey", "seq")
	if index, ok := numberIn(args, "startIndex"); ok {
		start = max(0, index-s.base)
	}
	if id, ok := args["after"].(string); ok && s.by == byItem {
		start, _ = s.byID[id]["n"].(int)
		start++
	}
	if page, ok := numberIn(args, "page"); ok {
		start = max(0, page-s.base) * size
	}
	switch {
	case s.fault == ignoresPosition, s.fault == startsAgain && start >= 2*size:
		return 0
	case s.fault == offsetCountsPages && s.by == byOffset:
		return start * size
	case s.fault == offsetCountsFromOne && s.by == byOffset:
		return max(0, start-1)
	}
	return start
}

func (s *simulator) envelope(all []object, start, end, size int, next string) object {
	items, total, hasMore := all[start:end], len(all), end < len(all)
	if s.fault == totalIsPageLength {
		total = len(items)
	}
	// Only a total can show this fault.
	if s.fault == endsEarly && start > 0 && strings.Contains(strings.ToLower(s.types), "total") {
		items, hasMore = nil, false
	}
	edges := make([]object, len(items))
	for i, item := range items {
		edges[i] = object{"cursor": "c" + strconv.Itoa(start+i+1), "node": item}
	}
	page, pages := start/size+1, (len(all)+size-1)/size
	info := object{
		"hasNextPage": hasMore, "hasMorePages": hasMore, "hasPreviousPage": start > 0, "endCursor": next, "startCursor": "c" + strconv.Itoa(start+1),
		"total": total, "count": total, "page": page, "currentPage": page, "pages": pages, "pageCount": pages, "lastPage": pages,
	}
	var token, infoOrError any = nil, info
	if hasMore {
		token, info["next"] = next, page+1
	}
	if s.fault == givesNoCursor {
		info["endCursor"] = nil
	}
	if s.fault == infoFailsPartWay && start > 0 {
		token, infoOrError = errBroken, errBroken
	}
	return object{
		"nodes": items, "items": items, "things": items, "data": items, "results": items, "edges": edges, "total": total, "totalCount": total,
		"lastEvaluatedKey": token, "nextSeq": token,
		"nextToken": token, "next_cursor": token, "pageInfo": infoOrError, "info": infoOrError, "paginatorInfo": infoOrError, "meta": object{"pagination": infoOrError},
	}
}
