package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A pipeListener connects in memory, so that tests run on synctest's clock.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

// converse serves calls that take the given time, sends request, and returns
// all that comes back before the server closes the connection.
func converse(t *testing.T, callTime time.Duration, request string, stopDuringCall bool) (response string) {
	t.Helper()
	ln := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- Serve(ctx, ln, slowHandler(callTime)) }()

	client, server := net.Pipe()
	ln.conns <- server
	if _, err := io.WriteString(client, request); err != nil {
		t.Fatal(err)
	}
	if synctest.Wait(); stopDuringCall {
		stop()
	}
	got, err := io.ReadAll(client)
	stop()
	if serveErr := <-served; err != nil || serveErr != nil {
		t.Fatalf("reading gave %v and serving %v", err, serveErr)
	}
	return string(got)
}

func slowHandler(callTime time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			return
		}
		select {
		case <-time.After(callTime):
			_, _ = io.WriteString(w, "finished")
		case <-r.Context().Done():
		}
	}
}

func TestServe(t *testing.T) {
	const head = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n"
	const whole = head + "\r\n{}"
	for name, test := range map[string]struct {
		request  string
		callTime time.Duration
		stop     bool
		finishes bool
	}{
		"a long call is not cut":      {whole, time.Hour, false, true},
		"nor is one with no body":     {"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", time.Hour, false, true},
		"stalled headers are dropped": {head, 0, false, false},
		"a stalled body is dropped":   {head + "\r\n{", 0, false, false},
		"a stop waits for a call":     {whole, stopGrace / 2, true, true},
		"a stop ends a long call":     {whole, time.Hour, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := converse(t, test.callTime, test.request, test.stop); strings.HasSuffix(got, "finished") != test.finishes {
					t.Errorf("got %q", got)
				}
			})
		})
	}
}

func TestServeReportsABrokenListener(t *testing.T) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := ln.Close(); err != nil {
		t.Fatal(err)
	}
	if err := Serve(t.Context(), ln, http.NotFoundHandler()); err == nil || !strings.Contains(err.Error(), ln.Addr().String()) {
		t.Errorf("got %v, want an error that names the address", err)
	}
}

func TestAddress(t *testing.T) {
	for addr, want := range map[string]struct {
		normalised string
		loopback   bool
	}{
		"8080":            {"127.0.0.1:8080", true},
		":8080":           {"127.0.0.1:8080", true},
		":0":              {"127.0.0.1:0", true},
		"LocalHost:80":    {"127.0.0.1:80", true},
		"127.0.0.2:80":    {"127.0.0.2:80", true},
		"[::1]:80":        {"[::1]:80", true},
		"0.0.0.0:80":      {"0.0.0.0:80", false},
		"[::]:80":         {"[::]:80", false},
		"192.0.2.7:80":    {"192.0.2.7:80", false},
		"machine.test:80": {"machine.test:80", false},
	} {
		if got, loopback, err := Address(addr); got != want.normalised || loopback != want.loopback || err != nil {
			t.Errorf("Address(%q) = %q, %t, %v, want %v", addr, got, loopback, err, want)
		}
	}
	for _, addr := range []string{"", ":", "localhost", "65536", "-1", "::1", "a:http", "*:80", "http://localhost:80", "localhost:80/mcp"} {
		if got, _, err := Address(addr); err == nil {
			t.Errorf("Address(%q) = %q, want an error", addr, got)
		}
	}
}
