package paging

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// The names are folded, and each list has the likeliest first.
var (
	limitNames    = []string{"first", "limit", "take", "maxresults", "maxitems", "top", "count", "max"}
	pageSizeNames = []string{"perpage", "pagesize", "itemsperpage", "resultsperpage", "pagelimit", "per", "size"}
	backSizeNames = []string{"last"}

	afterNames = slices.Concat([]string{
		"after", "aftercursor", "cursor", "nextcursor", "pagecursor", "nexttoken", "pagetoken", "nextpagetoken",
		"continuationtoken", "paginationtoken", "startingafter", "marker", "next", "startafter", "afterid",
	}, keyNames("exclusivestart", "start", "starting", "after", "from", "page", "paging", "pagination"), nextKeyNames, lastKeyNames)

	// These are of a reply's field, and of the argument that it feeds. One of nextKeyNames is
	// null on the last page, and one of lastKeyNames need not be.
	nextKeyNames = keyNames("next", "nextpage", "nextstart", "lastevaluated", "continuation", "continue")
	lastKeyNames = append(keyNames("last", "resume", "scroll"), "scrollid", "lastid", "bookmark", "continuation", "continue", "pagingstate")

	beforeNames = []string{"before", "beforecursor"}
	pageNames   = []string{"page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage"}
	offsetNames = []string{"offset", "skip", "startindex", "startat", "start", "from"}

	// vagueNames have other meanings too, as in thumbnails(size: 64) and dice(count: 2).
	vagueNames = []string{"size", "count", "max", "top", "start", "from"}

	itemListNames = []string{"nodes", "edges", "items", "data", "results", "records", "entries", "rows", "docs", "hits", "content", "collection", "list"}
	sideListNames = []string{"errors", "usererrors", "warnings", "messages", "facets", "aggregations", "links"}

	// signHolderNames are those of the objects in which an envelope keeps its signs.
	signHolderNames = []string{"pageinfo", "info", "meta", "metadata", "pagination", "paginationinfo", "paginatorinfo", "paging", "page", "cursors"}

	// pageTypeEndings are those of a type that is there for its list.
	pageTypeEndings = []string{"page", "list", "result", "results", "connection", "collection", "response"}

	idNames = []string{"id", "nodeid", "documentid", "uuid"}
)

// keyNames returns the names of a place in a list that start with one of the prefixes.
func keyNames(prefixes ...string) []string {
	var all []string
	for _, prefix := range prefixes {
		all = append(all, prefix+"key", prefix+"token", prefix+"cursor", prefix+"marker")
	}
	return all
}

// A sign is a field beside the items that says where the list stands.
type sign uint8

const (
	hasNext sign = iota
	hasPrevious

	// A nextToken is null on the last page. An endCursor need not be.
	nextToken
	endCursor
	startCursor
	edgeCursor

	// A nextKey is an object, which is null on the last page. Its path ends with a leaf of it.
	nextKey

	nextPage
	currentPage
	pageCount

	// total comes last, since the numbers after it stand for further totals.
	total
)

var signFields = map[sign]struct {
	fits  func(*graph.Type) bool
	names []string
}{
	hasNext:     {isBoolean, []string{"hasnextpage", "hasnext", "hasmore", "hasmorepages", "hasmoreitems", "hasmoreresults", "more"}},
	hasPrevious: {isBoolean, []string{"haspreviouspage", "hasprevious", "hasprevpage", "hasprev"}},
	nextToken:   {isScalar, slices.Concat([]string{"nextcursor", "nexttoken", "paginationtoken"}, nextKeyNames)},
	endCursor:   {isCursor, slices.Concat([]string{"endcursor", "aftercursor", "after", "cursor", "next", "nextpage"}, lastKeyNames)},
	startCursor: {isScalar, []string{"startcursor", "beforecursor", "before", "previouscursor", "prevcursor"}},
	nextPage:    {isInt, []string{"nextpage", "next"}},
	currentPage: {isInt, []string{"currentpage", "page", "pagenumber"}},
	pageCount:   {isInt, []string{"pagecount", "totalpages", "pages", "numpages", "lastpage"}},
	total: {isNumber, []string{
		"filteredcount", "totalcount", "total", "totalitems", "totalresults", "totalelements", "totalrecords", "totaldocs", "count",
	}},
}

func isOneOf(name string, folded ...string) bool { return slices.Contains(folded, names.Fold(name)) }

func isScalar(t *graph.Type) bool  { return t.Nullable().Kind == graph.Scalar && !isBoolean(t) }
func isBoolean(t *graph.Type) bool { return t.Nullable() == graph.Boolean }
func isInt(t *graph.Type) bool     { return t.Nullable() == graph.Int || t.Nullable() == graph.Float }
func isText(t *graph.Type) bool    { return t.Nullable() == graph.String }
func isList(t *graph.Type) bool    { return t.Nullable().Kind == graph.List }

// isRecordKey fits a cursor that is the unique key of an item.
func isRecordKey(t *graph.Type) bool { return t.Nullable().Kind == graph.Input }

// isNumber takes a schema's own scalar, such as PositiveInt, on trust.
func isNumber(t *graph.Type) bool { return isInt(t) || isOwnScalar(t) }

// isCursor leaves out times, since after: DateTime is a filter.
func isCursor(t *graph.Type) bool {
	return isScalar(t) && !slices.Contains([]*graph.Type{graph.DateTime, graph.Date, graph.Time}, t.Nullable())
}

// isOwnScalar relies on the shared scalars having no ID.
func isOwnScalar(t *graph.Type) bool { return isScalar(t) && t.Nullable().ID != "" }

func isRequired(f *graph.Field) bool { return f.Type.Kind == graph.NonNull && f.Default == "" }

// canAskUnseen reports whether a field can be asked for as it is, and is no operation.
func canAskUnseen(f *graph.Field) bool {
	return f.Via == nil && !slices.ContainsFunc(f.Args, isRequired)
}

// idField returns the field that tells an object of type t from others, or nil.
func idField(t *graph.Type) *graph.Field {
	for _, name := range idNames {
		for _, f := range t.Fields {
			if names.Fold(f.Name) == name && isScalar(f.Type) && canAskUnseen(f) {
				return f
			}
		}
	}
	return nil
}
