package wire

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skein-mcp/skein/graph"
)

// issuing hands out access-token-1, access-token-2 and so on.
func issuing(lifetime int) http.HandlerFunc {
	issued := 0
	return func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "app" || secret != "client-secret" || r.FormValue("scope") != "read write" {
			answering(400, jsonType, `{"error":"invalid_client"}`)(w, r)
			return
		}
		issued++
		answering(200, jsonType, fmt.Sprintf(`{"access_token":"access-token-%d","expires_in":%d}`, issued, lifetime))(w, r)
	}
}

func setUpOAuth(t *testing.T, a, issuer *api) (*Executor, *graph.Call) {
	t.Helper()
	scheme := &Scheme{Name: "o", Kind: Bearer, TokenURL: issuer.url.String(), Scopes: []string{"read", "write"}}
	cfg := Config{Getenv: env("O_CLIENT_ID", "app", "O_CLIENT_SECRET", "client-secret")}
	return setUp(t, a.url, cfg, Endpoint{Path: "/", Security: [][]*Scheme{{scheme}}})
}

func TestTokenIsSharedAndHidden(t *testing.T) {
	issuer := newAPI(t, issuing(3600))
	a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		answering(200, "text/plain", r.Header.Get("Authorization"))(w, r)
	})
	e, call := setUpOAuth(t, a, issuer)
	if _, err := e.Preview(call); err != nil || len(issuer.take()) > 0 {
		t.Errorf("a preview fetched a token, or failed: %v", err)
	}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if result := e.Execute(t.Context(), call); string(result.Data) != `"Bearer [redacted]"` {
				t.Errorf("got %s, %v", result.Data, result.Err)
			}
		})
	}
	calls.Wait()
	if n := len(issuer.take()); n != 1 {
		t.Errorf("%d token requests", n)
	}
}

func TestExpiringTokenIsRenewed(t *testing.T) {
	a := newAPI(t, nil)
	e, call := setUpOAuth(t, a, newAPI(t, issuing(1)))
	for _, want := range []string{"Bearer access-token-1", "Bearer access-token-2"} {
		if got := credentialsIn(a.send(t, e, call)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRejectedToken(t *testing.T) {
	for effect, requests := range map[graph.Effect]int{graph.Read: 2, graph.Write: 1} {
		a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.Header.Get("Authorization"), "-1") {
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
		e, call := setUpOAuth(t, a, newAPI(t, issuing(3600)))
		call.Effect = effect
		if err, sent := e.Execute(t.Context(), call).Err, len(a.take()); (err == nil) != (effect == graph.Read) || sent != requests {
			t.Errorf("effect %d: %v after %d requests", effect, err, sent)
		}
		if got := credentialsIn(a.send(t, e, call)); got != "Bearer access-token-2" {
			t.Errorf("next call sent %q", got)
		}
	}
}

func TestNoToken(t *testing.T) {
	a := newAPI(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, tt := range []struct {
		code   string
		answer http.HandlerFunc
	}{
		{"HTTP_401", func(w http.ResponseWriter, r *http.Request) {
			answering(401, "", "bad "+r.FormValue("client_secret"))(w, r)
		}},
		{"BAD_REPLY", answering(200, jsonType, `{"error":"client-secret"}`)},
		{"HTTP_307", http.RedirectHandler(a.url.String(), http.StatusTemporaryRedirect).ServeHTTP},
		{"CANCELLED", func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }},
	} {
		e, call := setUpOAuth(t, a, newAPI(t, tt.answer))
		err := e.Execute(ctx, call).Err
		if err == nil || err.Code != tt.code || strings.Contains(err.Error(), "client-secret") || len(a.take()) > 0 {
			t.Errorf("got %+v, want %s and nothing sent", err, tt.code)
		}
	}
}

func TestWriteThatLacksATokenIsKnownNotToBeSent(t *testing.T) {
	a := newAPI(t, nil)
	e, call := setUpOAuth(t, a, newAPI(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	for effect, want := range map[graph.Effect]string{graph.Read: "TIMEOUT", graph.Write: "UNREACHABLE"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		call.Effect = effect
		err := e.Execute(ctx, call).Err
		cancel()
		if err == nil || err.Code != want || !strings.HasPrefix(err.Error(), "Nothing was sent") || strings.Contains(err.Error(), "applied") || len(a.take()) > 0 {
			t.Errorf("got %+v, want %s and nothing sent", err, want)
		}
	}
}
