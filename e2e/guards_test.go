//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const whoamiDocument = `openapi: 3.1.0
info: {title: Who am I, version: "1"}
paths:
  /whoami:
    get:
      operationId: whoami
      tags: [me]
      responses:
        "200":
          description: The headers received.
          content: {text/plain: {schema: {type: string}}}
`

// whoami holds the same query as each endpoint takes it.
var whoami = map[string]string{
	"/graphql": `{"query":"{ me { whoami } }"}`,
	"/mcp":     `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_query","arguments":{"query":"{ me { whoami } }"}}}`,
}

// serveWhoami returns the arguments that serve an upstream which calls during,
// if given, and then says which headers it received.
func serveWhoami(t *testing.T, during func(*http.Request), more ...string) []string {
	t.Helper()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if during != nil {
			during(r)
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = fmt.Fprintf(w, "user=%s tenant=%s;", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer key-of-"), r.Header.Get("X-Tenant"))
	}))
	t.Cleanup(upstream.Close)
	return append([]string{"serve", "--openapi", writeFile(t, "api.yaml", whoamiDocument), "--base-url", upstream.URL}, more...)
}

// ask sends the whoami query, and returns the status and the body, or the
// error. Each header is "Name: value".
func ask(ctx context.Context, base, path string, headers ...string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base+path, strings.NewReader(whoami[path]))
	if err != nil {
		return err.Error()
	}
	for _, header := range append(headers, "Content-Type: application/json") {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	body, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return err.Error()
	}
	return resp.Status + " " + string(body)
}

func TestCallersAtOnceKeepTheirIdentities(t *testing.T) {
	const callers = 8
	var arrivals sync.WaitGroup
	arrivals.Add(callers * len(whoami))
	together := make(chan struct{})
	go func() { arrivals.Wait(); close(together) }()
	base, server := listen(t, skein(t, serveWhoami(t, func(r *http.Request) {
		arrivals.Done()
		select {
		case <-together:
		case <-r.Context().Done():
		}
	}, "--debug")...))

	var calls sync.WaitGroup
	for path := range whoami {
		for i := range callers {
			calls.Go(func() {
				got := ask(t.Context(), base, path, fmt.Sprintf("Authorization: Bearer key-of-%s%d", path, i), "X-Tenant: unlisted")
				wantContains(t, got, fmt.Sprintf("user=%s%d tenant=;", path, i))
			})
		}
	}
	calls.Wait()
	server.await(t, func() bool { return strings.Count(server.String(), "whoami") >= callers*len(whoami) })
	if strings.Contains(server.String(), "key-of-") {
		t.Error("--debug logged a credential")
	}
}

func TestTheGuardsTokenIsNeverForwarded(t *testing.T) {
	base, _ := listen(t, withEnv(skein(t, serveWhoami(t, nil, "--forward-header", "X-Tenant")...), "SKEIN_BEARER_TOKEN=gate"))
	for path := range whoami {
		wantContains(t, ask(t.Context(), base, path, "Authorization: Bearer gate", "X-Tenant: 7"), "user= tenant=7;")
		wantContains(t, ask(t.Context(), base, path, "Authorization: Bearer other"), "401 Unauthorized {")
	}
}

func TestHostAndOriginFlags(t *testing.T) {
	base, _ := listen(t, skein(t, serveWhoami(t, nil, "--allow-host", "proxy.test", "--allow-origin", "https://app.test")...))
	for path := range whoami {
		wantContains(t, ask(t.Context(), base, path, "Host: proxy.test", "Origin: https://app.test"), "200 OK", "user=")
		wantContains(t, ask(t.Context(), base, path, "Host: other.test"), "403 Forbidden {", "--allow-host")
		wantContains(t, ask(t.Context(), base, path, "Origin: https://other.test"), "403 Forbidden {", "--allow-origin")
	}
}

func TestUnsafeStartsAreRefused(t *testing.T) {
	for name, args := range map[string][]string{
		"held credentials": {"--http", "127.0.0.1:0", "--header", "Authorization: Bearer s3cret"},
		// No machine has this address, so nothing is exposed if the check is lost.
		"beyond loopback": {"--http", "192.0.2.1:0"},
	} {
		got := run(t, skein(t, serveWhoami(t, nil, args...)...))
		if got.status != 2 || !strings.Contains(got.stderr, "SKEIN_BEARER_TOKEN") || strings.Contains(got.stderr, "s3cret") {
			t.Errorf("%s: got %+v, want status 2 and the remedy", name, got)
		}
	}
}

func TestDisconnectReachesTheUpstream(t *testing.T) {
	for path := range whoami {
		ctx, disconnect := context.WithCancel(t.Context())
		defer disconnect()
		cancelled := make(chan struct{})
		// With no timeout, only the disconnect can end the call.
		base, _ := listen(t, skein(t, serveWhoami(t, func(r *http.Request) {
			disconnect()
			<-r.Context().Done()
			close(cancelled)
		}, "--timeout", "0")...))
		wantContains(t, ask(ctx, base, path), "canceled")
		select {
		case <-cancelled:
		case <-time.After(patience):
			t.Fatalf("%s: the upstream call was not cancelled", path)
		}
	}
}
