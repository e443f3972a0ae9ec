package skein

import (
	"errors"
	"net/http"

	"github.com/skein-mcp/skein/graph"
)

// A Guard decides who may call the HTTP endpoints. Package
// [github.com/skein-mcp/skein/oauth] has guards for OAuth. Its methods are called
// concurrently, and their errors are shown to the caller, so hold no secret.
type Guard interface {
	// Admit verifies a bearer token. An error that wraps [ErrInvalidToken] is
	// answered with 401, and any other with 503.
	Admit(r *http.Request, token string) (*Admission, error)

	// Challenge returns the parameters of every challenge, such as
	// resource_metadata. The scopes in "scope" are required of every caller.
	Challenge() map[string]string

	// Route returns the handler of one of the guard's own pages, which need no
	// token and apply their own rules on origins, or nil for any other request.
	Route(r *http.Request) http.Handler

	// Host is the name by which callers reach the server.
	Host() string
}

// ErrInvalidToken is what a [Guard] wraps to say that a token is wrong or expired.
var ErrInvalidToken = errors.New("the token is not valid")

// An Admission is what a [Guard] knows of a caller.
type Admission struct {
	Identity *graph.Identity

	// Upstream, if set, is the caller's own Authorization for the API. It goes to
	// the sources that Authorization is forwarded to. The token that was verified
	// never goes to a remote one.
	Upstream string
}
