package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skein-mcp/skein/oauth/internal/issuer"
	"github.com/skein-mcp/skein/oauth/internal/site"
)

const (
	verdictLife       = 10 * time.Second
	maxVerdicts       = 4096
	maxIntrospections = 32 // at once
)

var errNoIntrospection = errors.New("the issuer's metadata has no introspection_endpoint; give oauth.Options.IntrospectionURL, or drop oauth.Options.ClientID")

// An introspector asks the issuer about opaque tokens.
type introspector struct {
	issuer          *issuer.Issuer
	client          *http.Client
	id, secret, url string
	verdicts        *lru.Cache[[sha256.Size]byte, verdict]
	places          chan struct{}
}

type verdict struct {
	claims issuer.Claims
	until  time.Time
}

// newIntrospector returns nil if the options do not ask for one.
func newIntrospector(from *issuer.Issuer, client *http.Client, o Options) (*introspector, error) {
	if o.ClientID == "" && o.ClientSecret == "" && o.IntrospectionURL == "" {
		return nil, nil
	}
	if o.ClientID == "" || o.ClientSecret == "" {
		return nil, errors.New("introspection needs both oauth.Options.ClientID and oauth.Options.ClientSecret")
	}
	if _, err := site.SecureURL(o.IntrospectionURL); err != nil && o.IntrospectionURL != "" {
		return nil, fmt.Errorf("oauth.Options.IntrospectionURL: %w", err)
	}
	verdicts, err := lru.New[[sha256.Size]byte, verdict](maxVerdicts)
	return &introspector{from, client, o.ClientID, o.ClientSecret, o.IntrospectionURL, verdicts, make(chan struct{}, maxIntrospections)}, err
}

// claims returns those of an active access token.
func (in *introspector) claims(ctx context.Context, token string) (issuer.Claims, error) {
	key := sha256.Sum256([]byte(token))
	v, ok := in.verdicts.Get(key)
	if !ok || time.Now().After(v.until) {
		claims, err := in.ask(ctx, token)
		if err != nil {
			return nil, fmt.Errorf("the issuer cannot be asked about the token: %w", err)
		}
		v = verdict{claims, time.Now().Add(verdictLife)}
		in.verdicts.Add(key, v)
	}
	if v.claims.Text("active") != "true" {
		return nil, issuer.Invalid("the issuer says that it is not active")
	}
	// Issuers answer for their other tokens too, and mark them in these ways.
	for _, name := range []string{"token_type", "token_use", "typ"} {
		if kind := strings.ToLower(v.claims.Text(name)); strings.HasPrefix(kind, "refresh") || kind == "offline" || kind == "id" || kind == "id_token" {
			return nil, issuer.Invalid("it is not an access token")
		}
	}
	return v.claims, nil
}

func (in *introspector) ask(ctx context.Context, token string) (issuer.Claims, error) {
	ctx, cancel := context.WithTimeout(ctx, issuer.Timeout)
	defer cancel()
	m, err := in.issuer.Metadata(ctx)
	if err != nil {
		return nil, err
	}
	endpoint := cmp.Or(in.url, m.Introspection)
	if endpoint == "" {
		return nil, errNoIntrospection
	}
	select {
	case in.places <- struct{}{}:
		defer func() { <-in.places }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	form := url.Values{"token": {token}, "token_type_hint": {"access_token"}}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.SetBasicAuth(url.QueryEscape(in.id), url.QueryEscape(in.secret))
	var claims issuer.Claims
	err = issuer.Do(in.client, req, &claims)
	if refusal, ok := errors.AsType[*issuer.StatusError](err); ok && refusal.Status == http.StatusUnauthorized {
		err = fmt.Errorf("%w; the operator should check oauth.Options.ClientID and oauth.Options.ClientSecret", err)
	}
	return claims, err
}
