package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/internal/upstream"
)

var (
	errHeaderValue = errors.New("it is sent as a header, so it must not hold line breaks or control characters")
	errHeaderName  = errors.New("the description gives it a name that is not legal for a header; leave it out")
	errCookieValue = errors.New("it is sent as a cookie, so spaces, semicolons and control characters in it must be percent-encoded")
)

// header returns the request's headers. Each origin overrides the one before:
// arguments, security schemes, held headers, forwarded headers.
func (b *builder) header() (http.Header, error) {
	h := make(http.Header, 8)
	var jar cookieJar
	for i := range b.Params {
		p, v := &b.Params[i], b.arg(i)
		var err error
		switch {
		case absent(v):
		case p.In == InHeader:
			err = setHeaderParam(h, &jar, p, v)
		case p.In == InCookie:
			err = b.addCookieParam(&jar, p, v)
		}
		if err != nil {
			return nil, badArgument(p.Arg, err)
		}
	}
	for _, f := range b.auth.fields {
		setHeader(h, &jar, f.name, f.values)
	}
	for name, values := range b.held {
		setHeader(h, &jar, name, values)
	}
	for name, values := range b.forwarded {
		if name != "Accept" && name != "Content-Type" && !upstream.Managed(name) {
			setHeader(h, &jar, name, values)
		}
	}
	if len(jar) > 0 {
		h["Cookie"] = []string{strings.Join(jar, "; ")}
	}
	if h["Accept"] == nil {
		h["Accept"] = accept(&b.Reply)
	}
	return h, nil
}

func setHeader(h http.Header, jar *cookieJar, name string, values []string) {
	if name == "Cookie" {
		jar.merge(strings.Join(values, ";"))
	} else if len(values) > 0 {
		h[name] = values
	}
}

func setHeaderParam(h http.Header, jar *cookieJar, p *Param, v value) error {
	name, text := http.CanonicalHeaderKey(p.Name), string(appendUnnamed(nil, p, v, nil))
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errHeaderName
	case !httpguts.ValidHeaderFieldValue(text):
		return errHeaderValue
	case !upstream.Managed(name):
		setHeader(h, jar, name, []string{text})
	}
	return nil
}

func (b *builder) addCookieParam(jar *cookieJar, p *Param, v value) error {
	w := pairs{sep: "; ", values: strict}
	switch {
	case p.Style == Cookie:
		w.values = nil
		if !bareCookie(v) {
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
	jar.merge(string(w.buf))
	return nil
}

// bareCookie reports whether v stays within its cookie when nothing is escaped.
func bareCookie(v value) bool {
	dec := jsontext.NewDecoder(bytes.NewReader(v), jsontext.AllowDuplicateNames(true))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		if strings.ContainsFunc(token.String(), func(r rune) bool { return r <= ' ' || r == ';' || r == 0x7f }) {
			return false
		}
	}
}

// A cookieJar is a list of name=value.
type cookieJar []string

// merge adds the cookies of a Cookie header, in place of earlier ones of their names.
func (j *cookieJar) merge(header string) {
	earlier := len(*j)
	for cookie := range strings.SplitSeq(header, ";") {
		if cookie = strings.TrimSpace(cookie); cookie == "" {
			continue
		}
		for i, old := range (*j)[:earlier] {
			if cookieName(old) == cookieName(cookie) {
				(*j)[i] = ""
			}
		}
		*j = append(*j, cookie)
	}
	*j = slices.DeleteFunc(*j, func(cookie string) bool { return cookie == "" })
}

func cookieName(cookie string) string {
	name, _, _ := strings.Cut(cookie, "=")
	return name
}

func hasCookie(h http.Header, name string) bool {
	for _, line := range h["Cookie"] {
		for cookie := range strings.SplitSeq(line, ";") {
			if cookieName(strings.TrimSpace(cookie)) == name {
				return true
			}
		}
	}
	return false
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
