package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// A hostGuard is the set of allowed names, each with or without a port.
//
// It stops DNS rebinding, in which a web page points its own name at this
// server. That needs a name under someone else's control, so localhost and IP
// addresses always pass.
type hostGuard map[string]bool

func newHostGuard(hosts []string) (hostGuard, error) {
	guard := hostGuard{}
	var errs []error
	for _, host := range hosts {
		u, err := url.Parse("//" + host)
		if err != nil || u.Host != host || u.Hostname() == "" || host != "*" && strings.Contains(host, "*") {
			errs = append(errs, fmt.Errorf("HTTPOptions.AllowHosts %q is not a host; give a name such as mcp.example.com, with no scheme, path or wildcard", withoutUser(host)))
			continue
		}
		name, port := splitHost(host)
		guard[name+":"+port] = true
	}
	return guard, errors.Join(errs...)
}

func (g hostGuard) check(r *http.Request) *diag.Error {
	name, port := splitHost(r.Host)
	if isLocalhost(name) || isAddress(name) || g["*:"] || g[name+":"] || g[name+":"+port] {
		return nil
	}
	return refusal(code.Forbidden, fmt.Sprintf("host %.100q is not allowed", r.Host),
		"If this name is the server's or its proxy's, give it to HTTPOptions.AllowHosts.")
}

// splitHost returns a host's name in its one comparable form, and its port.
func splitHost(host string) (name, port string) {
	u := url.URL{Host: strings.ToLower(host)}
	return strings.TrimSuffix(u.Hostname(), "."), u.Port()
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

func isLocalhost(name string) bool {
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// withoutUser drops what precedes an @, which could be a password.
func withoutUser(s string) string {
	if at := strings.LastIndex(s, "@"); at >= 0 {
		return "…" + s[at:]
	}
	return s
}
