package oauth_test

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/oauthtest"
	"github.com/skein-mcp/skein/oauth"
)

const resource = "https://mcp.test/agent/mcp"

type object = oauthtest.Object

func newGuard(t testing.TB, issuer string, opts *oauth.Options) *oauth.Guard {
	t.Helper()
	guard, err := oauth.New(t.Context(), issuer, resource, opts)
	if err != nil {
		t.Fatal(err)
	}
	return guard
}

// want requires the verdict on a token to hold text. It starts with the status.
func want(t testing.TB, guard skein.Guard, token, text string) {
	t.Helper()
	admitted, err := guard.Admit(httptest.NewRequest(http.MethodPost, resource, nil), token)
	got := fmt.Sprint("503 ", err)
	if errors.Is(err, skein.ErrInvalidToken) {
		got = "401 " + strings.TrimPrefix(err.Error(), skein.ErrInvalidToken.Error()+": ")
	} else if err == nil {
		id := admitted.Identity
		got = fmt.Sprintf("200 %s %q %q %v %s upstream=%q", id.Subject, id.Name, id.Client, id.Scopes, id.Claims, admitted.Upstream)
	}
	if !strings.Contains(got, text) {
		t.Errorf("got  %s\nwant %s", got, text)
	}
}

func TestSignedTokens(t *testing.T) {
	p := oauthtest.NewProvider(t)
	guard, now := newGuard(t, p.URL, nil), time.Now().Unix()
	for _, c := range []struct {
		claims object
		want   string
	}{
		{nil, `upstream=""`},
		{object{"preferred_username": "ada", "azp": "cli", "scope": "a b"}, `200 1 "ada" "cli" [a b]`},
		{object{"scp": []string{"a", "b"}}, `[a b]`},
		{object{"scp": "a b"}, `[a b]`},
		{object{"team": uint64(1<<63 + 1)}, `"team":9223372036854775809`},
		{object{"sub": nil, "client_id": "robot"}, "200 client:robot"},
		{object{"aud": []string{"other", resource + "/"}}, "200"},
		{object{"aud": "HTTPS://MCP.test:443/agent/mcp"}, "200"},
		{object{"nbf": now + 20}, "200"},
		{object{"aud": nil}, "401 its audience is not " + resource},
		{object{"aud": "https://mcp.test"}, "401 its audience"},
		{object{"aud": "https://mcp.test/agent/MCP"}, "401 its audience"},
		{object{"aud": resource + "?x"}, "401 its audience"},
		{object{"iss": p.URL + "/other"}, "401 its issuer"},
		{object{"iss": nil}, "401 it lacks"},
		{object{"exp": nil}, "401 it lacks"},
		{object{"exp": "never"}, "401 it lacks"},
		{object{"exp": now - 1}, "401 it has expired"},
		{object{"nbf": now + 600}, "401 it is not in force"},
		{object{"nbf": "soon"}, "401 it is not in force"},
		{object{"sub": nil}, "401 it names neither"},
		{object{"cnf": object{"jkt": "x"}}, "401 it is bound to a key"},
	} {
		want(t, guard, p.Sign(resource, c.claims), c.want)
	}

	claims := object{"iss": p.URL, "sub": "1", "aud": resource, "exp": now + 600}
	good, other := strings.Split(p.Sign(resource), "."), strings.Split(p.Sign(resource, object{"sub": "2"}), ".")
	want(t, guard, good[0]+"."+other[1]+"."+good[2], "401 no key")
	want(t, guard, oauthtest.NewProvider(t).Sign(resource, claims), "401 no key")
	want(t, guard, oauthtest.Sign(jose.HS256, make([]byte, 32), claims), "401 it is not a JWT")
	want(t, guard, base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`))+"."+good[1]+".", "401 it is not a JWT")
	want(t, guard, "opaque", "401 it is not a JWT")

	guard = newGuard(t, p.URL, &oauth.Options{Audiences: []string{"api://notes"}})
	want(t, guard, p.Sign("api://notes"), "200")
	want(t, guard, p.Sign(resource), "401 its audience is not api://notes")
}

func TestKeysRotateAndUnknownOnesCannotHammerTheIssuer(t *testing.T) {
	p, stranger := oauthtest.NewProvider(t), oauthtest.NewProvider(t)
	guard, old := newGuard(t, p.URL, nil), p.Sign(resource)
	want(t, guard, old, "200")
	p.Rotate()
	want(t, guard, p.Sign(resource), "200")
	want(t, guard, old, "401 no key")

	start := time.Now()
	var callers sync.WaitGroup
	for range 100 {
		stranger.Rotate()
		token := stranger.Sign(resource)
		callers.Go(func() { want(t, guard, token, "401") })
	}
	callers.Wait()
	if n, most := p.Hits("/keys"), 5+int(time.Since(start).Seconds()/5); n > most {
		t.Errorf("the keys were fetched %d times, want at most %d", n, most)
	}
	want(t, guard, p.Sign(resource), "200")
}

func TestAnIssuerThatIsDownIsNotTheCallersFault(t *testing.T) {
	p := oauthtest.NewProvider(t)
	p.Down = true
	var log strings.Builder
	guard, known := newGuard(t, p.URL, &oauth.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}), p.Sign(resource)
	want(t, guard, known, "503 the issuer's keys")
	p.With(func() { p.Down = false })
	want(t, guard, known, "200")

	p.With(func() { p.Down = true })
	p.Rotate()
	for range 10 {
		want(t, guard, p.Sign(resource), "503")
	}
	want(t, guard, known, "200")
	if strings.Count(log.String(), "callers get 503") != 1 {
		t.Errorf("the log is\n%s", &log)
	}
}

func TestDiscovery(t *testing.T) {
	for _, place := range []string{"/.well-known/oauth-authorization-server/realm", "/.well-known/openid-configuration/realm", "/realm/.well-known/openid-configuration"} {
		p := oauthtest.NewProvider(t)
		p.Discovery, p.Metadata = place, object{"issuer": p.URL + "/realm/"}
		want(t, newGuard(t, p.URL+"/realm", nil), p.Sign(resource, object{"iss": p.URL + "/realm/"}), "200")
	}
}

func TestIntrospection(t *testing.T) {
	p := oauthtest.NewProvider(t)
	guard := newGuard(t, p.URL, &oauth.Options{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret})
	for text, claims := range map[string]object{
		`200 7 "ada" "cli" [a b]`:    {"sub": "7", "username": "ada", "client_id": "cli", "scope": "a b", "aud": resource, "token_type": "Bearer"},
		"200 username:bob":           {"username": "bob", "client_id": "cli", "aud": resource},
		"200 8":                      {"sub": "8", "aud": resource, "iss": nil, "exp": nil, "nbf": nil, "cnf": nil},
		"401 the issuer says":        nil,
		"401 its audience":           {"sub": "7", "aud": "https://other.test"},
		"401 its audience is not":    {"sub": "7"},
		"401 its issuer":             {"sub": "7", "aud": resource, "iss": "https://other.test"},
		"401 it has expired":         {"sub": "7", "aud": resource, "exp": 1},
		"401 it is not an access to": {"sub": "7", "aud": resource, "token_use": "refresh_token"},
	} {
		token, before := rand.Text(), p.Hits("/introspect")
		p.With(func() { p.Access[token] = claims })
		want(t, guard, token, text)
		want(t, guard, token, text)
		if n := p.Hits("/introspect") - before; n != 1 {
			t.Errorf("%s: the issuer was asked %d times", text, n)
		}
	}
	want(t, guard, p.Sign(resource), "200")
	want(t, newGuard(t, p.URL, &oauth.Options{ClientID: oauthtest.ClientID, ClientSecret: "wrong"}), "any", "oauth.Options.ClientSecret")
	p.With(func() { p.Down = true })
	want(t, guard, "new", "503 the issuer cannot be asked")
}

func TestJWTsOfAnIssuerWithNoKeysAreIntrospected(t *testing.T) {
	p := oauthtest.NewProvider(t)
	known := p.Sign(resource)
	p.Metadata, p.Access[known] = object{"jwks_uri": ""}, object{"sub": "7", "aud": resource}
	guard := newGuard(t, p.URL, &oauth.Options{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret})
	want(t, guard, known, "200 7")
	want(t, guard, p.Sign(resource, object{"sub": "2"}), "401 the issuer says")
}

func TestMetadataIsWhereverClientsLook(t *testing.T) {
	p := oauthtest.NewProvider(t)
	guard := newGuard(t, p.URL, &oauth.Options{Scopes: []string{"read"}, OptionalScopes: []string{"write read"}})
	service := guard.Wrap(http.NotFoundHandler())
	metadata := `{"resource":"` + resource + `","authorization_servers":["` + p.URL + `"],"scopes_supported":["read","write"],"bearer_methods_supported":["header"]}` + "\n"
	const known = "/.well-known/oauth-protected-resource"
	for _, address := range []string{known, known + "/agent/mcp", known + "/agent/mcp/", "/agent" + known, guard.Challenge()["resource_metadata"]} {
		w := httptest.NewRecorder()
		service.ServeHTTP(w, httptest.NewRequest(http.MethodGet, address, nil))
		if w.Body.String() != metadata || w.Header().Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s gave %d %v %s", address, w.Code, w.Header(), w.Body)
		}
	}
	for request, status := range map[[2]string]int{{"OPTIONS", known}: 204, {"POST", known}: 405, {"GET", known + "/mcp"}: 404, {"GET", "/"}: 404} {
		w := httptest.NewRecorder()
		if service.ServeHTTP(w, httptest.NewRequest(request[0], request[1], nil)); w.Code != status {
			t.Errorf("%s gave %d, want %d", request, w.Code, status)
		}
	}
	if guard.Route(httptest.NewRequest(http.MethodGet, known+"/mcp", nil)) == nil {
		t.Error("a path that has lost the prefix is not served")
	}
	if guard.Challenge()["scope"] != "read" || guard.Host() != "mcp.test" {
		t.Errorf("got %v at %s", guard.Challenge(), guard.Host())
	}
}

// onlyTo keeps a check that fails to refuse from reaching any other host.
type onlyTo string

func (base onlyTo) RoundTrip(r *http.Request) (*http.Response, error) {
	if "http://"+r.URL.Host != string(base) {
		return nil, errors.New("not the test's server")
	}
	return http.DefaultTransport.RoundTrip(r)
}

func TestBadSettingsAreRefused(t *testing.T) {
	p := oauthtest.NewProvider(t)
	for _, c := range []struct {
		issuer, public string
		opts           oauth.Options
		metadata       object
		want           string
	}{
		{"http://issuer.test", resource, oauth.Options{}, nil, "oauth.New's issuer: plain http is accepted on loopback only"},
		{p.URL + p.Discovery, resource, oauth.Options{}, nil, "give the issuer itself"},
		{p.URL, "http://mcp.test/mcp", oauth.Options{}, nil, "the guard's public URL: plain http"},
		{p.URL, "mcp.test/mcp", oauth.Options{}, nil, "the guard's public URL: give a whole URL"},
		{p.URL, "https://mcp.test/a/../mcp", oauth.Options{}, nil, "a plain path"},
		{p.URL, resource, oauth.Options{Scopes: []string{`a"b`}}, nil, "is not a scope"},
		{p.URL, resource, oauth.Options{ClientID: "a"}, nil, "needs both"},
		{p.URL, resource, oauth.Options{ClientID: "a", ClientSecret: "b"}, object{"introspection_endpoint": ""}, "oauth.Options.IntrospectionURL"},
		{p.URL, resource, oauth.Options{}, object{"issuer": "https://other.test"}, `it is that of "https://other.test"`},
		{p.URL, resource, oauth.Options{}, object{"jwks_uri": "http://keys.test/"}, "plain http"},
		{p.URL, resource, oauth.Options{}, object{"jwks_uri": ""}, "publishes no keys"},
	} {
		p.With(func() { p.Metadata = c.metadata })
		c.opts.Transport = onlyTo(p.URL)
		if _, err := oauth.New(t.Context(), c.issuer, c.public, &c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
