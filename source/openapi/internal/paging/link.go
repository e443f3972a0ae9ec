package paging

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/upstream"
)

// isLink tells a URL from a cursor, which in base64 may start with a slash too.
func isLink(value []byte) bool {
	if value[0] != '"' {
		return false
	}
	text := string(jsonscan.Unquote(value))
	_, query, _ := strings.Cut(text, "?")
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.Contains(query, "=")
}

// byLink follows a next link. Only its query is used: the call stays at the
// operation's own address, whatever host or prefix the link has.
func (r *pageReader) byLink() *step {
	for _, f := range r.facts {
		if !r.rule.allows(ByLink) || !f.mayBeNextLink() {
			continue
		}
		link, err := r.url.Parse(string(jsonscan.Unquote(f.value)))
		if err != nil {
			continue
		}
		query, sameOperation := r.usableQuery(link.RawQuery)
		if query != "" && sameOperation && r.sameEndpoint(link) {
			return r.linkStep(query)
		}
		// The link cannot be followed, but if it is about pages it shows that there is more.
		byName := f.kind == nextPage || f.name == "next" && r.pager.namesPage(r.list.path)
		byPlace := f.grouped && r.pager.hasPosition
		if byName || byPlace || len(positionsIn(query)) > 0 {
			r.saysMore = true
		}
	}
	return nil
}

func (f fact) mayBeNextLink() bool {
	return f.mayBeNext() && !f.isBlank() && !namesToken(f.name) && (isLink(f.value) || namesLink(f.name))
}

// isNextLinkToSelf reports whether the reply as a whole has f as a next link to its own endpoint.
func (r *pageReader) isNextLinkToSelf(f fact) bool {
	isNext := f.kind == nextPage || f.name == "next"
	if !isNext || len(f.owner) > 0 || !isLink(f.value) {
		return false
	}
	link, err := r.url.Parse(string(jsonscan.Unquote(f.value)))
	return err == nil && link.RawQuery != "" && r.sameEndpoint(link)
}

// sameEndpoint reports whether a link could be the request's own address behind
// a proxy, or under another name for its parent.
func (r *pageReader) sameEndpoint(link *url.URL) bool {
	last := func(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(path.Base("/"+u.Path)), ".json") }
	return last(link) == last(r.url)
}

// usableQuery returns a link's query without credentials, which each call adds
// anew, and whether it leaves the method and the operation as they are.
func (r *pageReader) usableQuery(raw string) (query string, sameOperation bool) {
	e := &r.pager.endpoint
	var kept []string
	sameOperation = true
	for pair := range strings.SplitSeq(strings.ReplaceAll(raw, "&amp;", "&"), "&") {
		name, value := upstream.CutPair(pair)
		switch {
		case name == "", e.Credential(name):
		case upstream.OverridesMethod(name):
			sameOperation = false
		case e.Selector(name):
			own, has := upstream.Param(r.url.RawQuery, name)
			sameOperation = sameOperation && has && own == value
		default:
			kept = append(kept, escapeLoose(pair))
		}
	}
	return strings.Join(kept, "&"), sameOperation
}

// positionsIn returns the roles of the pairs in a query that move the page.
func positionsIn(query string) []role {
	var found []role
	for pair := range strings.SplitSeq(query, "&") {
		name, _ := upstream.CutPair(pair)
		if r := roles[roleName(name)]; r.movesPage() {
			found = append(found, r)
		}
	}
	return found
}

func (r *pageReader) linkStep(query string) *step {
	// Some servers link from each empty page to the next number, for ever.
	positions := positionsIn(query)
	isNumbered := len(positions) == 1 && positions[0] != cursor
	if isNumbered && r.isEmptyEnd() {
		return endOfList()
	}
	return &step{more: graph.SurelyMore, to: position{Style: ByLink, Query: query}, arguments: r.argumentsOf(query)}
}

// argumentsOf returns the arguments that would do what a link does, or nil.
func (r *pageReader) argumentsOf(query string) map[string]json.RawMessage {
	changed := map[string]json.RawMessage{}
	var moves, changesOthers bool
	for pair := range strings.SplitSeq(query, "&") {
		name, value := upstream.CutPair(pair)
		p := r.pager.inQuery(name)
		switch {
		case p == nil, p.arg == undeclared, p.role == noRole && upstream.CredentialName(name):
			// No argument can, or should, carry this pair.
			own, _ := upstream.Param(r.url.RawQuery, name)
			changesOthers = changesOthers || own != value
		case value == "", p.field.Type.Nullable().Kind == graph.List, p.field.Type.Nullable().Kind == graph.Input:
		case value != string(jsonscan.Unquote(p.valueIn(r.callerArgs))):
			r.set(changed, p, p.typed(diag.AppendString(nil, value)))
			moves = moves || p.role.movesPage() || p.role == bound
		}
	}
	if !moves && (changesOthers || len(changed) == 0) {
		return nil
	}
	// The link's position replaces the caller's, even if that is in another parameter.
	for _, p := range r.pager.params {
		isLeftOut := p.query != "" && !upstream.HasParam(query, p.query)
		if p.role.movesPage() && isLeftOut && p.valueIn(r.callerArgs) != nil {
			r.set(changed, p, null)
		}
	}
	return changed
}

// escapeLoose escapes what a request line cannot hold, and the semicolon that
// some servers take to start another pair. The rest stays as the server wrote it.
func escapeLoose(pair string) string {
	out := make([]byte, 0, len(pair))
	for _, c := range []byte(pair) {
		if c <= ' ' || c >= 0x7f || strings.IndexByte(`"#;<>\`, c) >= 0 {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
