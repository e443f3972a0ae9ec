package web

import (
	"net/http"
	"net/url"
	"strings"
)

// OnlyMCP returns a handler that takes every request to the MCP endpoint of
// site, a handler from [New], whatever its path.
//
// With anyHost, a request that has no Origin passes the Host guard. That guard
// stops web pages, and a browser sends Origin with every POST, which is the only
// method that the endpoint answers.
func OnlyMCP(site http.Handler, anyHost bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, outer *http.Request) {
		r := *outer
		r.URL = &url.URL{Path: "/mcp"}
		if anyHost && r.Header.Get("Origin") == "" {
			r.Host = "localhost"
		}
		site.ServeHTTP(w, &r)
	})
}

// publicPrefix returns the path that callers see the endpoints under, which is where
// the guard has its metadata. guard may be nil.
func publicPrefix(guard Guard) string {
	if guard != nil {
		if u, err := url.Parse(guard.Challenge()["resource_metadata"]); err == nil {
			if prefix, _, ok := strings.Cut(u.Path, "/.well-known/"); ok {
				return prefix
			}
		}
	}
	return ""
}

// unprefixed takes the public prefix from a request, if no proxy has.
func (h *handler) unprefixed(outer *http.Request) *http.Request {
	rest, ok := strings.CutPrefix(outer.URL.Path, h.prefix)
	if h.prefix == "" || !ok || len(rest) < 2 || rest[0] != '/' || h.guardPage(outer) != nil {
		return outer
	}
	r := *outer
	r.URL = &url.URL{Path: rest, RawQuery: outer.URL.RawQuery}
	return &r
}
