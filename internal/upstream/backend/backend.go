// Package backend helps a source to write its [graph.Graph.Backend]: text that says
// which data it reaches, and that stays the same when a credential changes.
package backend

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/upstream"
)

// Name joins the parts that tell one backend of a kind from another.
func Name(kind string, parts ...string) string { return fmt.Sprintf("%s %q", kind, parts) }

// URL returns an address without its credentials, or "" if it is not one.
func URL(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	u.Host, u.Path, u.RawPath = strings.ToLower(u.Host), strings.TrimSuffix(u.Path, "/"), ""
	// A tenant's id may look like a token, which Display leaves out.
	return upstream.Display(u) + Tenant(http.Header(u.Query()))
}

var tenantHeader = lazy.Regexp(`(?i)tenant|org|account|project|workspace|namespace|team|customer|company|database|profile|^host$`)

// Tenant returns the headers that choose whose data an API serves. Any other may be a
// secret, whatever its name.
func Tenant(header http.Header) string {
	var lines []string
	for name, values := range header {
		if tenantHeader().MatchString(name) && !upstream.CredentialName(name) {
			lines = append(lines, fmt.Sprintf("%s: %q", strings.ToLower(name), values))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// ThisProgram names the running program, alike in each of its versions and wherever
// it is installed.
func ThisProgram() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "" && info.Path != "command-line-arguments" {
		return info.Path
	}
	return filepath.Base(os.Args[0])
}
