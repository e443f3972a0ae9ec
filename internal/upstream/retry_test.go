package upstream

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/skein-mcp/skein/graph/code"
)

func TestRetries(t *testing.T) {
	const drop = 0
	for _, tt := range []struct {
		name       string
		write      bool
		answers    []int
		retryAfter string
		deadline   time.Duration
		status     int
		pauses     []time.Duration
	}{
		{name: "429 then 503", answers: []int{429, 503, 200}, status: 200},
		{name: "reset", answers: []int{drop, 200}, status: 200},
		{name: "bounded", answers: []int{503, 503, 503}, status: 503},
		{name: "500 is final", answers: []int{500}, status: 500},
		{name: "seconds", answers: []int{429, 200}, retryAfter: "7", status: 200, pauses: []time.Duration{7 * time.Second}},
		{name: "date", answers: []int{503, 200}, retryAfter: "Tue, 01 Jan 2030 00:00:05 GMT", status: 200, pauses: []time.Duration{5 * time.Second}},
		{name: "past the deadline", answers: []int{429}, retryAfter: "29", deadline: 25 * time.Second, status: 429},
		{name: "too long a wait", answers: []int{429}, retryAfter: "1e30", status: 429},
		{name: "write 503", write: true, answers: []int{503}, status: 503},
		{name: "write 429", write: true, answers: []int{429}, retryAfter: "0", status: 429},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var calls atomic.Int32
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); string(body) != "payload" {
					t.Errorf("body %q", body)
				}
				w.Header().Set("Date", "Tue, 01 Jan 2030 00:00:00 GMT")
				w.Header().Set("Retry-After", tt.retryAfter)
				if status := tt.answers[min(int(calls.Add(1)), len(tt.answers))-1]; status == drop {
					reset(t, w)
				} else {
					w.WriteHeader(status)
				}
			})
			ctx := t.Context()
			if tt.deadline > 0 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, tt.deadline)
				defer cancel()
			}
			c, pauses := testClient(t, Options{})
			req := write(t, server.URL)
			req.Read = !tt.write
			reply, err := c.Do(ctx, req)
			if err != nil || reply.Status != tt.status || int(calls.Load()) != len(tt.answers) {
				t.Fatalf("got %+v, %v after %d calls", reply, err, calls.Load())
			}
			if tt.pauses != nil && !slices.Equal(*pauses, tt.pauses) {
				t.Errorf("paused %v, want %v", *pauses, tt.pauses)
			}
		})
	}
}

func TestPauseEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := sleep(ctx, time.Hour); err == nil {
		t.Error("no error")
	}
}

func TestWriteIsNotReplayedOnAReusedConnection(t *testing.T) {
	for _, tt := range []struct{ method, key, body, length string }{
		{method: "GET"},
		{method: "HEAD"},
		{method: "DELETE", key: "Idempotency-Key"},
		{method: "POST", key: "X-Idempotency-Key", length: "0"},
		{method: "POST", key: "Idempotency-Key", body: "{}", length: "2"},
	} {
		t.Run(tt.method+tt.key, func(t *testing.T) {
			var writes atomic.Int32
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/write" {
					return
				}
				if len(r.TransferEncoding) > 0 || r.Header.Get("Content-Length") != tt.length || tt.key != "" && r.Header.Get(tt.key) != "k" {
					t.Errorf("sent as %v %v", r.TransferEncoding, r.Header)
				}
				writes.Add(1)
				reset(t, w)
			})
			c, _ := testClient(t, Options{})
			if _, err := c.Do(t.Context(), read(t, server.URL)); err != nil {
				t.Fatal(err)
			}
			req := write(t, server.URL+"/write")
			req.Method, req.Body = tt.method, []byte(tt.body)
			if tt.key != "" {
				req.Header.Set(tt.key, "k")
			}
			_, err := c.Do(t.Context(), req)
			wantError(t, err, code.Unreachable, "may have been applied")
			if writes.Load() != 1 {
				t.Errorf("sent %d times", writes.Load())
			}
		})
	}
}

// resetStreams speaks just enough HTTP/2 to reset every request.
func resetStreams(conn *tls.Conn, requests *atomic.Int32) {
	if _, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface))); err != nil {
		return
	}
	framer := http2.NewFramer(conn, conn)
	for err := framer.WriteSettings(); err == nil; {
		var frame http2.Frame
		if frame, err = framer.ReadFrame(); err == nil && frame.Header().Type == http2.FrameHeaders {
			requests.Add(1)
			err = framer.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeProtocol)
		}
	}
}

func TestWriteIsNotReplayedOverHTTP2(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetStreams(conn, &requests) },
	}
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	c, _ := testClient(t, Options{Transport: server.Client().Transport})
	req := write(t, server.URL)
	req.Method, req.Body = http.MethodDelete, nil
	_, err := c.Do(t.Context(), req)
	wantError(t, err, code.Unreachable, "may have been applied")
	if requests.Load() != 1 {
		t.Errorf("sent %d times", requests.Load())
	}
}
