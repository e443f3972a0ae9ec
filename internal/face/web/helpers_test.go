package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
)

const (
	query = `{"query":"{ id }"}`
	data  = `{"data":{"id":9223372036854775807}}`
)

// A site is the handler under test, over fakes that record what reaches them.
type site struct {
	handler  http.Handler
	response engine.Response
	requests []engine.Request // those to /mcp have only a Header
}

func newSite(t *testing.T, opts Options) *site {
	t.Helper()
	s := &site{response: engine.Response{JSON: []byte(data)}}
	opts.MCP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests = append(s.requests, engine.Request{Header: r.Header})
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
	})
	if opts.Execute == nil {
		opts.Execute = func(_ context.Context, req engine.Request) engine.Response {
			s.requests = append(s.requests, req)
			return s.response
		}
	}
	var err error
	if s.handler, err = New(opts); err != nil {
		t.Fatal(err)
	}
	return s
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
