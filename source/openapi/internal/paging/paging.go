// Package paging tells whether a reply is one page of a longer list, and how to
// ask for the next.
//
// Start with [New], which reads what the description says of an operation. Each
// call then takes a [Turn], which adjusts the request and reads the reply. The
// package sends nothing, and knows conventions but no API.
package paging

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// A Location is where in a request an argument goes.
type Location uint8

// The locations that matter to paging.
const (
	Elsewhere Location = iota
	InQuery
	InBody
)

// A Place says how one argument travels.
type Place struct {
	// Name is the name on the wire. A body has none.
	Name string
	In   Location
}

// An Endpoint is an operation as it travels over HTTP.
type Endpoint struct {
	Operation *graph.Operation

	// Places has one entry for each of the operation's arguments.
	Places []Place

	// Credential reports whether a query parameter carries a credential, and
	// Selector whether it chooses among the operations of one path. A link may
	// set neither.
	Credential, Selector func(name string) bool
}

// A Pager reads the pages of one operation. It is safe for concurrent use.
type Pager struct {
	endpoint Endpoint
	rule     Rule
	params   []*param

	// Each of these is nil if the operation has no such parameter.
	page, offset, size *param

	// positioned reports a parameter that surely says where a page starts.
	positioned bool

	// stated holds the members of a reply that the rule names, by dotted path.
	stated map[string]kind

	// declared is where the description has the list in an envelope, or nil.
	declared []string

	// noun is the last fixed segment of the path, folded.
	noun string
}

// New returns the pager of an endpoint, or nil if its result cannot be a page.
// Only a rule that does not fit the operation is an error.
func New(endpoint Endpoint, rule Rule) (*Pager, error) {
	if err := rule.check(); err != nil || rule.Style == None {
		return nil, err
	}
	p := &Pager{endpoint: endpoint, rule: rule, params: parameters(endpoint), noun: nounOf(endpoint.Operation.Path)}
	if err := p.applyRule(); err != nil {
		return nil, err
	}
	p.page, p.offset, p.size = p.first(pageNumber), p.first(itemOffset), p.first(pageSize)
	p.positioned = p.page != nil || p.offset != nil || p.first(cursor) != nil || p.first(afterID) != nil
	if !p.mayBePage(bare(endpoint.Operation.Result)) && rule == (Rule{}) {
		return nil, nil
	}
	return p, nil
}

func (p *Pager) first(r role) *param {
	if i := slices.IndexFunc(p.params, func(q *param) bool { return q.role == r }); i >= 0 {
		return p.params[i]
	}
	return nil
}

// mayBePage also notes where the type has its list.
func (p *Pager) mayBePage(t *graph.Type) bool {
	if t == nil || t.Kind != graph.Object {
		return t != nil && (t == graph.JSON || t.Kind == graph.List)
	}
	lists, untyped := declaredLists(t, nil)
	if best := p.choose(lists); best != nil {
		p.declared = best.path
	}
	// Descriptions often give the type of one item for a list of them.
	if p.positioned {
		return true
	}
	isRecord := slices.ContainsFunc(t.Fields, func(f *graph.Field) bool { return f.Name == idMember })
	if isRecord { // An envelope may have an id too, such as that of a search.
		return p.namesPage(p.declared)
	}
	return len(lists) > 0 || untyped
}

// declaredLists returns the lists of an object and of its members, and whether
// a field of no type could be one.
func declaredLists(t *graph.Type, at []string) (lists []list, untyped bool) {
	for _, f := range t.Fields {
		switch of := bare(f.Type); {
		case of == graph.JSON:
			untyped = true
		case of.Kind == graph.List:
			lists = append(lists, list{path: append(slices.Clip(at), f.Name), records: bare(of.Of).Kind == graph.Object})
		case of.Kind == graph.Object && len(at) == 0:
			inner, innerUntyped := declaredLists(of, []string{f.Name})
			lists, untyped = append(lists, inner...), untyped || innerUntyped
		}
	}
	return lists, untyped
}

func bare(t *graph.Type) *graph.Type {
	if t != nil && t.Kind == graph.NonNull {
		return t.Of
	}
	return t
}
