package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/oauth"
	"github.com/skein-mcp/skein/oauth/login"
)

var anyOAuth = slices.Concat(cmdline.OAuthSettings, cmdline.TokenSettings, cmdline.LoginSettings)

// isGiven counts a flag with an empty value, so that an unset variable in a shell's
// command cannot drop a guard.
func isGiven(v cmdline.Values, name string) bool {
	return v.Has(name) || v.Origin(name) == cmdline.FromFlag
}

// firstGiven returns the first flag of a table that is given, or "".
func firstGiven(v cmdline.Values, table cmdline.Table) string {
	for _, s := range table {
		if !s.Secret && isGiven(v, s.Name) {
			return s.Name
		}
	}
	return ""
}

// guard returns the guard that the settings of OAuth ask for, or nil if none is given.
func (p process) guard(ctx context.Context, plan *plan) (skein.Guard, error) {
	v := plan.values
	first, forTokens, forLogins := firstGiven(v, anyOAuth), firstGiven(v, cmdline.TokenSettings), firstGiven(v, cmdline.LoginSettings)
	switch {
	case first == "":
		return nil, nil
	case forTokens != "" && forLogins != "":
		return nil, fmt.Errorf("--%s is for an issuer's own tokens, and --%s for logging in through a provider; use one way or the other", forTokens, forLogins)
	case forLogins == "" && !v.Has("oauth-issuer"):
		return nil, fmt.Errorf("--%s is for OAuth; add --oauth-issuer URL to take an issuer's tokens, or --login-issuer URL to log users in", first)
	case !v.Has("public-url"):
		return nil, errors.New("OAuth needs --public-url, the address at which callers reach this server, such as https://mcp.example.com")
	}
	mcpURL := strings.TrimSuffix(strings.TrimRight(v.Text("public-url"), "/"), "/mcp") + "/mcp"
	if forLogins != "" {
		return p.loginGuard(ctx, plan, mcpURL)
	}
	return oauth.New(ctx, v.Text("oauth-issuer"), mcpURL, cmdline.Fill(v, oauth.Options{Logger: plan.options.Logger}))
}

func (p process) loginGuard(ctx context.Context, plan *plan, mcpURL string) (_ skein.Guard, err error) {
	provider := cmdline.Fill(plan.values, login.Provider{})
	opts := cmdline.Fill(plan.values, login.Options{Store: plan.options.Store, Logger: plan.options.Logger})
	if opts.SecretKey == "" {
		if opts.SecretKey, err = defaultSecretKey(p, opts.Store); err != nil {
			return nil, err
		}
	}
	guard, err := login.New(ctx, *provider, mcpURL, opts)
	if err != nil {
		return nil, err
	}
	p.say("the provider must have the redirect URI %s", guard.CallbackURL())
	if provider.ClientSecret == "" {
		p.sayAt(slog.LevelWarn, "SKEIN_OAUTH_CLIENT_SECRET is not set, which only a public client can do without")
	}
	return guard, nil
}
