package wire

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/upstream"
)

var (
	headerKey = &Scheme{Name: "api-key", In: InHeader, Param: "x-key"}
	queryKey  = &Scheme{Name: "query", In: InQuery, Param: "k"}
	cookieKey = &Scheme{Name: "cookie", In: InCookie, Param: "c"}
	basic     = &Scheme{Name: "basic", Kind: Basic}
	bearer    = &Scheme{Name: "bearerAuth", Kind: Bearer}
	anyScheme = [][]*Scheme{{}, {headerKey, queryKey}, {cookieKey}, {basic}, {bearer}}
)

func credentialsIn(request seen) string {
	h := request.header
	return strings.Join(strings.Fields(strings.TrimLeft(request.target, "/?")+" "+h.Get("X-Key")+" "+h.Get("Cookie")+" "+h.Get("Authorization")), " ")
}

func TestSchemes(t *testing.T) {
	a := newAPI(t, nil)
	for _, tt := range []struct {
		name            string
		env             []string
		held, forwarded http.Header
		want            string
	}{
		{name: "none"},
		{name: "two together", env: []string{"API_KEY", "one\n", "QUERY", "t&o"}, want: "k=t%26o one"},
		{name: "part of an alternative", env: []string{"API_KEY", "one"}, want: "one"},
		{name: "a whole one is better", env: []string{"API_KEY", "one", "COOKIE", "two"}, want: "c=two"},
		{name: "prefix", env: []string{"API_KEY", "one", "API_KEY_PREFIX", "token"}, want: "token one"},
		{name: "joined prefix", env: []string{"API_KEY", "one", "API_KEY_PREFIX", "Token token="}, want: "Token token=one"},
		{name: "bearer", env: []string{"BEARERAUTH", "one"}, want: "Bearer one"},
		{name: "prefix is not doubled", env: []string{"BEARERAUTH", "bearer one"}, want: "Bearer one"},
		{name: "basic", env: []string{"BASIC_USERNAME", "a", "BASIC_PASSWORD", "b"}, want: "Basic YTpi"},
		{name: "basic in one", env: []string{"BASIC", "a:b"}, want: "Basic YTpi"},
		{name: "flag beats variable", env: []string{"BEARERAUTH", "one"}, held: http.Header{"Authorization": {"held"}}, want: "held"},
		{name: "flag completes an alternative", env: []string{"QUERY", "one"}, held: http.Header{"X-Key": {"held"}}, want: "k=one held"},
		{name: "one identity", env: []string{"COOKIE", "one"}, forwarded: http.Header{"Authorization": {"caller"}}, want: "caller"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			e, call := setUp(t, a.url, Config{Getenv: env(tt.env...), Header: tt.held}, Endpoint{Path: "/", Security: anyScheme})
			call.Header = tt.forwarded
			if got := credentialsIn(a.send(t, e, call)); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
			if e.HoldsCredentials() != (tt.env != nil) {
				t.Errorf("HoldsCredentials is %v", e.HoldsCredentials())
			}
		})
	}
}

func TestAnotherServerGetsNoCredentials(t *testing.T) {
	own, other := newAPI(t, nil), newAPI(t, answering(401, "", ""))
	cfg := Config{Getenv: env("API_KEY", "one", "QUERY", "two"), Header: http.Header{"Cookie": {"c=held"}}}
	e, call := setUp(t, own.url, cfg, Endpoint{Server: other.url, Path: "/", Security: anyScheme})
	call.Header = http.Header{"Authorization": {"caller"}}
	if err := e.Execute(t.Context(), call).Err; err == nil || !strings.Contains(err.Hint, "not the source's origin") {
		t.Errorf("got %+v", err)
	}
	if got := credentialsIn(other.take()[0]); got != "" {
		t.Errorf("sent %q", got)
	}
}

func TestEchoedCredentials(t *testing.T) {
	for _, status := range []int{200, 400} {
		a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			w.Header().Set("Location", r.RequestURI)
			answering(status, jsonType, fmt.Sprintf(`{"message":%q}`, fmt.Sprint(r.RequestURI, r.URL.Query(), r.Header, user, password)))(w, r)
		})
		cfg := Config{Getenv: env("QUERY", "hidden/one+", "BASIC", "kim:hidden-two"), Header: http.Header{"X-Token": {"hidden-3"}, "X-Tenant": {"acme-corp"}}}
		endpoint := Endpoint{Path: "/", Security: [][]*Scheme{{queryKey, basic}}, Params: []Param{{Name: "password", In: InQuery}}}
		e, call := setUp(t, a.url, cfg, endpoint)
		call.WantHeader = true
		result := e.Execute(t.Context(), call)
		call.Args = append(call.Args, []byte(`"hidden-4"`))
		preview, _ := e.Preview(call)
		shown := fmt.Sprint(string(result.Data), result.Err, result.Header, preview)
		if strings.Contains(shown, "hidden") || strings.Contains(shown, upstream.BasicToken("kim", "hidden-two")[:12]) || !strings.Contains(shown, "acme-corp") {
			t.Errorf("%d: %s", status, shown)
		}
	}
}

func TestPreview(t *testing.T) {
	endpoint := Endpoint{Method: "PUT", Path: "/x/{id}", Params: []Param{{Name: "id", In: InPath}}, Body: &Body{}}
	a := newAPI(t, nil)
	e, call := setUp(t, a.url, Config{}, endpoint, `7`, `{"a":1}`)
	if got, err := e.Preview(call); err != nil || got != "PUT "+a.url.String()+"/x/7 (application/json, 7 bytes)" || len(a.take()) > 0 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAdvice(t *testing.T) {
	a := newAPI(t, answering(401, "", ""))
	const variables = "SKEIN_AUTH_API_KEY and SKEIN_AUTH_QUERY, or SKEIN_AUTH_BASIC_USERNAME and SKEIN_AUTH_BASIC_PASSWORD"
	for _, tt := range []struct {
		env       []string
		forwarded http.Header
		hint      string
		notes     []string
	}{
		{hint: "can set " + variables, notes: []string{"1 operation without credentials: set " + variables}},
		{env: []string{"BASIC", "a:b"}, hint: "check SKEIN_AUTH_BASIC_USERNAME"},
		{env: []string{"API_KEY", "a", "QUERY", "b"}, hint: "SKEIN_AUTH_API_KEY_PREFIX"},
		{env: []string{"BASIC", "a:b"}, forwarded: http.Header{"Authorization": {"x"}}, hint: "caller's own"},
	} {
		e, call := setUp(t, a.url, Config{Getenv: env(tt.env...)}, Endpoint{Path: "/", Security: [][]*Scheme{{headerKey, queryKey}, {basic}}})
		call.Header = tt.forwarded
		if err := e.Execute(t.Context(), call).Err; err == nil || !strings.Contains(err.Hint, tt.hint) {
			t.Errorf("got %+v, want %q", err, tt.hint)
		}
		if got := e.Notes(); !slices.Equal(got, tt.notes) {
			t.Errorf("notes: %q", got)
		}
	}
}

func TestUnusableCredentials(t *testing.T) {
	plain := &Scheme{Name: "o", Kind: Bearer, TokenURL: "http://auth.invalid/token"}
	for says, cfg := range map[string]Config{
		"SKEIN_AUTH_BEARERAUTH": {Getenv: env("BEARERAUTH", "hidden\nX: 1")},
		"SKEIN_AUTH_COOKIE":     {Getenv: env("COOKIE", "hidden; b=1")},
		"set both":              {Getenv: env("O_CLIENT_SECRET", "hidden")},
		"without TLS":           {Getenv: env("O_CLIENT_ID", "a", "O_CLIENT_SECRET", "hidden")},
		"no usable token URL":   {Getenv: env("BEARERAUTH_CLIENT_ID", "a", "BEARERAUTH_CLIENT_SECRET", "hidden")},
		"openapi.Options.Header: the value of X-A": {Header: http.Header{"X-A": {"hidden\r\nX: 1"}}},
		"not legal": {Header: http.Header{"Bearer hidden": {""}}},
	} {
		cfg.Endpoints = map[*graph.Operation]*Endpoint{{}: {Security: [][]*Scheme{{bearer}, {cookieKey}, {plain}}}}
		if _, err := NewExecutor(cfg); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
