package paging

import (
	"net/http"
	"strings"
)

// readHeaders adds the facts among a reply's headers, whether declared or not.
func (s *survey) readHeaders(header http.Header) {
	for name, values := range header {
		if len(values) == 0 {
			continue
		}
		folded := appendFolded(make([]byte, 0, 32), withoutVendor(name))
		k := memberKinds[string(folded)]
		switch {
		case s.pager.stated != nil && name != "Link" && s.pager.stated[headerPrefix+fold(name)] != noKind:
			s.addHeader(s.pager.stated[headerPrefix+fold(name)], string(folded), values[0])
		case name == "Link":
			if next, paged := nextInLinkHeader(values); paged && (!s.pager.rule.states(nextPage) || s.pager.stated[headerPrefix+"link"] == nextPage) {
				s.addHeader(nextPage, "nextlink", next)
			}
		case name == "Content-Range" && !strings.HasPrefix(values[0], "bytes") && !s.pager.rule.states(totalItems):
			_, total, _ := strings.Cut(values[0], "/")
			s.addHeader(totalItems, "total", total)
		case k != noKind && !s.pager.rule.states(k):
			s.addHeader(k, string(folded), values[0])
		}
	}
}

// addHeader keeps the facts in the order of their names, since a map has none.
func (s *survey) addHeader(k kind, name, value string) {
	s.facts = append(s.facts, fact{kind: k, name: name, value: quote(strings.TrimSpace(value)), grouped: true})
	for i := len(s.facts) - 1; i > 0 && s.facts[i].name < s.facts[i-1].name; i-- {
		s.facts[i], s.facts[i-1] = s.facts[i-1], s.facts[i]
	}
}

// withoutVendor turns X-Total-Count, X-Pagination-Total-Count and X-WP-Total into
// what they say. Any other first word stays, as that of X-RateLimit-Limit must.
func withoutVendor(name string) string {
	const longestInitials = 2
	for {
		word, rest, found := strings.Cut(name, "-")
		if !found || len(word) > longestInitials && !strings.EqualFold(word, "pagination") && !strings.EqualFold(word, "paging") {
			return name
		}
		name = rest
	}
}

// nextInLinkHeader returns the target of rel="next" (RFC 8288), and whether the
// header is about pages at all.
func nextInLinkHeader(values []string) (next string, paged bool) {
	for _, rest := range values {
		for {
			_, opened, _ := strings.Cut(rest, "<")
			target, after, closed := strings.Cut(opened, ">")
			if !closed {
				break
			}
			var attributes map[string]string
			attributes, rest = linkAttributes(after)
			for rel := range strings.FieldsSeq(strings.ToLower(attributes["rel"])) {
				if rel == "next" && attributes["results"] != "false" {
					return target, true
				}
				paged = paged || rel == "next" || rel == "prev" || rel == "previous" || rel == "first" || rel == "last"
			}
		}
	}
	return "", paged
}

// linkAttributes reads up to the comma that ends a link.
func linkAttributes(text string) (attributes map[string]string, rest string) {
	attributes = map[string]string{}
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), !quoted && (text[i] == ';' || text[i] == ','):
			name, value, _ := strings.Cut(text[start:i], "=")
			attributes[strings.ToLower(strings.TrimSpace(name))] = strings.Trim(value, " \t\"'")
			if start = i + 1; i == len(text) || text[i] == ',' {
				return attributes, text[i:]
			}
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && quoted:
			i++
		}
	}
	return attributes, ""
}
