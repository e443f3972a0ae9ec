package login

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/oauthtest"
	"github.com/skein-mcp/skein/store"
)

const (
	origin  = "https://mcp.test"
	testKey = "a secret key of at least 32 characters"
)

type (
	object = oauthtest.Object
	reply  = oauthtest.Reply
)

// A cluster is two replicas that take requests in turn, with a clock that can be
// put forward and a store that can fail.
type cluster struct {
	store.Store
	t        *testing.T
	provider *oauthtest.Provider
	given    Provider
	options  Options
	mcpURL   string

	replicas    [2]*Guard
	turn, ahead atomic.Int64
	storeDown   atomic.Bool
	ttls        sync.Map

	mu  sync.Mutex
	log strings.Builder
}

// newCluster lets setup, which may be nil, change the settings first.
func newCluster(t *testing.T, setup func(*cluster)) *cluster {
	t.Helper()
	c := &cluster{Store: store.Memory(), t: t, provider: oauthtest.NewProvider(t), mcpURL: origin + "/mcp"}
	c.given = Provider{Issuer: c.provider.URL, ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret}
	c.options = Options{Allow: []string{"*"}, Store: c, SecretKey: testKey, Transport: c, Logger: slog.New(slog.NewTextHandler(c, nil))}
	if setup != nil {
		setup(c)
	}
	c.restart()
	t.Cleanup(func() {
		for _, secret := range []string{"upstream-", "skein_a", "skein_rt", oauthtest.ClientSecret, "eyJ"} {
			if strings.Contains(c.log.String(), secret) {
				t.Errorf("the log holds %s:\n%s", secret, &c.log)
			}
		}
	})
	return c
}

func withoutDiscovery(c *cluster) {
	at := c.provider.URL
	c.given.Issuer, c.given.AuthorizeURL, c.given.TokenURL, c.given.UserURL = "", at+"/authorize", at+"/token", at+"/user"
}

func (c *cluster) restart() {
	c.t.Helper()
	for i := range c.replicas {
		g, err := New(c.t.Context(), c.given, c.mcpURL, &c.options)
		if err != nil {
			c.t.Fatal(err)
		}
		g.now = func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }
		g.documents.http.Transport = c
		c.replicas[i] = g
	}
}

func (c *cluster) next() *Guard         { return c.replicas[c.turn.Add(1)%2] }
func (c *cluster) wait(d time.Duration) { c.ahead.Add(int64(d)) }

func (c *cluster) browser() *oauthtest.Browser {
	return oauthtest.NewBrowser(c.t, origin+c.replicas[0].routes, c)
}

// RoundTrip reaches the replicas and the provider, and nothing else.
func (c *cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	switch r.URL.Scheme + "://" + r.URL.Host {
	case c.provider.URL:
		return http.DefaultTransport.RoundTrip(r)
	case origin:
		w := httptest.NewRecorder()
		c.next().Wrap(http.NotFoundHandler()).ServeHTTP(w, r.Clone(r.Context()))
		return w.Result(), nil
	}
	return nil, errors.New("not a server of the test")
}

func (c *cluster) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.Write(line)
}

func (c *cluster) outage() error {
	if c.storeDown.Load() {
		return errors.New("store.internal:6379 refused the connection")
	}
	return nil
}

func (c *cluster) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := c.Store.Get(ctx, key)
	return value, cmp.Or(c.outage(), err)
}

func (c *cluster) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	if err := c.outage(); err != nil {
		return err
	}
	c.ttls.Store(key, ttl)
	return c.Store.Set(ctx, key, value, ttl)
}

// admit requires the status that the server would answer the access token with.
func (c *cluster) admit(tokens reply, want int) *skein.Admission {
	c.t.Helper()
	admitted, err := c.next().Admit(httptest.NewRequest(http.MethodPost, c.mcpURL, nil), tokens.Get("access_token"))
	status := http.StatusOK
	if errors.Is(err, skein.ErrInvalidToken) {
		status = http.StatusUnauthorized
	} else if err != nil {
		status = http.StatusServiceUnavailable
	}
	if status != want {
		c.t.Errorf("the token got %d (%v), want %d", status, err, want)
	}
	return cmp.Or(admitted, &skein.Admission{})
}

// wantReply looks for the parts in the body and the redirect.
func wantReply(t *testing.T, got reply, status int, parts ...string) {
	t.Helper()
	if got.Status != status {
		t.Errorf("got %d %s %.300s, want %d", got.Status, got.Location(), got.Body, status)
	}
	wantParts(t, got.Location()+got.Body, parts...)
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s\nlacks %s", got, part)
		}
	}
}
