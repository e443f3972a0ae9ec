package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// An originGuard is the set of other origins whose pages may call.
type originGuard map[string]bool

func newOriginGuard(origins []string) (originGuard, error) {
	guard := originGuard{}
	var errs []error
	for _, origin := range origins {
		canonical, ok := canonicalOrigin(origin)
		switch {
		case origin == "*":
			guard[origin] = true
		case ok:
			guard[canonical] = true
		default:
			errs = append(errs, fmt.Errorf("HTTPOptions.AllowOrigins %q is not an origin; give a scheme and a host such as https://app.example.com, with no path or wildcard", withoutUser(origin)))
		}
	}
	return guard, errors.Join(errs...)
}

// canonicalOrigin spells an origin as browsers do.
func canonicalOrigin(origin string) (canonical string, ok bool) {
	origin = strings.TrimSuffix(strings.ToLower(origin), "/")
	u, err := url.Parse(origin)
	if err != nil || u.Hostname() == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
		return "", false
	}
	if port := u.Port(); u.Scheme == "http" && port == "80" || u.Scheme == "https" && port == "443" {
		origin = strings.TrimSuffix(origin, ":"+port)
	}
	return origin, true
}

// check passes programs, which send no Origin, and pages from this server or
// an allowed origin. It relies on Host having been checked.
func (g originGuard) check(r *http.Request) *diag.Error {
	origin := r.Header.Get("Origin")
	if g["*"] || origin == "" && !isEmbeddedElsewhere(r) {
		return nil
	}
	if canonical, ok := canonicalOrigin(origin); ok && (g[canonical] || isOwnOrigin(canonical, r.Host)) {
		return nil
	}
	message := fmt.Sprintf("origin %.100q is not allowed", origin)
	if origin == "" {
		message = "a page of another origin may not embed this address"
	}
	return refusal(code.Forbidden, message,
		"If you trust the page, give its origin to HTTPOptions.AllowOrigins.")
}

// isOwnOrigin takes the scheme from the origin, since a proxy may end TLS.
func isOwnOrigin(origin, host string) bool {
	scheme, _, _ := strings.Cut(origin, "://")
	own, _ := canonicalOrigin(scheme + "://" + host)
	return origin == own
}

// isEmbeddedElsewhere reports an image, script or frame on another origin's
// page. Browsers send no Origin for those, and they could run a GET query.
func isEmbeddedElsewhere(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

// allowCORS lets a page that passed the guard read the response. Cookies are
// never allowed.
func allowCORS(w http.ResponseWriter, r *http.Request) {
	if origin := r.Header.Get("Origin"); origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	}
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Origin") != ""
}

// answerPreflight allows whichever headers are asked for: the page is trusted,
// and the engine forwards only those that the policy names.
func answerPreflight(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Max-Age", "600")
	header.Add("Vary", "Access-Control-Request-Headers")
	if asked := r.Header.Values("Access-Control-Request-Headers"); len(asked) > 0 {
		header.Set("Access-Control-Allow-Headers", strings.Join(asked, ", "))
	}
	if r.Header.Get("Access-Control-Request-Private-Network") == "true" {
		header.Set("Access-Control-Allow-Private-Network", "true")
	}
	w.WriteHeader(http.StatusNoContent)
}
