package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
)

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	// Under TLS 1.2 a missing certificate fails the handshake itself, not a later read.
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())

	for says, transport := range map[string]http.RoundTripper{
		"RootCAs":      NewTransport(nil, nil),
		"Certificates": NewTransport(roots, nil),
		"":             NewTransport(roots, server.TLS.Certificates),
	} {
		_, failure := NewClient(Options{Transport: transport}).Do(t.Context(), write(t, server.URL))
		if says != "" {
			wantError(t, failure, code.Unreachable, "cannot reach", says)
		} else if failure != nil {
			t.Error(failure)
		}
	}
}

// A process reads its proxy variables once, so the client runs in a new one.
func TestProxyFromEnvironment(t *testing.T) {
	const target = "http://api.invalid/x"
	if os.Getenv("PROXY_TEST_CHILD") != "" {
		c, _ := testClient(t, Options{})
		if reply, err := c.Do(t.Context(), read(t, target)); err != nil || string(reply.Body) != "GET "+target+" [] []" {
			t.Fatal(describe(reply, err))
		}
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProxyFromEnvironment$")
	proxy := serve(t, echo).URL
	child.Env = append(os.Environ(), "PROXY_TEST_CHILD=1", "HTTP_PROXY="+proxy, "http_proxy="+proxy, "NO_PROXY=", "no_proxy=")
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestConnectionsAreReused(t *testing.T) {
	const inFlight = 32
	var opened atomic.Int32
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, "ok")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	c, _ := testClient(t, Options{})
	for range 3 {
		arrived.Add(inFlight)
		var calls sync.WaitGroup
		for range inFlight {
			req := read(t, server.URL)
			calls.Go(func() {
				if _, err := c.Do(t.Context(), req); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	if opened.Load() != inFlight {
		t.Errorf("opened %d connections", opened.Load())
	}
}
