package web

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
)

const (
	query = `{"query":"{ id }"}`
	data  = `{"data":{"id":9223372036854775807}}`
)

// A site is the handler under test, over a graph that records what reaches it.
type site struct {
	handler  http.Handler
	response engine.Response
	requests []engine.Request // those to /mcp have only a Header
	held     int
	panics   bool
}

func (s *site) Identify(ctx context.Context, _ http.Header) context.Context { return ctx }
func (s *site) Throttle(context.Context) *diag.Error                        { return nil }
func (s *site) Release()                                                    { s.held-- }

func (s *site) Execute(_ context.Context, req engine.Request) engine.Response {
	if s.panics {
		panic("s3cret")
	}
	s.requests = append(s.requests, req)
	return s.response
}

func (s *site) ServeMCP(_ http.ResponseWriter, r *http.Request, _ []byte) *diag.Error {
	s.requests = append(s.requests, engine.Request{Header: r.Header})
	return nil
}

func newSite(t *testing.T, opts Options, changes ...func(*Backend)) *site {
	t.Helper()
	s := &site{response: engine.Response{JSON: []byte(data)}}
	backend := Backend{
		Hold:         func(context.Context) Graph { s.held++; return s },
		OnlyLoopback: func() bool { return false },
		Example:      func() string { return "" },
		Ready:        func(context.Context) error { return nil },
		Logger:       slog.New(slog.DiscardHandler),
	}
	for _, change := range changes {
		change(&backend)
	}
	var err error
	if s.handler, err = New(opts, backend); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if s.held != 0 {
			t.Errorf("the graph is still held %d times", s.held)
		}
	})
	return s
}

func logTo(w io.Writer) func(*Backend) {
	return func(b *Backend) {
		b.Logger = slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
}

// newRequest takes each header as "Name: value".
func newRequest(method, target, body string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, "http://127.0.0.1:8080"+target, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if name == "Host" {
			r.Host = value
		} else {
			r.Header.Add(name, value)
		}
	}
	return r
}

func (s *site) do(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

func (s *site) post(path, body string, headers ...string) *httptest.ResponseRecorder {
	return s.do(newRequest(http.MethodPost, path, body, append(headers, "Content-Type: application/json")...))
}

var guardedPaths = []string{"/mcp", "/mcp/", "/graphql", "/graphql/"}

// wantRefusal requires a JSON error with a code and a remedy, in the shape
// that the clients of path read.
func wantRefusal(t *testing.T, w *httptest.ResponseRecorder, path string, status int) {
	t.Helper()
	type details struct{ Code, Hint string }
	var body struct {
		Errors []struct{ Extensions details }
		Error  struct{ Data details }
	}
	if err := json.Unmarshal(w.Body.Bytes(), &body); err != nil || w.Code != status || !strings.Contains(w.Header().Get("Content-Type"), "json") {
		t.Fatalf("%s gave %d %v %s, want %d with JSON", path, w.Code, w.Header(), w.Body, status)
	}
	var got details
	if strings.HasPrefix(path, "/mcp") {
		got = body.Error.Data
	} else if len(body.Errors) == 1 {
		got = body.Errors[0].Extensions
	}
	if got.Code == "" || got.Hint == "" {
		t.Errorf("%s gave %s, want a code and a hint", path, w.Body)
	}
}

// wantGuard posts to every guarded path, and requires that the request gets
// through if and only if status is 200.
func wantGuard(t *testing.T, opts Options, status int, headers ...string) {
	t.Helper()
	for _, path := range guardedPaths {
		s := newSite(t, opts)
		w := s.post(path, query, headers...)
		if reached := len(s.requests) > 0; w.Code != status || reached != (status == http.StatusOK) {
			t.Errorf("%s with %q gave %d (reached: %t), want %d", path, headers, w.Code, reached, status)
		} else if status != http.StatusOK {
			wantRefusal(t, w, path, status)
		}
	}
}
