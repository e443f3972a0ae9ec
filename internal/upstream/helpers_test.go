package upstream

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein/graph"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// testClient has its own connections, and records its pauses instead of waiting.
func testClient(t *testing.T, opts Options) (*Client, *[]time.Duration) {
	t.Helper()
	if opts.Transport == nil {
		transport := NewTransport(nil, nil)
		t.Cleanup(transport.CloseIdleConnections)
		opts.Transport = transport
	}
	c, pauses := NewClient(opts), new([]time.Duration)
	c.sleep = func(_ context.Context, d time.Duration) error {
		*pauses = append(*pauses, d)
		return nil
	}
	return c, pauses
}

func read(t *testing.T, address string) *Request {
	t.Helper()
	return &Request{Method: http.MethodGet, URL: parse(t, address), Header: http.Header{}, Read: true}
}

func write(t *testing.T, address string) *Request {
	t.Helper()
	return &Request{Method: http.MethodPost, URL: parse(t, address), Header: http.Header{}, Body: []byte("payload")}
}

// reset drops a connection without an answer.
func reset(t *testing.T, w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// wantError checks the code, and that the message or hint says each thing.
func wantError(t *testing.T, err *graph.Error, code string, says ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %s", code)
	}
	if err.Code != code {
		t.Errorf("got %+v, want code %s", *err, code)
	}
	for _, s := range says {
		if !strings.Contains(err.Error()+" "+err.Hint, s) {
			t.Errorf("%+v does not say %q", *err, s)
		}
	}
}
