package upstream

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
)

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	held := r.Header.Get("X-Key") + r.Header.Get("Cookie") + r.Header.Get("Referer")
	_, _ = fmt.Fprintf(w, "%s %s [%s] [%s]", r.Method, r.URL, held, body)
}

func TestRedirects(t *testing.T) {
	for _, tt := range []struct {
		name, kind string
		status     int
		to         string
		want       string
		says       string
	}{
		{"read", "read", 302, "/new?a=1", "GET /new?a=1&k=query-secret [head-secretc=1] []", ""},
		{"key is not doubled", "read", 301, "/new?k=query-secret", "GET /new?k=query-secret [head-secretc=1] []", ""},
		{"read elsewhere", "read", 302, "OTHER/new?sig=1", "GET /new?sig=1 [] []", ""},
		{"echoed key is dropped", "read", 302, "OTHER/new?k=query-secret&a=1&next=%2F%3Fk%3Dquery%2Dsecret", "GET /new?a=1 [] []", ""},
		{"no credentials on the way back", "read", 302, "OTHER/back", "GET /new [] []", ""},
		{"key in a foreign path", "read", 302, "OTHER/head-secret", "", "would take a credential"},
		{"loop", "read", 302, "/old", "", "loop"},
		{"not HTTP", "read", 302, "mailto:a@example.test", "", "not HTTP"},
		{"POST read keeps its body", "search", 301, "/new", "POST /new?k=query-secret [head-secretc=1] [payload]", ""},
		{"POST read elsewhere", "search", 307, "OTHER/new", "", "another origin"},
		{"write 301", "write", 301, "/new", "", "only 303, 307 and 308"},
		{"write 302", "write", 302, "/new", "", "may have been applied"},
		{"write 307", "write", 307, "/new", "POST /new?k=query-secret [head-secretc=1] [payload]", ""},
		{"write 308", "write", 308, "/new", "POST /new?k=query-secret [head-secretc=1] [payload]", ""},
		{"write 307 elsewhere", "write", 307, "OTHER/new", "", "another origin"},
		{"write 303", "write", 303, "/new", "GET /new?k=query-secret [head-secretc=1] []", ""},
		{"write 303 elsewhere", "write", 303, "OTHER/new", "GET /new [] []", ""},
		{"write 303 loop", "write", 303, "/old", "", "was applied"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			own, other := http.NewServeMux(), http.NewServeMux()
			ownURL, otherURL := serve(t, own.ServeHTTP).URL, serve(t, other.ServeHTTP).URL
			own.HandleFunc("/", echo)
			other.HandleFunc("/", echo)
			own.Handle("/old", http.RedirectHandler(strings.Replace(tt.to, "OTHER", otherURL, 1), tt.status))
			other.Handle("/back", http.RedirectHandler(ownURL+"/new", http.StatusFound))

			req := write(t, ownURL+"/old")
			if tt.kind == "read" {
				req = read(t, ownURL+"/old")
			}
			req.Read = tt.kind != "write"
			req.Header = http.Header{"X-Key": {"head-secret"}, "Cookie": {"c=1"}}
			req.SecretQuery = "k=query-secret"
			req.Secrets = Secrets{}.With("head-secret", Forwarded).With("query-secret", Held)
			c, _ := testClient(t, Options{})
			reply, err := c.Do(t.Context(), req)
			if tt.says != "" {
				wantError(t, err, code.BadRedirect, tt.says)
				if strings.Contains(err.Error(), "-secret") {
					t.Errorf("secret in %q", err.Error())
				}
			} else if err != nil || string(reply.Body) != tt.want {
				t.Errorf("got %v, want %s", describe(reply, err), tt.want)
			}
		})
	}
}

func describe(reply *Reply, err error) string {
	if reply == nil {
		return err.Error()
	}
	return string(reply.Body)
}

func TestUnreadableResultOfAWrite(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/missing", http.StatusSeeOther))
	c, _ := testClient(t, Options{})
	reply, err := c.Do(t.Context(), write(t, serve(t, mux.ServeHTTP).URL+"/old"))
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, reply.StatusError(false, ""), "HTTP_404", "was applied", "do not repeat")
}

func TestRedirectKeepsTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.RedirectHandler(serve(t, echo).URL, http.StatusFound))
	defer server.Close()
	c, _ := testClient(t, Options{Transport: server.Client().Transport})
	_, err := c.Do(t.Context(), read(t, server.URL))
	wantError(t, err, code.BadRedirect, "drops TLS")
}
