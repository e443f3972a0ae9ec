package relate

import (
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// A site tells the API's own URLs from those that only have a path like one of its own.
type site struct {
	hosts map[string]bool
	calls map[*graph.Operation]callPath
}

// A callPath is an operation's template, and the index of each placeholder's argument or -1.
type callPath struct {
	template template
	args     []int
}

func newSite(servers []*url.URL) *site {
	s := &site{hosts: map[string]bool{}, calls: map[*graph.Operation]callPath{}}
	for _, server := range servers {
		s.hosts[hostOf(server)] = true
	}
	return s
}

// hostOf leaves out the scheme and its port, since an API behind a proxy that ends TLS
// often writes its own URLs with http.
func hostOf(u *url.URL) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":443"), ":80")
}

// has reports whether a host is known to be the API's. That of a relative URL is empty.
func (s *site) has(host string) bool { return host == "" || s.hosts[host] }

// echoes reports whether a URL's values for a template repeat the call that returned it.
// If the reply to /repos/ann/shop/comments has a URL under /repos/ann/shop at an unknown
// host, that is the name that the API goes by behind a proxy.
func (s *site) echoes(call *graph.Call, t template, values []string) bool {
	if call == nil {
		return false
	}
	called, hole := s.calls[call.Operation], 0
	for i := 0; i < min(len(t), len(called.template)) && t[i] == called.template[i]; i++ {
		isSiblingsKey := hole > 0 && hole == len(values)-1
		if t[i] != wildcard || isSiblingsKey {
			continue
		}
		if arg := called.args[hole]; arg < 0 || arg >= len(call.Args) || !isSameKey(textOf(call.Args[arg]), values[hole]) {
			return false
		}
		hole++
	}
	return hole > 0
}
