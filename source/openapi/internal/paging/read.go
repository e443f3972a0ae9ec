package paging

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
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

// A reading weighs what one reply says.
type reading struct {
	*Turn
	survey
	url  *url.URL
	list list

	total number

	// promised reports that the reply says there is more, and ended that it says there is not.
	promised, ended bool
}

// A step is a way to the next page.
type step struct {
	more graph.More
	to   position
	next map[string]json.RawMessage
}

// Read describes the page that a reply is, or returns nil. If repeated is set
// the reply is the first page over again, and the call should be made anew with
// the page's cursor. Items that the first reply had already are taken out of
// reply.Data. The page holds no part of the reply.
func (t *Turn) Read(reply *Reply) (page *graph.Page, repeated bool) {
	r := reading{Turn: t, survey: survey{pager: t.of, data: reply.Data}, url: reply.URL}
	r.readHeaders(reply.Header)
	r.marking = t.at.Style == "" && t.of.page != nil && r.sent(t.of.page) == nil
	if !r.worthScanning() || !r.scan() || !r.findList() {
		return nil, false
	}
	r.keepAbout(&r.list)
	r.readTotal()
	r.readFlags()
	s, repeated := r.repeatOfFirst()
	if !repeated && r.withinFirst() {
		reply.Data, s = jsonscan.Set(reply.Data, []byte("[]"), r.list.path...), &step{}
	} else if !repeated {
		s = r.decide()
	}
	if s == nil {
		return nil, false
	}
	page = &graph.Page{Items: r.list.path, More: s.more, Total: r.total.n}
	if s.more != graph.NoMore && s.to.Style != "" {
		s.to.Items = r.list.path
		page.Cursor, page.Next = s.to.encode(), withoutSecrets(s.next, reply.Secrets)
	}
	return page, repeated
}

// worthScanning is false for a bare list that nothing suggests is a page.
func (r *reading) worthScanning() bool {
	p := r.pager
	return len(r.facts) > 0 || p.positioned || p.size != nil || r.at.Style != "" || jsonscan.Peek(r.data, 0) != '['
}

func (r *reading) findList() bool {
	p := r.pager
	if r.at.Style != "" { // Every page has its list where the first did, or leaves out an empty one.
		r.list.path = r.at.Items
		if i := slices.IndexFunc(r.lists, func(l list) bool { return slices.Equal(l.path, r.at.Items) }); i >= 0 {
			r.list = r.lists[i]
		}
		return true
	}
	if r.isRecord && !p.positioned && p.rule == (Rule{}) && !r.linksOn() {
		return false
	}
	if best := p.choose(r.lists); best != nil {
		r.list = *best
		return true
	}
	r.list.path = p.declared
	return p.declared != nil && p.positioned && jsonscan.IsNull(jsonscan.Get(r.data, p.declared...))
}

// readTotal believes a name that could mean something else only among other signs of paging.
func (r *reading) readTotal() {
	p, n := r.pager, r.list.length
	paged := p.positioned || p.size != nil || slices.ContainsFunc(r.facts, func(f fact) bool {
		return f.kind == maybeTotal && f.grouped || f.kind == nextPage || f.kind == hasMore || f.name == "next" && isLink(f.value)
	})
	if paged || len(r.lists) == 1 {
		r.total = r.number(totalItems)
	}
	if !r.total.known && paged {
		r.total = r.number(maybeTotal)
	}
	if c := r.number(count); !r.total.known && paged && c.n > n && (p.size == nil || p.size.name != "count") && c != r.askedSize() {
		r.total = c
	}
	if n > 0 && r.total.n < r.itemsBefore().n+n {
		r.total = number{}
	}
}

func (r *reading) readFlags() {
	for _, f := range r.facts {
		if f.kind != hasMore && f.kind != isLast {
			continue
		}
		text := strings.ToLower(string(jsonscan.Unquote(f.value)))
		if f.kind == hasMore && f.name != "more" && (text == "0" || text == "1") {
			text = map[string]string{"0": "false", "1": "true"}[text]
		}
		if text != "true" && text != "false" || f.name == "truncated" && text == "false" {
			continue
		}
		if (text == "true") == (f.kind == hasMore) {
			r.promised = true
		} else {
			r.ended = true
		}
	}
	r.ended = r.ended && !r.promised
}

// decide takes the best way on that the reply offers: what it hands out comes
// before what can be worked out. It returns nil if the reply is no page.
func (r *reading) decide() *step {
	if r.ended {
		return &step{}
	}
	for _, way := range [...]func() *step{r.byLink, r.byToken, r.byClosedDoor, r.byNumber, r.byLastItem} {
		if s := way(); s != nil {
			return r.weigh(s)
		}
	}
	switch before := r.itemsBefore(); {
	case r.promised, before.known && r.total.n > before.n+r.list.length:
		return &step{more: graph.SurelyMore}
	case r.total.known, r.pager.first(cursor) != nil:
		return &step{}
	case r.pager.size != nil && r.list.length > 0:
		return &step{more: r.fullness()}
	}
	return nil
}

// weigh sets a way on against the reply's flag and total.
func (r *reading) weigh(s *step) *step {
	before := r.itemsBefore()
	switch counted := r.total.known && before.known; {
	case s.more == graph.NoMore:
	case r.promised, counted && r.list.length > 0 && before.n+r.list.length < r.total.n:
		s.more = graph.SurelyMore
	case counted && before.n+r.list.length == r.total.n:
		s.more = graph.NoMore
		// A link or cursor contradicts the total, and one that equals a full first
		// page may be only the length of that page.
		if s.to.Style == ByLink || s.to.Style == ByCursor || before.n == 0 && r.askedSize() == r.total {
			s.more = graph.PossiblyMore
		}
	}
	return s
}

// byClosedDoor ends the list if the reply has no way on where there would be one.
func (r *reading) byClosedDoor() *step {
	if r.promised {
		return nil
	}
	p := r.pager
	closed := slices.ContainsFunc(r.facts, func(f fact) bool {
		if f.kind != nextPage && f.kind != maybeNext || !isBlank(f.value) {
			return false
		}
		// A null cursor says nothing of pages that are asked for by number.
		return f.name == "next" || r.target(f) != nil && f.kind == nextPage || f.kind == nextPage && !namesToken(f.name) ||
			f.kind == nextPage && p.page == nil && p.offset == nil
	})
	if closed || r.at.Style == ByLink || r.at.Style == ByCursor && !r.at.ByItem {
		return &step{}
	}
	return nil
}

// moved returns the parameter that the cursor of this call set.
func (r *reading) moved() *param { return r.pager.params[r.at.Param] }

// sent returns the value that the request gave p, or nil.
func (r *reading) sent(p *param) []byte {
	if p == nil {
		return nil
	}
	if r.at.Query == "" || p.query == "" {
		return p.in(r.Args)
	}
	if value, ok := pairValue(r.url.RawQuery, p.query); ok {
		return quote(value)
	}
	return nil
}

// move returns the step that gives p a value.
func (r *reading) move(style string, p *param, value []byte, more graph.More) *step {
	typed := p.typed(value)
	return &step{
		more: more, next: r.changes(p, typed),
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
