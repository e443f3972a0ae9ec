package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Roles says which role a caller's transactions take: Fixed, or the one in the
// caller's Claim. With neither, they are the login's.
type Roles struct{ Fixed, Claim string }

// of returns the role and the claims of the caller.
func (r Roles) of(ctx context.Context) (role, claims string, err *graph.Error) {
	id := graph.IdentityOf(ctx)
	if id == nil || id.Subject == "" {
		return "", "", &graph.Error{
			Code: code.Forbidden, Message: "The database is only open to a signed-in caller, and this request has none.",
			Hint: "Call over HTTP with an OAuth token.",
		}
	}
	role = r.Fixed
	if r.Claim != "" {
		value := jsonscan.Get(id.Claims, r.Claim)
		if value == nil {
			value = jsonscan.Get(id.Claims, strings.Split(r.Claim, ".")...)
		}
		if jsonscan.Peek(value, 0) == '"' {
			role = string(jsonscan.Unquote(value))
		}
	}
	// PostgreSQL takes "none" for the login's own role, and cuts a long name short.
	const longestName = 63
	if role == "" || role == "none" || len(role) > longestName {
		return "", "", &graph.Error{
			Code: code.Forbidden, Message: "The caller's token names no database role in its claim " + r.Claim + ".",
			Hint: "Have the operator give this caller one.",
		}
	}
	return role, string(withSubject(id)), nil
}

func withSubject(id *graph.Identity) []byte {
	if jsonscan.Get(id.Claims, "sub") != nil {
		return id.Claims
	}
	claims := diag.AppendString([]byte(`{"sub":`), id.Subject)
	for name, value := range jsonscan.Members(id.Claims) {
		claims = slices.Concat(diag.AppendString(append(claims, ','), string(name)), []byte(":"), value)
	}
	return append(claims, '}')
}
