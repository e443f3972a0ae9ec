package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

var scopes = []string{oidc.ScopeOpenID, "profile"}

// accounts is the login that the service had before it served agents.
type accounts struct {
	provider *oidc.Provider
	config   oauth2.Config

	sessions, tokens sync.Map // from a secret to its user
}

func newAccounts(ctx context.Context, s settings) (*accounts, error) {
	provider, err := oidc.NewProvider(ctx, s.issuer)
	if err != nil {
		return nil, fmt.Errorf("-issuer: %w", err)
	}
	return &accounts{provider: provider, config: oauth2.Config{
		ClientID: s.clientID, ClientSecret: s.clientSecret, Endpoint: provider.Endpoint(), RedirectURL: s.publicURL + callbackPath, Scopes: scopes,
	}}, nil
}

// of returns the user of a request's bearer token or cookie, or "".
func (a *accounts) of(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return lookUp(&a.tokens, token)
	}
	return lookUp(&a.sessions, cookie(r, "notes-session"))
}

func (a *accounts) start(w http.ResponseWriter, r *http.Request) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	setCookie(w, "notes-login", state+"."+verifier)
	http.Redirect(w, r, a.config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
}

func (a *accounts) finish(w http.ResponseWriter, r *http.Request) {
	state, verifier, ok := strings.Cut(cookie(r, "notes-login"), ".")
	if !ok || state != r.FormValue("state") {
		http.Error(w, "start at /auth/login", http.StatusBadRequest)
		return
	}
	var user *oidc.UserInfo
	token, err := a.config.Exchange(r.Context(), r.FormValue("code"), oauth2.VerifierOption(verifier))
	if err == nil {
		user, err = a.provider.UserInfo(r.Context(), oauth2.StaticTokenSource(token))
	}
	if err != nil {
		http.Error(w, "the provider did not log you in", http.StatusBadGateway)
		return
	}
	session := rand.Text()
	a.sessions.Store(session, user.Subject)
	setCookie(w, "notes-session", session)
	http.Redirect(w, r, "/notes", http.StatusSeeOther)
}

// newToken gives a browser's user a bearer token for scripts.
func (a *accounts) newToken(w http.ResponseWriter, r *http.Request) {
	user := lookUp(&a.sessions, cookie(r, "notes-session"))
	if user == "" {
		http.Error(w, "log in at /auth/login", http.StatusUnauthorized)
		return
	}
	token := rand.Text()
	a.tokens.Store(token, user)
	_, _ = fmt.Fprint(w, token)
}

func lookUp(secrets *sync.Map, secret string) string {
	value, _ := secrets.Load(secret)
	user, _ := value.(string)
	return user
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
