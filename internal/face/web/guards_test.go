package web

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
)

func TestHost(t *testing.T) {
	opts := Options{AllowHosts: []string{"MCP.example.test", "pinned.test:8443"}}
	for _, host := range []string{
		"127.0.0.1:8080", "localhost", "LOCALHOST.:1", "app.localhost:8080", "[::1]:8080", "[::1]",
		"192.0.2.7:8080", "[2001:db8::1]:80", "mcp.example.test", "mcp.example.test.:444", "pinned.test:8443",
	} {
		wantGuard(t, opts, http.StatusOK, "Host: "+host)
	}
	for _, host := range []string{
		"", "other.test", "other.test:8080", "localhost.other.test", "127.0.0.1.other.test", "notlocalhost",
		"sub.mcp.example.test", "pinned.test", "pinned.test:1",
	} {
		wantGuard(t, opts, http.StatusForbidden, "Host: "+host)
	}
	wantGuard(t, opts, http.StatusForbidden, "Host: other.test", "X-Forwarded-Host: localhost")
	wantGuard(t, Options{AllowHosts: []string{"*"}}, http.StatusOK, "Host: other.test")
}

func TestOrigin(t *testing.T) {
	opts := Options{AllowOrigins: []string{"HTTPS://App.example.test:443/", "vscode-webview://abc"}, AllowHosts: []string{"proxy.test"}}
	for _, origin := range []string{"http://127.0.0.1:8080", "https://app.example.test", "vscode-webview://abc"} {
		wantGuard(t, opts, http.StatusOK, "Origin: "+origin)
	}
	for _, origin := range []string{
		"null", "https://other.test", "http://app.example.test", "https://app.example.test:444", "https://app.example.test.other.test",
		"http://127.0.0.1:9999", "http://localhost:3000", "http://127.0.0.1:8080@other.test", "127.0.0.1:8080", "*",
	} {
		wantGuard(t, opts, http.StatusForbidden, "Origin: "+origin)
	}
	wantGuard(t, opts, http.StatusOK, "Host: proxy.test", "Origin: https://proxy.test")
	wantGuard(t, Options{AllowOrigins: []string{"*"}}, http.StatusOK, "Origin: https://other.test")
}

// After DNS rebinding, the page's origin matches the request's host.
func TestRebinding(t *testing.T) {
	wantGuard(t, Options{}, http.StatusForbidden, "Host: other.test:8080", "Origin: http://other.test:8080")
}

func TestOtherPagesCannotEmbedAQuery(t *testing.T) {
	for dest, status := range map[string]int{"image": 403, "script": 403, "iframe": 403, "document": 200} {
		r := newRequest(http.MethodGet, "/graphql?query=%7Bid%7D", "", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: "+dest)
		if w := newSite(t, Options{}).do(r); w.Code != status {
			t.Errorf("as %s: got %d, want %d", dest, w.Code, status)
		}
	}
}

func TestCORS(t *testing.T) {
	const origin = "https://app.test"
	s := newSite(t, Options{BearerToken: "s3cret", AllowOrigins: []string{origin}})
	for _, path := range guardedPaths {
		w := s.do(newRequest(http.MethodOptions, path, "", "Origin: "+origin,
			"Access-Control-Request-Method: POST", "Access-Control-Request-Headers: authorization, mcp-method"))
		if h := w.Header(); w.Code != http.StatusNoContent || h.Get("Access-Control-Allow-Origin") != origin ||
			h.Get("Access-Control-Allow-Headers") != "authorization, mcp-method" || !strings.Contains(h.Get("Access-Control-Allow-Methods"), "POST") {
			t.Errorf("the preflight of %s gave %d %v", path, w.Code, h)
		}
		for token, status := range map[string]int{"s3cret": 200, "wrong": 401} {
			w := s.post(path, query, "Origin: "+origin, "Authorization: Bearer "+token)
			if h := w.Header(); w.Code != status || h.Get("Access-Control-Allow-Origin") != origin || h.Get("Vary") != "Origin" ||
				h.Get("Access-Control-Expose-Headers") != "WWW-Authenticate, Retry-After" || h.Get("Access-Control-Allow-Credentials") != "" {
				t.Errorf("%s gave %d %v, want %d with CORS headers", path, w.Code, h, status)
			}
		}
		w = s.do(newRequest(http.MethodOptions, path, "", "Origin: https://other.test", "Access-Control-Request-Method: POST"))
		if w.Code != http.StatusForbidden || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("another origin's preflight gave %d %v", w.Code, w.Header())
		}
	}
}

func TestBearer(t *testing.T) {
	opts := Options{BearerToken: "s3cret"}
	for _, value := range []string{"Bearer s3cret", "bearer s3cret", "BEARER   s3cret"} {
		wantGuard(t, opts, http.StatusOK, "Authorization: "+value)
	}
	for _, value := range []string{
		"", "Bearer", "Bearer ", "s3cret", "Bearers3cret", "Basic s3cret", "Bearer s3cre", "Bearer s3crets", "Bearer S3CRET",
		"Bearer s3cret more", "Bearer sécret", "Bearer \xff", "Bearer " + strings.Repeat("x", 1<<16),
	} {
		wantGuard(t, opts, http.StatusUnauthorized, "Authorization: "+value)
	}
	wantGuard(t, opts, http.StatusUnauthorized)
	wantGuard(t, opts, http.StatusUnauthorized, "Authorization: Bearer s3cret", "Authorization: Bearer other")
}

func TestChallengeAndLogHoldNoSecret(t *testing.T) {
	var log bytes.Buffer
	s := newSite(t, Options{BearerToken: "s3cret"}, logTo(&log))
	if got := s.post("/mcp", query).Header().Get("WWW-Authenticate"); got != `Bearer realm="skein"` {
		t.Errorf("no token gave the challenge %q", got)
	}
	w := s.post("/mcp?token=s3cret", query, "Authorization: Bearer s3cret-typo")
	if got := w.Header().Get("WWW-Authenticate"); got != `Bearer realm="skein", error="invalid_token"` {
		t.Errorf("a wrong token gave the challenge %q", got)
	}
	if log.Len() == 0 || strings.Contains(log.String()+w.Body.String(), "s3cret") {
		t.Errorf("the log is %q and the body %s", &log, w.Body)
	}
}

func TestOnlyAVerifiedTokenIsRemoved(t *testing.T) {
	for token, want := range map[string]string{"s3cret": "", "": "Bearer s3cret"} {
		for _, path := range guardedPaths {
			s := newSite(t, Options{BearerToken: token})
			s.post(path, query, "Authorization: Bearer s3cret", "X-Tenant: 7")
			if got := s.requests[0].Header; got.Get("Authorization") != want || got.Get("X-Tenant") != "7" {
				t.Errorf("with the token %q, %s passed on %v", token, path, got)
			}
		}
	}
}

func TestBodyLimit(t *testing.T) {
	wantGuard(t, Options{MaxBodyBytes: int64(len(query))}, http.StatusOK)
	wantGuard(t, Options{MaxBodyBytes: 0}, http.StatusOK)
	wantGuard(t, Options{MaxBodyBytes: 5}, http.StatusRequestEntityTooLarge)
	for _, path := range guardedPaths {
		chunked := newRequest(http.MethodPost, path, query, "Content-Type: application/json")
		chunked.ContentLength = -1
		if w := newSite(t, Options{MaxBodyBytes: 5}).do(chunked); w.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("a chunked body at %s gave %d", path, w.Code)
		}
	}
}

func TestOtherPaths(t *testing.T) {
	s := newSite(t, Options{BearerToken: "s3cret"})
	if w := s.do(newRequest(http.MethodGet, "/healthz", "")); w.Code != http.StatusOK || w.Body.String() != `{"status":"ok"}` {
		t.Errorf("/healthz gave %d %s", w.Code, w.Body)
	}
	wantRefusal(t, s.post("/healthz", ""), "/healthz", http.StatusMethodNotAllowed)
	for _, path := range []string{"/", "//mcp", "/healthz/../mcp", "/.well-known/oauth-protected-resource"} {
		wantRefusal(t, s.post(path, query), path, http.StatusNotFound)
	}
}

func TestPanicFailsOneRequest(t *testing.T) {
	var log bytes.Buffer
	s := newSite(t, Options{}, logTo(&log))
	s.panics = true
	w := s.post("/graphql", query)
	wantRefusal(t, w, "/graphql", http.StatusInternalServerError)
	if !strings.Contains(log.String(), "msg=panic") || strings.Contains(log.String()+w.Body.String(), "s3cret") {
		t.Errorf("the log is %q and the body %s", &log, w.Body)
	}
}

func TestBadOptionsAreReportedTogether(t *testing.T) {
	opts := Options{
		BearerToken:  "s3cret\n",
		AllowHosts:   []string{"", "https://a.test", "a.test/mcp", "*.a.test", "me:s3cret@a.test"},
		AllowOrigins: []string{"", "null", "a.test", "https://a.test/app", "https://*.a.test", "https://me:s3cret@a.test"},
	}
	_, err := New(opts, Backend{})
	if err == nil {
		t.Fatal("got no error")
	}
	for name, want := range map[string]int{"HTTPOptions.AllowHosts": len(opts.AllowHosts), "HTTPOptions.AllowOrigins": len(opts.AllowOrigins), "HTTPOptions.BearerToken": 1, "s3cret": 0} {
		if got := strings.Count(err.Error(), name); got != want {
			t.Errorf("%s appears %d times, want %d, in:\n%v", name, got, want, err)
		}
	}
}
