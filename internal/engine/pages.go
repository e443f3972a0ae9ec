package engine

import (
	"context"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// onePage returns a result that was fetched without @all, with how to go on if
// there is reason to. A short page is reason enough only if doubt is wanted.
func (r *run) onePage(op *schema.Operation, call *graph.Call, data []byte, page *graph.Page, doubt bool) *project.Fetched {
	fetched := &project.Fetched{Data: data, Call: call}
	if page == nil || page.More == graph.NoMore || page.More == graph.PossiblyMore && !doubt {
		return fetched
	}
	var ways []string
	if page.Cursor != "" {
		ways = append(ways, r.askAll)
	}
	if more := goesOn(op, page, ways...); page.More == graph.PossiblyMore {
		fetched.Doubt = more
	} else {
		fetched.More = more
	}
	return fetched
}

// goesOn words the ways to get the rest of a list, adding the page's own.
func goesOn(op *schema.Operation, page *graph.Page, ways ...string) *project.More {
	hint := "There may be more"
	if page.More == graph.SurelyMore {
		hint = "There is more"
	}
	var args []string
	for _, arg := range op.Field.Args {
		// The next page may start at the last item's value of a withheld field.
		if value := page.Next[arg.Wire]; value != nil && !op.Guarded() {
			args = append(args, arg.Name+": "+literal(value, arg.Type))
		}
	}
	if args != nil {
		ways = append(ways, "pass "+strings.Join(args, ", "))
	}
	if ways == nil {
		ways = []string{"no way to the next page was found, so use the operation's own arguments"}
	}
	return &project.More{Total: page.Total, Hint: hint + ": " + strings.Join(ways, ", or ") + "."}
}

// literal writes a value of an input type as a document would.
func literal(value json.RawMessage, t *schema.Type) string {
	var parts []string
	switch t = t.Nullable(); {
	case value[0] == '{':
		for wire, member := range jsonscan.Members(value) {
			f := &schema.Field{Name: string(wire), Type: schema.JSON}
			if i := slices.IndexFunc(t.Fields, func(f *schema.Field) bool { return f.Wire == string(wire) }); i >= 0 {
				f = t.Fields[i]
			}
			parts = append(parts, f.Name+": "+literal(member, f.Type))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case value[0] == '[' && t.Kind == graph.List:
		for item := range jsonscan.Items(value) {
			parts = append(parts, literal(item, t.Of))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case t.Kind == graph.Enum:
		return string(jsonscan.Unquote(value))
	}
	return string(value)
}

// A pager gathers the pages of one list.
type pager struct {
	*shared
	op   *schema.Operation
	call *graph.Call
	most int

	items   [][]byte
	cursors map[string]bool
	lists   map[uint64]bool

	// added are the pages that added to items.
	added []*reply
}

var listSeed = maphash.MakeSeed()

// pages returns the result of a call whose first reply is given. If most is
// positive it follows the pages until it has that many items, and puts them all
// in the last page's envelope.
func (s *shared) pages(ctx context.Context, op *schema.Operation, call *graph.Call, first *reply, most int) *project.Fetched {
	if first.err != nil {
		return &project.Fetched{Err: first.err}
	}
	if first.page == nil || most == 0 {
		fetched := s.run.onePage(op, call, first.data, first.page, true)
		fetched.Partial, fetched.Cut = first.partial, first.cut
		return fetched
	}
	fetched := &project.Fetched{Data: first.data, Call: call, Partial: first.partial}
	p := &pager{shared: s, op: op, call: call, most: most, cursors: map[string]bool{}, lists: map[uint64]bool{}}
	fetched.More, fetched.Err = p.follow(ctx, first)
	if first.page.More == graph.PossiblyMore && first.page.Cursor == "" {
		fetched.Doubt = goesOn(op, first.page)
	}
	if len(p.items) > 0 {
		fetched.Data = p.joined()
	}
	for _, page := range p.added {
		fetched.Cut = append(fetched.Cut, page.cut...)
	}
	return fetched
}

// joined returns the last page with every item in its list. The lists beside
// that one, such as the records that the items refer to, are joined too.
func (p *pager) joined() []byte {
	last := p.added[len(p.added)-1]
	path := last.page.Items
	if len(path) == 0 {
		return jsonscan.Array(p.items)
	}
	holder, name := path[:len(path)-1], path[len(path)-1]
	envelope := jsonscan.Get(last.data, holder...)
	var members []byte
	for key, value := range jsonscan.Members(envelope) {
		if string(key) == name {
			value = jsonscan.Array(p.items)
		} else if value[0] == '[' {
			value = p.distinct(append(slices.Clip(holder), string(key)))
		}
		members = append(appendKey(members, string(key)), value...)
	}
	return jsonscan.Replace(last.data, envelope, appendObject(nil, members))
}

// distinct joins the lists at a path, without what a later page repeats.
func (p *pager) distinct(path []string) []byte {
	var items [][]byte
	firstOn := map[string]*reply{}
	for _, page := range p.added {
		for item := range jsonscan.Items(jsonscan.Get(page.data, path...)) {
			if on := firstOn[string(item)]; on == nil || on == page {
				items, firstOn[string(item)] = append(items, item), page
			}
		}
	}
	return jsonscan.Array(items)
}

func (p *pager) follow(ctx context.Context, rep *reply) (*project.More, *diag.Error) {
	const repeats = "There may be more, but the API repeats itself when asked for the next page; narrow the request instead."
	raise := "raise max in @all(max: " + strconv.Itoa(p.most) + ")"
	for before := rep.page; ; {
		page, had := rep.page, len(p.items)
		if !p.add(rep) {
			// An API that ignores a guessed page number has simply no more.
			if before.More < graph.LikelyMore {
				return nil, nil
			}
			return &project.More{Total: before.Total, Hint: repeats}, nil
		}
		switch {
		case len(p.items) > p.most:
			p.items = p.items[:p.most]
			return goesOn(p.op, &graph.Page{More: graph.SurelyMore, Total: page.Total}, raise), nil
		case page.More == graph.NoMore, len(p.items) == had && page.More != graph.SurelyMore:
			return nil, nil
		case page.Cursor == "":
			return p.run.onePage(p.op, p.call, nil, page, false).More, nil
		case len(p.items) == p.most:
			return goesOn(p.op, page, raise), nil
		case p.cursors[page.Cursor]:
			return &project.More{Total: page.Total, Hint: repeats}, nil
		}
		p.cursors[page.Cursor], before = true, page
		next := *p.call
		next.Cursor, next.WantHeader = page.Cursor, false
		rep = p.fetch(ctx, p.op, &next, false)
		if err := p.pageError(page, rep); err != nil {
			err.Message = "The list stops after " + strconv.Itoa(len(p.items)) + " items: " + err.Message
			if err.Code == code.TooManyCalls {
				err.Hint = "Ask for larger pages or narrow the request, or have the operator raise Options.Limits.Calls."
			}
			return goesOn(p.op, page, "see the error"), err
		}
		if rep.page == nil {
			// A source need not take the last part of a list for a page.
			rep = &reply{data: rep.data, cut: rep.cut, page: &graph.Page{Items: page.Items}}
		}
	}
}

// add appends a page's items, unless an earlier page had the very same.
func (p *pager) add(rep *reply) bool {
	list, had := jsonscan.Get(rep.data, rep.page.Items...), len(p.items)
	sum := maphash.Bytes(listSeed, list)
	if p.lists[sum] {
		return false
	}
	if p.items = slices.AppendSeq(p.items, jsonscan.Items(list)); len(p.items) > had {
		p.lists[sum], p.added = true, append(p.added, rep)
		p.gather(min(len(p.items), p.most) - had)
	}
	return true
}

// pageError returns why the reply for the page after previous cuts the list
// short. Where that page was only a guess, a refusal or an empty reply is the end.
func (p *pager) pageError(previous *graph.Page, rep *reply) *diag.Error {
	guess := previous.More < graph.SurelyMore
	if err := rep.err; err != nil {
		refused := err.Status == http.StatusNotFound || err.Status == http.StatusRequestedRangeNotSatisfiable
		invalid := err.Status == http.StatusBadRequest || err.Status == http.StatusUnprocessableEntity
		if guess && refused || previous.More == graph.PossiblyMore && invalid {
			return nil
		}
		return new(*err)
	}
	list := jsonscan.Get(rep.data, previous.Items...)
	if rep.page != nil || jsonscan.Peek(list, 0) == '[' || string(list) == "null" || guess && len(rep.data) <= len("{}") {
		return nil
	}
	return p.run.badReply(p.op, "the next page has no list", rep.data).WithHint("Try again, or go on from the page that extensions.more names.")
}
