package upstream

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
)

func compress(coding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	default:
		w, _ = flate.NewWriter(&out, flate.DefaultCompression)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestBodies(t *testing.T) {
	const limit = 10_000
	atLimit, packed := strings.Repeat("x", limit), compress("gzip", "hello")
	for _, tt := range []struct {
		name, encoding, length, body string
		want, code                   string
	}{
		{name: "plain", body: "hello", want: "hello"},
		{name: "gzip", encoding: "GZIP", body: packed, want: "hello"},
		{name: "deflate", encoding: "deflate", body: compress("zlib", "hello"), want: "hello"},
		{name: "bare deflate", encoding: "deflate", body: compress("flate", "hello"), want: "hello"},
		{name: "two layers", encoding: "deflate, gzip", body: compress("gzip", compress("zlib", "hello")), want: "hello"},
		{name: "label left on", encoding: "gzip", body: "hello", want: "hello"},
		{name: "charset as coding", encoding: "UTF-8", body: "hello", want: "hello"},
		{name: "empty gzip", encoding: "gzip"},
		{name: "at the limit", body: atLimit, want: atLimit},
		{name: "past the limit", body: atLimit + "x", code: code.ReplyTooLarge},
		{name: "declared past the limit", length: "99999999999", body: "x", code: code.ReplyTooLarge},
		{name: "bomb", encoding: "gzip", body: compress("gzip", strings.Repeat("0", 4<<20)), code: code.ReplyTooLarge},
		{name: "truncated", length: "100", body: "hel", code: code.BadReply},
		{name: "truncated gzip", encoding: "gzip", body: packed[:len(packed)-6], code: code.BadReply},
		{name: "brotli", encoding: "br", body: "????", code: code.BadReply},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				if tt.encoding != "" {
					w.Header().Set("Content-Encoding", tt.encoding)
				}
				if tt.length != "" {
					w.Header().Set("Content-Length", tt.length)
				}
				_, _ = io.WriteString(w, tt.body)
			})
			c, _ := testClient(t, Options{MaxReplyBytes: limit})
			reply, err := c.Do(t.Context(), read(t, server.URL))
			if tt.code == "" {
				if err != nil || string(reply.Body) != tt.want {
					t.Fatalf("got %+v, %v", reply, err)
				}
				return
			}
			wantError(t, err, tt.code)
			if tt.code == code.ReplyTooLarge {
				wantError(t, err, tt.code, "Options.Limits.ReplyBytes", "10000")
			}
			_, err = c.Do(t.Context(), write(t, server.URL))
			wantError(t, err, tt.code, "the write was applied")
		})
	}
}

func TestHugeErrorKeepsItsStatus(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(w, strings.Repeat("oops ", maxErrorBytes))
	})
	c, _ := testClient(t, Options{MaxReplyBytes: 100})
	reply, err := c.Do(t.Context(), read(t, server.URL))
	if err != nil {
		t.Fatal(err)
	}
	failure := reply.StatusError(true, "")
	wantError(t, failure, "HTTP_502", "oops")
	if len(failure.Error()) > maxExcerpt+100 {
		t.Errorf("message of %d bytes", len(failure.Error()))
	}
}

// expiring is a context whose deadline passes when the test says so.
type expiring struct {
	context.Context
	done chan struct{}
}

func (e expiring) Done() <-chan struct{} { return e.done }

func (e expiring) Err() error {
	select {
	case <-e.done:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestStalledBody(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "[1,")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	for says, req := range map[string]*Request{"stalled": read(t, server.URL), "was applied": write(t, server.URL)} {
		ctx := expiring{context.Background(), make(chan struct{})}
		c, _ := testClient(t, Options{Transport: roundTripFunc(func(r *http.Request) (*http.Response, error) {
			defer close(ctx.done)
			return server.Client().Transport.RoundTrip(r)
		})})
		_, err := c.Do(ctx, req)
		wantError(t, err, code.Timeout, says)
	}
}

func TestCancellationReachesTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	seen := make(chan struct{})
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(seen)
	})
	c, _ := testClient(t, Options{})
	_, err := c.Do(ctx, read(t, server.URL))
	wantError(t, err, code.Cancelled)
	<-seen
}

func TestRefusedWriteWasNotApplied(t *testing.T) {
	server := serve(t, nil)
	server.Close()
	c, _ := testClient(t, Options{})
	_, err := c.Do(t.Context(), write(t, server.URL))
	wantError(t, err, code.Unreachable, "cannot reach "+server.URL)
	if strings.Contains(err.Error(), "applied") {
		t.Errorf("got %q", err.Error())
	}
}

func TestDebugRecord(t *testing.T) {
	var calls atomic.Int32
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "private body")
	})
	var log strings.Builder
	c, _ := testClient(t, Options{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	req := read(t, server.URL+"/private-header/x?page=2&access_token=private-arg")
	req.Header.Set("Authorization", "Bearer private-header")
	req.SecretQuery, req.Secrets = "k=private-query", Secrets{}.WithHeader(req.Header, Held, nil)
	if _, err := c.Do(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	got := log.String()
	if strings.Contains(got, "private") || strings.Count(got, "\n") != 2 {
		t.Errorf("log:\n%s", got)
	}
	for _, want := range []string{"method=GET", "page=2", "status=503", "status=200", "bytes=12"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
}
