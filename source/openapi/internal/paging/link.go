package paging

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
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

// namesLink reports whether a fact's name says that it is a URL.
func namesLink(name string) bool {
	return slices.ContainsFunc([]string{"url", "uri", "link", "href", "path"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// byLink follows a next link. Only its query is used: the call stays at the
// operation's own address, whatever host or prefix the link has.
func (r *reading) byLink() *step {
	p := r.pager
	for _, f := range r.facts {
		if f.kind != nextPage && f.kind != maybeNext || isBlank(f.value) || !isLink(f.value) && !namesLink(f.name) {
			continue
		}
		link, err := r.url.Parse(string(jsonscan.Unquote(f.value)))
		if err != nil || !p.rule.allows(ByLink) || namesToken(f.name) {
			continue
		}
		query, faithful := r.usableQuery(link.RawQuery)
		if faithful && query != "" && r.sameEndpoint(link) {
			return r.linkStep(query)
		}
		// The link cannot be followed, but it may still show that there is more.
		r.promised = r.promised || f.kind == nextPage || p.positioned && f.grouped || len(r.positionsIn(query)) > 0 ||
			f.name == "next" && p.namesPage(r.list.path)
	}
	return nil
}

// linksOn reports whether the reply has a next link to its own endpoint.
func (r *reading) linksOn() bool {
	return slices.ContainsFunc(r.facts, func(f fact) bool {
		if f.kind != nextPage && f.name != "next" || len(f.owner) > 0 || !isLink(f.value) {
			return false
		}
		link, err := r.url.Parse(string(jsonscan.Unquote(f.value)))
		return err == nil && link.RawQuery != "" && r.sameEndpoint(link)
	})
}

// sameEndpoint reports whether a link could be the request's own address behind
// a proxy, or under another name for its parent.
func (r *reading) sameEndpoint(link *url.URL) bool {
	last := func(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(path.Base("/"+u.Path)), ".json") }
	return last(link) == last(r.url)
}

// usableQuery returns a link's query without credentials, which each call adds
// anew. It is not faithful if it would select another operation.
func (r *reading) usableQuery(raw string) (query string, faithful bool) {
	e := &r.pager.endpoint
	var kept []string
	faithful = true
	for pair := range strings.SplitSeq(strings.ReplaceAll(raw, "&amp;", "&"), "&") {
		switch name := pairName(pair); {
		case name == "", e.Credential(name):
		case upstream.OverridesMethod(name):
			faithful = false
		case e.Selector(name):
			own, has := pairValue(r.url.RawQuery, name)
			value, _ := pairValue(pair, name)
			faithful = faithful && has && own == value
		default:
			kept = append(kept, escapeLoose(pair))
		}
	}
	return strings.Join(kept, "&"), faithful
}

// positionsIn returns the roles of the pairs in a query that move the page.
func (r *reading) positionsIn(query string) []role {
	var found []role
	for pair := range strings.SplitSeq(query, "&") {
		p := param{role: roles[roleName(pairName(pair))]}
		if p.movesPage() {
			found = append(found, p.role)
		}
	}
	return found
}

func (r *reading) linkStep(query string) *step {
	if found := r.positionsIn(query); r.list.length == 0 && len(found) == 1 && found[0] != cursor && !r.promised {
		return &step{} // Some servers count on for ever.
	}
	return &step{more: graph.SurelyMore, to: position{Style: ByLink, Query: query}, next: r.argumentsOf(query)}
}

// argumentsOf returns the arguments that would do what a link does, or nil.
func (r *reading) argumentsOf(query string) map[string]json.RawMessage {
	next := map[string]json.RawMessage{}
	var moves, unknown bool
	for pair := range strings.SplitSeq(query, "&") {
		name := pairName(pair)
		value, _ := pairValue(pair, name)
		p := r.pager.inQuery(name)
		switch {
		case p == nil, p.arg == undeclared, p.role == noRole && upstream.CredentialName(name):
			own, _ := pairValue(r.url.RawQuery, name)
			unknown = unknown || own != value
		case value == "", bare(p.field.Type).Kind == graph.List, bare(p.field.Type).Kind == graph.Input:
		case value != string(jsonscan.Unquote(p.in(r.given))):
			r.set(next, p, p.typed(quote(value)))
			moves = moves || p.movesPage() || p.role == bound
		}
	}
	if !moves && (unknown || len(next) == 0) {
		return nil
	}
	for _, p := range r.pager.params {
		if p.movesPage() && p.query != "" && p.in(r.given) != nil && !upstream.HasParam(query, p.query) {
			r.set(next, p, null)
		}
	}
	return next
}

// inQuery returns the parameter that has a name in the query, or nil.
func (p *Pager) inQuery(name string) *param {
	for _, q := range p.params {
		if q.query != "" && strings.EqualFold(q.query, name) {
			return q
		}
	}
	return nil
}

func pairName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return unescape(name)
}

func pairValue(query, name string) (value string, found bool) {
	for pair := range strings.SplitSeq(query, "&") {
		if strings.EqualFold(pairName(pair), name) {
			_, value, _ = strings.Cut(pair, "=")
			return unescape(value), true
		}
	}
	return "", false
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// escapeLoose escapes what a request line cannot hold, and the semicolon that
// some servers take to start another pair. The rest stays as the server wrote it.
func escapeLoose(pair string) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(pair))
	for _, c := range []byte(pair) {
		if c <= ' ' || c >= 0x7f || strings.IndexByte(`"#;<>\`, c) >= 0 {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
