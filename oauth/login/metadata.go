package login

import (
	"errors"
	"net/http"
	"strings"

	"github.com/skein-mcp/skein/oauth/internal/site"
)

const serverMetadata = "/.well-known/oauth-authorization-server"

var (
	authMethods = []string{"none", "client_secret_basic", "client_secret_post"}
	grantTypes  = []string{"authorization_code", "refresh_token"}
)

// issuer is our own identifier as an authorization server.
func (g *Guard) issuer() string { return g.site.Origin + g.site.Prefix }

func (g *Guard) addPages() error {
	at := g.site
	at.Describe(g.issuer, g.policy.scopes)
	at.Handle(document(g.metadata()), serverMetadata, serverMetadata+at.Prefix, at.Prefix+serverMetadata)
	if at.Prefix != "" {
		// The only place under the prefix where clients look, should the root not reach
		// us. They insist on these members there, though we sign nothing.
		openID := g.metadata()
		openID["jwks_uri"] = at.Origin + g.routes + "/keys"
		openID["subject_types_supported"] = []string{"public"}
		openID["id_token_signing_alg_values_supported"] = []string{}
		at.Handle(document(openID), at.Prefix+"/.well-known/openid-configuration")
		at.Handle(document(map[string]any{"keys": []string{}}), g.routes+"/keys")
	}
	at.Handle(g.page(g.authorize, http.MethodGet), g.routes+"/authorize")
	at.Handle(g.page(g.consent, http.MethodPost), g.routes+"/consent")
	at.Handle(g.endpoint(g.register), g.routes+"/register")
	at.Handle(g.endpoint(g.token), g.routes+"/token")
	at.Handle(g.endpoint(g.revoke), g.routes+"/revoke")

	callback := strings.TrimSuffix(g.callback, "/")
	switch {
	case g.routes != "" && !site.PlainPath(g.routes):
		return errors.New("login.Options.RoutesPath: give a plain path, such as /oauth")
	case !site.PlainPath(callback) || at.Page(callback) != nil || at.Origin+callback == at.Resource:
		return errors.New("login.Options.CallbackPath: give a plain path that has no other use here, such as /auth/callback")
	}
	at.Handle(g.page(g.finish, http.MethodGet), callback)
	return nil
}

// metadata is that of RFC 8414.
func (g *Guard) metadata() map[string]any {
	routes := g.site.Origin + g.routes
	m := map[string]any{
		"issuer":                   g.issuer(),
		"authorization_endpoint":   routes + "/authorize",
		"token_endpoint":           routes + "/token",
		"registration_endpoint":    routes + "/register",
		"revocation_endpoint":      routes + "/revoke",
		"response_types_supported": []string{"code"},
		"response_modes_supported": []string{"query"},
		"grant_types_supported":    grantTypes,

		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          authMethods,
		"revocation_endpoint_auth_methods_supported":     authMethods,
		"client_id_metadata_document_supported":          true,
		"authorization_response_iss_parameter_supported": true,
	}
	if len(g.policy.scopes) > 0 {
		m["scopes_supported"] = g.policy.scopes
	}
	return m
}

func document(body map[string]any) http.Handler {
	return site.AnyOrigin(http.MethodGet, func(w http.ResponseWriter, _ *http.Request) { site.WriteJSON(w, http.StatusOK, body) })
}
