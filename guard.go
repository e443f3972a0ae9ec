package skein

import (
	"errors"
	"net/http"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/web"
)

// A Guard decides who may call the HTTP endpoints. Package
// [github.com/skein-mcp/skein/oauth] has guards for OAuth. Its methods are called
// concurrently, and their errors are shown to the caller, so hold no secret.
type Guard interface {
	// Admit verifies a bearer token. An error that wraps [ErrInvalidToken] is
	// answered with 401, and any other with 503.
	Admit(r *http.Request, token string) (*Admission, error)

	// Challenge returns the parameters of every challenge, such as
	// resource_metadata. The scopes in "scope" are required of every caller. The
	// endpoints are also served under any path that resource_metadata has before
	// /.well-known.
	Challenge() map[string]string

	// Route returns the handler of one of the guard's own pages, which need no
	// token and apply their own rules on origins, or nil for any other request.
	Route(r *http.Request) http.Handler

	// Host is the name by which callers reach the server.
	Host() string
}

// ErrInvalidToken is what a [Guard] wraps to say that a token is wrong or expired.
var ErrInvalidToken = web.ErrInvalidToken

// An Admission is what a [Guard] knows of a caller.
type Admission struct {
	Identity *graph.Identity

	// Upstream, if set, is the caller's own Authorization for the API. It goes to
	// the sources that Authorization is forwarded to. The token that was verified
	// never goes to a remote one.
	Upstream string
}

// webGuard is a [Guard] as package web knows one.
type webGuard struct{ Guard }

func (g webGuard) Admit(r *http.Request, token string) (id *graph.Identity, upstream string, err error) {
	admitted, err := g.Guard.Admit(r, token)
	switch {
	case err != nil:
		return nil, "", err
	case admitted == nil || admitted.Identity == nil || admitted.Identity.Subject == "":
		return nil, "", errors.New("the guard admitted a caller with no subject")
	}
	return admitted.Identity, admitted.Upstream, nil
}

var errPersonal = errors.New("a command-line program acts as the user who runs it, so over HTTP it is for this machine alone; " +
	"listen on loopback with no --allow-host, or guard the endpoint with OAuth")

// goPublic notes that other machines may call, unless a source is personal.
func (s *Server) goPublic() error {
	s.guard.Lock()
	defer s.guard.Unlock()
	if s.current.Load().personal {
		return errPersonal
	}
	s.public = true
	return nil
}
