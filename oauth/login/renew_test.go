package login

import (
	"fmt"
	"sync"
	"testing"
	"time"
)

func TestTheUsersTokenIsRefreshedOnceAmongReplicas(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.provider.Life, c.provider.SecretInForm = 600, true })
	tokens := c.browser().LogIn()
	c.restart()
	for round := 1; round <= 3; round++ {
		old := c.admit(tokens, 200).Upstream
		c.wait(9 * time.Minute)
		var callers sync.WaitGroup
		for range 32 {
			callers.Go(func() {
				if c.admit(tokens, 200).Upstream == old {
					t.Error("a caller got the old token")
				}
			})
		}
		if callers.Wait(); c.provider.Hits("refresh_token") != round {
			t.Fatalf("%d refreshes after %d rounds", c.provider.Hits("refresh_token"), round)
		}
	}
}

func TestADeadTokenIsA401(t *testing.T) {
	for name, life := range map[string]int{"with a refresh token": 3600, "that never expires": 0} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, func(c *cluster) { c.provider.Life = life })
			b := c.browser()
			tokens := b.LogIn()
			c.provider.With(func() { clear(c.provider.Access); clear(c.provider.Refresh) })
			c.wait(checkEvery)
			c.admit(tokens, 401)
			wantReply(t, b.Refresh(tokens), 400, "invalid_grant")
		})
	}
	t.Run("once another refusal has lasted", func(t *testing.T) {
		c := newCluster(t, withoutDiscovery)
		b := c.browser()
		tokens := b.LogIn()
		c.given.UserURL += "/gone"
		c.restart()
		c.wait(checkEvery)
		c.admit(tokens, 200)
		c.wait(trustFor)
		wantReply(t, b.Refresh(tokens), 400, "invalid_grant")
	})
	t.Run("unless it can be refreshed", func(t *testing.T) {
		c := newCluster(t, nil)
		tokens := c.browser().LogIn()
		c.provider.With(func() { clear(c.provider.Access) })
		c.wait(checkEvery)
		c.admit(tokens, 200)
	})
}

func TestAnOutageOfTheProviderEndsNoLogin(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.provider.Life = 600 })
	b := c.browser()
	tokens, before := b.LogIn(), c.provider.Hits("/user")
	c.provider.With(func() { c.provider.Down = true })
	c.wait(checkEvery)
	for range 5 {
		c.admit(tokens, 200)
	}
	if n := c.provider.Hits("/user") - before; n != 1 {
		t.Errorf("the provider was asked %d times", n)
	}
	c.wait(10 * time.Minute)
	c.admit(tokens, 503)
	wantReply(t, b.Refresh(tokens), 503, "temporarily_unavailable")

	// Nor does a wrong secret of ours.
	c.provider.With(func() { c.provider.Down, c.provider.SecretInForm = false, true })
	c.wait(retryAfter)
	c.admit(tokens, 503)

	c.provider.With(func() { c.provider.SecretInForm = false })
	c.wait(retryAfter)
	c.admit(b.Refresh(tokens), 200)
}

func TestTheLeaseOfADeadReplicaPasses(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.provider.Life = 600 })
	tokens, g := c.browser().LogIn(), c.next()
	c.wait(10 * time.Minute)
	token, _ := g.vault.readToken(tokens.Get("access_token"))
	if _, err := g.update(t.Context(), token.session, func(s *session) error { s.Lease = g.now().Add(3 * pollEvery); return nil }); err != nil {
		t.Fatal(err)
	}
	c.admit(tokens, 200)
}

func TestScopesComeFromTheOperator(t *testing.T) {
	c := newCluster(t, func(c *cluster) {
		c.options.Allow = []string{"groups=staff"}
		c.options.Grant = []string{"read *", "write groups=editors", "admin sub=99"}
		c.provider.User = object{"sub": "1", "groups": []string{"staff", "editors"}, "scope": "admin"}
	})
	b := c.browser()
	wantScopes := func(tokens reply, want string) {
		t.Helper()
		if got := fmt.Sprint(c.admit(tokens, 200).Identity.Scopes); got != "["+want+"]" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for asked, want := range map[string]string{"": "read write", "read": "read", "admin root write": "write", "admin": "", "offline_access": "read write"} {
		tokens := b.LogIn("scope", asked)
		wantScopes(tokens, want)
		wantReply(t, tokens, 200, `"scope":"`+want+`"`)
	}

	tokens := b.LogIn()
	c.provider.With(func() { c.provider.User["groups"] = []string{"staff"} })
	c.wait(checkEvery)
	wantScopes(tokens, "read")
	c.provider.With(func() { delete(c.provider.User, "groups") })
	c.wait(checkEvery)
	c.admit(tokens, 401)
	wantReply(t, b.Send(b.Callback(), ""), 303, "error=access_denied")
}

func TestRules(t *testing.T) {
	for _, r := range []struct {
		rule    string
		user    object
		allowed bool
	}{
		{"id=583231", object{"id": 583231}, true},
		{"login=ada", object{"id": 1, "login": "ada"}, true},
		{"login=ada", object{"id": 1, "login": "adam", "name": "ada"}, false},
		{"login=ada", object{"id": 1, "login": "x\nada"}, false},
		{"login=*", object{"id": 1, "login": nil}, false},
		{"email=*@example.com", object{"id": 1, "email": "a@example.com", "email_verified": true}, true},
		{"email=*@example.com", object{"id": 1, "email": "a@example.com"}, false},
		{"email=*@example.com", object{"id": 1, "email": "a@exampleXcom", "email_verified": true}, false},
		{"email=*@example.com", object{"id": 1, "email": "a@example.com.test", "email_verified": true}, false},
		{"realm.roles=cn=dev,o=x", object{"id": 1, "realm": object{"roles": []string{"cn=dev,o=x"}}}, true},
		{"https://x.test/staff=true", object{"id": 1, "https://x.test/staff": true}, true},
		{"*", object{"login": "no subject"}, false},
	} {
		b := newCluster(t, func(c *cluster) {
			withoutDiscovery(c)
			c.options.Allow, c.provider.User = []string{r.rule}, r.user
		}).browser()
		if got := b.Send(b.Callback(), ""); (got.Get("code") != "") != r.allowed {
			t.Errorf("%s on %v gave %s", r.rule, r.user, got.Location())
		}
	}
}
