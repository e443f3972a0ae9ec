// Package site is the public face that every OAuth guard has: its address, its
// protected resource metadata (RFC 9728), and the table of its pages.
package site

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

const resourceMetadata = "/.well-known/oauth-protected-resource"

// A Site is where callers reach the server.
type Site struct {
	// Origin has no path, and Resource is the URL of the MCP endpoint. Prefix is
	// the path above that endpoint. None ends in a slash.
	Origin, Prefix, Resource string

	host  string
	pages map[string]http.Handler
}

// New returns a site with no pages.
func New(mcpURL string) (*Site, error) {
	u, err := SecureURL(mcpURL)
	if err != nil {
		return nil, fmt.Errorf("the guard's public URL: %w", err)
	}
	endpoint := strings.TrimRight(u.Path, "/")
	if u.RawQuery != "" || endpoint != "" && !PlainPath(endpoint) {
		return nil, fmt.Errorf("the guard's public URL: give a scheme, a host and a plain path, such as https://mcp.example.com/mcp")
	}
	origin := originOf(u)
	return &Site{
		Origin: origin, Prefix: endpoint[:max(strings.LastIndex(endpoint, "/"), 0)], Resource: origin + endpoint,
		host: strings.ToLower(u.Hostname()), pages: map[string]http.Handler{},
	}, nil
}

// PlainPath reports that p is absolute and clean, and needs no escaping.
func PlainPath(p string) bool {
	return strings.HasPrefix(p, "/") && path.Clean(p) == p && (&url.URL{Path: p}).EscapedPath() == p
}

// Host returns the server's public name, with no port.
func (s *Site) Host() string { return s.host }

// Handle serves a page at public paths.
func (s *Site) Handle(page http.Handler, paths ...string) {
	for _, p := range paths {
		s.pages[p] = page
	}
}

// Page returns the page at a public path, or nil.
func (s *Site) Page(publicPath string) http.Handler {
	return s.pages[strings.TrimSuffix(publicPath, "/")]
}

// Find is Page for a path that a proxy or a mux may have taken the prefix from.
func (s *Site) Find(p string) http.Handler {
	if page := s.Page(p); page != nil || s.Prefix == "" {
		return page
	}
	return s.Page(s.Prefix + p)
}

// MetadataURL is under the prefix, which reaches us even if the host's root does not.
func (s *Site) MetadataURL() string { return s.Origin + s.ownMetadata() }

func (s *Site) ownMetadata() string {
	return s.Prefix + resourceMetadata + s.Resource[len(s.Origin)+len(s.Prefix):]
}

// Describe serves the resource's metadata wherever clients look for it.
func (s *Site) Describe(issuer func() string, scopes []string) {
	type metadata struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported,omitempty"`
		Methods  []string `json:"bearer_methods_supported"`
	}
	page := AnyOrigin(http.MethodGet, func(w http.ResponseWriter, _ *http.Request) {
		WriteJSON(w, http.StatusOK, metadata{s.Resource, []string{issuer()}, scopes, []string{"header"}})
	})
	s.Handle(page, resourceMetadata, resourceMetadata+s.Resource[len(s.Origin):], s.Prefix+resourceMetadata, s.ownMetadata())
}

// AnyOrigin lets web pages of any origin call a handler, which must read no cookie.
func AnyOrigin(method string, handler http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		switch {
		case r.Method == method, r.Method == http.MethodHead && method == http.MethodGet:
			handler(w, r)
		case r.Method == http.MethodOptions:
			h.Set("Access-Control-Allow-Methods", method)
			h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, MCP-Protocol-Version, *")
			h.Set("Access-Control-Max-Age", "7200")
			w.WriteHeader(http.StatusNoContent)
		default:
			h.Set("Allow", method+", OPTIONS")
			WriteJSON(w, http.StatusMethodNotAllowed, map[string]string{"error": "invalid_request", "error_description": "use " + method})
		}
	})
}

// WriteJSON sends a reply that no cache may keep.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller has gone.
}

// Scopes checks an operator's scopes, and returns each once. An entry may hold
// several, between spaces.
func Scopes(option string, entries []string) ([]string, error) {
	var scopes []string
	for scope := range strings.FieldsSeq(strings.Join(entries, " ")) {
		if strings.ContainsFunc(scope, func(r rune) bool { return r < '!' || r > '~' || r == '"' || r == '\\' }) {
			return nil, fmt.Errorf("%s: %q is not a scope; use printable ASCII with no quote or backslash", option, scope)
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes, nil
}
