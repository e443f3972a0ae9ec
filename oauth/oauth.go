// Package oauth guards a server with the access tokens of an existing
// authorization server: it makes Skein an OAuth resource server.
//
// Start with [New], and set the guard in [skein.HTTPOptions]. For a provider that
// MCP clients cannot register with, or whose tokens name no audience, use package
// [github.com/skein-mcp/skein/oauth/login].
package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/oauth/internal/issuer"
	"github.com/skein-mcp/skein/oauth/internal/site"
)

// Options adjusts a [Guard]. The zero value admits any JWT that the issuer signed
// for the MCP endpoint's URL.
type Options struct {
	// Audiences are accepted in place of the MCP endpoint's URL.
	Audiences []string

	// Scopes are required of every caller. OptionalScopes are only listed in the
	// metadata, for clients to ask for.
	Scopes, OptionalScopes []string

	// ClientID and ClientSecret are the server's own at the issuer. With them, a
	// token that is not a JWT, or any if the issuer publishes no keys, is introspected
	// (RFC 7662): at IntrospectionURL, or else where the issuer's metadata says.
	ClientID, ClientSecret, IntrospectionURL string

	// Transport carries requests to the issuer. Nil means the default.
	Transport http.RoundTripper

	// Logger is told, at most once a minute, that the issuer cannot be reached. Nil discards.
	Logger *slog.Logger
}

// A Guard is a [skein.Guard] that admits the tokens of one issuer.
type Guard struct {
	site              *site.Site
	issuer            *issuer.Issuer
	audiences, scopes []string
	introspector      *introspector // nil without credentials
	log               *slog.Logger
	outages           rate.Sometimes
}

// New returns a guard for the MCP endpoint that callers reach at mcpURL, such as
// https://example.com/mcp. opts may be nil. An issuer that is down is no error:
// callers get 503 until it is back.
func New(ctx context.Context, issuerURL, mcpURL string, opts *Options) (*Guard, error) {
	o := *cmp.Or(opts, &Options{})
	client := issuer.NewClient(o.Transport)
	from, issuerErr := issuer.New(issuerURL, client, false)
	if issuerErr != nil {
		issuerErr = fmt.Errorf("oauth.New's issuer: %w", issuerErr)
	}
	at, siteErr := site.New(mcpURL)
	required, requiredErr := site.Scopes("oauth.Options.Scopes", o.Scopes)
	listed, listedErr := site.Scopes("oauth.Options.OptionalScopes", slices.Concat(required, o.OptionalScopes))
	introspector, introspectorErr := newIntrospector(from, client, o)
	if err := errors.Join(issuerErr, siteErr, requiredErr, listedErr, introspectorErr); err != nil {
		return nil, err
	}
	g := &Guard{site: at, issuer: from, audiences: slices.Clone(o.Audiences), scopes: required, introspector: introspector}
	g.log, g.outages.Interval = cmp.Or(o.Logger, slog.New(slog.DiscardHandler)), time.Minute
	if len(g.audiences) == 0 {
		g.audiences = []string{at.Resource}
	}
	at.Describe(from.Name, listed)

	switch m, err := from.Metadata(ctx); {
	case errors.Is(err, issuer.ErrUnfit):
		return nil, fmt.Errorf("oauth.New's issuer: %w", err)
	case err != nil:
		g.log.WarnContext(ctx, "no token can be verified until the issuer's metadata is read; check oauth.New's issuer", "error", err)
	case introspector == nil && m.Keys == "":
		return nil, errors.New("oauth.New's issuer: it publishes no keys; to introspect its tokens, give oauth.Options.ClientID and oauth.Options.ClientSecret")
	case introspector != nil && cmp.Or(o.IntrospectionURL, m.Introspection) == "":
		return nil, errNoIntrospection
	}
	return g, nil
}

// Admit verifies a token. The server then holds the caller to the required scopes.
func (g *Guard) Admit(r *http.Request, token string) (*skein.Admission, error) {
	claims, err := g.issuer.Verify(r.Context(), token, g.audiences)
	onlyIssuerCanTell := errors.Is(err, issuer.ErrNotSigned) || errors.Is(err, issuer.ErrNoKeys)
	if onlyIssuerCanTell && g.introspector != nil {
		if claims, err = g.introspector.claims(r.Context(), token); err == nil {
			err = claims.Check(g.issuer.Name(), g.audiences)
		}
	}
	if err != nil {
		if !errors.Is(err, skein.ErrInvalidToken) && r.Context().Err() == nil {
			g.outages.Do(func() { g.log.Warn("callers get 503, because their tokens cannot be checked", "error", err) })
		}
		return nil, err
	}
	id := &graph.Identity{
		Issuer: g.issuer.Name(), Subject: claims.Text("sub"), Name: claims.UserName(), Client: claims.Text("client_id", "azp", "cid"),
		Scopes: strings.Fields(strings.Join(append(claims.Values("scope"), claims.Values("scp")...), " ")), Claims: claims.JSON(),
	}
	// The prefixes keep these from passing for another's subject.
	if user := claims.Text("username"); id.Subject == "" && user != "" {
		id.Subject = "username:" + user
	} else if id.Subject == "" && id.Client != "" {
		id.Subject = "client:" + id.Client
	}
	switch {
	case id.Subject == "":
		return nil, issuer.Invalid("it names neither a subject nor a client")
	case claims.Has("cnf"):
		return nil, issuer.Invalid("it is bound to a key, and this server takes bearer tokens only")
	}
	return &skein.Admission{Identity: id}, nil
}

// Challenge names the metadata and the required scopes.
func (g *Guard) Challenge() map[string]string {
	challenge := map[string]string{"resource_metadata": g.site.MetadataURL()}
	if len(g.scopes) > 0 {
		challenge["scope"] = strings.Join(g.scopes, " ")
	}
	return challenge
}

// Route returns the handler of the metadata, or nil for any other request.
func (g *Guard) Route(r *http.Request) http.Handler { return g.site.Find(r.URL.Path) }

// Host is that of the MCP endpoint's URL.
func (g *Guard) Host() string { return g.site.Host() }

// Wrap serves the metadata and passes every other request to service. Wrap the
// outermost handler of a service that mounts Skein, since clients also look for
// metadata at the root of the host.
func (g *Guard) Wrap(service http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page := g.site.Page(r.URL.Path); page != nil {
			page.ServeHTTP(w, r)
		} else {
			service.ServeHTTP(w, r)
		}
	})
}
