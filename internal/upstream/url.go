package upstream

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// ErrUnconfirmedOrigin is why a credential is kept from an origin that the operator
// has not named.
var ErrUnconfirmedOrigin = errors.New("a fetched description cannot choose where credentials go")

// SameOrigin reports whether two URLs have one scheme, host and port. A nil or
// relative URL has no origin.
func SameOrigin(a, b *url.URL) bool {
	if a == nil || b == nil || a.Host == "" || !strings.EqualFold(a.Scheme, b.Scheme) {
		return false
	}
	return a.Host == b.Host || strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch p := u.Port(); {
	case p != "":
		return p
	case strings.EqualFold(u.Scheme, "https"):
		return "443"
	}
	return "80"
}

// Origin returns the scheme and host of u.
func Origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// Display returns u for printing: without user information, a fragment, or
// query values that have the name or the look of a credential.
func Display(u *url.URL) string {
	if u == nil {
		return ""
	}
	return display(u, func(name, value string) bool { return credentialParam(name) || tokenLike(value) })
}

func display(u *url.URL, hide func(name, value string) bool) string {
	shown := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	if u.RawQuery == "" {
		return shown.String()
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		name, value, named := strings.Cut(pair, "=")
		switch {
		case named && value != "" && hide(unescape(name), unescape(value)):
			pairs[i] = name + "=" + Redacted
		case !named && hide("", unescape(name)):
			pairs[i] = Redacted
		}
	}
	return shown.String() + "?" + strings.Join(pairs, "&")
}

// unescape decodes a part of a query, or returns it as it is if it is malformed.
func unescape(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	return s
}

// JoinQuery joins two encoded queries, either of which may be empty.
func JoinQuery(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "&" + b
}

// CutPair decodes one name=value of an encoded query.
func CutPair(pair string) (name, value string) {
	name, value, _ = strings.Cut(pair, "=")
	return unescape(name), unescape(value)
}

// DropPairs returns the encoded query without the pairs that drop picks.
func DropPairs(query string, drop func(pair string) bool) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), drop), "&")
}

// Param returns the first value that an encoded query gives a name, in any case.
func Param(query, name string) (value string, found bool) {
	for pair := range strings.SplitSeq(query, "&") {
		if key, value := CutPair(pair); key != "" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// HasParam reports whether an encoded query has a parameter of this name.
func HasParam(query, name string) bool {
	_, found := Param(query, name)
	return found
}

// OverridesMethod reports whether a query parameter is one by which frameworks
// turn a read into a write.
func OverridesMethod(name string) bool {
	switch strings.ToLower(name) {
	case "_method", "$httpmethod", "httpmethod", "x-http-method-override", "x-http-method", "x-method-override":
		return true
	}
	return false
}
