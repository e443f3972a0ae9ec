package web

import (
	"net/http"
	"net/url"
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
