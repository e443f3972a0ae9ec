package login

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/testkit/oauthtest"
)

func TestUsersLogInAcrossReplicas(t *testing.T) {
	for name, setup := range map[string]func(*cluster){
		"discovery":         nil,
		"explicit URLs":     withoutDiscovery,
		"secret in a form":  func(c *cluster) { c.provider.SecretInForm = true },
		"an ID token alone": func(c *cluster) { c.provider.Metadata = object{"userinfo_endpoint": ""} },
		"under a prefix":    func(c *cluster) { c.mcpURL = origin + "/agent/mcp" },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, setup)
			logins := map[string]reply{}
			for _, user := range []string{"ada", "bob"} {
				c.provider.With(func() { c.provider.User = object{"sub": "id-" + user, "preferred_username": user} })
				logins[user] = c.browser().LogIn("resource", c.mcpURL+"/")
			}
			c.restart()
			for user, tokens := range logins {
				got := c.admit(tokens, 200)
				holder := c.provider.Access[strings.TrimPrefix(got.Upstream, "Bearer ")]
				if id := got.Identity; id.Subject != "id-"+user || id.Name != user || id.Issuer != c.provider.URL || holder["sub"] != id.Subject {
					t.Errorf("%s is %+v, with the token of %v", user, id, holder)
				}
				if strings.Contains(tokens.Body, "upstream-") || strings.Contains(string(got.Identity.Claims), "nonce") {
					t.Errorf("too much is shown: %s %s", tokens.Body, got.Identity.Claims)
				}
			}
		})
	}
}

func TestTheConsentPage(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.options.Grant = []string{"notes:read *"} })
	b := c.browser()
	const redirect = "https://app.test/back?a=1&b=<2>"
	b.ID = b.Send(b.Routes+"/register", `{"client_name": "<script>\u202eEvil", "redirect_uris": ["`+redirect+`"]}`).Get("client_id")
	page := b.Authorize("redirect_uri", redirect)
	wantReply(t, page, 200, "&lt;script&gt; Evil", "<b>app.test</b>", "b=&lt;2&gt;", "nobody has verified", "openid", "notes:read")
	wantParts(t, fmt.Sprint(page.Header), "frame-ancestors 'none'", "DENY", "no-store", "__Host-skein-consent", "HttpOnly; Secure; SameSite=Lax")
	if keys, _ := c.Keys(t.Context(), c.next().vault.prefix+"attempt"); len(keys) > 0 || len(page.Header["Set-Cookie"]) != 1 {
		t.Errorf("there is state before consent: %v %v", keys, page.Header)
	}

	stranger := c.browser()
	stranger.Authorize()
	wantReply(t, stranger.Decide(page, "allow"), 400, "another browser")
	wantReply(t, c.browser().Decide(page, "allow"), 400, "another browser")
	wantReply(t, b.Decide(page, "allow", "Sec-Fetch-Site", "same-site"), 400)
	wantReply(t, b.Decide(page, "allow", "Origin", "https://app.test"), 400)
	wantReply(t, b.Decide(reply{Body: strings.Replace(page.Body, `"request" value="A`, `"request" value="AAAAA`, 1)}, "allow"), 400)
	wantReply(t, b.Send(b.Routes+"/consent", ""), 405)

	b.Authorize("redirect_uri", redirect) // A second page leaves the first usable.
	wantReply(t, b.Decide(page, "deny"), 303, "https://app.test/back?a=1&", "error=access_denied", "state=s%26t", "iss=https%3A%2F%2Fmcp.test")
	wantReply(t, b.Decide(page, "allow", "Origin", origin), 303, c.provider.URL+"/authorize", "code_challenge_method=S256", "nonce=")
	c.wait(stepLife)
	wantReply(t, b.Decide(page, "allow"), 400, "expired")
}

func TestBadAuthorizationRequests(t *testing.T) {
	c := newCluster(t, nil)
	b := c.browser()
	for _, bad := range []struct {
		name, value string
		status      int
		want        string
	}{
		{"client_id", "", 400, "needs a client_id"},
		{"client_id", "unknown", 400, "not registered"},
		{"redirect_uri", "https://elsewhere.test/", 400, "did not register"},
		{"state", strings.Repeat("s", maxStateBytes+1), 400, "state of at most"},
		{"response_type", "token", 303, "error=unsupported_response_type"},
		{"code_challenge", "", 303, "PKCE"},
		{"code_challenge_method", "plain", 303, "PKCE"},
		{"code_challenge_method", "", 303, "iss="},
		{"resource", "https://other.test/mcp", 303, "error=invalid_target"},
	} {
		wantReply(t, b.Authorize(bad.name, bad.value), bad.status, bad.want)
	}
	wantReply(t, b.Send(b.Routes+"/authorize?client_id=a&client_id=b", ""), 400, "repeated")

	// A client on the web is not redirected to unless the user chooses.
	b.ID = b.Send(b.Routes+"/register", `{"redirect_uris": ["https://app.test/back"]}`).Get("client_id")
	wantReply(t, b.Authorize("redirect_uri", "", "code_challenge", ""), 400, `<a href="https://app.test/back?error=invalid_request`)
}

func TestTheCallbackBelongsToTheBrowserThatConsented(t *testing.T) {
	c := newCluster(t, nil)
	b, victim := c.browser(), c.browser()
	callback := b.Callback()
	victim.Callback()
	wantReply(t, victim.Send(callback, ""), 400, "another browser")
	if n := c.provider.Hits("/token"); n != 0 {
		t.Errorf("the code was sent %d times", n)
	}
	second := b.Callback()
	wantReply(t, b.Send(callback, ""), 303, oauthtest.Redirect+"?code=", "state=s%26t", "iss=")
	wantReply(t, b.Send(callback, ""), 400)
	c.wait(stepLife)
	wantReply(t, b.Send(second, ""), 400)
}

func TestAProviderIsNotBelievedBlindly(t *testing.T) {
	for _, bad := range []struct {
		idToken, metadata object
		extra, logged     string
	}{
		{idToken: object{"nonce": "other"}, logged: "another login"},
		{idToken: object{"aud": "other"}, logged: "audience"},
		{idToken: object{"azp": "other"}, logged: "another client"},
		{idToken: object{"sub": "other"}, logged: "different users"},
		{idToken: object{"exp": 1}, logged: "expired"},
		{extra: "&iss=https://other.test", logged: "iss is not"},
		{metadata: object{"authorization_response_iss_parameter_supported": true}, logged: "iss is not"},
		{extra: "&error=invalid_scope", logged: "invalid_scope"},
	} {
		c := newCluster(t, func(c *cluster) { c.provider.IDToken, c.provider.Metadata = bad.idToken, bad.metadata })
		b := c.browser()
		wantReply(t, b.Send(b.Callback()+bad.extra, ""), 303, "?error=server_error")
		wantParts(t, c.log.String(), bad.logged)
	}
}

func TestAServiceKeepsItsOwnRoutesAndCallback(t *testing.T) {
	c := newCluster(t, func(c *cluster) {
		c.mcpURL, c.options.RoutesPath, c.options.CallbackPath = origin+"/agent/mcp", "/", "/auth/callback"
	})
	b := c.browser()
	wantParts(t, b.Callback(), origin+"/auth/callback?")
	c.admit(b.LogIn(), 200)
	for _, path := range []string{"/auth/callback?state=own&code=1", "/.well-known/openid-configuration", "/oauth/token"} {
		wantReply(t, b.Send(origin+path, ""), http.StatusNotFound)
	}
	for _, path := range []string{serverMetadata, serverMetadata + "/agent", "/agent" + serverMetadata, "/agent/.well-known/openid-configuration"} {
		wantReply(t, b.Send(origin+path, ""), 200, `"issuer":"https://mcp.test/agent"`, `"token_endpoint":"https://mcp.test/token"`, `["S256"]`)
	}
	wantReply(t, b.Send(c.next().Challenge()["resource_metadata"], ""), 200, `"authorization_servers":["https://mcp.test/agent"]`)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*cluster){
		"say who may log in":                   func(c *cluster) { c.options.Allow = nil },
		`"ada" is not a rule`:                  func(c *cluster) { c.options.Allow = []string{"ada"} },
		"not a scope and a rule":               func(c *cluster) { c.options.Grant = []string{"admin"} },
		"login.Options.SecretKey":              func(c *cluster) { c.options.SecretKey = "" },
		"at least 32":                          func(c *cluster) { c.options.SecretKey = "short" },
		"not the scheme of a native":           func(c *cluster) { c.options.RedirectSchemes = []string{"JavaScript"} },
		"login.Options.CallbackPath":           func(c *cluster) { c.options.CallbackPath = "/oauth/token" },
		origin + "/oauth/callback":             func(c *cluster) { c.given.ClientID = "" },
		"give login.Provider.TokenURL":         func(c *cluster) { withoutDiscovery(c); c.given.TokenURL = "" },
		"login.Provider.UserURL: plain http":   func(c *cluster) { c.given.UserURL = "http://provider.test/user" },
		"login.Provider.Issuer: the issuer's ": func(c *cluster) { c.provider.Metadata = object{"token_endpoint": ""} },
	} {
		c := newCluster(t, nil)
		c.provider.With(func() { spoil(c) })
		_, err := New(t.Context(), c.given, c.mcpURL, &c.options)
		wantParts(t, fmt.Sprint(err), want)
	}
}
