// Package issuer talks to someone else's authorization server: it finds its
// metadata and keys, and verifies what it signed.
package issuer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/oauth/internal/site"
)

// ErrUnfit marks metadata that was read and must not be used.
var ErrUnfit = errors.New("the issuer's metadata cannot be used")

// Metadata is what we use of RFC 8414 and OpenID Connect Discovery.
type Metadata struct {
	Issuer        string   `json:"issuer"`
	Authorize     string   `json:"authorization_endpoint"`
	Token         string   `json:"token_endpoint"`
	User          string   `json:"userinfo_endpoint"`
	Introspection string   `json:"introspection_endpoint"`
	Keys          string   `json:"jwks_uri"`
	AuthMethods   []string `json:"token_endpoint_auth_methods_supported"`
	SendsIss      bool     `json:"authorization_response_iss_parameter_supported"`
}

// An Issuer is safe for concurrent use.
type Issuer struct {
	url      *url.URL
	client   *http.Client
	places   []string
	metadata *document[Metadata]
	keys     *document[[]jose.JSONWebKey]
}

// New fetches nothing. With openID, that document is preferred, since only it is
// sure to name the endpoint for user information.
func New(address string, client *http.Client, openID bool) (*Issuer, error) {
	u, err := site.SecureURL(address)
	if err != nil {
		return nil, err
	}
	if u.RawQuery != "" || strings.Contains(u.Path, "/.well-known/") {
		return nil, errors.New("give the issuer itself, with no query and no /.well-known part")
	}
	const oauth, oidc = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := upstream.Origin(u), strings.TrimSuffix(u.EscapedPath(), "/")
	i := &Issuer{url: u, client: client, places: slices.Compact([]string{origin + oauth + path, origin + oidc + path, origin + path + oidc})}
	if openID {
		slices.Reverse(i.places)
	}
	i.metadata, i.keys = newDocument(i.discover), newDocument(i.fetchKeys)
	return i, nil
}

// Name returns the issuer's identifier, as it spells it if that is known yet.
func (i *Issuer) Name() string {
	if m := i.metadata.known(); m != nil {
		return m.Issuer
	}
	return i.url.String()
}

// Metadata returns a value that the caller must not change.
func (i *Issuer) Metadata(ctx context.Context) (*Metadata, error) { return i.metadata.get(ctx, nil) }

func (i *Issuer) discover(ctx context.Context) (*Metadata, error) {
	var failure error
	for _, place := range i.places {
		var m Metadata
		err := Get(ctx, i.client, place, "", &m)
		if err == nil && m.Issuer == "" {
			err = fmt.Errorf("%s names no issuer", place)
		}
		if err == nil {
			if err = i.check(&m); err == nil {
				return &m, nil
			}
		}
		if !errors.Is(failure, ErrUnfit) {
			failure = err
		}
	}
	return nil, failure
}

func (i *Issuer) check(m *Metadata) error {
	if strings.TrimSuffix(m.Issuer, "/") != strings.TrimSuffix(i.url.String(), "/") {
		return fmt.Errorf("%w: it is that of %q, not of %s; give the issuer as it names itself", ErrUnfit, clip.Excerpt(m.Issuer), i.url)
	}
	for _, endpoint := range []string{m.Authorize, m.Token, m.User, m.Introspection, m.Keys} {
		if endpoint == "" {
			continue
		}
		u, err := site.SecureURL(endpoint)
		if err == nil && u.Scheme == "http" && !site.Loopback(i.url) {
			err = errors.New("an issuer on another machine must use https")
		}
		if err != nil {
			return fmt.Errorf("%w: endpoint %q: %w", ErrUnfit, clip.Excerpt(endpoint), err)
		}
	}
	return nil
}
