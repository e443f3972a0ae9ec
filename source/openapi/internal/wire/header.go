package wire

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/internal/upstream"
)

var (
	errHeaderValue = errors.New("it is sent as a header, so it must not hold line breaks or control characters")
	errHeaderName  = refusal{"the description gives it a name that is not legal for a header", "leave it out"}
	errCookieValue = errors.New("it is sent as a cookie, so spaces, semicolons and control characters in it must be percent-encoded")
)

// header returns the request's headers. Each of these overrides the one before:
// arguments, security schemes, held headers, forwarded headers.
func (b *builder) header() (http.Header, error) {
	h := make(http.Header, 8)
	for i := range b.Params {
		p, v := &b.Params[i], b.arg(i)
		var err error
		switch {
		case absent(v):
		case p.In == InHeader:
			err = setHeaderParam(h, p, v)
		case p.In == InCookie:
			err = b.addCookieParam(h, p, v)
		}
		if err != nil {
			return nil, badArgument(p.Arg, err)
		}
	}
	for _, f := range b.auth.fields {
		setHeader(h, f.name, f.values)
	}
	for name, values := range b.held {
		setHeader(h, name, values)
	}
	for name, values := range b.forwarded {
		if name != "Accept" && name != "Content-Type" && !upstream.Managed(name) {
			setHeader(h, name, values)
		}
	}
	if h["Accept"] == nil {
		h["Accept"] = accept(&b.Reply)
	}
	return h, nil
}

func setHeader(h http.Header, name string, values []string) {
	if name == "Cookie" {
		addCookies(h, values...)
	} else if len(values) > 0 {
		h[name] = values
	}
}

func setHeaderParam(h http.Header, p *Param, v value) error {
	name, text := http.CanonicalHeaderKey(p.Name), string(appendUnnamed(nil, p, v, nil))
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errHeaderName
	case !httpguts.ValidHeaderFieldValue(text):
		return errHeaderValue
	case !upstream.Managed(name):
		setHeader(h, name, []string{text})
	}
	return nil
}

func (b *builder) addCookieParam(h http.Header, p *Param, v value) error {
	w := pairs{sep: "; ", values: strict}
	switch {
	case p.Style == Cookie:
		w.values = nil
		if !staysInCookie(v) {
			return errCookieValue
		}
	case p.AllowReserved:
		w.values = reservedInCookie
	}
	w.taken = func(name string) bool {
		return b.declaredBesides(p, name) || b.credentialName(InCookie, name) ||
			w.values == nil && !httpguts.ValidHeaderFieldName(name)
	}
	if err := w.param(p, v); err != nil {
		return err
	}
	addCookies(h, string(w.buf))
	return nil
}

// staysInCookie reports whether v stays within its cookie when nothing is escaped.
func staysInCookie(v value) bool {
	ends := func(r rune) bool { return r <= ' ' || r == ';' || r == 0x7f }
	if !composite(v) {
		return !bytes.ContainsFunc(textOf(v), ends)
	}
	return !slices.ContainsFunc(membersOf(v), func(m member) bool { return strings.ContainsFunc(m.Name, ends) || !staysInCookie(m.Value) })
}

// addCookies adds the cookies of Cookie headers to h, in place of earlier ones of their names.
func addCookies(h http.Header, lines ...string) {
	kept := slices.DeleteFunc(splitCookies(h["Cookie"]), func(old string) bool { return hasCookie(lines, cookieName(old)) })
	if all := slices.Concat(kept, splitCookies(lines)); len(all) > 0 {
		h.Set("Cookie", strings.Join(all, "; "))
	}
}

// splitCookies returns each name=value of Cookie headers.
func splitCookies(lines []string) []string {
	var cookies []string
	for cookie := range strings.SplitSeq(strings.Join(lines, ";"), ";") {
		cookie = strings.TrimSpace(cookie)
		if cookie != "" {
			cookies = append(cookies, cookie)
		}
	}
	return cookies
}

func cookieName(cookie string) string {
	name, _, _ := strings.Cut(cookie, "=")
	return name
}

func hasCookie(lines []string, name string) bool {
	return slices.ContainsFunc(splitCookies(lines), func(cookie string) bool { return cookieName(cookie) == name })
}

var (
	acceptJSON     = []string{"application/json"}
	acceptAnything = []string{"*/*"}
	preferJSON     = []string{"application/json, */*;q=0.8"}
)

// accept asks for the declared type. JSON is asked for alone, because some
// frameworks take a list with a wildcard for a browser's and send a page.
func accept(r *Reply) []string {
	switch declared := r.MediaType; {
	case declared == "application/json":
		return acceptJSON
	case !httpguts.ValidHeaderFieldValue(declared), !strings.Contains(declared, "/"), strings.HasPrefix(declared, "*"):
		if r.Shape == Bytes || r.Shape == Text {
			return acceptAnything
		}
		return preferJSON
	case upstream.ClassOf(declared) != upstream.JSON:
		return []string{declared + ", */*;q=0.5"}
	case strings.Contains(declared, "*"):
		return preferJSON
	default:
		return []string{declared}
	}
}
