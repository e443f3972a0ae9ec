package fetch

import (
	"cmp"
	"context"
	"hash/maphash"
	"net/http"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A pager gathers the pages of one list.
type pager struct {
	*Session
	request *Request

	items  [][]byte
	faults []partial.Fault

	// pages are the replies that added to items.
	pages []*Reply

	// cursors and lists, by their hashes, tell when the API repeats itself.
	cursors map[string]bool
	lists   map[uint64]bool
}

var listSeed = maphash.MakeSeed()

// addPages follows the pages after a first reply until it has the items that r asks
// for, and puts them all in the last page's envelope.
func (s *Session) addPages(ctx context.Context, r *Request, reply *Reply) {
	if reply.Err != nil || reply.page == nil {
		return
	}
	isUnproved := reply.page.More == graph.PossiblyMore && reply.page.Cursor == ""
	if r.Most == 0 || isUnproved {
		reply.More = s.moreAfter(r, reply.page)
	}
	if r.Most == 0 {
		return
	}
	p := &pager{Session: s, request: r, cursors: map[string]bool{}, lists: map[uint64]bool{}}
	more, err := p.follow(ctx, reply)
	var cut [][]string
	for _, page := range p.pages {
		cut = append(cut, page.Cut...)
	}
	if len(p.items) > 0 {
		reply.Data = p.joined()
		reply.Faults = partial.Locate(reply.Data, p.faults)
	}
	reply.More, reply.Err, reply.Cut = cmp.Or(more, reply.More), err, cut
}

// follow gathers pages, starting with reply. It returns how to go on if the list does,
// and the error that stopped it if one did.
func (p *pager) follow(ctx context.Context, reply *Reply) (*More, *diag.Error) {
	const repeats = "There may be more, but the API repeats itself when asked for the next page; narrow the request instead."
	op, most := p.request.Op, p.request.Most
	raise := "raise max in @all(max: " + strconv.Itoa(most) + ")"
	for previous := reply.page; ; {
		page := reply.page
		added, isNew := p.add(reply)
		switch {
		case !isNew && previous.More < graph.LikelyMore:
			// An API that ignores a guessed page number has simply no more.
			return nil, nil
		case !isNew:
			return &More{Total: previous.Total, Hint: repeats}, nil
		case len(p.items) > most:
			p.items = p.items[:most]
			return adviseMore(op, &graph.Page{More: graph.SurelyMore, Total: page.Total}, raise), nil
		case page.More == graph.NoMore, added == 0 && page.More != graph.SurelyMore:
			return nil, nil
		case page.Cursor == "" && page.More == graph.PossiblyMore:
			return nil, nil
		case page.Cursor == "":
			return adviseMore(op, page), nil
		case len(p.items) == most:
			return adviseMore(op, page, raise), nil
		case p.cursors[page.Cursor]:
			return &More{Total: page.Total, Hint: repeats}, nil
		}
		p.cursors[page.Cursor], previous = true, page
		reply = p.fetchPage(ctx, page.Cursor)
		if err := p.pageError(page, reply); err != nil {
			return adviseMore(op, page, "see the error"), p.stoppedBy(*err)
		}
		if reply.page == nil {
			// A source need not take the last part of a list for a page.
			reply.page = &graph.Page{Items: page.Items}
		}
	}
}

func (p *pager) fetchPage(ctx context.Context, cursor string) *Reply {
	first := p.request
	next := &Request{Op: first.Op, Call: first.Call, SelectionID: first.SelectionID, BypassCache: first.BypassCache}
	next.Call.Cursor, next.Call.WantHeader = cursor, false
	if err := p.claim([]*Request{next}); err != nil {
		return &Reply{Err: err}
	}
	return p.sendAndWait(ctx, next)
}

// add appends a page's items, unless an earlier page had the very same.
func (p *pager) add(reply *Reply) (added int, isNew bool) {
	list, had := jsonscan.Get(reply.Data, reply.page.Items...), len(p.items)
	sum := maphash.Bytes(listSeed, list)
	if p.lists[sum] {
		return 0, false
	}
	p.items = slices.AppendSeq(p.items, jsonscan.Items(list))
	for _, fault := range reply.faults {
		p.faults = append(p.faults, fault.Shifted(reply.page.Items, had))
	}
	if len(p.items) > had {
		p.lists[sum], p.pages = true, append(p.pages, reply)
		p.reportProgress(min(len(p.items), p.request.Most) - had)
	}
	return len(p.items) - had, true
}

func (s *Session) reportProgress(items int) {
	if s.caller.Progress == nil {
		return
	}
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.gathered += items
	s.caller.Progress(s.gathered)
}

// pageError returns why the reply for the page after previous cuts the list
// short. Where that page was only a guess, a refusal or an empty reply is the end.
func (p *pager) pageError(previous *graph.Page, reply *Reply) *diag.Error {
	wasGuess := previous.More < graph.SurelyMore
	if err := reply.Err; err != nil {
		isAbsent := err.Status == http.StatusNotFound || err.Status == http.StatusRequestedRangeNotSatisfiable
		isInvalid := err.Status == http.StatusBadRequest || err.Status == http.StatusUnprocessableEntity
		if wasGuess && isAbsent || previous.More == graph.PossiblyMore && isInvalid {
			return nil
		}
		return err
	}
	list := jsonscan.Get(reply.Data, previous.Items...)
	hasList := reply.page != nil || jsonscan.Peek(list, 0) == '[' || string(list) == "null"
	isEmpty := len(reply.Data) <= len("{}")
	if hasList || wasGuess && isEmpty {
		return nil
	}
	return p.client.badReply(p.request.Op, "The next page has no list", reply.Data).
		WithHint("Try again, or go on from the page that extensions.more names.")
}

func (p *pager) stoppedBy(err diag.Error) *diag.Error {
	err.Message = "The list stops after " + strconv.Itoa(len(p.items)) + " items. " + err.Message
	if err.Code == code.TooManyCalls {
		err.Hint = "Ask for larger pages or narrow the request, or have the operator raise Options.Limits.Calls."
	}
	return &err
}

// joined returns the last page with every item in its list. The lists beside
// that one, such as the records that the items refer to, are joined too.
func (p *pager) joined() []byte {
	last := p.pages[len(p.pages)-1]
	path := last.page.Items
	if len(path) == 0 {
		return jsonscan.Array(p.items)
	}
	holder, name := path[:len(path)-1], path[len(path)-1]
	var envelope jsonscan.Object
	for key, value := range jsonscan.Members(jsonscan.Get(last.Data, holder...)) {
		if string(key) == name {
			value = jsonscan.Array(p.items)
		} else if value[0] == '[' {
			value = p.distinct(append(slices.Clip(holder), string(key)))
		}
		envelope.Add(string(key), value)
	}
	return jsonscan.Set(last.Data, envelope.JSON(), holder...)
}

// distinct joins the lists at a path, without what a later page repeats.
func (p *pager) distinct(path []string) []byte {
	var items [][]byte
	firstOn := map[string]int{}
	for number, page := range p.pages {
		for item := range jsonscan.Items(jsonscan.Get(page.Data, path...)) {
			if on, seen := firstOn[string(item)]; !seen || on == number {
				items, firstOn[string(item)] = append(items, item), number
			}
		}
	}
	return jsonscan.Array(items)
}
