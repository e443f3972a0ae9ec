package login

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein/internal/testkit/oauthtest"
)

var writeFixture = flag.String("write-fixture", "", "write the records of a new format version to this file")

func (c *cluster) records() map[string][]byte {
	all := map[string][]byte{}
	keys, _ := c.Keys(c.t.Context(), "")
	for _, key := range keys {
		all[key], _ = c.Get(c.t.Context(), key)
	}
	return all
}

func TestTheStoreShowsNothingAndCannotBeRearranged(t *testing.T) {
	c := newCluster(t, nil)
	b, v := c.browser(), c.next().vault
	ada, bob := b.LogIn(), b.LogIn()
	b.Callback()
	for key, value := range c.records() {
		for _, secret := range []string{"upstream-", "preferred_username", b.ID, ada.Get("access_token"), ada.Get("refresh_token")} {
			if bytes.Contains(append(value, key...), []byte(secret)) {
				t.Errorf("%s shows %s", key, secret)
			}
		}
	}
	keyOf := func(tokens reply) string {
		token, _ := v.readToken(tokens.Get("access_token"))
		return v.key("session", token.session)
	}
	record := c.records()[keyOf(ada)]
	if !v.open(keyOf(ada), record, &session{}) || v.open(keyOf(bob), record, &session{}) {
		t.Error("a record is not bound to its key")
	}
	_ = c.Set(t.Context(), keyOf(bob), record, 0)
	c.admit(bob, 401)
	_ = c.Set(t.Context(), keyOf(bob), []byte{formatVersion + 1}, 0)
	c.admit(bob, 503)

	for name, change := range map[string]func(*cluster){
		"key":      func(c *cluster) { c.options.SecretKey += "!" },
		"server":   func(c *cluster) { c.mcpURL = origin + "/other/mcp" },
		"provider": func(c *cluster) { c.given.Issuer += "/other" },
	} {
		t.Run("another "+name, func(t *testing.T) {
			c := newCluster(t, nil)
			tokens := c.browser().LogIn()
			change(c)
			c.restart()
			c.admit(tokens, 401)
		})
	}
}

// A fixture is a store with a client, a login and an attempt in it.
type fixture struct {
	At                                time.Time
	Provider, Client, Tokens, Attempt string
	Records                           map[string][]byte
}

func TestRecordsOfVersion1AreStillRead(t *testing.T) {
	c := newCluster(t, func(c *cluster) { c.options.Grant = []string{"read *"} })
	b := c.browser()
	if *writeFixture != "" {
		tokens, attempt := b.LogIn(), b.Decide(b.Authorize(), "allow")
		text, _ := json.MarshalIndent(fixture{time.Now(), c.provider.URL, b.ID, tokens.Body, attempt.Get("state"), c.records()}, "", "  ")
		if err := os.WriteFile(*writeFixture, append(text, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var f fixture
	text, err := os.ReadFile("testdata/v1.json")
	if err != nil || json.Unmarshal(text, &f) != nil {
		t.Fatal("the fixture cannot be read", err)
	}
	for key, value := range f.Records {
		_ = c.Set(t.Context(), key, value, 0)
	}
	for _, g := range c.replicas {
		g.provider.name, g.now = f.Provider, func() time.Time { return f.At }
	}
	tokens := reply{Body: f.Tokens}
	got := c.admit(tokens, 200)
	if id := got.Identity; id.Subject != "1" || id.Name != "ada" || id.Client != f.Client || len(id.Scopes) != 1 || !strings.HasPrefix(got.Upstream, "Bearer upstream-") {
		t.Errorf("got %+v with %s", id, got.Upstream)
	}
	v := c.next().vault
	token, _ := v.readToken(tokens.Get("access_token"))
	if s, err := c.next().session(t.Context(), token.session); err != nil || s.Upstream.Refresh == "" || s.Upstream.Renew.IsZero() || s.Upstream.Expires.IsZero() {
		t.Errorf("got %+v, %v", s, err)
	}
	b.ID = f.Client
	wantReply(t, b.Authorize(), 200, "Tester")
	c.admit(b.Refresh(tokens), 200)

	var a attempt
	if _, err := v.get(t.Context(), v.key("attempt", f.Attempt), &a); err != nil || a.Redirect != oauthtest.Redirect || a.State != "s&t" || a.Verifier == "" || a.Browser == "" {
		t.Errorf("got %+v, %v", a, err)
	}
}
