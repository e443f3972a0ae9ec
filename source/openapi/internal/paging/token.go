package paging

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// isBlank reports whether a value is one of the ways to write "no next page".
func isBlank(value []byte) bool {
	switch string(value) {
	case "null", `""`, "false", "0", `"0"`, "-1", "{}", `"null"`:
		return true
	}
	return false
}

// namesToken reports whether a fact's name says that it is a cursor.
func namesToken(name string) bool {
	return slices.ContainsFunc([]string{"cursor", "token", "marker", "key"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// byToken hands back a cursor, or a number, that the reply gives for the next page.
func (r *reading) byToken() *step {
	if r.pager.rule.Style == ByLink {
		return nil
	}
	for _, k := range [...]kind{nextPage, maybeNext} {
		for _, f := range r.facts {
			if f.kind != k || !isToken(f) {
				continue
			}
			if p := r.target(f); p != nil {
				if s := r.tokenStep(f, p); s != nil {
					return s
				}
			} else if k == nextPage && r.list.length > 0 || f.name == "next" && r.pager.namesPage(r.list.path) && bytes.HasPrefix(f.value, []byte(`"/`)) {
				r.promised = true
			}
		}
	}
	return nil
}

func isToken(f fact) bool {
	switch {
	case isBlank(f.value), isBoolean(f.value), namesLink(f.name):
		return false
	case f.value[0] == '{', f.value[0] == '[':
		return f.kind == nextPage && f.name != "nextpage" && json.Valid(f.value)
	}
	return namesToken(f.name) || !isLink(f.value)
}

// target returns the parameter that takes a fact's value, or nil.
func (r *reading) target(f fact) *param {
	p := r.pager
	if p.rule.Next != "" {
		return cmp.Or(p.first(cursor), p.page, p.offset)
	}
	stem := strings.TrimPrefix(f.name, "next")
	for _, name := range [...]string{f.name, stem, strings.TrimPrefix(stem, "page")} {
		for _, q := range p.params {
			if q.name == name && q.role != noRole && q.role != pageSize && (q.role != bound || f.grouped || stem != f.name || name == "after") {
				return q
			}
		}
	}
	if q := r.numberTarget(f); q != nil {
		return q
	}
	if f.kind == maybeNext && memberKinds[f.name] == noKind && !namesToken(f.name) {
		return nil
	}
	if q := p.first(cursor); q != nil || !f.grouped && !namesToken(f.name) {
		return q
	}
	return p.named("after", "startingafter", "start", "from")
}

// numberTarget returns the numbered parameter that a fact continues, or nil.
func (r *reading) numberTarget(f fact) *param {
	p, n := r.pager, numberOf(f.value)
	switch {
	case !n.known:
		return nil
	case p.page != nil && (strings.HasPrefix(f.name, "nextpage") && !namesToken(f.name) || f.name == "next" && n.n == r.pageNumber()+1):
		return p.page
	case p.offset != nil && (f.name == "nextoffset" || f.name == "next" && n.n == r.offset()+r.list.length):
		return p.offset
	}
	return nil
}

// named returns the first parameter with a role and one of the names, unless it is numbered.
func (p *Pager) named(names ...string) *param {
	for _, name := range names {
		for _, q := range p.params {
			if q.name == name && q.role != noRole && q.role != itemOffset {
				return q
			}
		}
	}
	return nil
}

func (r *reading) tokenStep(f fact, p *param) *step {
	sure := f.kind == nextPage || strings.HasPrefix(f.name, "next")
	echoed := bytes.Equal(jsonscan.Unquote(f.value), jsonscan.Unquote(r.sent(p)))
	switch numbered := (p.role == pageNumber || p.role == itemOffset) && numberOf(f.value).known; {
	case r.list.length == 0 && !r.promised && (echoed || numbered || !sure):
		return &step{}
	case echoed && !sure, p.numeric() && !isNumber(jsonscan.Unquote(f.value)):
		return nil
	}
	s := r.move(ByCursor, p, f.value, graph.SurelyMore)
	if echoed {
		s.next = nil
	}
	// Such a cursor comes with the last page too.
	if size := r.pageSize(); !sure {
		if s.more = graph.LikelyMore; r.list.length < size.n {
			s.more = graph.PossiblyMore
		}
	}
	return s
}

// byLastItem asks for what follows the last item, by its id.
func (r *reading) byLastItem() *step {
	p := r.pager
	target, item := p.first(afterID), r.list.last
	if target == nil && r.promised {
		target = p.named("after", "sinceid")
	}
	if back := cmp.Or(p.first(beforeID), p.named("before")); target != nil && r.sent(back) != nil && r.sent(target) == nil {
		target, item = back, r.list.first
	}
	switch {
	case target == nil || p.rule.Style == ByLink:
		return nil
	case r.list.length == 0 && !r.promised:
		return &step{}
	}
	id := jsonscan.Get(item, strings.Split(cmp.Or(p.rule.Key, idMember), ".")...)
	if i := slices.IndexFunc(r.facts, func(f fact) bool { return f.kind == lastID }); id == nil && i >= 0 {
		id = r.facts[i].value
	}
	if jsonscan.IsNull(id) || id[0] == '{' || id[0] == '[' {
		return nil
	}
	s := r.move(ByCursor, target, id, r.fullness())
	s.to.ByItem = true
	return s
}
