package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/oauth"
	"github.com/skein-mcp/skein/oauth/login"
	"github.com/skein-mcp/skein/store"
)

// oauthFlags choose the guard of the HTTP endpoints.
type oauthFlags struct {
	publicURL, issuer, clientID string

	tokens   oauth.Options
	provider login.Provider
	logins   login.Options

	flags *pflag.FlagSet // these alone
}

func (o *oauthFlags) register(all *pflag.FlagSet) {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&o.publicURL, "public-url", "", "the `URL` at which callers reach this server, for OAuth")
	f.StringVar(&o.issuer, "oauth-issuer", "", "require an access token from the authorization server at this `URL`")
	f.Var(cmdline.List(&o.tokens.Audiences, "AUDIENCE"), "oauth-audience", "accept tokens for this audience (default: the public URL of /mcp)")
	f.Var(cmdline.GuardList(&o.tokens.Scopes, "SCOPE"), "oauth-scope", "require this scope of every token")
	f.Var(cmdline.List(&o.tokens.OptionalScopes, "SCOPE"), "oauth-optional-scope", "list this scope for clients to ask for")
	f.StringVar(&o.clientID, "oauth-client-id", "", "this server's `ID` at the issuer or provider; its secret is SKEIN_OAUTH_CLIENT_SECRET")
	f.StringVar(&o.tokens.IntrospectionURL, "oauth-introspection-url", "", "ask about opaque tokens at this `URL` (default: discovered)")

	f.StringVar(&o.provider.Issuer, "login-issuer", "", "log users in through the OpenID provider at this `URL`")
	f.StringVar(&o.provider.AuthorizeURL, "login-authorize-url", "", "the provider's authorization `URL`, if it has no discovery")
	f.StringVar(&o.provider.TokenURL, "login-token-url", "", "the provider's token `URL`, if it has no discovery")
	f.StringVar(&o.provider.UserURL, "login-user-url", "", "the `URL` that describes a token's user, if the provider has no discovery")
	f.Var(cmdline.List(&o.provider.Scopes, "SCOPE"), "login-scope", "ask the provider for this scope (default with --login-issuer: openid,profile,email)")
	f.StringVar(&o.provider.SubjectClaim, "login-subject-claim", "", "the `CLAIM` that identifies a user for good (default: sub, or id)")
	f.StringArrayVar(&o.logins.Allow, "login-allow", nil, "let users log in who match this `RULE`: CLAIM=VALUE, or * for all (repeatable)")
	f.StringArrayVar(&o.logins.Grant, "login-grant", nil, "give a scope to the users who match a rule, as `'SCOPE RULE'` (repeatable)")
	f.StringVar(&o.logins.CallbackPath, "login-callback-path", "", "the `PATH` that the provider sends users back to (default: oauth/callback, beside /mcp)")
	f.Var(cmdline.List(&o.logins.RedirectSchemes, "SCHEME"), "login-redirect-scheme", "let clients redirect to a native app's scheme, besides https and loopback")
	o.flags = f
	all.AddFlagSet(f)
}

// given returns the first flag with a prefix that is set, or "". A flag that is
// given an empty value counts, so that an unset variable cannot drop the guard.
func (o *oauthFlags) given(prefixes ...string) (name string) {
	o.flags.VisitAll(func(f *pflag.Flag) {
		for _, prefix := range prefixes {
			if name == "" && strings.HasPrefix(f.Name, prefix) && (f.Changed || f.Value.String() != f.DefValue) {
				name = f.Name
			}
		}
	})
	return name
}

// set reports that some flag asks for OAuth.
func (o *oauthFlags) set() bool { return o.given("") != "" }

// guard returns the guard that the flags ask for. It is called only if they are set.
func (o *oauthFlags) guard(ctx context.Context, p process, kept store.Store, logger *slog.Logger) (skein.Guard, error) {
	forTokens, forLogins := o.given("oauth-issuer", "oauth-audience", "oauth-scope", "oauth-optional-", "oauth-introspection-"), o.given("login-")
	switch {
	case forTokens != "" && forLogins != "":
		return nil, fmt.Errorf("--%s is for an issuer's own tokens, and --%s for logging in through a provider; use one way or the other", forTokens, forLogins)
	case forLogins == "" && o.issuer == "":
		return nil, fmt.Errorf("--%s is for OAuth; add --oauth-issuer URL to take an issuer's tokens, or --login-issuer URL to log users in", o.given(""))
	case o.publicURL == "":
		return nil, errors.New("OAuth needs --public-url, the address at which callers reach this server, such as https://mcp.example.com")
	}
	mcpURL := strings.TrimSuffix(strings.TrimRight(o.publicURL, "/"), "/mcp") + "/mcp"
	// Secrets have no flags, since other users can read a process's arguments.
	secret := strings.TrimSpace(p.getenv("SKEIN_OAUTH_CLIENT_SECRET"))
	if forLogins == "" {
		opts := o.tokens
		opts.ClientID, opts.ClientSecret, opts.Logger = o.clientID, secret, logger
		return oauth.New(ctx, o.issuer, mcpURL, &opts)
	}
	key, err := secretKey(p, kept)
	if err != nil {
		return nil, err
	}
	provider, opts := o.provider, o.logins
	provider.ClientID, provider.ClientSecret = o.clientID, secret
	opts.Store, opts.SecretKey, opts.Logger = kept, key, logger
	guard, err := login.New(ctx, provider, mcpURL, &opts)
	if err != nil {
		return nil, err
	}
	p.say("the provider must have the redirect URI %s", guard.CallbackURL())
	if secret == "" {
		p.sayAt(slog.LevelWarn, "SKEIN_OAUTH_CLIENT_SECRET is not set, which only a public client can do without")
	}
	return guard, nil
}
