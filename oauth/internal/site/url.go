package site

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/internal/text/clip"
)

// SecureURL parses a URL that is fit to carry a token: https, or http on loopback.
func SecureURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("give a whole URL, such as https://example.com")
	case u.User != nil || strings.Contains(text, "#"):
		return nil, errors.New("give a URL with no user name and no fragment")
	case u.Scheme == "http" && !Loopback(u):
		return nil, fmt.Errorf("plain http is accepted on loopback only; use https for %s", clip.Excerpt(u.Host))
	}
	return u, nil
}

// Loopback reports that u names the machine of whoever opens it.
func Loopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return err == nil && addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// SameResource reports that two identifiers are equal or, as URLs, differ only in
// the case of scheme and host, a default port or a trailing slash.
func SameResource(a, b string) bool { return a == b || canonical(a) == canonical(b) }

func canonical(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return text
	}
	return originOf(u) + strings.TrimSuffix(u.EscapedPath(), "/")
}

func originOf(u *url.URL) string {
	host := strings.ToLower(u.Host)
	switch u.Scheme {
	case "https":
		host = strings.TrimSuffix(host, ":443")
	case "http":
		host = strings.TrimSuffix(host, ":80")
	}
	return u.Scheme + "://" + host
}
