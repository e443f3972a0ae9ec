package login

import (
	"encoding/json"
	"maps"

	"github.com/skein-mcp/skein/oauth/internal/issuer"
)

// A profile keeps the claims of the ID token apart from those of the user URL, so
// that the latest of each replaces the last, and a claim can be withdrawn.
type profile struct {
	Signed  issuer.Claims `json:"signed,omitempty"`
	Fetched issuer.Claims `json:"fetched,omitempty"`
}

// claims returns what is said of the user, and not of the ID token itself.
func (p profile) claims() issuer.Claims {
	claims := issuer.Claims{}
	maps.Copy(claims, p.Signed)
	for _, name := range []string{"aud", "azp", "exp", "iat", "nbf", "jti", "nonce", "at_hash", "c_hash"} {
		delete(claims, name)
	}
	if p.Fetched["email"] != nil && p.Fetched.Text("email") != p.Signed.Text("email") {
		delete(claims, "email_verified")
	}
	maps.Copy(claims, p.Fetched)
	return claims
}

// replace takes the user URL's latest claims. One that it has stopped giving is
// withdrawn, even if the older ID token had it too.
func (p profile) replace(fetched issuer.Claims) profile {
	signed := maps.Clone(p.Signed)
	maps.DeleteFunc(signed, func(name string, _ json.RawMessage) bool { return p.Fetched[name] != nil && fetched[name] == nil })
	return profile{signed, fetched}
}
