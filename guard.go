package skein

import (
	"errors"
	"net/http"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/face/web"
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

// A LoginGuard is a [Guard] that can say beforehand whether it will set
// [Admission.Upstream]. A server that must not take those tokens then refuses to
// start. Behind any other guard, it refuses each request that comes with one.
type LoginGuard interface {
	Guard
	HasUpstreamTokens() bool
}

// ErrInvalidToken is what a [Guard] wraps to say that a token is wrong or expired.
var ErrInvalidToken = web.ErrInvalidToken

// An Admission is what a [Guard] knows of a caller.
type Admission struct {
	Identity *graph.Identity

	// Upstream, if set, is the caller's own Authorization for the API. It goes to
	// the sources that Authorization is forwarded to. The token that was verified
	// never goes to a remote one. If the only source holds credentials of its own,
	// [Options] must choose: DropAuthorization, or Authorization in ForwardHeaders.
	Upstream string
}

// webGuard is a [Guard] as package web knows one.
type webGuard struct {
	Guard
	server *Server
}

func (g webGuard) Admit(r *http.Request, token string) (id *graph.Identity, upstream string, err error) {
	admitted, err := g.Guard.Admit(r, token)
	switch {
	case err != nil:
		return nil, "", err
	case admitted == nil || admitted.Identity == nil || admitted.Identity.Subject == "":
		return nil, "", errors.New("the guard admitted a caller with no subject")
	case admitted.Upstream != "":
		if err := g.server.allowLogins(); err != nil {
			return nil, "", err
		}
	}
	return admitted.Identity, admitted.Upstream, nil
}

var errTwoCredentials = errors.New("this server holds headers or credentials for its API, and users who log in have tokens from the provider; " +
	"add Options.DropAuthorization to call with the server's alone, " +
	"or Options.ForwardHeaders Authorization if the API takes the provider's tokens")

// allowLogins notes that callers have tokens from a provider, unless those would go,
// by default alone, to an API that has credentials of its own. That API is seldom the
// provider's, and could use them there.
func (s *Server) allowLogins() error {
	if s.logsIn.Load() {
		return nil
	}
	s.guard.Lock()
	defer s.guard.Unlock()
	if s.current.Load().twoCredentials {
		return errTwoCredentials
	}
	s.logsIn.Store(true)
	return nil
}

var errPersonal = errors.New("a command-line program acts as the user who runs it, so over HTTP it is for this machine alone; " +
	"listen on loopback with no HTTPOptions.AllowHosts, or guard the endpoint with OAuth")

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
