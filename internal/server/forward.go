package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/graph"
)

// neverForwarded are the headers that describe the caller's own message or
// connection, and would be false of the call that we make.
var neverForwarded = []string{
	"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host",
	"Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// A forwarding says which of a caller's headers one source gets.
type forwarding struct {
	// names are in canonical form.
	names, warnings []string

	// byDefault reports that Authorization is among them though nobody named it.
	byDefault bool
}

// forwarding returns what one of a number of sources gets. mounted may be nil.
func (c *Config) forwarding(mounted *Mounted, sources int) (forwarding, error) {
	names := c.ForwardHeaders
	if mounted != nil {
		names = slices.Concat(names, mounted.ForwardHeaders)
	}
	var f forwarding
	for i, name := range names {
		if !httpguts.ValidHeaderFieldName(name) {
			// The text is not quoted, since it may be a header with its value.
			return f, fmt.Errorf("Options.ForwardHeaders number %d is not a header's name; give the name alone, such as X-Tenant", i+1)
		}
		name = http.CanonicalHeaderKey(name)
		switch {
		case slices.Contains(neverForwarded, name):
			f.warnings = append(f.warnings, name+" is never forwarded, since it describes the caller's own message; remove it from Options.ForwardHeaders")
		case !slices.Contains(f.names, name):
			f.names = append(f.names, name)
		}
	}
	f.byDefault = sources == 1 && !c.DropAuthorization && !slices.Contains(f.names, "Authorization")
	if f.byDefault {
		f.names = append([]string{"Authorization"}, f.names...)
	}
	return f, nil
}

// checkForwarding refuses a header that no source names and several would get, since
// a caller's key for one API would reach the others. A source that is down counts.
func (c *Config) checkForwarding(graphs []*graph.Graph) error {
	takers := 0
	for _, g := range graphs {
		if !g.IgnoresHeaders {
			takers++
		}
	}
	shared, err := c.forwarding(nil, len(graphs))
	if err != nil || takers < 2 || len(shared.names) == 0 {
		return err
	}
	return fmt.Errorf("Options.ForwardHeaders would give a caller's %s to each of %d sources; name it only for those that need it, as MountOptions.ForwardHeaders",
		strings.Join(shared.names, " and "), takers)
}
