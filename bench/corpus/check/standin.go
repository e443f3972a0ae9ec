package check

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

// A request is what the stand-in received.
type request struct {
	*http.Request
	body []byte
}

// A standIn plays every API: it records requests and gives a prepared reply.
type standIn struct {
	server *httptest.Server

	mu       sync.Mutex
	reply    *reply
	received []request
}

func newStandIn() *standIn {
	s := &standIn{}
	s.server = httptest.NewServer(s)
	return s
}

// RoundTrip refuses every address but the stand-in's.
func (s *standIn) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host != s.server.Listener.Addr().String() {
		return nil, errors.New("the corpus check calls only its stand-in")
	}
	return s.server.Client().Transport.RoundTrip(req)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body) // A short body fails the comparison.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, request{req, body})
	if s.reply.mediaType != "" {
		w.Header().Set("Content-Type", s.reply.mediaType)
	}
	w.WriteHeader(s.reply.status)
	_, _ = w.Write(s.reply.body) // So does a short reply.
}

// during returns the requests that arrive while call runs.
func (s *standIn) during(r *reply, call func()) []request {
	s.mu.Lock()
	s.reply, s.received = r, nil
	s.mu.Unlock()
	call()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}
