package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
)

// A bearerGuard admits the callers who hold one token. It compares digests, so
// the time taken shows neither the token's content nor its length.
type bearerGuard struct {
	digest [sha256.Size]byte
}

// newBearerGuard returns nil if token is empty.
func newBearerGuard(token string) (*bearerGuard, error) {
	if token == "" {
		return nil, nil
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New(`SKEIN_BEARER_TOKEN has a space, a line break or a character outside ASCII; set it to the token alone, without "Bearer"`)
	}
	return &bearerGuard{digest: sha256.Sum256([]byte(token))}, nil
}

// check sets the challenge on w if it refuses.
func (g *bearerGuard) check(w http.ResponseWriter, r *http.Request) *refusal {
	values := r.Header.Values("Authorization")
	if len(values) == 1 && g.accepts(values[0]) {
		return nil
	}
	challenge, message := `Bearer realm="skein"`, "this server needs a bearer token"
	if len(values) > 0 {
		challenge, message = challenge+`, error="invalid_token"`, "the bearer token is wrong or malformed"
	}
	w.Header().Set("WWW-Authenticate", challenge)
	return &refusal{http.StatusUnauthorized, codeUnauthenticated, message,
		"Send the header Authorization: Bearer TOKEN, with the value of the server's SKEIN_BEARER_TOKEN."}
}

func (g *bearerGuard) accepts(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	digest := sha256.Sum256([]byte(strings.TrimLeft(token, " ")))
	return subtle.ConstantTimeCompare(digest[:], g.digest[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
