package paging

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A Reply is a successful answer, before its secrets are removed.
type Reply struct {
	// URL is the request's.
	URL     *url.URL
	Header  http.Header
	Data    []byte
	Secrets upstream.Secrets
}

// A pageReader works out what one reply says of its page.
type pageReader struct {
	*Request
	survey
	url  *url.URL
	list list

	// before counts the items of the whole list that precede the page, and total all of them.
	before, total number

	// saysMore reports that the reply says there is more, whether or not it says how to get it.
	saysMore bool
}

// A step says whether there is a next page and, if that is known, how to get it.
type step struct {
	more graph.More
	to   position

	// arguments are as in [graph.Page.Next].
	arguments map[string]json.RawMessage
}

func endOfList() *step { return &step{more: graph.NoMore} }

// Read describes the page that a reply is, or returns nil. If repeated is set
// the reply is the first page over again, and the call should be made anew with
// the page's cursor. Items that the first reply had already are taken out of
// reply.Data. The page holds no part of the reply.
func (request *Request) Read(reply *Reply) (page *graph.Page, repeated bool) {
	r := pageReader{Request: request, survey: survey{rule: &request.pager.rule, data: reply.Data}, url: reply.URL}
	r.readHeaders(reply.Header)
	if !r.worthScanning() || !r.scan() || !r.findList() {
		return nil, false
	}
	r.keepAbout(&r.list)
	r.before = r.itemsBefore()
	r.total = r.findTotal()
	repeated = r.at.FirstReply != 0 && r.at.FirstReply == r.pageHash()
	var s *step
	switch {
	case repeated:
		s = r.secondPage()
	case r.isWithinFirstReply():
		reply.Data = slices.Concat(r.data[:r.list.start], []byte("[]"), r.data[r.list.end:])
		s = endOfList()
	default:
		s = r.nextStep()
	}
	if s == nil {
		return nil, false
	}
	page = &graph.Page{Items: r.list.path, More: s.more, Total: r.total.n}
	if s.more != graph.NoMore && s.to.Style != "" {
		s.to.Items = r.list.path
		page.Cursor, page.Next = s.to.encode(), withoutSecrets(s.arguments, reply.Secrets)
	}
	return page, repeated
}

// worthScanning is false for a bare list that nothing suggests is a page.
func (r *pageReader) worthScanning() bool {
	isBareList := jsonscan.Peek(r.data, 0) == '['
	return !isBareList || len(r.facts) > 0 || r.pager.hasPosition || r.pager.size != nil || !r.isFirst()
}

// findList sets the page's list, and reports whether the reply has one.
func (r *pageReader) findList() bool {
	p := r.pager
	if !r.isFirst() { // Every page has its list where the first did, or leaves out an empty one.
		r.list.path = r.at.Items
		if i := slices.IndexFunc(r.lists, func(l list) bool { return slices.Equal(l.path, r.at.Items) }); i >= 0 {
			r.list = r.lists[i]
		}
		return true
	}
	expectsPages := p.hasPosition || p.rule != (Rule{})
	if r.isRecord && !expectsPages && !slices.ContainsFunc(r.facts, r.isNextLinkToSelf) {
		return false
	}
	if best := p.choose(r.lists); best != nil {
		r.list = *best
		return true
	}
	// An empty list may be null, or left out.
	r.list.path = p.declaredList
	return p.declaredList != nil && p.hasPosition && jsonscan.IsNull(jsonscan.Get(r.data, p.declaredList...))
}

// findTotal believes a name that could mean something else only among other signs of paging.
func (r *pageReader) findTotal() number {
	var total number
	if r.pager.hasPosition || r.pager.size != nil || slices.ContainsFunc(r.facts, fact.showsPaging) {
		total = cmp.Or(r.number(totalItems), r.number(maybeTotal), r.countAsTotal())
	} else if len(r.lists) == 1 {
		total = r.number(totalItems)
	}
	if r.list.length > 0 && total.n < r.before.n+r.list.length {
		return number{} // It is too small to be true.
	}
	return total
}

func (f fact) showsPaging() bool {
	return f.kind == nextPage || f.kind == hasMore || f.kind == maybeTotal && f.grouped || f.name == "next" && isLink(f.value)
}

// countAsTotal reads "count". Some APIs call the total that, and others the page size.
func (r *pageReader) countAsTotal() number {
	n, size := r.number(count), r.pager.size
	echoesPageSize := size != nil && size.name == "count" || n == r.askedSize()
	if echoesPageSize || n.n <= r.list.length {
		return number{}
	}
	return n
}

// readFlags reports what facts such as has_more and is_last say. They may disagree.
func (r *pageReader) readFlags() (saysMore, saysEnd bool) {
	for _, f := range r.facts {
		if f.kind != hasMore && f.kind != isLast {
			continue
		}
		text := strings.ToLower(string(jsonscan.Unquote(f.value)))
		// A number under the bare name "more" could be a count.
		takesDigits := f.kind == hasMore && f.name != "more"
		isTrue := text == "true" || takesDigits && text == "1"
		// A reply that was not truncated may still be one page of many.
		isFalse := text == "false" || takesDigits && text == "0"
		isFalse = isFalse && f.name != "truncated"
		if f.kind == isLast {
			isTrue, isFalse = isFalse, isTrue
		}
		saysMore, saysEnd = saysMore || isTrue, saysEnd || isFalse
	}
	return saysMore, saysEnd
}

// nextStep takes the best way to the next page: what the reply hands out comes before
// what can be worked out. Each way gives nil if it does not apply, and nextStep does if
// the reply is no page.
func (r *pageReader) nextStep() *step {
	saysMore, saysEnd := r.readFlags()
	if saysEnd && !saysMore {
		return endOfList()
	}
	r.saysMore = saysMore
	for _, way := range [...]func() *step{r.byLink, r.byToken, r.endByMissingNext, r.byNumber, r.byLastItem} {
		if s := way(); s != nil {
			s.more = r.reconcile(s)
			return s
		}
	}
	// There is no way to a next page, but the caller must still learn whether there is one.
	switch {
	case r.saysMore, r.before.known && r.total.n > r.before.n+r.list.length:
		return &step{more: graph.SurelyMore}
	case r.total.known, r.pager.withRole(cursor) != nil:
		return endOfList()
	case r.pager.size != nil && r.list.length > 0:
		return &step{more: r.moreByLength()}
	}
	return nil
}

// reconcile corrects what a step says of a next page by the reply's flags and total.
func (r *pageReader) reconcile(s *step) graph.More {
	isCounted := r.total.known && r.before.known
	remaining := r.total.n - r.before.n - r.list.length
	switch {
	case s.more == graph.NoMore:
		return graph.NoMore
	case r.saysMore, isCounted && remaining > 0 && r.list.length > 0:
		return graph.SurelyMore
	case !isCounted, remaining != 0:
		return s.more
	case s.to.Style == ByLink, s.to.Style == ByCursor:
		return graph.PossiblyMore // The link or cursor contradicts the total.
	case r.before.n == 0 && r.total == r.askedSize():
		return graph.PossiblyMore // The total may be only the length of this full page.
	}
	return graph.NoMore
}

// endByMissingNext ends the list if the reply has no link or cursor where there would be
// one: the member for it is blank, or the page before handed one out.
func (r *pageReader) endByMissingNext() *step {
	wasHandedOut := r.at.Style == ByLink || r.at.Style == ByCursor && !r.at.FromItem
	if !r.saysMore && (wasHandedOut || slices.ContainsFunc(r.facts, r.isBlankNext)) {
		return endOfList()
	}
	return nil
}

func (r *pageReader) isBlankNext(f fact) bool {
	if !f.mayBeNext() || !f.isBlank() {
		return false
	}
	// A null cursor that no parameter takes says nothing of pages that are asked for by number.
	isNumbered := r.pager.page != nil || r.pager.offset != nil
	isIrrelevant := isNumbered && namesToken(f.name) && r.paramFor(f) == nil
	return f.name == "next" || f.kind == nextPage && !isIrrelevant
}

// isEmptyEnd reports an empty page that does not say that more follows.
func (r *pageReader) isEmptyEnd() bool { return r.list.length == 0 && !r.saysMore }

// sent returns the value that the request gave p, or nil.
func (r *pageReader) sent(p *param) []byte {
	if p == nil {
		return nil
	}
	if r.at.Query == "" || p.query == "" {
		return p.valueIn(r.Args)
	}
	if value, ok := upstream.Param(r.url.RawQuery, p.query); ok {
		return diag.AppendString(nil, value)
	}
	return nil
}

// move returns the step that gives p a value.
func (r *pageReader) move(style string, p *param, value []byte, more graph.More) *step {
	typed := p.typed(value)
	return &step{
		more: more, arguments: r.changes(p, typed),
		to: position{Style: style, Param: slices.Index(r.pager.params, p), Value: typed},
	}
}

// withoutSecrets returns nothing rather than arguments that would not work.
func withoutSecrets(next map[string]json.RawMessage, secrets upstream.Secrets) map[string]json.RawMessage {
	for _, value := range next {
		if text := string(value); !isNumber(value) && secrets.Text(text) != text {
			return nil
		}
	}
	return next
}
